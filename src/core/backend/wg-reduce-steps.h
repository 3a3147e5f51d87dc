/* The columns of wg-reduce-ops.def, as functions. With a constant op each folds to one expression,
 * so loops over them vectorise. nvcc reads this header too. */
#pragma once

#include "backend/wg-plan.h"
#include "backend/wg-scalar-math.h"

/* Which inputs a reduction takes, and what it gives. */
typedef enum
{
  WG_REDUCE_RULE_WIDEN,      /* floats keep their type, and integers become int64 */
  WG_REDUCE_RULE_FLOAT_ONLY, /* floats keep their type, and integers are refused */
  WG_REDUCE_RULE_BOOL,
  WG_REDUCE_RULE_SELECT,   /* one of the terms, in the input's type, so there must be one */
  WG_REDUCE_RULE_POSITION, /* int64: the first row-major position of the selected term */
  WG_REDUCE_RULE_VARIANCE, /* floats only; x is the element's distance from the mean */
} WgReduceRule;

/* How rounding errors add up in floats. The selftest takes its inputs and tolerance from this. */
typedef enum
{
  WG_REDUCE_ROUNDING_EXACT,
  WG_REDUCE_ROUNDING_SUM,
  WG_REDUCE_ROUNDING_PRODUCT,
} WgReduceRounding;

/* Each of these, written before a row's steps in their parentheses, gives one of them. */
#define WG_IDENTITY_STEP(identity, ...) (identity)
#define WG_ELEMENT_STEP(identity, element, ...) (element)
#define WG_COMBINE_STEP(identity, element, combine, ...) (combine)
#define WG_FINISH_STEP(identity, element, combine, finish) (finish)

/* Each function below defines COLUMN as the part of a row that it returns. */
#define WG_REDUCE_OP(id, ...)                                                                      \
  case WG_REDUCE_##id:                                                                             \
    return COLUMN (id, __VA_ARGS__);
#define F(name) wg_##name##_f64
#define I(name) wg_##name##_i64

/* NOLINTBEGIN(readability-duplicate-include, bugprone-branch-clone) */

WG_INLINE const char *
wg_reduce_name (WgReduceOp op)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) name
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return "";
    }
}

WG_INLINE WgReduceRule
wg_reduce_rule (WgReduceOp op)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_REDUCE_RULE_##rule
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return WG_REDUCE_RULE_WIDEN;
    }
}

WG_INLINE WgReduceRounding
wg_reduce_rounding (WgReduceOp op)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_REDUCE_ROUNDING_##rounding
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return WG_REDUCE_ROUNDING_EXACT;
    }
}

#define T double

WG_INLINE double
wg_reduce_identity_f64 (WgReduceOp op)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_IDENTITY_STEP floating
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return 0;
    }
}

WG_INLINE double
wg_reduce_element_f64 (WgReduceOp op, double x)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_ELEMENT_STEP floating
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return 0;
    }
}

WG_INLINE double
wg_reduce_combine_f64 (WgReduceOp op, double a, double b)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_COMBINE_STEP floating
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return 0;
    }
}

WG_INLINE double
wg_reduce_finish (WgReduceOp op, double a, double divisor)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_FINISH_STEP floating
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return 0;
    }
}

#undef T
#define T int64_t

WG_INLINE int64_t
wg_reduce_identity_i64 (WgReduceOp op)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_IDENTITY_STEP integer
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return 0;
    }
}

WG_INLINE int64_t
wg_reduce_element_i64 (WgReduceOp op, int64_t x)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_ELEMENT_STEP integer
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return 0;
    }
}

WG_INLINE int64_t
wg_reduce_combine_i64 (WgReduceOp op, int64_t a, int64_t b)
{
  switch (op)
    {
#define COLUMN(id, name, rule, rounding, floating, integer) WG_COMBINE_STEP integer
#include "backend/wg-reduce-ops.def"
#undef COLUMN
    default:
      return 0;
    }
}

#undef T

/* NOLINTEND(readability-duplicate-include, bugprone-branch-clone) */

#undef WG_REDUCE_OP
#undef F
#undef I

WG_INLINE bool
wg_reduce_takes_integers (WgReduceOp op)
{
  WgReduceRule rule = wg_reduce_rule (op);

  return rule != WG_REDUCE_RULE_FLOAT_ONLY && rule != WG_REDUCE_RULE_VARIANCE;
}

WG_INLINE WgDtype
wg_reduce_result_dtype (WgReduceOp op, WgDtype input)
{
  switch (wg_reduce_rule (op))
    {
    case WG_REDUCE_RULE_WIDEN:
      return wg_dtype_is_float (input) ? input : WG_DTYPE_INT64;
    case WG_REDUCE_RULE_BOOL:
      return WG_DTYPE_BOOL;
    case WG_REDUCE_RULE_POSITION:
      return WG_DTYPE_INT64;
    default:
      return input;
    }
}

/* Back ends share their code for the minimum, the maximum and their positions. */
WG_INLINE bool
wg_reduce_seeks_maximum (WgReduceOp op)
{
  return op == WG_REDUCE_MAX || op == WG_REDUCE_ARGMAX;
}

WG_INLINE bool
wg_reduce_seeks_extreme (WgReduceOp op)
{
  return wg_reduce_seeks_maximum (op) || op == WG_REDUCE_MIN || op == WG_REDUCE_ARGMIN;
}
