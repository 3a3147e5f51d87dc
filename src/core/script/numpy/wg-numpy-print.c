/* Lays an array's elements out in nested brackets, as NumPy does. */
#include "ops/wg-join.h"
#include "script/numpy/wg-numpy.h"

#define MAX_PRECISION 100

typedef struct
{
  int64_t precision;
  int64_t edge_items;
  int64_t line_width;
  double threshold;
  gboolean suppress;
} Options;

typedef struct
{
  const WgTensor *x;
  WgArrayFormat format;
  const char *comma; /* "," or "" */
  gboolean summarised;
  GString *out;
  size_t line_start;
} Printer;

#define DEFAULT_OPTIONS                                                                            \
  {                                                                                                \
    .precision = 8, .edge_items = 3, .line_width = 75, .threshold = 1000                           \
  }

static _Thread_local Options options = DEFAULT_OPTIONS;

static gboolean
is_cut (const Printer *self, int axis)
{
  return self->summarised && self->x->shape[axis] > 2 * options.edge_items;
}

/* The elements that will be shown, as a vector. */
static WgTensor *
select_shown (WgScope *s, const Printer *self, WgTensor *x)
{
  for (int axis = 0; axis < self->x->ndim; axis++)
    if (is_cut (self, axis))
      {
        WgTensor *ends[] = { wg_narrow (s, x, axis, 0, options.edge_items),
                             wg_narrow (s, x, axis, -options.edge_items, options.edge_items) };

        x = wg_cat (s, ends, 2, axis);
      }
  return wg_contiguous (s, x);
}

static void
break_line (Printer *self, int n_breaks, int indent)
{
  while (self->out->str[self->out->len - 1] == ' ')
    g_string_truncate (self->out, self->out->len - 1);
  while (n_breaks-- > 0)
    g_string_append_c (self->out, '\n');
  self->line_start = self->out->len;
  g_string_append_printf (self->out, "%*s", indent, "");
}

/* Appends a comma after an item, and breaks the line if the next one needs that. */
static void
append_separator (Printer *self, int inner_axes, size_t next_width, int indent, int64_t width)
{
  g_string_append_printf (self->out, "%s ", self->comma);

  int64_t end_column = self->out->len - self->line_start + next_width;
  if (inner_axes > 0 || end_column >= width)
    break_line (self, MAX (inner_axes, 1), indent);
}

/* @indent is the column after this level's opening bracket. */
static gboolean
append_axis (Printer *self, int axis, int64_t offset, int indent, int64_t width, GError **error)
{
  g_autoptr (GString) word = g_string_new (NULL);
  int64_t length = self->x->shape[axis];
  int inner_axes = self->x->ndim - axis - 1;

  g_string_append_c (self->out, '[');
  for (int64_t i = 0; i < length; i++)
    {
      gboolean is_gap = is_cut (self, axis) && i == options.edge_items;
      int64_t at = offset + i * self->x->strides[axis];

      /* An element is written out first, since its width decides where it goes. */
      g_string_assign (word, is_gap ? "..." : "");
      if (!is_gap && inner_axes == 0)
        wg_array_format_append (&self->format, self->x, at, word);
      if (i > 0)
        append_separator (self, inner_axes, word->len, indent, width);
      g_string_append (self->out, word->str);
      if (is_gap)
        {
          i = length - options.edge_items - 1;
          continue;
        }
      if (!wg_runtime_check_cancel (error) || !wg_str_check_size (self->out->len, error))
        return FALSE;
      if (inner_axes > 0 && !append_axis (self, axis + 1, at, indent + 1, width - 1, error))
        return FALSE;
    }
  g_string_append_c (self->out, ']');
  return TRUE;
}

static gboolean
append_elements (Printer *self, WgTensor *x, int64_t width, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  const WgTensor *shown = select_shown (&s, self, x);

  if (!wg_scope_check (&s, error))
    return FALSE;
  wg_array_format_init (&self->format, shown, options.precision, options.suppress);
  if (x->ndim > 0 && x->numel > 0)
    return append_axis (self, 0, 0, self->out->len - self->line_start + 1, width, error);
  if (x->ndim == 0)
    wg_array_format_append (&self->format, x, 0, self->out);
  else
    g_string_append (self->out, "[]");
  return TRUE;
}

gboolean
wg_array_str (WgValue self, GString *out, GError **error)
{
  WgTensor *x = self.pointer;
  Printer printer = { .x = x,
                      .comma = "",
                      .summarised = x->numel > options.threshold,
                      .out = out,
                      .line_start = out->len };

  if (x->ndim > 0)
    return append_elements (&printer, x, options.line_width, error);
  wg_array_append_scalar (x, out);
  return TRUE;
}

static void
append_scalar_repr (const WgTensor *x, GString *out)
{
  if (x->dtype == WG_DTYPE_BOOL)
    {
      g_string_append (out, wg_tensor_read_int (x, 0) ? "np.True_" : "np.False_");
      return;
    }
  g_string_append_printf (out, "np.%s(", wg_dtype_name (x->dtype));
  wg_array_append_scalar (x, out);
  g_string_append_c (out, ')');
}

gboolean
wg_array_repr (WgValue self, GString *out, GError **error)
{
  WgTensor *x = self.pointer;
  Printer printer = { .x = x,
                      .comma = ",",
                      .summarised = x->numel > options.threshold,
                      .out = out,
                      .line_start = out->len };
  g_autoptr (GString) extras = g_string_new (NULL);

  if (self.type != &wg_array_type)
    {
      append_scalar_repr (x, out);
      return TRUE;
    }
  g_string_append (out, "array(");
  if (!append_elements (&printer, x, options.line_width - 1, error))
    return FALSE;
  if (printer.summarised || (x->numel == 0 && x->ndim > 1))
    {
      g_auto (WgValue) shape = wg_sequence_of_integers (&wg_tuple_type, x->shape, x->ndim);

      g_string_append (extras, "shape=");
      wg_value_repr (shape, extras, NULL);
    }
  /* These types go without saying, since the elements show them. */
  gboolean is_plain_type =
      x->dtype == WG_DTYPE_FLOAT64 || x->dtype == WG_DTYPE_INT64 || x->dtype == WG_DTYPE_BOOL;
  if (x->numel == 0 || !is_plain_type)
    g_string_append_printf (extras, "%sdtype=%s", extras->len ? ", " : "",
                            wg_dtype_name (x->dtype));
  if (extras->len > 0)
    g_string_append (out, ", ");
  if (extras->len > 0
      && (int64_t) (out->len - printer.line_start + extras->len) >= options.line_width)
    break_line (&printer, 1, strlen ("array("));
  g_string_append_printf (out, "%s)", extras->str);
  return TRUE;
}

static WgValue
numpy_set_printoptions (const WgCall *call, GError **error)
{
  Options wanted = options;

  if (!wg_call_parse (call, error, "| i:precision f:threshold i:edgeitems i:linewidth b:suppress",
                      &wanted.precision, &wanted.threshold, &wanted.edge_items, &wanted.line_width,
                      &wanted.suppress))
    return WG_NO_VALUE;
  if (wanted.precision < 0 || wanted.precision > MAX_PRECISION || wanted.edge_items < 1
      || wanted.edge_items > G_MAXINT || wanted.line_width < 0)
    return wg_raise (error, WG_RAISE_MISSING,
                     _ ("the notation needs a precision from 0 to %d, and positive sizes"),
                     MAX_PRECISION);
  options = wanted;
  return WG_NONE;
}

void
wg_numpy_fill_printing (WgModule *numpy)
{
  static const WgFunction functions[] = { { "set_printoptions", numpy_set_printoptions },
                                          { NULL } };

  options = (Options) DEFAULT_OPTIONS;
  wg_module_add_functions (numpy, functions);
}
