/* `try` and `raise`. */
#include "script/eval/wg-evaluator.h"
#include "script/types/wg-exception.h"
#include "script/types/wg-types.h"

void
wg_execute_raise (WgFrame *frame, WgAst *node, GError **error)
{
  const GError *handling = frame->interpreter->handling;

  if (node->operand)
    {
      g_auto (WgValue) raised = wg_evaluate (frame, node->operand, error);

      if (raised.type)
        wg_exception_raise (raised, error);
    }
  else if (handling)
    g_propagate_error (error, g_error_copy (handling));
  else
    g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_RUNTIME,
                 _ ("there is no exception to raise again"));
}

static void
forget_error (WgFrame *frame)
{
  frame->failed_at = NULL;
  g_array_set_size (frame->interpreter->trace, 0);
}

static WgFlow
run_handler (WgFrame *frame, WgAst *node, WgValue exception, const GError *caught, GError **error)
{
  const GError *outer = frame->interpreter->handling;
  WgAst *variable = node->handler.variable;

  forget_error (frame);
  if (variable)
    wg_assign (frame, variable, wg_value_ref (exception), error);
  frame->interpreter->handling = caught;

  WgFlow flow = wg_execute (frame, node->handler.body, error);
  frame->interpreter->handling = outer;

  /* As in Python, the variable is deleted when its block ends. */
  if (variable)
    wg_value_clear (wg_frame_locate (frame, variable));
  return flow;
}

static gboolean
test_handler (WgFrame *frame, WgAst *node, WgValue exception, gboolean *matches, GError **error)
{
  *matches = TRUE;
  if (node->handler.classes == NULL)
    return TRUE;

  g_auto (WgValue) classes = wg_evaluate (frame, node->handler.classes, error);
  return classes.type && wg_value_is_instance (exception, classes, matches, error);
}

/* Runs the first handler that matches @caught. If there is none, @caught goes on. */
static WgFlow
handle (WgFrame *frame, const WgAstList *handlers, const GError *caught, GError **error)
{
  g_auto (WgValue) exception = wg_exception_catch (caught);

  for (int i = 0; exception.type && i < handlers->length; i++)
    {
      gboolean matches;

      if (!test_handler (frame, handlers->nodes[i], exception, &matches, error))
        return WG_FLOW_ERROR;
      if (matches)
        return run_handler (frame, handlers->nodes[i], exception, caught, error);
    }
  g_propagate_error (error, g_error_copy (caught));
  return WG_FLOW_ERROR;
}

/* Runs a `finally` block. What was under way (@flow, with its result or its error) goes on after
 * it, unless the block itself leaves by an error, a `return`, a `break` or a `continue`. */
static WgFlow
finish (WgFrame *frame, WgAst *block, WgFlow flow, GError **pending)
{
  g_autoptr (GError) own = NULL;
  g_auto (WgValue) result = wg_value_steal (&frame->result);
  const WgAst *failed_at = g_steal_pointer (&frame->failed_at);
  WgFlow own_flow = wg_execute (frame, block, &own);

  /* Not even a `return` here may swallow what scripts cannot catch. */
  if (own_flow == WG_FLOW_NEXT || (*pending && !wg_exception_can_be_caught (*pending)))
    {
      frame->failed_at = failed_at;
      wg_value_store (&frame->result, wg_value_steal (&result));
      return flow;
    }
  g_clear_error (pending);
  *pending = g_steal_pointer (&own);
  if (own_flow != WG_FLOW_ERROR)
    forget_error (frame);
  return own_flow;
}

WgFlow
wg_execute_try (WgFrame *frame, WgAst *node, GError **error)
{
  g_autoptr (GError) caught = NULL;
  GError *pending = NULL;
  WgFlow flow = wg_execute (frame, node->try_statement.body, &caught);

  if (flow == WG_FLOW_ERROR)
    flow = handle (frame, &node->try_statement.handlers, caught, &pending);
  else if (flow == WG_FLOW_NEXT && node->try_statement.otherwise)
    flow = wg_execute (frame, node->try_statement.otherwise, &pending);
  if (node->try_statement.finally)
    flow = finish (frame, node->try_statement.finally, flow, &pending);
  if (pending)
    g_propagate_error (error, pending);
  return flow;
}
