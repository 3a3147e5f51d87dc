/* Decodes elements to numbers and to text. */
#include "formats/source/wg-element.h"

#include <math.h>
#include <pthread.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "backend/wg-half.h"
#include "base/wg-format.h"
#include "base/wg-simd.h"

static const struct
{
  const char *name;
  int size;
  WgElementKind kind;
  int exponent_bits;
} elements[WG_N_ELEMENTS] = {
  [WG_ELEMENT_BOOL] = { .name = "bool", .size = 1, .kind = WG_KIND_BOOL },
  [WG_ELEMENT_UINT8] = { .name = "uint8", .size = 1, .kind = WG_KIND_UNSIGNED },
  [WG_ELEMENT_INT8] = { .name = "int8", .size = 1, .kind = WG_KIND_SIGNED },
  [WG_ELEMENT_INT16] = { .name = "int16", .size = 2, .kind = WG_KIND_SIGNED },
  [WG_ELEMENT_INT32] = { .name = "int32", .size = 4, .kind = WG_KIND_SIGNED },
  [WG_ELEMENT_INT64] = { .name = "int64", .size = 8, .kind = WG_KIND_SIGNED },
  [WG_ELEMENT_FLOAT16] = { .name = "float16",
                           .size = 2,
                           .kind = WG_KIND_FLOAT,
                           .exponent_bits = 5 },
  [WG_ELEMENT_BFLOAT16] = { .name = "bfloat16",
                            .size = 2,
                            .kind = WG_KIND_FLOAT,
                            .exponent_bits = 8 },
  [WG_ELEMENT_FLOAT32] = { .name = "float32",
                           .size = 4,
                           .kind = WG_KIND_FLOAT,
                           .exponent_bits = 8 },
  [WG_ELEMENT_FLOAT64] = { .name = "float64",
                           .size = 8,
                           .kind = WG_KIND_FLOAT,
                           .exponent_bits = 11 },
  [WG_ELEMENT_UINT16] = { .name = "uint16", .size = 2, .kind = WG_KIND_UNSIGNED },
  [WG_ELEMENT_UINT32] = { .name = "uint32", .size = 4, .kind = WG_KIND_UNSIGNED },
  [WG_ELEMENT_UINT64] = { .name = "uint64", .size = 8, .kind = WG_KIND_UNSIGNED },
  [WG_ELEMENT_FLOAT8_E4M3FN] = { .name = "float8_e4m3fn",
                                 .size = 1,
                                 .kind = WG_KIND_FLOAT,
                                 .exponent_bits = 4 },
  [WG_ELEMENT_FLOAT8_E4M3FNUZ] = { .name = "float8_e4m3fnuz",
                                   .size = 1,
                                   .kind = WG_KIND_FLOAT,
                                   .exponent_bits = 4 },
  [WG_ELEMENT_FLOAT8_E5M2] = { .name = "float8_e5m2",
                               .size = 1,
                               .kind = WG_KIND_FLOAT,
                               .exponent_bits = 5 },
  [WG_ELEMENT_FLOAT8_E5M2FNUZ] = { .name = "float8_e5m2fnuz",
                                   .size = 1,
                                   .kind = WG_KIND_FLOAT,
                                   .exponent_bits = 5 },
  [WG_ELEMENT_FLOAT8_E8M0FNU] = { .name = "float8_e8m0fnu", .size = 1, .kind = WG_KIND_FLOAT },
  [WG_ELEMENT_COMPLEX32] = { .name = "complex32", .size = 4, .kind = WG_KIND_COMPLEX },
  [WG_ELEMENT_COMPLEX64] = { .name = "complex64", .size = 8, .kind = WG_KIND_COMPLEX },
  [WG_ELEMENT_COMPLEX128] = { .name = "complex128", .size = 16, .kind = WG_KIND_COMPLEX },
};

G_STATIC_ASSERT ((int) WG_ELEMENT_FLOAT64 == (int) WG_DTYPE_FLOAT64);

const char *
wg_element_name (WgElement element)
{
  return elements[element].name;
}

gboolean
wg_element_from_name (const char *name, WgElement *element)
{
  for (int i = 0; i < WG_N_ELEMENTS; i++)
    if (g_str_equal (name, elements[i].name))
      {
        *element = i;
        return TRUE;
      }
  return FALSE;
}

int
wg_element_size (WgElement element)
{
  return elements[element].size;
}

WgElementKind
wg_element_kind (WgElement element)
{
  return elements[element].kind;
}

gboolean
wg_element_fits_float (WgElement element)
{
  return elements[element].size <= 2 || element == WG_ELEMENT_FLOAT32;
}

WgElement
wg_element_part (WgElement element)
{
  switch (element)
    {
    case WG_ELEMENT_COMPLEX32:
      return WG_ELEMENT_FLOAT16;
    case WG_ELEMENT_COMPLEX64:
      return WG_ELEMENT_FLOAT32;
    case WG_ELEMENT_COMPLEX128:
      return WG_ELEMENT_FLOAT64;
    default:
      return element;
    }
}

/* The types named "fn" have no infinity. Those named "uz" have no negative zero either, and use its
 * code for their only NaN. */
static float
decode_float8 (WgElement element, int byte)
{
  if (element == WG_ELEMENT_FLOAT8_E8M0FNU)
    return byte == 0xff ? NAN : ldexpf (1, byte - 127);
  if (element == WG_ELEMENT_FLOAT8_E5M2)
    return wg_float16_to_float (byte << 8);

  gboolean unsigned_zero = element != WG_ELEMENT_FLOAT8_E4M3FN;
  gboolean is_nan = unsigned_zero ? byte == 0x80 : (byte & 0x7f) == 0x7f;
  if (is_nan)
    return NAN;

  int fraction_bits = 7 - elements[element].exponent_bits;
  int bias = (1 << (elements[element].exponent_bits - 1)) - (unsigned_zero ? 0 : 1);
  int exponent = (byte & 0x7f) >> fraction_bits;
  int significand = (byte & ((1 << fraction_bits) - 1)) | (exponent > 0) << fraction_bits;
  float magnitude = ldexpf (significand, MAX (exponent, 1) - bias - fraction_bits);

  return byte & 0x80 ? -magnitude : magnitude;
}

static float float8_tables[WG_N_ELEMENTS][256];

static void
fill_float8_tables (void)
{
  for (int element = WG_ELEMENT_FLOAT8_E4M3FN; element <= WG_ELEMENT_FLOAT8_E8M0FNU; element++)
    for (int byte = 0; byte < 256; byte++)
      float8_tables[element][byte] = decode_float8 (element, byte);
}

static const float *
get_float8_table (WgElement element)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, fill_float8_tables);
  return float8_tables[element];
}

/* A NaN in either part shows, although hypot() would let an infinity hide it. */
static inline double
magnitude_of (double real, double imaginary)
{
  return isnan (real) || isnan (imaginary) ? NAN : hypot (real, imaginary);
}

/* These macros give the same loops for float and for double @values. */
#define CONVERT(Type, expression)                                                                  \
  {                                                                                                \
    const Type *restrict in = raw;                                                                 \
    for (int64_t i = 0; i < count; i++)                                                            \
      values[i] = (expression);                                                                    \
  }                                                                                                \
  break

#define CONVERT_ANY()                                                                              \
  switch (element)                                                                                 \
    {                                                                                              \
    case WG_ELEMENT_BOOL:                                                                          \
      CONVERT (uint8_t, in[i] != 0);                                                               \
    case WG_ELEMENT_UINT8:                                                                         \
      CONVERT (uint8_t, in[i]);                                                                    \
    case WG_ELEMENT_UINT16:                                                                        \
      CONVERT (uint16_t, in[i]);                                                                   \
    case WG_ELEMENT_UINT32:                                                                        \
      CONVERT (uint32_t, in[i]);                                                                   \
    case WG_ELEMENT_UINT64:                                                                        \
      CONVERT (uint64_t, in[i]);                                                                   \
    case WG_ELEMENT_INT8:                                                                          \
      CONVERT (int8_t, in[i]);                                                                     \
    case WG_ELEMENT_INT16:                                                                         \
      CONVERT (int16_t, in[i]);                                                                    \
    case WG_ELEMENT_INT32:                                                                         \
      CONVERT (int32_t, in[i]);                                                                    \
    case WG_ELEMENT_INT64:                                                                         \
      CONVERT (int64_t, in[i]);                                                                    \
    case WG_ELEMENT_FLOAT16:                                                                       \
      CONVERT (uint16_t, wg_float16_to_float (in[i]));                                             \
    case WG_ELEMENT_BFLOAT16:                                                                      \
      CONVERT (uint16_t, wg_bfloat16_to_float (in[i]));                                            \
    case WG_ELEMENT_FLOAT32:                                                                       \
      CONVERT (float, in[i]);                                                                      \
    case WG_ELEMENT_FLOAT64:                                                                       \
      CONVERT (double, in[i]);                                                                     \
    case WG_ELEMENT_COMPLEX32:                                                                     \
      CONVERT (uint16_t, magnitude_of (wg_float16_to_float (in[2 * i]),                            \
                                       wg_float16_to_float (in[2 * i + 1])));                      \
    case WG_ELEMENT_COMPLEX64:                                                                     \
      CONVERT (float, magnitude_of (in[2 * i], in[2 * i + 1]));                                    \
    case WG_ELEMENT_COMPLEX128:                                                                    \
      CONVERT (double, magnitude_of (in[2 * i], in[2 * i + 1]));                                   \
    default:                                                                                       \
      {                                                                                            \
        const float *restrict table = get_float8_table (element);                                  \
        CONVERT (uint8_t, table[in[i]]);                                                           \
      }                                                                                            \
    }

WG_SIMD_CLONES static void
convert_to_floats (WgElement element, const void *raw, int64_t count, float *restrict values)
{
  CONVERT_ANY ();
}

#ifdef __x86_64__
/* Compilers do not find this instruction by themselves. Returns how many elements it converted. */
__attribute__ ((target ("avx2,f16c"))) static int64_t
convert_float16_in_hardware (const uint16_t *bits, int64_t count, float *values)
{
  int64_t done = 0;

  for (; done + 8 <= count; done += 8)
    _mm256_storeu_ps (values + done,
                      _mm256_cvtph_ps (_mm_loadu_si128 ((const __m128i *) (bits + done))));
  return done;
}
#endif

void
wg_element_to_floats (WgElement element, const void *raw, int64_t count, float *values)
{
  int64_t done = 0;

#ifdef __x86_64__
  /* Every processor with AVX2 has F16C as well. */
  if (element == WG_ELEMENT_FLOAT16 && __builtin_cpu_supports ("avx2"))
    done = convert_float16_in_hardware (raw, count, values);
#endif
  convert_to_floats (element, (const char *) raw + done * elements[element].size, count - done,
                     values + done);
}

WG_SIMD_CLONES void
wg_element_to_doubles (WgElement element, const void *raw, int64_t count, double *restrict values)
{
  CONVERT_ANY ();
}

static uint64_t
load_bits (const void *raw, int size)
{
  uint64_t bits = 0;

  memcpy ((char *) &bits + (G_BYTE_ORDER == G_BIG_ENDIAN ? 8 - size : 0), raw, size);
  return bits;
}

static char *
format_complex (WgElement part, const char *raw)
{
  g_autofree char *real = wg_element_format (part, raw);
  g_autofree char *imaginary = wg_element_format (part, raw + elements[part].size);

  return g_strconcat (real, imaginary[0] == '-' ? "" : "+", imaginary, "j", NULL);
}

char *
wg_element_format (WgElement element, const void *raw)
{
  double value;

  if (elements[element].kind == WG_KIND_COMPLEX)
    return format_complex (wg_element_part (element), raw);
  if (element == WG_ELEMENT_UINT64)
    return g_strdup_printf ("%" G_GUINT64_FORMAT, load_bits (raw, 8));
  if (element == WG_ELEMENT_INT64)
    return g_strdup_printf ("%" G_GINT64_FORMAT, (int64_t) load_bits (raw, 8));

  wg_element_to_doubles (element, raw, 1, &value);
  if (element == WG_ELEMENT_BOOL)
    return g_strdup (value != 0 ? "True" : "False");
  if (elements[element].kind != WG_KIND_FLOAT)
    return g_strdup_printf ("%" G_GINT64_FORMAT, (int64_t) value);
  return element == WG_ELEMENT_FLOAT32 ? wg_format_float (value) : wg_format_double (value);
}

/* A float's bits are grouped as sign, exponent and fraction. Any other type's are grouped by byte.
 */
static gboolean
starts_group (int bit, int exponent_bits)
{
  if (exponent_bits > 0)
    return bit == 1 || bit == 1 + exponent_bits;
  return bit > 0 && bit % 8 == 0;
}

static void
append_bits (GString *text, WgElement element, const void *raw)
{
  int width = 8 * elements[element].size;
  int exponent_bits = elements[element].exponent_bits;
  uint64_t bits = load_bits (raw, elements[element].size);

  for (int i = 0; i < width; i++)
    {
      if (starts_group (i, exponent_bits))
        g_string_append_c (text, ' ');
      g_string_append_c (text, '0' + (bits >> (width - 1 - i) & 1));
    }
}

char *
wg_element_format_bits (WgElement element, const void *raw)
{
  GString *text = g_string_new (NULL);
  WgElement part = wg_element_part (element);

  append_bits (text, part, raw);
  if (part != element)
    append_bits (g_string_append (text, ", "), part, (const char *) raw + elements[part].size);
  return g_string_free (text, FALSE);
}
