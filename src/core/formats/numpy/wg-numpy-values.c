/* Reads NumPy's arrays whose elements need decoding: long doubles, small floats, masked values. */
#include <math.h>

#include "formats/numpy/wg-npy.h"
#include "formats/source/wg-decoded.h"
#include "formats/store/wg-store-cursor.h"

typedef enum
{
  SMALL_UNSIGNED,
  SMALL_SIGNED,
  SMALL_FINITE,        /* every code is a number */
  SMALL_IEEE,          /* the largest exponent means infinity or NaN */
  SMALL_UNSIGNED_ZERO, /* negative zero means NaN */
  SMALL_POSITIVE,      /* there is no sign, and the last code means NaN */
} SmallKind;

struct WgSmallType
{
  const char *name;
  SmallKind kind;
  int bits; /* with the sign, even where there is none */
  int fraction_bits;
  int bias;
};

const WgSmallType *
wg_small_type_find (const char *name, const char **static_name)
{
  static const WgSmallType types[] = {
    { .name = "uint2", .kind = SMALL_UNSIGNED, .bits = 2 },
    { .name = "uint4", .kind = SMALL_UNSIGNED, .bits = 4 },
    { .name = "int2", .kind = SMALL_SIGNED, .bits = 2 },
    { .name = "int4", .kind = SMALL_SIGNED, .bits = 4 },
    { .name = "float4_e2m1fn", .kind = SMALL_FINITE, .bits = 4, .fraction_bits = 1, .bias = 1 },
    { .name = "float6_e2m3fn", .kind = SMALL_FINITE, .bits = 6, .fraction_bits = 3, .bias = 1 },
    { .name = "float6_e3m2fn", .kind = SMALL_FINITE, .bits = 6, .fraction_bits = 2, .bias = 3 },
    { .name = "float8_e3m4", .kind = SMALL_IEEE, .bits = 8, .fraction_bits = 4, .bias = 3 },
    { .name = "float8_e4m3", .kind = SMALL_IEEE, .bits = 8, .fraction_bits = 3, .bias = 7 },
    { .name = "float8_e5m3fnu", .kind = SMALL_POSITIVE, .bits = 9, .fraction_bits = 3, .bias = 15 },
    { .name = "float8_e4m3b11fnuz",
      .kind = SMALL_UNSIGNED_ZERO,
      .bits = 8,
      .fraction_bits = 3,
      .bias = 11 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_str_equal (name, types[i].name))
      {
        *static_name = types[i].name;
        return &types[i];
      }
  return NULL;
}

static float
decode_small (const WgSmallType *type, int byte)
{
  int sign_bit = 1 << (type->bits - 1);
  int rest = byte & (sign_bit - 1);
  gboolean negative = (byte & sign_bit) != 0;

  if (type->kind == SMALL_UNSIGNED)
    return (float) (rest + (negative ? sign_bit : 0));
  if (type->kind == SMALL_SIGNED)
    return (float) (rest - (negative ? sign_bit : 0));
  if (type->kind == SMALL_UNSIGNED_ZERO && byte == sign_bit)
    return NAN;
  if (type->kind == SMALL_POSITIVE && byte == sign_bit - 1)
    return NAN;

  int unit = 1 << type->fraction_bits;
  int exponent = rest / unit;
  int fraction = rest % unit;
  float magnitude = ldexpf ((float) (fraction + (exponent > 0 ? unit : 0)),
                            MAX (exponent, 1) - type->bias - type->fraction_bits);
  if (type->kind == SMALL_IEEE && exponent == sign_bit / unit - 1)
    magnitude = fraction == 0 ? INFINITY : NAN;
  return negative ? -magnitude : magnitude;
}

/* The stored bytes of the elements, with one more axis for the bytes of each. */
typedef struct
{
  WgSource *bytes;
  WgNumpyType type;
  gboolean is_x87; /* otherwise a long double is IEEE's binary128 */
} Encoded;

static void
free_encoded (void *data)
{
  wg_source_unref (((Encoded *) data)->bytes);
  g_free (data);
}

static gboolean
read_small (void *data, int64_t first, int64_t count, void *values, GError **error)
{
  const Encoded *self = data;
  g_autofree guint8 *bytes = g_malloc (count);
  float table[256];

  if (!wg_source_read_raw (self->bytes, first, count, bytes, error))
    return FALSE;
  for (int byte = 0; byte < 256; byte++)
    table[byte] = decode_small (self->type.small, byte);
  for (int64_t i = 0; i < count; i++)
    ((float *) values)[i] = table[bytes[i]];
  return TRUE;
}

/* Both kinds of long double have a sign, 15 bits of exponent, and a significand that is cut here
 * to 64 bits with its leading one. */
#define LARGEST_EXPONENT 0x7fff
#define EXPONENT_BIAS 16383
#define LEADING_ONE ((uint64_t) 1 << 63)

typedef struct
{
  int sign_and_exponent;
  uint64_t significand;
} LongDouble;

static LongDouble
split_x87 (const guint8 *bytes)
{
  return (LongDouble){ .sign_and_exponent = (int) wg_decode_uint (bytes + 8, 2, FALSE),
                       .significand = wg_decode_uint (bytes, 8, FALSE) };
}

static LongDouble
split_binary128 (const guint8 *bytes, gboolean big_endian)
{
  uint64_t high = wg_decode_uint (bytes + (big_endian ? 0 : 8), 8, big_endian);
  uint64_t low = wg_decode_uint (bytes + (big_endian ? 8 : 0), 8, big_endian);
  LongDouble value = { .sign_and_exponent = (int) (high >> 48),
                       .significand = high << 16 >> 1 | low >> 49 };

  /* Set the last bit if any bit that was cut off is set, so that rounding to a double stays
   * right. */
  value.significand |= low << 15 != 0;
  if ((value.sign_and_exponent & LARGEST_EXPONENT) != 0)
    value.significand |= LEADING_ONE;
  return value;
}

static gboolean
round_to_double (LongDouble value, double *rounded, GError **error)
{
  int exponent = value.sign_and_exponent & LARGEST_EXPONENT;
  double magnitude = ldexp ((double) value.significand, exponent - EXPONENT_BIAS - 63);

  if (exponent == LARGEST_EXPONENT)
    magnitude = value.significand == LEADING_ONE ? INFINITY : NAN;
  else if (isinf (magnitude))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("It holds a long double too large for float64."));
  *rounded = value.sign_and_exponent > LARGEST_EXPONENT ? -magnitude : magnitude;
  return TRUE;
}

static int
count_parts (const WgNumpyType *type)
{
  return type->element == WG_ELEMENT_COMPLEX128 ? 2 : 1;
}

static gboolean
read_long_doubles (void *data, int64_t first, int64_t count, void *values, GError **error)
{
  const Encoded *self = data;
  int64_t size = self->type.size;
  int64_t part_size = size / count_parts (&self->type);
  gboolean big_endian = wg_needs_swap (self->type.swapped);
  g_autofree guint8 *bytes = g_malloc (count * size);

  if (!wg_source_read_raw (self->bytes, first * size, count * size, bytes, error))
    return FALSE;
  for (int64_t i = 0; i < count * count_parts (&self->type); i++)
    {
      const guint8 *part = bytes + i * part_size;
      LongDouble value = self->is_x87 ? split_x87 (part) : split_binary128 (part, big_endian);

      if (!round_to_double (value, (double *) values + i, error))
        return FALSE;
    }
  return TRUE;
}

/* Tells x86's long doubles from ARM's, for which NumPy writes the same type string. x86 uses ten of
 * the sixteen bytes, and its leading one is set exactly if its exponent is not zero. One value that
 * breaks this rule shows ARM. But an ARM value with few digits looks like an x86 zero, so if all
 * look like zeros, a plausible ARM exponent decides. */
static gboolean
choose_long_double (Encoded *self, GError **error)
{
  const int enough = 64;               /* values that fit x86's rule */
  const int plausible_exponent = 1100; /* a little more than a double has */
  int64_t part_size = self->type.size / count_parts (&self->type);
  g_autoptr (WgStore) store = wg_source_new_dense_store (self->bytes);
  WgStoreCursor cursor = { .store = store };
  int n_x87 = 0;
  gboolean has_binary128 = FALSE;
  guint8 bytes[16];

  self->is_x87 = !wg_needs_swap (self->type.swapped);
  while (self->is_x87 && part_size == 16 && cursor.position < store->size && n_x87 < enough)
    {
      if (!wg_store_cursor_read (&cursor, sizeof bytes, bytes, error))
        return FALSE;

      LongDouble x87 = split_x87 (bytes);
      gboolean is_normal = (x87.sign_and_exponent & LARGEST_EXPONENT) != 0;
      int exponent = split_binary128 (bytes, FALSE).sign_and_exponent & LARGEST_EXPONENT;

      self->is_x87 = is_normal ? x87.significand >= LEADING_ONE : x87.significand == 0;
      n_x87 += is_normal;
      if (!is_normal
          && (ABS (exponent - EXPONENT_BIAS) < plausible_exponent || exponent == LARGEST_EXPONENT))
        has_binary128 = TRUE;
    }
  if (n_x87 == 0 && has_binary128)
    self->is_x87 = FALSE;
  return self->is_x87 || part_size == 16
         || wg_fail (error, WG_ERROR_UNSUPPORTED,
                     _ ("Its type is not one that Warpglass decodes."));
}

static WgSource *
new_encoded (const WgNumpyType *type, WgStore *store, const WgNumpyLayout *layout, GError **error)
{
  gboolean is_small = type->kind == WG_NUMPY_SMALL;
  WgElementDecoder decoder = { .decode = is_small ? read_small : read_long_doubles,
                               .destroy = free_encoded };
  WgNumpyLayout bytes = *layout;
  Encoded self = { .type = *type };

  if (!wg_numpy_layout_append (&bytes, 1, &type->size, FALSE, &(int64_t){ 1 }))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("Its shape is negative or impossibly large."));
  self.bytes = wg_source_new (store, WG_ELEMENT_UINT8, bytes.ndim, bytes.shape, bytes.strides,
                              bytes.offset, error);
  if (self.bytes == NULL)
    return NULL;
  if (!is_small && !choose_long_double (&self, error))
    {
      wg_source_unref (self.bytes);
      return NULL;
    }
  return wg_decoded_new (&decoder, g_memdup2 (&self, sizeof self), store, type->element,
                         layout->ndim, layout->shape, error);
}

WgSource *
wg_numpy_new_source (const WgNumpyType *type, WgStore *store, const WgNumpyLayout *layout,
                     GError **error)
{
  static const char *const reasons[] = {
    [WG_NUMPY_TEXT] = N_ ("It holds text, not numbers."),
    [WG_NUMPY_VOID] = N_ (
        "It holds bytes of no stated type. Give the type as for a raw dump, such as float8_e4m3fn."),
    [WG_NUMPY_TIME] = N_ ("It holds times, not numbers."),
    [WG_NUMPY_OBJECTS] = N_ ("It holds pickled Python objects, not numbers."),
  };
  WgSource *source;

  if (reasons[type->kind] != NULL)
    return wg_fail_null (error, WG_ERROR_UNSUPPORTED, "%s", _ (reasons[type->kind]));
  if (type->kind != WG_NUMPY_ELEMENTS)
    source = new_encoded (type, store, layout, error);
  else
    source = wg_source_new (store, type->element, layout->ndim, layout->shape, layout->strides,
                            layout->offset, error);
  if (source == NULL)
    return NULL;
  source->dtype = type->name;
  source->swapped = type->kind == WG_NUMPY_ELEMENTS && type->swapped;
  return source;
}

typedef struct
{
  WgSource *values;
  WgSource *mask;
  WgElement element;
} Masked;

static void
free_masked (void *data)
{
  Masked *self = data;

  wg_source_unref (self->values);
  wg_source_unref (self->mask);
  g_free (self);
}

static gboolean
read_masked (void *data, int64_t first, int64_t count, void *values, GError **error)
{
  const Masked *self = data;
  g_autofree guint8 *mask = g_malloc (count);
  gboolean done;

  if (self->element == self->values->element)
    done = wg_source_read_raw (self->values, first, count, values, error);
  else
    done = wg_source_read_doubles (self->values, first, count, values, error);
  if (!done || !wg_source_read_raw (self->mask, first, count, mask, error))
    return FALSE;

  /* The element is a float or a complex number, in which all bits set mean NaN. */
  int size = wg_element_size (self->element);
  for (int64_t i = 0; i < count; i++)
    if (mask[i] != 0)
      memset ((char *) values + i * size, 0xff, size);
  return TRUE;
}

WgSource *
wg_numpy_new_masked (WgSource *values, WgSource *mask, GError **error)
{
  static const WgElementDecoder decoder = { .decode = read_masked, .destroy = free_masked };
  gboolean has_nan =
      wg_element_kind (values->element) >= WG_KIND_FLOAT && wg_element_size (values->element) > 1;

  if (mask->count != values->count || mask->element != WG_ELEMENT_BOOL)
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("Its mask does not fit its shape."));

  Masked *self = g_new (Masked, 1);
  self->values = wg_source_ref (values);
  self->mask = wg_source_ref (mask);

  /* Integers and FP8 are widened, so that masked elements can be NaN. */
  self->element = has_nan ? values->element : WG_ELEMENT_FLOAT64;

  WgSource *source = wg_decoded_new (&decoder, self, values->store, self->element, values->ndim,
                                     values->shape, error);
  if (source != NULL)
    source->dtype = values->dtype;
  return source;
}
