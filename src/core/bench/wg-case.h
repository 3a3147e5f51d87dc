/* A workload's seeded inputs at one size. Every device and variant is given the same case. */
#pragma once

#include "ops/wg-scope.h"
#include "results/wg-workload.h"
#include "verify/wg-verify.h"

typedef struct
{
  const WgWorkload *workload;
  WgDtype dtype;
  WgExtent extent;
  uint64_t seed;
  double low;
  double high; /* the inputs' range */
} WgCaseSpec;

/* A counted reference. */
typedef struct
{
  WgCaseSpec spec;
  const struct WgRecipe *recipe;
  WgTensor *inputs[2]; /* on the CPU */
  int ndim;            /* of the result */
  int64_t shape[2];
} WgCase;

/* One result, dense and on the CPU, on its way to a verdict. */
typedef struct
{
  const WgTensor *result;
  gboolean tf32;
  float *errors; /* NULL, or receives each element less its reference */
  WgVerdict verdict;
} WgChecking;

/* What a workload computes. */
typedef struct WgRecipe
{
  const char *name;
  int n_inputs;
  gboolean reduces; /* to one number */

  /* Through the ops that the console uses. @variant and @block_size are for the product. */
  WgTensor *(*run) (WgScope *s, WgTensor *const *inputs, WgTensor *out, const char *variant,
                    int block_size);

  /* Holds the result to a float64 reference. Fails only if it cannot reach a verdict. */
  gboolean (*check) (const WgCase *problem, WgChecking *check, GError **error);
} WgRecipe;

const WgRecipe *wg_recipe_find (const char *name);

WgCase *wg_case_new (const WgCaseSpec *spec, GError **error);
WgCase *wg_case_ref (WgCase *self);
void wg_case_unref (WgCase *self);

gboolean wg_case_spec_equal (const WgCaseSpec *a, const WgCaseSpec *b);

/* Of the operands and the result. */
double wg_case_spec_count_bytes (const WgCaseSpec *spec);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgCase, wg_case_unref)
