/* torch.distributed. Tensors on any device travel through host memory. */
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "script/wg-call.h"
#include "script/wg-containers.h"
#include "script/wg-job.h"
#include "script/wg-module.h"
#include "script/wg-runtime.h"

/* A ReduceOp holds a WgCombine, or this. */
#define AVERAGE (WG_COMBINE_MAX + 1)

static const char *const op_names[] = { [WG_COMBINE_SUM] = "SUM",
                                        [WG_COMBINE_PRODUCT] = "PRODUCT",
                                        [WG_COMBINE_MIN] = "MIN",
                                        [WG_COMBINE_MAX] = "MAX",
                                        [AVERAGE] = "AVG" };

/* NULL outside init_process_group() and destroy_process_group(). */
static const WgJob *group;

static gboolean
op_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "<RedOpType.%s>", op_names[self.integer]);
  return TRUE;
}

static const WgType op_type = { .name = "torch.distributed.ReduceOp", .repr = op_repr };

static gboolean
to_op (WgValue value, void *result, GError **error)
{
  *(int *) result = value.integer;
  if (value.type != &op_type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be %s, not %s"), "ReduceOp",
                           wg_value_type_name (value));
  return TRUE;
}

static gboolean
to_dense_tensor (WgValue value, void *result, GError **error)
{
  *(WgTensor **) result = value.pointer;
  if (value.type != &wg_tensor_type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be %s, not %s"), "Tensor",
                           wg_value_type_name (value));
  if (wg_tensor_is_sparse (value.pointer))
    return wg_raise_false (error, WG_RAISE_MISSING,
                           _ ("the notation's collectives take only dense tensors"));
  return TRUE;
}

static gboolean
check_group (GError **error)
{
  if (!group)
    return wg_raise_false (error, WG_RAISE_VALUE,
                           _ ("there is no process group; call init_process_group() first"));
  return TRUE;
}

static WgValue
dist_init (const WgCall *call, GError **error)
{
  const char *backend;
  const char *method;
  int64_t n_ranks = -1;
  int64_t rank = -1;

  if (!wg_call_parse (call, error, "| s:backend s:init_method * i:world_size i:rank", &backend,
                      &method, &n_ranks, &rank))
    return WG_NO_VALUE;
  if (group)
    return wg_raise (error, WG_RAISE_VALUE, _ ("the process group is already initialized"));

  const WgJob *job = wg_job_join (error);
  if (job && ((n_ranks >= 0 && n_ranks != job->n_ranks) || (rank >= 0 && rank != job->rank)))
    return wg_raise (error, WG_RAISE_VALUE,
                     _ ("this process is rank %d of %d; mpirun or srun sets those"), job->rank,
                     job->n_ranks);
  group = job;
  return wg_value_done (job != NULL);
}

static WgValue
dist_destroy (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, "") || !check_group (error))
    return WG_NO_VALUE;
  group = NULL;
  return WG_NONE;
}

static WgValue
dist_is_available (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  return wg_value_bool (TRUE);
}

static WgValue
dist_is_initialized (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  return wg_value_bool (group != NULL);
}

static WgValue
dist_get_rank (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, "") || !check_group (error))
    return WG_NO_VALUE;
  return wg_value_int (group->rank);
}

static WgValue
dist_get_world_size (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, "") || !check_group (error))
    return WG_NO_VALUE;
  return wg_value_int (group->n_ranks);
}

static WgValue
dist_barrier (const WgCall *call, GError **error)
{
  return wg_value_done (wg_call_parse (call, error, "") && check_group (error)
                        && wg_job_agree (group, "barrier()", error));
}

/* Fails unless every rank is making the same call, on a tensor of the same type and size. */
static gboolean
agree (const WgCall *call, const WgTensor *x, const char *detail, GError **error)
{
  g_autofree char *step = g_strdup_printf ("%s(%s[%lld]%s)", call->function->name,
                                           wg_dtype_name (x->dtype), (long long) x->numel, detail);

  return check_group (error) && wg_job_agree (group, step, error);
}

/* A dense host copy that may be written. */
static WgTensor *
stage (WgScope *s, WgTensor *x, WgDtype dtype)
{
  return wg_copy (s, wg_empty (s, wg_device_cpu (), dtype, x->shape, x->ndim), x);
}

/* Copies the @x of the rank @root into every rank's @to. */
static gboolean
share (WgTensor *to, WgTensor *x, int root, GError **error)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  s.no_grad = TRUE;

  WgTensor *host = root == group->rank
                       ? stage (&s, x, x->dtype)
                       : wg_empty (&s, wg_device_cpu (), x->dtype, x->shape, x->ndim);
  if (host && group->collectives)
    group->collectives->broadcast (wg_tensor_get_data (host), x->numel * wg_dtype_size (x->dtype),
                                   root, &s.error);
  wg_copy (&s, to, host);
  return wg_scope_check (&s, error);
}

static WgValue
dist_broadcast (const WgCall *call, GError **error)
{
  WgTensor *x;
  int64_t root;

  if (!wg_call_parse (call, error, "&:tensor i:src", to_dense_tensor, &x, &root)
      || !check_group (error))
    return WG_NO_VALUE;
  if (root < 0 || root >= group->n_ranks)
    return wg_raise (error, WG_RAISE_VALUE, _ ("there is no rank %lld among %d"), (long long) root,
                     group->n_ranks);

  g_autofree char *detail = g_strdup_printf (", src=%d", (int) root);
  return wg_value_done (agree (call, x, detail, error) && share (x, x, root, error));
}

static WgValue
dist_all_reduce (const WgCall *call, GError **error)
{
  static const WgDtype carriers[] = { [WG_COMPUTE_F32] = WG_DTYPE_FLOAT32,
                                      [WG_COMPUTE_F64] = WG_DTYPE_FLOAT64,
                                      [WG_COMPUTE_I64] = WG_DTYPE_INT64 };
  g_auto (WgScope) s = WG_SCOPE_INIT;
  int op = WG_COMBINE_SUM;
  WgTensor *x;

  if (!wg_call_parse (call, error, "&:tensor | &:op", to_dense_tensor, &x, to_op, &op))
    return WG_NO_VALUE;

  g_autofree char *detail = g_strconcat (", op=", op_names[op], NULL);
  if (!agree (call, x, detail, error))
    return WG_NO_VALUE;
  s.no_grad = TRUE;

  WgCompute type = wg_dtype_compute (x->dtype);
  WgTensor *host = stage (&s, x, carriers[type]);
  if (host && group->collectives)
    group->collectives->all_reduce (wg_tensor_get_data (host), x->numel, type,
                                    op == AVERAGE ? WG_COMBINE_SUM : op, &s.error);
  if (op == AVERAGE)
    host = wg_map2 (&s, type == WG_COMPUTE_I64 ? WG_MAP_TRUNC_DIVIDE : WG_MAP_DIV, host,
                    wg_int (&s, group->n_ranks));
  wg_copy (&s, x, host);
  return wg_value_done (wg_scope_check (&s, error));
}

static WgValue
dist_all_gather (const WgCall *call, GError **error)
{
  WgValue list;
  WgTensor *x;
  WgTensor *part;

  if (!wg_call_parse (call, error, "v:tensor_list &:tensor", &list, to_dense_tensor, &x)
      || !check_group (error))
    return WG_NO_VALUE;

  const WgSequence *parts = wg_value_get_sequence (list);
  if (parts == NULL || parts->length != group->n_ranks)
    return wg_raise (error, WG_RAISE_VALUE,
                     _ ("all_gather() needs a list with a tensor for each rank"));

  /* @x is copied first, since it may be one of the parts that are written. */
  g_auto (WgScope) s = WG_SCOPE_INIT;
  s.no_grad = TRUE;

  WgTensor *own = stage (&s, x, x->dtype);
  for (int rank = 0; rank < group->n_ranks && !s.error; rank++)
    if (to_dense_tensor (parts->items[rank], &part, &s.error)
        && wg_check_same_dtype (&s, "all_gather", part, x))
      wg_check_same_shape (&s, "all_gather", part, x);

  gboolean ok = wg_scope_check (&s, error) && agree (call, x, "", error);
  for (int rank = 0; ok && rank < group->n_ranks; rank++)
    ok = share (parts->items[rank].pointer, own, rank, error);
  return wg_value_done (ok);
}

void
wg_torch_fill_distributed (WgModule *torch)
{
  static const WgFunction functions[] = {
    { "all_gather", dist_all_gather },
    { "all_reduce", dist_all_reduce },
    { "barrier", dist_barrier },
    { "broadcast", dist_broadcast },
    { "destroy_process_group", dist_destroy },
    { "get_rank", dist_get_rank },
    { "get_world_size", dist_get_world_size },
    { "init_process_group", dist_init },
    { "is_available", dist_is_available },
    { "is_initialized", dist_is_initialized },
    { NULL },
  };
  WgModule *distributed = wg_module_get_child (torch, "distributed");
  WgModule *ops = wg_module_get_child (distributed, "ReduceOp");

  wg_module_add_functions (distributed, functions);
  for (size_t op = 0; op < G_N_ELEMENTS (op_names); op++)
    wg_module_add (ops, op_names[op], (WgValue){ .type = &op_type, .integer = op });
}
