/* Small float32 arrays whose every element is known from its position. */
#pragma once

#include "formats/source/wg-source.h"

typedef struct
{
  int ndim;
  int64_t shape[WG_MAX_RANK];
  int64_t count;
  float *values;
} WgTestMatrix;

/* Element i is i % 1000 - 500. @shape is such as "3x4", or "" for a scalar. */
WgTestMatrix wg_test_matrix_new (const char *shape);
void wg_test_matrix_clear (WgTestMatrix *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgTestMatrix, wg_test_matrix_clear)

/* Saves it as a scratch .npy file, and gives the path. */
const char *wg_test_matrix_save (const WgTestMatrix *self, const char *name);

/* The pixels of a PNG file that have exactly this 0xAARRGGBB, and where the last of them is. */
int wg_test_count_pixels (const char *path, uint32_t color, int *x, int *y);
