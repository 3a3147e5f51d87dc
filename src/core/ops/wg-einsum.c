/* Einstein summation. Every operand is viewed with one dimension per label, the output's first,
 * and operands are then contracted from left to right by batched matrix products. */
#include "ops/wg-linalg.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"

#define N_LABEL_VALUES 128

/* The labels of an operand's dimensions. A label is a letter. The dimensions that "..." hides get
 * the numbers 1, 2 and so on, counted from the last. */
typedef struct
{
  char labels[WG_MAX_DIMS + 1];
} Term;

/* For an input, @ndim is its number of dimensions. For the output, it is how many "..." hides. */
static gboolean
parse_term (const char *text, int ndim, gboolean is_output, Term *term)
{
  const char *dots = strstr (text, "...");
  int n_letters = (int) strlen (text) - (dots ? 3 : 0);
  int count = 0;
  int n_hidden = 0;

  if (dots)
    n_hidden = is_output ? ndim : ndim - n_letters;

  if (n_hidden < 0 || n_letters + n_hidden > WG_MAX_DIMS
      || (!is_output && n_letters + n_hidden != ndim))
    return FALSE;
  for (const char *at = text; *at; at++)
    if (at == dots)
      {
        for (int i = n_hidden; i > 0; i--)
          term->labels[count++] = i;
        at += 2;
      }
    else if (g_ascii_isalpha (*at))
      term->labels[count++] = *at;
    else
      return FALSE;
  term->labels[count] = '\0';
  return TRUE;
}

/* Lists every label in @all, the output's first. Returns how many are the output's, or -1. */
static int
order_labels (const char *output, const Term *terms, int count, Term *all)
{
  int uses[N_LABEL_VALUES] = { 0 };
  int n_hidden = 0;
  int n_output;
  int length;

  for (int i = 0; i < count; i++)
    for (const char *at = terms[i].labels; *at; at++)
      uses[(int) *at]++;
  while (uses[n_hidden + 1] > 0)
    n_hidden++;
  if (!parse_term (output ? output : "...", n_hidden, TRUE, all))
    return -1;
  length = strlen (all->labels);

  /* Without an arrow, the output has the letters that occur once, in alphabetical order. */
  for (int label = 'A'; !output && label <= 'z' && length < WG_MAX_DIMS; label++)
    if (uses[label] == 1)
      all->labels[length++] = label;
  n_output = length;
  for (int i = 0; i < n_output; i++)
    {
      if (uses[(int) all->labels[i]] == 0)
        return -1;
      uses[(int) all->labels[i]] = 0;
    }
  for (int label = 1; label < N_LABEL_VALUES; label++)
    if (uses[label] > 0)
      {
        if (length == WG_MAX_DIMS)
          return -1;
        all->labels[length++] = label;
      }
  all->labels[length] = '\0';
  return n_output;
}

/* Takes the diagonal for each label that is repeated, and updates @term to match. */
static WgTensor *
merge_repeats (WgScope *s, WgTensor *x, Term *term)
{
  for (int dim = 0; x && dim < x->ndim;)
    {
      int first = strchr (term->labels, term->labels[dim]) - term->labels;

      if (first == dim)
        {
          dim++;
          continue;
        }
      if (x->shape[first] != x->shape[dim])
        return wg_scope_fail (
            s, WG_ERROR_SHAPE,
            _ ("A label that is repeated stands for different sizes in shape %s."),
            wg_shape_text (x));
      memmove (term->labels + dim, term->labels + dim + 1, x->ndim - dim);
      x = wg_movedim (s, wg_diagonal (s, x, 0, first, dim), -1, first);
    }
  return x;
}

/* A view of @x with a dimension for each label of @all, of size 1 where @term lacks the label. */
static WgTensor *
align (WgScope *s, WgTensor *x, Term term, const Term *all)
{
  int64_t order[WG_MAX_DIMS];
  int ndim = strlen (all->labels);

  x = merge_repeats (s, x, &term);
  for (int i = 0; x && i < ndim; i++)
    {
      const char *place = strchr (term.labels, all->labels[i]);

      order[i] = place ? place - term.labels : x->ndim;
      if (place == NULL)
        x = wg_unsqueeze (s, x, -1);
    }
  return wg_permute (s, x, order, ndim);
}

/* A sum of integers is int64, so dimensions of size 1 are left alone, as in PyTorch. */
static WgTensor *
sum_if_needed (WgScope *s, WgTensor *x, WgDims dims)
{
  return wg_dims_count (x, dims) == 1 ? x : wg_sum (s, x, dims, TRUE);
}

/* What a dimension becomes in the batched matrix product of two operands. */
typedef enum
{
  BATCH,
  ROWS,
  INNER,
  COLUMNS,
  N_ROLES
} Role;

static Role
choose_role (const WgTensor *a, int dim, WgDims shared, WgDims summed)
{
  if (shared & WG_DIM (dim))
    return summed & WG_DIM (dim) ? INNER : BATCH;
  return a->shape[dim] != 1 ? ROWS : COLUMNS;
}

/* The product of @a and @b, summed over @dims, which are kept. */
static WgTensor *
contract (WgScope *s, WgTensor *a, WgTensor *b, WgDims dims)
{
  int64_t order[WG_MAX_DIMS];
  int64_t inverse[WG_MAX_DIMS];
  int64_t shape[WG_MAX_DIMS];
  int64_t sizes[N_ROLES] = { 1, 1, 1, 1 };

  int ndim = a->ndim;
  int next = 0;
  WgDims shared = 0;

  for (int i = 0; i < ndim; i++)
    if (a->shape[i] != 1 && b->shape[i] != 1)
      shared |= WG_DIM (i);
  a = sum_if_needed (s, a, dims & ~shared);
  b = sum_if_needed (s, b, dims & ~shared);
  if (!(dims & shared))
    return wg_mul (s, a, b);
  if (s->error)
    return NULL;

  /* Groups the dimensions by their roles. */
  for (Role role = 0; role < N_ROLES; role++)
    for (int i = 0; i < ndim; i++)
      if (choose_role (a, i, shared, dims) == role)
        {
          int64_t size = role == COLUMNS ? b->shape[i] : a->shape[i];

          sizes[role] *= size;
          shape[next] = role == INNER ? 1 : size;
          inverse[i] = next;
          order[next++] = i;
        }
  a = wg_reshape_to (s, wg_permute (s, a, order, ndim), sizes[BATCH], sizes[ROWS], sizes[INNER]);
  b = wg_reshape_to (s, wg_permute (s, b, order, ndim), sizes[BATCH], sizes[INNER], sizes[COLUMNS]);
  return wg_permute (s, wg_view (s, wg_matmul (s, a, b, NULL), shape, ndim), inverse, ndim);
}

static gboolean
has_label (const Term *terms, int count, char label)
{
  for (int i = 0; i < count; i++)
    if (strchr (terms[i].labels, label))
      return TRUE;
  return FALSE;
}

static WgTensor *
evaluate (WgScope *s, WgTensor *const *operands, const Term *terms, int count, const Term *all,
          int n_output)
{
  WgTensor *result = align (s, operands[0], terms[0], all);
  WgLayout shape = { 0 };

  if (result && count == 1 && result->ndim > n_output)
    result = wg_sum (s, result, WG_ALL_DIMS << n_output, TRUE);
  for (int i = 1; i < count && result; i++)
    {
      WgTensor *next = align (s, operands[i], terms[i], all);
      WgDims finished = 0;

      wg_layout_copy (&shape, &result->layout);
      if (!next || !wg_broadcast_shape (s, &shape, next->shape, next->ndim))
        return NULL;

      /* A label can be summed over once neither the output nor a later operand has it. */
      for (int dim = n_output; dim < shape.ndim; dim++)
        if (!has_label (terms + i + 1, count - i - 1, all->labels[dim]))
          finished |= WG_DIM (dim);
      result = contract (s, result, next, finished);
    }
  return wg_squeeze (s, result, WG_ALL_DIMS << n_output);
}

/* Fills in a term for each operand, and @all. Returns how many labels the output has, or -1. */
static int
parse_equation (const char *equation, WgTensor *const *operands, int count, Term *terms, Term *all)
{
  g_autoptr (GString) text = g_string_new (equation);
  const char *output = NULL;

  /* The comma makes the empty term of a lone 0-d operand a field too. */
  g_string_replace (text, " ", "", 0);
  g_string_prepend_c (text, ',');

  char *arrow = strstr (text->str, "->");
  if (arrow)
    {
      *arrow = '\0';
      output = arrow + strlen ("->");
    }

  g_auto (GStrv) inputs = g_strsplit (text->str, ",", -1);
  if (count == 0 || (int) g_strv_length (inputs) != count + 1)
    return -1;
  for (int i = 0; i < count; i++)
    if (!parse_term (inputs[i + 1], operands[i]->ndim, FALSE, &terms[i]))
      return -1;
  return order_labels (output, terms, count, all);
}

static const char *
name_gradient (int n_operands, gboolean has_sum)
{
  if (n_operands == 1)
    return has_sum ? "SumBackward1" : "PermuteBackward0";
  return has_sum ? "ViewBackward0" : "MulBackward0";
}

WgTensor *
wg_einsum (WgScope *s, const char *equation, WgTensor *const *operands, int count)
{
  g_autofree Term *terms = g_new0 (Term, count + 1);
  Term all;

  if (s->error)
    return NULL;

  int n_output = parse_equation (equation, operands, count, terms, &all);
  if (n_output < 0)
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("The equation '%s' does not fit these operands, or has more than %d labels."), equation,
        WG_MAX_DIMS);

  WgTensor *result = evaluate (s, operands, terms, count, &all, n_output);
  return wg_named (result, name_gradient (count, (int) strlen (all.labels) > n_output));
}
