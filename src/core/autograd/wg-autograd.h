/* Runs the history that ops recorded backwards, to find gradients. */
#pragma once

#include "ops/wg-scope.h"

typedef struct
{
  WgTensor *const *outputs;
  WgTensor *const *seeds; /* the outputs' gradients; this or an entry may be NULL for a scalar */
  int n_outputs;
  gboolean retain_graph;
  gboolean create_graph; /* record the pass itself, for higher derivatives */
} WgBackward;

/* Adds to the grad of every leaf that the outputs depend on. */
gboolean wg_backward (WgScope *s, const WgBackward *request);

/* Leaves every grad alone, and gives the gradients of @inputs instead, NULL for one that the
 * outputs do not depend on. They belong to the scope. */
gboolean wg_find_gradients (WgScope *s, const WgBackward *request, WgTensor *const *inputs,
                            int count, WgTensor **gradients);

gboolean wg_set_requires_grad (WgScope *s, WgTensor *x, gboolean requires_grad);

/* Fails unless @x has a dtype that may require gradients. */
gboolean wg_check_differentiable (WgScope *s, const WgTensor *x);

/* Makes a result that is no leaf keep its gradient too. */
gboolean wg_retain_grad (WgScope *s, WgTensor *x);

/* Refers to @grad, which may be NULL. */
gboolean wg_set_grad (WgScope *s, WgTensor *x, WgTensor *grad);
