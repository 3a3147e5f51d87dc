/* An array's elements as text, with the fewest digits that tell them apart, as NumPy has it. */
#include <math.h>

#include "backend/wg-half.h"
#include "script/numpy/wg-numpy.h"

#define TEXT_SIZE 512

/* More than any float32 that is written without an exponent needs. */
#define MAX_SCALAR_DECIMALS 20

static double
round_to (WgDtype dtype, double value)
{
  if (dtype == WG_DTYPE_FLOAT16)
    return wg_float16_to_float (wg_float_to_float16 (value));
  return dtype == WG_DTYPE_FLOAT32 ? (float) value : value;
}

/* From this size on, a type's numbers get an exponent. */
static double
get_large (WgDtype dtype)
{
  if (dtype == WG_DTYPE_FLOAT16)
    return 1e3;
  return dtype == WG_DTYPE_FLOAT32 ? 1e6 : 1e8;
}

/* Writes @value into @text, which has TEXT_SIZE bytes. There is a point even with no decimals. */
static char *
write_digits (char *text, double value, int decimals, gboolean scientific)
{
  char format[16];

  g_snprintf (format, sizeof format, "%%#.%d%c", decimals, scientific ? 'e' : 'f');
  return g_ascii_formatd (text, TEXT_SIZE, format, value);
}

/* The digits after the point, up to @most, that identify @value within its type. */
static int
count_decimals (double value, WgDtype dtype, int most, gboolean scientific)
{
  char text[TEXT_SIZE];
  int decimals = 0;

  for (; decimals < most; decimals++)
    {
      write_digits (text, value, decimals, scientific);
      if (round_to (dtype, g_ascii_strtod (text, NULL)) == value)
        break;
    }

  /* A number that was cut short may end in zeros. */
  const char *fraction = strchr (write_digits (text, value, decimals, scientific), '.');
  while (decimals > 0 && fraction[decimals] == '0')
    decimals--;
  return decimals;
}

/* NumPy uses exponents if the largest element is large, or, unless @suppress is set, if the least
 * is small or the two are far apart. */
static gboolean
needs_exponent (const WgTensor *shown, gboolean suppress)
{
  double least = INFINITY;
  double most = 0;

  for (int64_t i = 0; i < shown->numel; i++)
    {
      double size = fabs (wg_tensor_read_double (shown, i));

      if (isfinite (size) && size > 0)
        {
          least = MIN (least, size);
          most = MAX (most, size);
        }
    }
  return most >= get_large (shown->dtype)
         || (!suppress
             && (least < round_to (shown->dtype, 1e-4)
                 || round_to (shown->dtype, most / least) > 1000));
}

static const char *
name_special (double value)
{
  if (isnan (value))
    return "nan";
  return value < 0 ? "-inf" : "inf";
}

/* The width from the point to the end of the exponent. */
static int
get_tail_width (const WgArrayFormat *self)
{
  return 1 + self->right + (self->scientific ? 2 + self->exponent_digits : 0);
}

static void
fit_floats (WgArrayFormat *self, const WgTensor *shown)
{
  char text[TEXT_SIZE];
  int special_width = 0;

  for (int64_t i = 0; i < shown->numel; i++)
    {
      double value = wg_tensor_read_double (shown, i);

      if (!isfinite (value))
        {
          special_width = MAX (special_width, (int) strlen (name_special (value)));
          continue;
        }

      int decimals = count_decimals (value, self->dtype, self->precision, self->scientific);
      write_digits (text, value, decimals, self->scientific);
      self->left = MAX (self->left, (int) strcspn (text, "."));
      self->right = MAX (self->right, decimals);
      if (self->scientific)
        self->exponent_digits = MAX (self->exponent_digits, (int) strlen (strchr (text, 'e') + 2));
    }
  self->left = MAX (self->left, special_width - get_tail_width (self));
}

void
wg_array_format_init (WgArrayFormat *self, const WgTensor *shown, int precision, gboolean suppress)
{
  *self = (WgArrayFormat){ .dtype = shown->dtype, .precision = precision };
  if (wg_dtype_is_float (shown->dtype))
    {
      self->scientific = needs_exponent (shown, suppress);
      fit_floats (self, shown);
    }
  else if (shown->dtype == WG_DTYPE_BOOL)
    self->left = strlen ("False");
  else
    for (int64_t i = 0; i < shown->numel; i++)
      self->left =
          MAX (self->left, g_snprintf (NULL, 0, "%lld", (long long) wg_tensor_read_int (shown, i)));
}

static void
append_float (const WgArrayFormat *self, double value, GString *out)
{
  char text[TEXT_SIZE];

  if (!isfinite (value))
    {
      g_string_append_printf (out, "%*s", self->left + get_tail_width (self), name_special (value));
      return;
    }

  int decimals =
      self->scientific ? self->right : count_decimals (value, self->dtype, self->precision, FALSE);
  int whole = strcspn (write_digits (text, value, decimals, self->scientific), ".");
  g_string_append_printf (out, "%*s%.*s%*s", self->left - whole, "", whole + 1 + decimals, text,
                          self->right - decimals, "");
  if (self->scientific)
    g_string_append_printf (out, "e%+0*d", self->exponent_digits + 1,
                            (int) g_ascii_strtoll (strchr (text, 'e') + 1, NULL, 10));
}

void
wg_array_format_append (const WgArrayFormat *self, const WgTensor *x, int64_t offset, GString *out)
{
  if (wg_dtype_is_float (x->dtype))
    append_float (self, wg_tensor_read_double (x, offset), out);
  else if (x->dtype == WG_DTYPE_BOOL)
    g_string_append_printf (out, "%*s", x->ndim ? self->left : 0,
                            wg_tensor_read_int (x, offset) ? "True" : "False");
  else
    g_string_append_printf (out, "%*lld", self->left, (long long) wg_tensor_read_int (x, offset));
}

void
wg_array_append_scalar (const WgTensor *x, GString *out)
{
  double value = wg_tensor_read_double (x, 0);
  char text[TEXT_SIZE];

  if (!wg_dtype_is_float (x->dtype))
    wg_array_format_append (&(WgArrayFormat){ .dtype = x->dtype }, x, 0, out);
  else if (x->dtype == WG_DTYPE_FLOAT64 || !isfinite (value))
    wg_value_repr (wg_value_float (value), out, NULL);
  else
    {
      gboolean scientific =
          value != 0 && (fabs (value) < 1e-4 || fabs (value) >= get_large (x->dtype));
      int decimals = count_decimals (value, x->dtype, MAX_SCALAR_DECIMALS, scientific);

      /* NumPy writes 1.0, but 1e+06. */
      if (!scientific)
        decimals = MAX (decimals, 1);
      write_digits (text, value, decimals, scientific);
      for (const char *at = text; *at; at++)
        if (*at != '.' || decimals > 0)
          g_string_append_c (out, *at);
    }
}
