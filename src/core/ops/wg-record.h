/* How ops leave history for autograd/. */
#pragma once

#include "ops/wg-scope.h"
#include "tensor/wg-node.h"

static inline gboolean
wg_is_recording (const WgScope *s, WgTensor *const *inputs, int count)
{
  for (int i = 0; i < count && !s->no_grad; i++)
    if (wg_tensor_requires_grad (inputs[i]))
      return TRUE;
  return FALSE;
}

/* Gives the new tensor @result a node, for the caller to fill in. Returns NULL if none is needed,
 * and after a failure. */
WgNode *wg_record (WgScope *s, WgTensor *result, WgNodeKind kind, const char *name,
                   WgTensor *const *inputs, int count);

/* Gives the result of a composite op the name that PyTorch prints for it. Returns @result. */
WgTensor *wg_named (WgTensor *result, const char *name);

/* Gives the new tensor @result, which was worked out without history, @slope as its pointwise
 * derivative by @x. Use it for a formula whose steps would differentiate to NaN, or differ from
 * PyTorch's at an edge. Returns @result. */
WgTensor *wg_with_slope (WgScope *s, WgTensor *result, WgTensor *x, WgTensor *slope);

#define WG_FORMULA_INPUTS 3

/* The same for an op that is not pointwise, or has several inputs. */
typedef struct WgFormula WgFormula;
typedef WgTensor *(*WgGradientFunc) (WgScope *s, const WgFormula *op, WgTensor *grad, int input);

struct WgFormula
{
  WgTensor *result;
  WgTensor *inputs[WG_FORMULA_INPUTS]; /* the unused ones are NULL */
  WgGradientFunc gradient; /* gives one input's from the result's; NULL if they are all zero */
  gboolean reads_result;

  /* For @gradient to read. */
  double numbers[WG_MAX_PARAMETERS];
  guint32 dims;
};

/* Returns the result, whose history it replaces. Name that with wg_named(). */
WgTensor *wg_record_formula (WgScope *s, const WgFormula *formula);

/* For a composite op whose gradient in PyTorch reads its result: changing @result in place then
 * makes the backward pass fail here too. Returns @result. */
WgTensor *wg_save_result (WgTensor *result);

/* Fails unless @x may be changed in place, to something computed from @source (or NULL). */
gboolean wg_check_writable (WgScope *s, WgTensor *x, WgTensor *source);

/* Call once @source has been copied into @x. */
void wg_record_overwrite (WgScope *s, WgTensor *x, WgTensor *source, const char *name);

/* Fails if an op that is given out= would have to record history. */
gboolean wg_check_out (WgScope *s, WgTensor *out, WgTensor *const *inputs, int count);
