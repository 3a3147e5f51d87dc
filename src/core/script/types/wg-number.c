/* The types bool, int and float. */
#include <errno.h>
#include <math.h>

#include "base/wg-format.h"
#include "script/syntax/wg-lexer.h"
#include "script/types/wg-types.h"

static WgValue
int_unary (WgUnary op, WgValue self, GError **error)
{
  if (op == WG_UNARY_MINUS || (op == WG_UNARY_ABS && self.integer < 0))
    return wg_number_binary (WG_BINARY_SUB, wg_value_int (0), self, error);
  if (op == WG_UNARY_FLOAT)
    return wg_value_float (self.integer);
  if (op == WG_UNARY_BOOL)
    return wg_value_bool (self.integer);
  return wg_value_int (op == WG_UNARY_INVERT ? ~self.integer : self.integer);
}

static WgValue
float_unary (WgUnary op, WgValue self, GError **error)
{
  switch (op)
    {
    case WG_UNARY_MINUS:
      return wg_value_float (-self.real);
    case WG_UNARY_ABS:
      return wg_value_float (fabs (self.real));
    case WG_UNARY_INT:
      return wg_int_from_double (trunc (self.real), error);
    case WG_UNARY_BOOL:
      return wg_value_bool (self.real != 0);
    default:
      return op == WG_UNARY_PLUS || op == WG_UNARY_FLOAT ? self : WG_DECLINED;
    }
}

static gboolean
number_repr (WgValue self, GString *out, GError **error)
{
  if (self.type == &wg_int_type)
    g_string_append_printf (out, "%lld", (long long) self.integer);
  else if (self.type == &wg_bool_type)
    g_string_append (out, self.integer ? "True" : "False");
  else
    {
      g_autofree char *text = wg_format_double (self.real);

      g_string_append (out, text);
    }
  return TRUE;
}

static gboolean
number_hash (WgValue self, guint *hash, GError **error)
{
  /* Equal numbers must agree, whatever their types. */
  gboolean whole = self.type == &wg_float_type && self.real == trunc (self.real)
                   && self.real >= -0x1p63 && self.real < 0x1p63;
  uint64_t bits = whole ? (int64_t) self.real : self.integer;

  *hash = bits ^ bits >> 32;
  return TRUE;
}

/* Without the space around it, and without underscores that stand between digits. */
static char *
tidy_numeral (const char *text, gboolean (*is_digit) (gunichar character))
{
  char *numeral = g_strstrip (g_strdup (text));
  char *to = numeral;

  for (const char *at = numeral; *at; at++)
    if (*at != '_' || at == numeral || !is_digit ((guchar) at[-1]) || !is_digit ((guchar) at[1]))
      *to++ = *at;
  *to = '\0';
  return numeral;
}

static gboolean
has_only_digits (const char *text, int base)
{
  static const char all_digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

  for (const char *at = text; *at; at++)
    if (!memchr (all_digits, g_ascii_tolower (*at), base))
      return FALSE;
  return *text != '\0';
}

WgValue
wg_int_parse (const char *text, int64_t base, GError **error)
{
  if (base < 0 || base == 1 || base > 36)
    return wg_raise (error, WG_RAISE_VALUE, _ ("int() base must be from 2 to 36, or 0"));

  g_autofree char *numeral = tidy_numeral (text, g_unichar_isalnum);
  gboolean has_sign = *numeral == '-' || *numeral == '+';
  char *digits = has_sign ? numeral + 1 : numeral;
  int prefix_base = wg_lexer_find_base (digits);
  int used_base = base == 0 ? prefix_base : base;

  /* Take out a prefix such as 0x. In another base it may be digits: int('0b1', 16) is 177. */
  if (prefix_base != 10 && used_base == prefix_base)
    memmove (digits, digits + 2, strlen (digits + 2) + 1);
  if (!has_only_digits (digits, used_base))
    return wg_raise (error, WG_RAISE_VALUE, _ ("invalid literal for int() with base %d: '%.200s'"),
                     (int) base, text);

  errno = 0;
  int64_t number = g_ascii_strtoll (numeral, NULL, used_base);
  return errno == ERANGE ? wg_number_fail_overflow (error) : wg_value_int (number);
}

WgValue
wg_float_parse (const char *text, GError **error)
{
  g_autofree char *numeral = tidy_numeral (text, g_unichar_isdigit);
  char *end;
  double real = g_ascii_strtod (numeral, &end);

  /* C also reads hexadecimal floats and nan(...), which Python refuses. */
  if (end == numeral || *end || strpbrk (numeral, "xX("))
    return wg_raise (error, WG_RAISE_VALUE, _ ("could not convert string to float: '%.200s'"),
                     text);
  return wg_value_float (real);
}

static WgValue
int_construct (const WgCall *call, GError **error)
{
  WgValue value = wg_value_int (0);
  int64_t base = 10;

  if (!wg_call_parse (call, error, "| v i:base", &value, &base))
    return WG_NO_VALUE;
  if (value.type == &wg_str_type)
    return wg_int_parse (wg_str_text (value), base, error);
  if (call->n_args + call->n_keywords > 1)
    return wg_raise (error, WG_RAISE_TYPE, _ ("int() takes a base only with a string"));
  return wg_value_unary (WG_UNARY_INT, value, error);
}

static WgValue
float_construct (const WgCall *call, GError **error)
{
  WgValue value = wg_value_int (0);

  if (!wg_call_parse (call, error, "| v", &value))
    return WG_NO_VALUE;
  if (value.type == &wg_str_type)
    return wg_float_parse (wg_str_text (value), error);
  return wg_value_unary (WG_UNARY_FLOAT, value, error);
}

static WgValue
bool_construct (const WgCall *call, GError **error)
{
  WgValue value = wg_value_bool (FALSE);

  if (!wg_call_parse (call, error, "| v", &value))
    return WG_NO_VALUE;
  return wg_value_unary (WG_UNARY_BOOL, value, error);
}

static WgValue
int_bit_length (const WgCall *call, GError **error)
{
  int64_t number;

  if (!wg_call_parse (call, error, "i", &number))
    return WG_NO_VALUE;
  if (number == 0)
    return wg_value_int (0);

  uint64_t size = number < 0 ? -(uint64_t) number : (uint64_t) number;
  return wg_value_int (64 - __builtin_clzll (size));
}

static WgValue
float_is_integer (const WgCall *call, GError **error)
{
  double real;

  if (!wg_call_parse (call, error, "f", &real))
    return WG_NO_VALUE;
  return wg_value_bool (isfinite (real) && real == trunc (real));
}

static const WgFunction int_methods[] = { { "bit_length", int_bit_length }, { NULL } };
static const WgFunction float_methods[] = { { "is_integer", float_is_integer }, { NULL } };

#define NUMBER_SLOTS                                                                               \
  .binary = wg_number_binary, .repr = number_repr, .format = wg_number_format, .hash = number_hash

const WgType wg_int_type = {
  .name = "int",
  NUMBER_SLOTS,
  .unary = int_unary,
  .methods = (const WgFunction *const[]){ int_methods, NULL },
  .construct = { .name = "int", .run = int_construct },
};

const WgType wg_bool_type = {
  .name = "bool",
  .base = &wg_int_type,
  NUMBER_SLOTS,
  .unary = int_unary,
  .construct = { .name = "bool", .run = bool_construct },
};

const WgType wg_float_type = {
  .name = "float",
  NUMBER_SLOTS,
  .unary = float_unary,
  .methods = (const WgFunction *const[]){ float_methods, NULL },
  .construct = { .name = "float", .run = float_construct },
};
