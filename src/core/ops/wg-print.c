/* The text of a tensor. Only the elements that are shown leave the device. */
#include "ops/wg-print.h"

#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-view.h"
#include "tensor/wg-node.h"

#define PREFIX "tensor("
#define INDENT ((int) sizeof PREFIX - 1)

/* The digits of the largest double, and as many decimals as may be asked for. */
#define NUMBER_SIZE (320 + WG_PRINT_MAX_PRECISION)

typedef struct
{
  const WgPrintOptions *options;
  const WgTensor *whole;
  const WgTensor *shown; /* on the host, without the elements that a summary leaves out */
  gboolean summarised;
  gboolean whole_numbers;
  gboolean scientific;
  int width;
  GString *text;
} Printer;

static int
format_element (const Printer *self, int64_t at, char *number)
{
  char format[16];
  double value;

  if (self->shown->dtype == WG_DTYPE_BOOL)
    return g_strlcpy (number, wg_tensor_read_int (self->shown, at) ? "True" : "False", NUMBER_SIZE);
  if (!wg_dtype_is_float (self->shown->dtype))
    return g_snprintf (number, NUMBER_SIZE, "%lld",
                       (long long) wg_tensor_read_int (self->shown, at));
  value = wg_tensor_read_double (self->shown, at);
  if (isnan (value))
    return g_strlcpy (number, "nan", NUMBER_SIZE);
  if (isinf (value))
    return g_strlcpy (number, value > 0 ? "inf" : "-inf", NUMBER_SIZE);
  if (self->whole_numbers && !self->scientific)
    {
      g_ascii_formatd (number, NUMBER_SIZE, "%.0f", value);
      return g_strlcat (number, ".", NUMBER_SIZE);
    }
  g_snprintf (format, sizeof format, "%%.%d%c", self->options->precision,
              self->scientific ? 'e' : 'f');
  return strlen (g_ascii_formatd (number, NUMBER_SIZE, format, value));
}

/* Floating zeros, infinities and NaNs change neither the notation nor the width. */
static gboolean
affects_format (const Printer *self, int64_t at)
{
  double value = wg_tensor_read_double (self->shown, at);

  return !wg_dtype_is_float (self->shown->dtype) || (isfinite (value) && value != 0);
}

static void
choose_notation (Printer *self)
{
  double least = INFINITY;
  double most = 0;
  char number[NUMBER_SIZE];

  self->whole_numbers = TRUE;
  self->width = 1;
  for (int64_t i = 0; i < self->shown->numel; i++)
    if (affects_format (self, i))
      {
        double size = fabs (wg_tensor_read_double (self->shown, i));

        least = MIN (least, size);
        most = MAX (most, size);
        self->whole_numbers &= size == ceil (size);
      }
  if (most > 0 && self->options->sci_mode >= 0)
    self->scientific = self->options->sci_mode;
  else
    self->scientific = most / least > 1000 || most > 1e8 || least < 1e-4;
  for (int64_t i = 0; i < self->shown->numel; i++)
    if (affects_format (self, i))
      {
        int length = format_element (self, i, number);

        self->width = MAX (self->width, length);
      }
}

static void
append_element (const Printer *self, int64_t at)
{
  char number[NUMBER_SIZE];

  for (int length = format_element (self, at, number); length < self->width; length++)
    g_string_append_c (self->text, ' ');
  g_string_append (self->text, number);
}

static void
append_break (GString *text, int lines, int indent)
{
  g_string_append_c (text, ',');
  for (int i = 0; i < lines + indent; i++)
    g_string_append_c (text, i < lines ? '\n' : ' ');
}

static void
append_dimension (const Printer *self, int dim, int64_t offset, int indent)
{
  int64_t edge = self->options->edge_items;
  int64_t size = self->shown->shape[dim];
  int64_t per_line = MAX ((self->options->line_width - indent) / (self->width + 2), 1);
  gboolean is_cut = self->summarised && self->whole->shape[dim] > 2 * edge;
  int inner_dims = self->shown->ndim - dim - 1;

  g_string_append_c (self->text, '[');
  for (int64_t i = 0; i < size + is_cut; i++)
    {
      int64_t position = is_cut && i > edge ? i - 1 : i; /* the dots take a turn too */
      int64_t at = offset + position * self->shown->strides[dim];

      if (i > 0 && (inner_dims > 0 || i % per_line == 0))
        append_break (self->text, MAX (inner_dims, 1), indent + 1);
      else if (i > 0)
        g_string_append (self->text, ", ");
      if (is_cut && i == edge)
        g_string_append (self->text, inner_dims == 0 && edge > 0 ? " ..." : "...");
      else if (inner_dims > 0)
        append_dimension (self, dim + 1, at, indent + 1);
      else
        append_element (self, at);
    }
  g_string_append_c (self->text, ']');
}

/* One gather takes all the corners, however large the tensor is. */
static WgTensor *
keep_edges (WgScope *s, WgTensor *x, int64_t edge)
{
  WgTensor *positions[WG_MAX_DIMS];

  for (int dim = 0; dim < x->ndim; dim++)
    {
      int64_t count = MIN (x->shape[dim], 2 * edge);
      WgTensor *kept = wg_iota (s, x->device, count);
      WgTensor *is_late = wg_map2 (s, WG_MAP_GE, kept, wg_int (s, edge));

      kept = wg_add (s, kept, wg_mul (s, is_late, wg_int (s, x->shape[dim] - count)));
      positions[dim] = wg_along (s, kept, dim, x->ndim);
    }
  return x->ndim > 0 ? wg_gather_at (s, x, positions, x->ndim) : x;
}

static void
append_values (WgScope *s, WgTensor *x, const WgPrintOptions *options, int indent, GString *text)
{
  Printer self = {
    .options = options, .whole = x, .summarised = x->numel > options->threshold, .text = text
  };

  if (x->numel == 0)
    {
      g_string_append (text, "[]");
      return;
    }
  self.shown =
      wg_to_host (s, self.summarised ? keep_edges (s, x, options->edge_items) : x, x->dtype);
  if (!self.shown)
    return;
  choose_notation (&self);
  if (x->ndim == 0)
    append_element (&self, 0);
  else
    append_dimension (&self, 0, 0, indent);
}

static char *
describe_size (const WgTensor *x)
{
  const char *list = wg_shape_text (x);

  return g_strdup_printf ("size=(%.*s%s)", (int) strlen (list) - 2, list + 1,
                          x->ndim == 1 ? "," : "");
}

static void
append_sparse_part (WgScope *s, const char *name, WgTensor *part, const WgPrintOptions *options,
                    GString *text)
{
  g_autofree char *size = describe_size (part);

  g_string_append_printf (text, "%s=" PREFIX, name);
  append_values (s, part, options, 2 * INDENT + strlen (name) + 1, text);
  if (part->numel == 0)
    g_string_append_printf (text, ", %s", size);
  g_string_append_c (text, ')');
}

static GPtrArray *
list_suffixes (WgTensor *x, WgDtype float_dtype, const WgPrintOptions *options)
{
  GPtrArray *suffixes = g_ptr_array_new_with_free_func (g_free);
  gboolean is_sparse = wg_tensor_is_sparse (x);
  gboolean is_empty = x->numel == 0 && !is_sparse;
  WgNode *node = wg_tensor_get_node (x);

  if (!wg_device_is_cpu (x->device))
    g_ptr_array_add (suffixes, g_strdup_printf ("device='%s'", x->device->id));
  if (is_sparse || (is_empty ? x->ndim != 1 : options->edge_items == 0))
    g_ptr_array_add (suffixes, describe_size (x));
  if (is_sparse)
    g_ptr_array_add (suffixes,
                     g_strdup_printf ("nnz=%lld", (long long) x->sparse_values->shape[0]));
  if (x->dtype != float_dtype
      && (is_empty || (x->dtype != WG_DTYPE_INT64 && x->dtype != WG_DTYPE_BOOL)))
    g_ptr_array_add (suffixes, g_strdup_printf ("dtype=torch.%s", wg_dtype_name (x->dtype)));
  if (is_sparse)
    g_ptr_array_add (suffixes, g_strdup ("layout=torch.sparse_coo"));
  if (x->view_kind != WG_VIEW_PLAIN && wg_tensor_is_stale_view (x))
    g_ptr_array_add (suffixes, g_strdup ("grad_fn=<Invalid>"));
  else if (node)
    g_ptr_array_add (suffixes, g_strdup_printf ("grad_fn=<%s>", node->name));
  else if (wg_tensor_requires_grad (x))
    g_ptr_array_add (suffixes, g_strdup ("requires_grad=True"));
  return suffixes;
}

static void
append_suffixes (GString *text, size_t start, GPtrArray *suffixes, gboolean break_first,
                 int line_width)
{
  const char *last_break = strrchr (text->str + start, '\n');
  int64_t column = strlen (last_break ? last_break + 1 : text->str + start) + 2;

  for (guint i = 0; i < suffixes->len; i++)
    {
      int length = strlen (suffixes->pdata[i]);

      column += length + 2;
      if ((i == 0 && break_first) || column > line_width)
        {
          append_break (text, 1, INDENT);
          column = INDENT + length;
        }
      else
        g_string_append (text, ", ");
      g_string_append (text, suffixes->pdata[i]);
    }
}

gboolean
wg_print (WgScope *s, WgTensor *x, const WgPrintOptions *options, GString *text)
{
  static const WgPrintOptions defaults = WG_PRINT_OPTIONS_INIT;
  WgScope inner = { .float_dtype = s->float_dtype, .no_grad = TRUE };
  g_autoptr (GPtrArray) suffixes = NULL;
  size_t start;

  if (s->error)
    return FALSE;
  if (x->is_parameter)
    g_string_append (text, "Parameter containing:\n");
  start = text->len;
  if (options == NULL)
    options = &defaults;
  g_string_append (text, PREFIX);
  if (wg_tensor_is_sparse (x))
    {
      append_sparse_part (&inner, "indices", x->sparse_indices, options, text);
      append_break (text, 1, INDENT);
      append_sparse_part (&inner, "values", x->sparse_values, options, text);
    }
  else
    append_values (&inner, x, options, INDENT, text);
  suffixes = list_suffixes (x, s->float_dtype, options);
  append_suffixes (text, start, suffixes, wg_tensor_is_sparse (x), options->line_width);
  g_string_append_c (text, ')');
  wg_scope_leave (s, &inner, NULL);
  return !s->error;
}
