/* Python's arithmetic on ints and floats. An int that would need more than 64 bits is an error. */
#include <float.h>
#include <math.h>

#include "script/types/wg-types.h"

WgValue
wg_number_fail_overflow (GError **error)
{
  return wg_raise (error, WG_RAISE_MISSING,
                   _ ("the notation has no integers beyond 64 bits; use a float"));
}

static WgValue
fail_zero (GError **error)
{
  return wg_raise (error, WG_RAISE_ZERO_DIVISION, _ ("division by zero"));
}

/* This and the other long operations are kept out of line, so that a sum needs no stack frame. */
G_GNUC_NO_INLINE static WgValue
float_power (double a, double b, GError **error)
{
  double power = pow (a, b);

  if (!isfinite (a) || !isfinite (b) || isfinite (power))
    return wg_value_float (power);
  if (a == 0)
    return wg_raise (error, WG_RAISE_ZERO_DIVISION, _ ("0.0 cannot be raised to a negative power"));
  if (isnan (power))
    return wg_raise (error, WG_RAISE_MISSING, _ ("the notation has no complex numbers"));
  return wg_raise (error, WG_RAISE_OVERFLOW, _ ("the result is too large for a float"));
}

/* a // b or a % b. Python's remainder has the divisor's sign, so C's may have to borrow one
 * divisor. The quotient is derived from the exact remainder, so that the two always agree. */
G_GNUC_NO_INLINE static double
float_divide (WgBinary op, double a, double b)
{
  double remainder = fmod (a, b);
  gboolean borrows = remainder != 0 && (b < 0) != (remainder < 0);
  double quotient = (a - remainder) / b - borrows;

  if (op == WG_BINARY_MOD && remainder == 0)
    return copysign (0, b);
  if (op == WG_BINARY_MOD)
    return borrows ? remainder + b : remainder;
  if (quotient == 0)
    return copysign (0, a / b);
  /* The division may have left it just short of a whole number. */
  return floor (quotient) + (quotient - floor (quotient) > 0.5);
}

static WgValue
float_binary (WgBinary op, double a, double b, GError **error)
{
  switch (op)
    {
    case WG_BINARY_ADD:
      return wg_value_float (a + b);
    case WG_BINARY_SUB:
      return wg_value_float (a - b);
    case WG_BINARY_MUL:
      return wg_value_float (a * b);
    case WG_BINARY_DIV:
      return b == 0 ? fail_zero (error) : wg_value_float (a / b);
    case WG_BINARY_FLOOR_DIV:
    case WG_BINARY_MOD:
      return b == 0 ? fail_zero (error) : wg_value_float (float_divide (op, a, b));
    case WG_BINARY_POW:
      return float_power (a, b, error);
    default:
      return WG_DECLINED;
    }
}

static WgValue
int_power (int64_t base, int64_t exponent, GError **error)
{
  int64_t power = 1;

  if (exponent < 0)
    return float_power (base, exponent, error);
  for (; exponent > 0; exponent >>= 1)
    if (((exponent & 1) && __builtin_mul_overflow (power, base, &power))
        || (exponent > 1 && __builtin_mul_overflow (base, base, &base)))
      return wg_number_fail_overflow (error);
  return wg_value_int (power);
}

/* Correctly rounded, also where the operands have no exact double. */
G_GNUC_NO_INLINE static double
int_ratio (int64_t a, int64_t b)
{
  uint64_t top = a < 0 ? -(uint64_t) a : (uint64_t) a;
  uint64_t bottom = b < 0 ? -(uint64_t) b : (uint64_t) b;

  if (top == 0 || (top | bottom) >> DBL_MANT_DIG == 0)
    return (double) a / b;

  /* Divide with 64 bits to spare. Setting the lowest bit for a remainder keeps an inexact quotient
   * from looking like a tie when it is rounded. */
  int shift = 64 + __builtin_clzll (top);
  unsigned __int128 scaled = (unsigned __int128) top << shift;
  unsigned __int128 quotient = scaled / bottom | (scaled % bottom != 0);
  double ratio = ldexp ((double) quotient, -shift);
  return (a < 0) != (b < 0) ? -ratio : ratio;
}

static WgValue
int_divide (WgBinary op, int64_t a, int64_t b, GError **error)
{
  if (b == 0)
    return fail_zero (error);
  if (op == WG_BINARY_DIV)
    return wg_value_float (int_ratio (a, b));
  /* C cannot divide INT64_MIN by -1, even for the remainder. */
  if (b == -1 && op == WG_BINARY_MOD)
    return wg_value_int (0);
  if (b == -1 && a == INT64_MIN)
    return wg_number_fail_overflow (error);

  /* C rounds the quotient toward zero, and Python rounds it down. */
  int64_t quotient = a / b;
  int64_t remainder = a % b;
  if (remainder != 0 && (a < 0) != (b < 0))
    {
      quotient--;
      remainder += b;
    }
  return wg_value_int (op == WG_BINARY_MOD ? remainder : quotient);
}

static WgValue
int_shift (WgBinary op, int64_t a, int64_t count, GError **error)
{
  if (count < 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("negative shift count"));
  if (op == WG_BINARY_SHIFT_RIGHT || a == 0)
    return wg_value_int (a >> MIN (count, 63));
  if (count > 63 || __builtin_mul_overflow (a, UINT64_C (1) << count, &a))
    return wg_number_fail_overflow (error);
  return wg_value_int (a);
}

/* &, | and ^ give a bool for two bools, and otherwise an int. */
static inline WgValue
bitwise_result (WgValue left, WgValue right, int64_t bits)
{
  return (WgValue){ .type = left.type == right.type ? left.type : &wg_int_type, .integer = bits };
}

static inline WgValue
int_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  int64_t a = left.integer;
  int64_t b = right.integer;
  int64_t result;

  switch (op)
    {
    case WG_BINARY_ADD:
      return __builtin_add_overflow (a, b, &result) ? wg_number_fail_overflow (error)
                                                    : wg_value_int (result);
    case WG_BINARY_SUB:
      return __builtin_sub_overflow (a, b, &result) ? wg_number_fail_overflow (error)
                                                    : wg_value_int (result);
    case WG_BINARY_MUL:
      return __builtin_mul_overflow (a, b, &result) ? wg_number_fail_overflow (error)
                                                    : wg_value_int (result);
    case WG_BINARY_DIV:
    case WG_BINARY_FLOOR_DIV:
    case WG_BINARY_MOD:
      return int_divide (op, a, b, error);
    case WG_BINARY_POW:
      return int_power (a, b, error);
    case WG_BINARY_MATMUL:
      return WG_DECLINED;
    case WG_BINARY_AND:
      return bitwise_result (left, right, a & b);
    case WG_BINARY_OR:
      return bitwise_result (left, right, a | b);
    case WG_BINARY_XOR:
      return bitwise_result (left, right, a ^ b);
    case WG_BINARY_SHIFT_LEFT:
    case WG_BINARY_SHIFT_RIGHT:
      return int_shift (op, a, b, error);
    default:
      return wg_order_answer (op, (a > b) - (a < b));
    }
}

static inline double
to_double (WgValue number)
{
  return number.type == &wg_float_type ? number.real : (double) number.integer;
}

/* The exact value of an int, or of a float that is whole and about as small as an int. */
G_GNUC_NO_INLINE static __int128
to_whole (WgValue number)
{
  return number.type == &wg_float_type ? (__int128) number.real : number.integer;
}

/* For two numbers of which at least one is a float. */
static WgValue
mixed_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  double a = to_double (left);
  double b = to_double (right);

  if (op < WG_BINARY_EQ)
    return float_binary (op, a, b, error);
  if (isunordered (a, b))
    return wg_value_bool (op == WG_BINARY_NE);

  /* A large int may equal a float only because it was rounded to one. */
  if (a == b && left.type != right.type)
    return wg_order_answer (op, (int) (to_whole (left) - to_whole (right)));
  return wg_order_answer (op, (a > b) - (a < b));
}

WgValue
wg_number_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  if (wg_value_is_integer (left) && wg_value_is_integer (right))
    return int_binary (op, left, right, error);
  if (wg_value_is_number (left) && wg_value_is_number (right))
    return mixed_binary (op, left, right, error);
  return WG_DECLINED;
}

WgValue
wg_int_from_double (double real, GError **error)
{
  if (isnan (real))
    return wg_raise (error, WG_RAISE_VALUE, _ ("cannot convert float NaN to integer"));
  if (isinf (real))
    return wg_raise (error, WG_RAISE_OVERFLOW, _ ("cannot convert float infinity to integer"));
  return real >= -0x1p63 && real < 0x1p63 ? wg_value_int ((int64_t) real)
                                          : wg_number_fail_overflow (error);
}

/* Rounds @whole to a multiple of 10 to the power of @zeros, with ties to even. @inexact says that a
 * fraction was cut off it, so that what looks like a tie is not one. */
static __int128
round_whole (__int128 whole, gboolean inexact, int64_t zeros)
{
  const int most_zeros = 37; /* twice such a power still fits in 128 bits */
  __int128 unit = 1;
  __int128 size = ABS (whole);

  for (int i = 0; i < MIN (zeros, most_zeros); i++)
    unit *= 10;

  __int128 units = size / unit;
  __int128 twice_rest = size % unit * 2;
  if (twice_rest > unit || (twice_rest == unit && (inexact || units % 2 == 1)))
    units++;
  return (whole < 0 ? -units : units) * unit;
}

/* Prints @real with @precision digits after the point, and reads it back. The C library rounds the
 * exact binary value, as Python does. @style is 'f' or 'e'. */
static double
round_by_printing (double real, int precision, char style)
{
  char format[16];
  char text[700]; /* the largest double, and the most digits after the point */

  g_snprintf (format, sizeof format, "%%.%d%c", precision, style);
  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, real), NULL);
}

static double
round_float (double real, int digits)
{
  if (digits >= 0)
    return round_by_printing (real, digits, 'f');
  if (fabs (real) < 1e36) /* its whole part fits in 128 bits */
    return copysign (round_whole (real, real != trunc (real), -digits), real);

  int exponent = floor (log10 (fabs (real)));
  if (exponent + digits >= 0)
    return round_by_printing (real, exponent + digits, 'e');

  /* No digit is kept, so the result is zero or one unit. */
  gboolean rounds_up = exponent + digits == -1 && fabs (real) > 5 * exp10 (exponent);
  return copysign (rounds_up ? exp10 (-digits) : 0, real);
}

WgValue
wg_number_round (WgValue number, int64_t digits, GError **error)
{
  /* Beyond these, more digits change no double. */
  digits = CLAMP (digits, -400, 340);
  if (number.type == &wg_float_type)
    return isfinite (number.real) ? wg_value_float (round_float (number.real, digits)) : number;

  __int128 rounded = round_whole (number.integer, FALSE, -digits);
  if (rounded != (int64_t) rounded)
    return wg_number_fail_overflow (error);
  return wg_value_int (rounded);
}
