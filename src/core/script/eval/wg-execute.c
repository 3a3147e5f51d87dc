/* Executes statements. */
#include "script/eval/wg-evaluator.h"

static inline WgFlow
next_if (gboolean ok)
{
  return ok ? WG_FLOW_NEXT : WG_FLOW_ERROR;
}

static WgFlow
execute_optional (WgFrame *frame, WgAst *node, GError **error)
{
  return node ? wg_execute (frame, node, error) : WG_FLOW_NEXT;
}

static WgFlow
execute_block (WgFrame *frame, WgAst *node, GError **error)
{
  WgFlow flow = WG_FLOW_NEXT;

  for (int i = 0; flow == WG_FLOW_NEXT && i < node->items.length; i++)
    flow = wg_execute (frame, node->items.nodes[i], error);
  return flow;
}

static gboolean
echo (WgValue value, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (!wg_value_repr (value, text, error))
    return FALSE;
  g_string_append_c (text, '\n');
  wg_runtime_print (text->str, text->len);
  return TRUE;
}

static WgFlow
execute_expression (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) value = wg_evaluate (frame, node->expression.value, error);

  if (value.type == NULL)
    return WG_FLOW_ERROR;
  if (node->expression.echoes && !wg_value_is_none (value))
    return next_if (echo (value, error));
  return WG_FLOW_NEXT;
}

/* a = b = value. Takes @value. Kept out of line, so that the usual assignment stays small. */
G_GNUC_NO_INLINE static WgFlow
assign_each (WgFrame *frame, const WgAstList *targets, WgValue value, GError **error)
{
  gboolean ok = TRUE;

  for (int i = 0; ok && i < targets->length; i++)
    ok = wg_assign (frame, targets->nodes[i], wg_value_ref (value), error);
  wg_value_unref (value);
  return next_if (ok);
}

static WgFlow
execute_assign (WgFrame *frame, WgAst *node, GError **error)
{
  const WgAstList *targets = &node->assign.targets;
  WgValue value = wg_evaluate (frame, node->assign.value, error);

  if (targets->length > 1)
    return assign_each (frame, targets, value, error);
  return next_if (wg_assign (frame, targets->nodes[0], value, error));
}

static WgFlow
execute_augment (WgFrame *frame, WgAst *node, GError **error)
{
  return next_if (wg_assign_in_place (frame, node, error));
}

static WgFlow
execute_delete (WgFrame *frame, WgAst *node, GError **error)
{
  return next_if (wg_delete (frame, node->operand, error));
}

/* Follows the `elif`s in a loop, so that a long chain of them needs no deep recursion. */
static WgFlow
execute_if (WgFrame *frame, WgAst *node, GError **error)
{
  for (; node && node->kind == WG_AST_IF; node = node->branch.otherwise)
    {
      int truth = wg_evaluate_truth (frame, node->branch.condition, error);

      if (truth < 0)
        return WG_FLOW_ERROR;
      if (truth)
        return execute_block (frame, node->branch.then, error);
    }
  return execute_optional (frame, node, error);
}

static inline gboolean
leaves_loop (WgFlow flow)
{
  return flow != WG_FLOW_NEXT && flow != WG_FLOW_CONTINUE;
}

/* A `break` ends with its loop. An error or a `return` goes on outwards. */
static inline WgFlow
flow_after_loop (WgFlow flow)
{
  return flow == WG_FLOW_BREAK ? WG_FLOW_NEXT : flow;
}

static WgFlow
execute_while (WgFrame *frame, WgAst *node, GError **error)
{
  while (wg_runtime_check_cancel (error))
    {
      int truth = wg_evaluate_truth (frame, node->loop.condition, error);

      if (truth < 0)
        return WG_FLOW_ERROR;
      if (!truth)
        return execute_optional (frame, node->loop.otherwise, error);

      WgFlow flow = execute_block (frame, node->loop.body, error);
      if (leaves_loop (flow))
        return flow_after_loop (flow);
    }
  return WG_FLOW_ERROR;
}

static WgFlow
execute_for (WgFrame *frame, WgAst *node, GError **error)
{
  WgAst *clause = node->loop.clause;
  g_auto (WgValue) iterator = wg_evaluate_iterator (frame, clause, error);

  if (iterator.type == NULL)
    {
      wg_frame_blame (frame, clause);
      return WG_FLOW_ERROR;
    }
  for (;;)
    {
      WgValue item = wg_value_next (iterator, error);

      if (item.type == &wg_declined_type)
        return execute_optional (frame, node->loop.otherwise, error);
      if (!wg_assign (frame, clause->clause.target, item, error))
        return WG_FLOW_ERROR;

      WgFlow flow = execute_block (frame, node->loop.body, error);
      if (leaves_loop (flow))
        return flow_after_loop (flow);
    }
}

static WgValue
enter_context (WgValue context, GError **error)
{
  if (context.type->enter)
    return context.type->enter (context, error);
  return wg_raise (error, WG_RAISE_TYPE, _ ("'%s' object cannot be used in 'with'"),
                   wg_value_type_name (context));
}

/* Takes @entered, which is what `as` names. */
static WgFlow
run_with_body (WgFrame *frame, WgAst *node, WgValue entered, GError **error)
{
  g_auto (WgValue) value = entered;

  if (!wg_runtime_check_stack (error))
    return WG_FLOW_ERROR;
  if (node->with.target && !wg_assign (frame, node->with.target, wg_value_steal (&value), error))
    return WG_FLOW_ERROR;
  return wg_execute (frame, node->with.body, error);
}

static WgFlow
execute_with (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) context = wg_evaluate (frame, node->with.context, error);
  if (context.type == NULL)
    return WG_FLOW_ERROR;

  WgValue entered = enter_context (context, error);
  if (entered.type == NULL)
    return WG_FLOW_ERROR;

  WgFlow flow = run_with_body (frame, node, entered, error);
  context.type->exit (context);
  return flow;
}

static WgFlow
execute_raise (WgFrame *frame, WgAst *node, GError **error)
{
  wg_execute_raise (frame, node, error);
  return WG_FLOW_ERROR;
}

static WgFlow
execute_assert (WgFrame *frame, WgAst *node, GError **error)
{
  int truth = wg_evaluate_truth (frame, node->assertion.condition, error);

  if (truth != 0)
    return next_if (truth > 0);

  g_autoptr (GString) text = g_string_new (NULL);
  if (node->assertion.message)
    {
      g_auto (WgValue) message = wg_evaluate (frame, node->assertion.message, error);

      if (message.type == NULL || !wg_value_str (message, text, error))
        return WG_FLOW_ERROR;
    }
  g_set_error_literal (error, WG_SCRIPT_ERROR, WG_RAISE_ASSERTION, text->str);
  return WG_FLOW_ERROR;
}

static WgFlow
execute_return (WgFrame *frame, WgAst *node, GError **error)
{
  WgValue result = WG_NONE;

  if (node->operand)
    result = wg_evaluate (frame, node->operand, error);
  wg_value_store (&frame->result, result);
  return result.type ? WG_FLOW_RETURN : WG_FLOW_ERROR;
}

/* `global` and `nonlocal` did their work when the names were resolved. */
static WgFlow
execute_declare (WgFrame *frame, WgAst *node, GError **error)
{
  return WG_FLOW_NEXT;
}

static WgFlow
execute_jump (WgFrame *frame, WgAst *node, GError **error)
{
  return node->kind == WG_AST_BREAK ? WG_FLOW_BREAK : WG_FLOW_CONTINUE;
}

WgFlow
wg_execute (WgFrame *frame, WgAst *node, GError **error)
{
  static WgFlow (*const executors[]) (WgFrame *, WgAst *, GError **) = {
    [WG_AST_BLOCK] = execute_block,   [WG_AST_EXPRESSION] = execute_expression,
    [WG_AST_ASSIGN] = execute_assign, [WG_AST_AUGMENT] = execute_augment,
    [WG_AST_DELETE] = execute_delete, [WG_AST_IF] = execute_if,
    [WG_AST_WHILE] = execute_while,   [WG_AST_FOR] = execute_for,
    [WG_AST_WITH] = execute_with,     [WG_AST_TRY] = wg_execute_try,
    [WG_AST_RAISE] = execute_raise,   [WG_AST_ASSERT] = execute_assert,
    [WG_AST_RETURN] = execute_return, [WG_AST_BREAK] = execute_jump,
    [WG_AST_CONTINUE] = execute_jump, [WG_AST_DECLARE] = execute_declare,
  };
  WgFlow flow = executors[node->kind](frame, node, error);

  if (G_UNLIKELY (flow == WG_FLOW_ERROR))
    wg_frame_blame (frame, node);
  return flow;
}
