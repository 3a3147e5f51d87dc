/* The element types of files: those of tensors, and many that tensors lack. */
#pragma once

#include <glib.h>

#include "backend/wg-dtype.h"

/* The first WG_N_DTYPES equal WgDtype's values. */
typedef enum
{
  WG_ELEMENT_BOOL,
  WG_ELEMENT_UINT8,
  WG_ELEMENT_INT8,
  WG_ELEMENT_INT16,
  WG_ELEMENT_INT32,
  WG_ELEMENT_INT64,
  WG_ELEMENT_FLOAT16,
  WG_ELEMENT_BFLOAT16,
  WG_ELEMENT_FLOAT32,
  WG_ELEMENT_FLOAT64,
  WG_ELEMENT_UINT16,
  WG_ELEMENT_UINT32,
  WG_ELEMENT_UINT64,
  WG_ELEMENT_FLOAT8_E4M3FN,
  WG_ELEMENT_FLOAT8_E4M3FNUZ,
  WG_ELEMENT_FLOAT8_E5M2,
  WG_ELEMENT_FLOAT8_E5M2FNUZ,
  WG_ELEMENT_FLOAT8_E8M0FNU,
  WG_ELEMENT_COMPLEX32,
  WG_ELEMENT_COMPLEX64,
  WG_ELEMENT_COMPLEX128,
} WgElement;

#define WG_N_ELEMENTS (WG_ELEMENT_COMPLEX128 + 1)
#define WG_MAX_ELEMENT_SIZE 16

typedef enum
{
  WG_KIND_BOOL,
  WG_KIND_UNSIGNED,
  WG_KIND_SIGNED,
  WG_KIND_FLOAT,
  WG_KIND_COMPLEX,
} WgElementKind;

/* As NumPy or PyTorch spells it. */
const char *wg_element_name (WgElement element);
gboolean wg_element_from_name (const char *name, WgElement *element);

int wg_element_size (WgElement element);
WgElementKind wg_element_kind (WgElement element);

/* Whether float32 holds every value exactly. */
gboolean wg_element_fits_float (WgElement element);

/* The type of each half of a complex element; any other type itself. */
WgElement wg_element_part (WgElement element);

/* Converts @count aligned elements in the host's byte order. Complex ones give their magnitude. */
void wg_element_to_floats (WgElement element, const void *raw, int64_t count, float *values);
void wg_element_to_doubles (WgElement element, const void *raw, int64_t count, double *values);

/* @raw itself if it is float32; otherwise @room, into which it is converted. */
static inline const float *
wg_element_view_floats (WgElement element, const void *raw, int64_t count, float *room)
{
  if (element == WG_ELEMENT_FLOAT32)
    return raw;
  wg_element_to_floats (element, raw, count, room);
  return room;
}

/* One element as text that reads back as the same value (True, -7, 0.1, nan, 1.0-2.5j), and its
 * bits with a space between sign, exponent and fraction. Free each with g_free(). */
char *wg_element_format (WgElement element, const void *raw);
char *wg_element_format_bits (WgElement element, const void *raw);
