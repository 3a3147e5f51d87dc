/* Pointwise ops: the checks, the promotion and the history around one map kernel. */
#include "ops/wg-pointwise.h"

#include "backend/wg-convert.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-launch.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"

static const WgMapInfo infos[WG_N_MAP_OPS] = {
#define WG_MAP_OP(id, name, inputs, rule, floating, integer) { name, inputs, WG_MAP_RULE_##rule },
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
};

enum
{
  READS_A = 1 << 0,
  READS_B = 1 << 1,
  READS_C = 1 << 2,
  READS_Y = 1 << 3,
};

static const struct
{
  const char *name;
  guint reads;
} gradients[WG_N_MAP_OPS][WG_MAX_INPUTS] = {
#define WG_MAP_GRADIENT(id, name, input, reads, expression) [WG_MAP_##id][input] = { name, reads },
#include "ops/wg-map-gradients.def"
#undef WG_MAP_GRADIENT
};

/* One call, as it is worked out. */
typedef struct
{
  WgMapOp op;
  int count;
  WgTensor *inputs[WG_MAX_INPUTS];
  WgDevice *device;
  WgDtype dtype; /* in which the inputs meet */
  WgDtype result_dtype;
  WgLayout layout;
} Map;

const WgMapInfo *
wg_map_get_info (WgMapOp op)
{
  return &infos[op];
}

static gboolean
divides (WgMapOp op)
{
  return op == WG_MAP_FLOOR_DIVIDE || op == WG_MAP_TRUNC_DIVIDE || op == WG_MAP_REMAINDER
         || op == WG_MAP_FMOD;
}

static gboolean
refuses_bool (WgMapOp op)
{
  switch (op)
    {
    case WG_MAP_NEG:
    case WG_MAP_ABS:
    case WG_MAP_FLOOR:
    case WG_MAP_CEIL:
    case WG_MAP_ROUND:
    case WG_MAP_TRUNC:
    case WG_MAP_RELU:
    case WG_MAP_SUB:
    case WG_MAP_POW:
    case WG_MAP_LEFT_SHIFT:
    case WG_MAP_RIGHT_SHIFT:
      return TRUE;
    default:
      return divides (op);
    }
}

/* The first input of `where` is a condition, which takes no part in promotion. */
static int
count_conditions (WgMapOp op)
{
  return op == WG_MAP_WHERE ? 1 : 0;
}

static gboolean
choose_dtypes (WgScope *s, Map *map)
{
  WgMapRule rule = infos[map->op].rule;
  int skipped = count_conditions (map->op);
  WgDtype dtype = wg_result_dtype (s, map->inputs + skipped, map->count - skipped);
  gboolean is_float = wg_dtype_is_float (dtype);

  if ((rule == WG_MAP_RULE_FLOAT_ONLY && !is_float)
      || (rule == WG_MAP_RULE_INTEGER_ONLY && is_float)
      || (dtype == WG_DTYPE_BOOL && refuses_bool (map->op)))
    wg_refuse_dtype (s, infos[map->op].name, dtype);
  else if (map->op == WG_MAP_SUB
           && (map->inputs[0]->dtype == WG_DTYPE_BOOL || map->inputs[1]->dtype == WG_DTYPE_BOOL))
    wg_scope_fail (s, WG_ERROR_NOT_FOR_DTYPE,
                   _ ("Subtraction is not defined for bool tensors. To invert a mask, use ~."));

  if (rule == WG_MAP_RULE_FLOAT && !is_float)
    dtype = s->float_dtype;
  else if (dtype == WG_DTYPE_BOOL && map->op == WG_MAP_SQUARE)
    dtype = WG_DTYPE_INT64;
  else if (dtype == WG_DTYPE_BOOL && map->op == WG_MAP_BITWISE_NOT)
    map->op = WG_MAP_LOGICAL_NOT;
  map->dtype = dtype;
  map->result_dtype = rule == WG_MAP_RULE_BOOL ? WG_DTYPE_BOOL : dtype;
  return !s->error;
}

/* PyTorch first converts an input of another type, which makes it dense, and then looks at strides.
 * It leaves the first @n_masks as they are. */
static void
choose_strides (WgLayout *shape, WgTensor *const *inputs, int count, int n_masks, WgDtype dtype)
{
  WgLayout layouts[WG_MAX_INPUTS];

  for (int i = 0; i < count; i++)
    {
      wg_layout_copy (&layouts[i], &inputs[i]->layout);
      if (i >= n_masks && inputs[i]->dtype != dtype && !wg_layout_is_dense (&layouts[i]))
        wg_layout_follow (&layouts[i], &inputs[i]->layout, 1);
    }
  wg_layout_follow (shape, layouts, count);
}

WgTensor *
wg_as_pointwise_result (WgScope *s, WgTensor *result, WgTensor *const *inputs, int count)
{
  WgLayout layout;

  if (s->error)
    return NULL;
  wg_layout_copy (&layout, &result->layout);
  choose_strides (&layout, inputs, count, 0, result->dtype);
  return wg_with_strides (s, result, &layout);
}

static gboolean
choose_device_and_layout (WgScope *s, Map *map)
{
  const WgTensor *placed = NULL;
  gboolean alike = TRUE;

  wg_layout_copy (&map->layout, &map->inputs[0]->layout);
  for (int i = 0; i < map->count; i++)
    {
      const WgTensor *x = map->inputs[i];

      if (!placed && !wg_is_host_scalar (x))
        placed = x;
      else if (placed && x->device != placed->device && !wg_is_host_scalar (x))
        return wg_check_same_device (s, placed, x);
      if (i > 0 && !wg_layout_same_shape (&map->layout, &x->layout))
        {
          alike = FALSE;
          if (!wg_broadcast_shape (s, &map->layout, x->shape, x->ndim))
            return FALSE;
        }
      alike = alike && wg_layout_is_contiguous (&x->layout);
    }
  map->device = (placed ? placed : map->inputs[0])->device;
  if (alike || (map->op == WG_MAP_POW && map->inputs[0]->is_number))
    wg_layout_init (&map->layout, map->layout.shape, map->layout.ndim);
  else
    choose_strides (&map->layout, map->inputs, map->count, count_conditions (map->op), map->dtype);
  return TRUE;
}

/* Whether PyTorch uses the input at @position as it is, without converting it to the common type.
 */
static gboolean
keeps_its_value (const Map *map, int position, gboolean is_half)
{
  const WgTensor *x = map->inputs[position];
  WgMapOp op = map->op;

  if (x->dtype == WG_DTYPE_BOOL)
    return TRUE;
  if (!is_half)
    return wg_dtype_is_float (map->dtype) || wg_promote_dtypes (x->dtype, map->dtype) == map->dtype;

  /* With halves, a single factor, divisor or weight keeps its precision. */
  if (x->numel != 1)
    return FALSE;
  if (op == WG_MAP_MUL || op == WG_MAP_DIV || op == WG_MAP_FLOOR_DIVIDE
      || op == WG_MAP_TRUNC_DIVIDE)
    return position == 1;
  return op == WG_MAP_LERP && position == 2;
}

/* Kernels widen each input straight to their compute type. Where PyTorch would first round or wrap
 * it to a narrower common type, that step is taken here. */
static WgTensor *
narrow_input (WgScope *s, const Map *map, int position)
{
  WgTensor *x = map->inputs[position];
  gboolean is_half = map->dtype == WG_DTYPE_FLOAT16 || map->dtype == WG_DTYPE_BFLOAT16;
  WgImmediate narrowed;

  if (keeps_its_value (map, position, is_half))
    return x;
  if (!x->is_number)
    return wg_cast (s, x, map->dtype);
  if (is_half)
    return wg_float (s, wg_round_to_dtype (wg_tensor_read_double (x, 0), map->dtype));
  wg_store_i64 (&narrowed, map->dtype, wg_tensor_read_int (x, 0));
  return wg_int (s, wg_load_i64 (&narrowed, map->dtype));
}

static gboolean
check_exponent (WgScope *s, WgTensor *number, WgDtype dtype)
{
  if (!wg_dtype_is_float (dtype) && wg_tensor_read_int (number, 0) < 0)
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("Integers cannot be raised to a negative integer power."));
  return dtype >= WG_DTYPE_FLOAT32 || wg_check_number_fits (s, number, dtype);
}

static gboolean
check_integer_divisor (WgScope *s, const Map *map)
{
  WgTensor *b = map->inputs[1];

  if (map->inputs[0]->numel > 0
      && !wg_item_int (s, wg_reduce (s, WG_REDUCE_ALL, b, WG_ALL_DIMS, FALSE, NULL)))
    wg_scope_fail (s, WG_ERROR_FAILED, _ ("Integer division by zero (ZeroDivisionError)."));
  return !s->error;
}

/* The common powers have cheaper kernels, which PyTorch uses too. */
static WgTensor *
launch (WgScope *s, const Map *map, const double *parameters, WgTensor *out)
{
  static const struct
  {
    double exponent;
    WgMapOp op;
  } powers[] = { { 2, WG_MAP_SQUARE },
                 { 1, WG_MAP_COPY },
                 { 0.5, WG_MAP_SQRT },
                 { -0.5, WG_MAP_RSQRT },
                 { -1, WG_MAP_RECIPROCAL } };

  if (map->op == WG_MAP_POW && !s->error && map->inputs[1]->is_number)
    for (guint i = 0; i < G_N_ELEMENTS (powers); i++)
      if (wg_tensor_read_double (map->inputs[1], 0) == powers[i].exponent)
        return wg_launch_map (s, powers[i].op, map->dtype, map->inputs, 1, NULL, out);
  return wg_launch_map (s, map->op, map->dtype, map->inputs, map->count, parameters, out);
}

static const char *
gradient_name (const Map *map)
{
  static const char *const names_with_number[WG_N_MAP_OPS] = {
    [WG_MAP_POW] = "PowBackward0",           [WG_MAP_REMAINDER] = "RemainderBackward0",
    [WG_MAP_FMOD] = "FmodBackward0",         [WG_MAP_LERP] = "LerpBackward0",
    [WG_MAP_COPYSIGN] = "CopysignBackward1", [WG_MAP_XLOGY] = "XlogyBackward2",
  };
  gboolean by_number = map->inputs[map->count - 1]->is_number;
  const char *name = gradients[map->op][count_conditions (map->op)].name;

  if (map->op == WG_MAP_POW && map->inputs[0]->is_number)
    return "PowBackward2";
  if (by_number && names_with_number[map->op])
    return names_with_number[map->op];
  return name ? name : "NotImplemented";
}

static void
record (WgScope *s, const Map *map, const double *parameters, WgTensor *result)
{
  WgNode *node = wg_record (s, result, WG_NODE_MAP, gradient_name (map), map->inputs, map->count);
  guint reads = 0;

  if (!node)
    return;
  node->op = map->op;
  if (parameters)
    memcpy (node->numbers, parameters, sizeof node->numbers);
  for (int i = 0; i < map->count; i++)
    if (wg_edge_is_live (&node->edges[i]))
      reads |= gradients[map->op][i].reads;
  for (int i = 0; i < map->count; i++)
    if (reads & (READS_A << i))
      wg_saved_set (&node->edges[i].value, map->inputs[i]);
  if (reads & READS_Y)
    wg_saved_set (&node->result, result);
}

static WgTensor *
map_to_new (WgScope *s, const Map *map, const double *parameters)
{
  WgTensor *result = launch (
      s, map, parameters, wg_empty_with_layout (s, map->device, map->result_dtype, &map->layout));

  if (result && wg_is_recording (s, map->inputs, map->count))
    record (s, map, parameters, result);
  return s->error ? NULL : result;
}

static WgTensor *
map_to_out (WgScope *s, Map *map, const double *parameters, WgTensor *out, gboolean in_place)
{
  gboolean recording = wg_is_recording (s, map->inputs, map->count);

  if (in_place && !wg_layout_same_shape (&out->layout, &map->layout))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("A result of shape %s cannot be stored in place in a tensor of shape %s."),
        wg_shape_text (&map->layout), wg_shape_text (out));
  if (map->layout.ndim == 0 && wg_device_is_cpu (map->device))
    map->device = out->device;
  if (!wg_prepare_out (s, out, map->device, map->result_dtype, &map->layout)
      || !wg_check_writable (s, out, NULL))
    return NULL;
  for (int i = 0; i < map->count; i++)
    {
      WgTensor *separate = wg_separate (s, map->inputs[i], out);

      /* A recorded op writes to a new tensor first, and its inputs must keep their history. */
      if (!recording)
        map->inputs[i] = separate;
      else if (i == 0 && map->inputs[i] == out)
        map->inputs[i] = wg_clone (s, out);
    }
  if (s->error)
    return NULL;

  /* A comparison in place leaves a history, with gradients of zero. */
  if (recording && map->result_dtype == WG_DTYPE_BOOL)
    {
      WgFormula flat = { .result = wg_cast (s, map_to_new (s, map, parameters), out->dtype),
                         .inputs = { map->inputs[0], map->inputs[map->count - 1] } };

      return wg_update (s, out, wg_record_formula (s, &flat));
    }

  /* A wider @out must get the result as rounded or wrapped to its own type. */
  if (recording || (out->dtype != map->result_dtype && map->result_dtype != WG_DTYPE_BOOL))
    return wg_update (s, out, map_to_new (s, map, parameters));
  if (!launch (s, map, parameters, out))
    return NULL;
  wg_tensor_mark_changed (out);
  return out;
}

/* The general case. It is not inlined, so that wg_map() stays small for the plain one. */
G_GNUC_NO_INLINE static WgTensor *
map_anything (WgScope *s, WgMapOp op, WgTensor *const *inputs, const double *parameters,
              WgTensor *out)
{
  gboolean in_place = FALSE;
  Map map;

  map.op = op;
  map.count = infos[op].n_inputs;
  for (int i = 0; i < map.count; i++)
    {
      map.inputs[i] = inputs[i];
      in_place |= inputs[i] == out;
    }
  if (!choose_dtypes (s, &map) || !choose_device_and_layout (s, &map)
      || (op == WG_MAP_POW && inputs[1]->is_number && !check_exponent (s, inputs[1], map.dtype)))
    return NULL;
  for (int i = count_conditions (op); i < map.count && !s->error; i++)
    if (inputs[i]->dtype != map.dtype)
      map.inputs[i] = narrow_input (s, &map, i);
  if (s->error
      || (divides (op) && !wg_dtype_is_float (map.dtype) && !check_integer_divisor (s, &map)))
    return NULL;
  if (out)
    return map_to_out (s, &map, parameters, out, in_place);
  return map_to_new (s, &map, parameters);
}

/* Whether one flat loop can step through @other beside the contiguous @x. */
static inline gboolean
is_twin (const WgTensor *x, const WgTensor *other)
{
  return other == x
         || (other->dtype == x->dtype && other->device == x->device && !other->is_number
             && other->storage != x->storage && wg_layout_same_shape (&x->layout, &other->layout)
             && wg_layout_is_contiguous (&other->layout));
}

/* The usual call has nothing to promote, broadcast, check or record. */
static inline gboolean
is_plain (const WgScope *s, WgMapOp op, WgTensor *const *inputs, WgTensor *out)
{
  const WgMapInfo *info = &infos[op];
  const WgTensor *a = inputs[0];
  const WgTensor *b = inputs[info->n_inputs - 1];

  return a->dtype >= WG_DTYPE_FLOAT32 && !a->is_number && a->numel > 0 && info->n_inputs <= 2
         && op != WG_MAP_POW && info->rule != WG_MAP_RULE_BOOL
         && info->rule != WG_MAP_RULE_INTEGER_ONLY
         && (b->is_number ? b->dtype != WG_DTYPE_BOOL : is_twin (a, b))
         && wg_layout_is_contiguous (&a->layout) && !wg_is_recording (s, inputs, info->n_inputs)
         && (!out
             || (is_twin (a, out) && (out == b || out->storage != b->storage)
                 && !wg_is_recording (s, &out, 1)));
}

WgTensor *
wg_map (WgScope *s, WgMapOp op, WgTensor *const *inputs, const double *parameters, WgTensor *out)
{
  WgTensor *result = out;

  if (s->error)
    return NULL;
  if (!is_plain (s, op, inputs, out))
    return map_anything (s, op, inputs, parameters, out);
  if (result == NULL)
    result = wg_scope_take (s, wg_tensor_new_like (inputs[0], &s->error));
  if (result == NULL
      || !wg_launch_flat_map (s, op, result->dtype, inputs, infos[op].n_inputs, parameters, result))
    return NULL;
  if (out)
    wg_tensor_mark_changed (out);
  return result;
}
