/* Evaluates expressions. */
#include "script/eval/wg-evaluator.h"
#include "script/types/wg-types.h"
#include "script/wg-missing.h"

/* Lends the value of a constant or of a variable that is set. Otherwise gives WG_NO_VALUE. */
static inline WgValue
peek (WgFrame *frame, const WgAst *node)
{
  /* These kinds come first in WgAstKind, so one comparison rules out all the others. */
  if (node->kind > WG_AST_LOCAL)
    return WG_NO_VALUE;
  return node->kind == WG_AST_CONSTANT ? node->constant : *wg_frame_locate (frame, node);
}

/* Kept out of line, so that the common case in evaluate_binary() needs only a small frame. */
G_GNUC_NO_INLINE static WgValue
evaluate_nested_binary (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) left = wg_evaluate (frame, node->binary.left, error);
  if (left.type == NULL)
    return WG_NO_VALUE;

  g_auto (WgValue) right = wg_evaluate (frame, node->binary.right, error);
  if (right.type == NULL)
    return WG_NO_VALUE;
  return wg_value_binary (node->binary.op, left, right, error);
}

static WgValue
evaluate_binary (WgFrame *frame, WgAst *node, GError **error)
{
  WgValue left = peek (frame, node->binary.left);
  WgValue right = peek (frame, node->binary.right);

  /* An operator runs no script, so no variable can change under it. Borrowing is safe, and saves
   * counting references to tensors. */
  if (left.type && right.type)
    return wg_value_binary (node->binary.op, left, right, error);
  return evaluate_nested_binary (frame, node, error);
}

static WgValue
evaluate_unary (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) operand = wg_evaluate (frame, node->unary.operand, error);

  if (operand.type == NULL)
    return WG_NO_VALUE;
  return wg_value_unary (node->unary.op, operand, error);
}

/* 1 or 0. It is -1 on failure, or if @value is WG_NO_VALUE. */
static int
truth_of (WgValue value, GError **error)
{
  gboolean truth;

  if (value.type == &wg_bool_type)
    return value.integer;
  if (value.type == NULL || !wg_value_to_bool (value, &truth, error))
    return -1;
  return truth;
}

int
wg_evaluate_truth (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) value = wg_evaluate (frame, node, error);
  int truth = truth_of (value, error);

  if (truth < 0)
    wg_frame_blame (frame, node);
  return truth;
}

static WgValue
evaluate_not (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) operand = wg_evaluate (frame, node->operand, error);
  int truth = truth_of (operand, error);

  return truth < 0 ? WG_NO_VALUE : wg_value_bool (!truth);
}

static WgValue
evaluate_conditional (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) condition = wg_evaluate (frame, node->branch.condition, error);
  int truth = truth_of (condition, error);

  if (truth < 0)
    return WG_NO_VALUE;
  return wg_evaluate (frame, truth ? node->branch.then : node->branch.otherwise, error);
}

/* `and` and `or` give the operand that decides, not a bool. */
static WgValue
evaluate_logical (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) left = wg_evaluate (frame, node->logical.left, error);
  int truth = truth_of (left, error);

  if (truth < 0)
    return WG_NO_VALUE;

  gboolean left_decides = node->kind == WG_AST_OR ? truth : !truth;
  if (left_decides)
    return wg_value_steal (&left);
  return wg_evaluate (frame, node->logical.right, error);
}

/* @op is a WgBinary or a WgRelation. */
static WgValue
relate (int op, WgValue left, WgValue right, GError **error)
{
  if (op <= WG_BINARY_GE)
    return wg_value_binary (op, left, right, error);
  if (op == WG_RELATION_IS || op == WG_RELATION_IS_NOT)
    return wg_value_bool (wg_value_is_same (left, right) == (op == WG_RELATION_IS));

  g_auto (WgValue) found = wg_value_contains (right, left, error);
  int truth = truth_of (found, error);
  return truth < 0 ? WG_NO_VALUE : wg_value_bool (truth == (op == WG_RELATION_IN));
}

/* a < b < c gives the first result that is false, or else the last. The last is not asked for its
 * truth, since it may be a tensor of many elements. */
static WgValue
evaluate_chain (WgFrame *frame, WgAst *node, GError **error)
{
  const WgAstList *relations = &node->comparison.relations;
  g_auto (WgValue) left = wg_evaluate (frame, node->comparison.first, error);

  if (left.type == NULL)
    return WG_NO_VALUE;
  for (int i = 0;; i++)
    {
      g_auto (WgValue) right = wg_evaluate (frame, relations->nodes[i]->relation.right, error);
      if (right.type == NULL)
        return WG_NO_VALUE;

      g_auto (WgValue) result = relate (relations->nodes[i]->relation.op, left, right, error);
      if (i == relations->length - 1)
        return wg_value_steal (&result);

      int truth = truth_of (result, error);
      if (truth < 0)
        return WG_NO_VALUE;
      if (!truth)
        return wg_value_steal (&result);
      wg_value_store (&left, wg_value_steal (&right));
    }
}

WgValue
wg_evaluate_attribute (WgAst *node, WgValue owner, GError **error)
{
  WgAttributeCache *cache = &node->attribute.cache;
  const char *name = node->attribute.name;

  if (cache->type != owner.type)
    {
      cache->type = owner.type;
      cache->property = wg_type_find_property (owner.type, name);
      cache->method = cache->property ? NULL : wg_type_find_method (owner.type, name);
    }
  if (cache->property)
    return cache->property->get (owner, cache->property->data, error);
  return wg_value_get_attribute (owner, name, error);
}

/* from module import name. */
static WgValue
import_member (WgAst *node, WgValue module, GError **error)
{
  g_autofree char *dotted_name =
      g_strjoin (".", node->attribute.owner->import.name, node->attribute.name, NULL);

  if (wg_missing_get_advice (dotted_name))
    return wg_placeholder_new (dotted_name);
  return wg_evaluate_attribute (node, module, error);
}

static WgValue
evaluate_attribute (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) owner = wg_evaluate (frame, node->attribute.owner, error);

  if (owner.type == NULL)
    return WG_NO_VALUE;
  if (node->attribute.owner->kind == WG_AST_IMPORT)
    return import_member (node, owner, error);
  return wg_evaluate_attribute (node, owner, error);
}

static WgValue
evaluate_subscript (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) owner = wg_evaluate (frame, node->subscript.owner, error);
  if (owner.type == NULL)
    return WG_NO_VALUE;

  g_auto (WgValue) key = wg_evaluate (frame, node->subscript.key, error);
  if (key.type == NULL)
    return WG_NO_VALUE;
  return wg_value_get_item (owner, key, error);
}

static WgValue
evaluate_decorated (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) decorator = wg_evaluate (frame, node->decorated.decorator, error);
  if (decorator.type == NULL)
    return WG_NO_VALUE;

  g_auto (WgValue) function = wg_evaluate (frame, node->decorated.function, error);
  if (function.type == NULL)
    return WG_NO_VALUE;
  return wg_evaluate_decorator (decorator, function, error);
}

/* Leaves *@bound alone if it was left out. */
static gboolean
evaluate_bound (WgFrame *frame, WgAst *node, WgValue *bound, GError **error)
{
  if (node)
    *bound = wg_evaluate (frame, node, error);
  return bound->type != NULL;
}

static WgValue
evaluate_slice (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) result = wg_slice_new (WG_NONE, WG_NONE, WG_NONE);
  WgSliceObject *slice = result.pointer;

  if (!evaluate_bound (frame, node->slice.start, &slice->start, error)
      || !evaluate_bound (frame, node->slice.stop, &slice->stop, error)
      || !evaluate_bound (frame, node->slice.step, &slice->step, error))
    return WG_NO_VALUE;
  return wg_value_steal (&result);
}

static gboolean
append_item (WgFrame *frame, WgAst *node, WgValue sequence, GError **error)
{
  if (node->kind != WG_AST_STAR)
    return wg_list_append (sequence, wg_evaluate (frame, node, error), error);

  g_auto (WgValue) iterable = wg_evaluate (frame, node->operand, error);
  return iterable.type && wg_list_extend (sequence, iterable, error);
}

static WgValue
evaluate_sequence (WgFrame *frame, WgAst *node, GError **error)
{
  const WgType *type = node->kind == WG_AST_LIST ? &wg_list_type : &wg_tuple_type;
  g_auto (WgValue) result = wg_sequence_new (type, node->items.length, error);

  if (result.type == NULL)
    return WG_NO_VALUE;

  /* Keep the room, but append from the start, since a starred item may give any number. */
  ((WgSequence *) result.pointer)->length = 0;
  for (int i = 0; i < node->items.length; i++)
    if (!append_item (frame, node->items.nodes[i], result, error))
      return WG_NO_VALUE;
  return wg_value_steal (&result);
}

gboolean
wg_evaluate_entry (WgFrame *frame, WgAst *node, WgValue dict, GError **error)
{
  if (node->kind == WG_AST_ENTRY)
    {
      g_auto (WgValue) key = wg_evaluate (frame, node->entry.key, error);

      if (key.type == NULL)
        return FALSE;
      return wg_dict_set (dict, key, wg_evaluate (frame, node->entry.value, error), error);
    }

  g_auto (WgValue) other = wg_evaluate (frame, node->operand, error);
  if (other.type == NULL)
    return FALSE;
  if (other.type != &wg_dict_type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("'%s' object is not a mapping"),
                           wg_value_type_name (other));
  return wg_dict_update (dict, other, error);
}

static WgValue
evaluate_dict (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) dict = wg_dict_new ();

  for (int i = 0; i < node->items.length; i++)
    if (!wg_evaluate_entry (frame, node->items.nodes[i], dict, error))
      return WG_NO_VALUE;
  return wg_value_steal (&dict);
}

static gboolean
append_field (WgFrame *frame, WgAst *node, GString *out, GError **error)
{
  g_auto (WgValue) value = wg_evaluate (frame, node->field.value, error);

  if (value.type == NULL)
    return FALSE;
  if (node->field.spec == NULL)
    return wg_format_field (value, node->field.conversion, "", out, error);

  g_auto (WgValue) spec = wg_evaluate (frame, node->field.spec, error);
  return spec.type
         && wg_format_field (value, node->field.conversion, wg_str_text (spec), out, error);
}

static WgValue
evaluate_f_string (WgFrame *frame, WgAst *node, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < node->items.length; i++)
    {
      WgAst *part = node->items.nodes[i];

      if (part->kind == WG_AST_CONSTANT)
        g_string_append (text, wg_str_text (part->constant));
      else if (!append_field (frame, part, text, error))
        {
          wg_frame_blame (frame, part);
          return WG_NO_VALUE;
        }
    }
  return wg_str_new_sized (text->str, text->len);
}

static WgValue
import (const char *name, GError **error)
{
  if (wg_missing_get_advice (name))
    return wg_placeholder_new (name);
  return wg_runtime_import (name, error);
}

static WgValue
evaluate_import (WgFrame *frame, WgAst *node, GError **error)
{
  const char *name = node->import.name;
  g_auto (WgValue) module = import (name, error);

  if (module.type == NULL || !node->import.gives_root)
    return wg_value_steal (&module);

  g_autofree char *root = g_strndup (name, strcspn (name, "."));
  return import (root, error);
}

/* Only a variable without a value gets here, since peek() has read the others. */
static WgValue
evaluate_unset (WgFrame *frame, WgAst *node, GError **error)
{
  if (node->kind == WG_AST_GLOBAL && node->variable.global->builtin.type)
    return wg_value_ref (node->variable.global->builtin);
  return wg_fail_unset (node, error);
}

WgValue
wg_evaluate (WgFrame *frame, WgAst *node, GError **error)
{
  static WgValue (*const evaluators[]) (WgFrame *, WgAst *, GError **) = {
    [WG_AST_GLOBAL] = evaluate_unset,
    [WG_AST_LOCAL] = evaluate_unset,
    [WG_AST_BINARY] = evaluate_binary,
    [WG_AST_UNARY] = evaluate_unary,
    [WG_AST_NOT] = evaluate_not,
    [WG_AST_AND] = evaluate_logical,
    [WG_AST_OR] = evaluate_logical,
    [WG_AST_COMPARISON] = evaluate_chain,
    [WG_AST_CONDITIONAL] = evaluate_conditional,
    [WG_AST_ATTRIBUTE] = evaluate_attribute,
    [WG_AST_SUBSCRIPT] = evaluate_subscript,
    [WG_AST_SLICE] = evaluate_slice,
    [WG_AST_CALL] = wg_evaluate_call,
    [WG_AST_TUPLE] = evaluate_sequence,
    [WG_AST_LIST] = evaluate_sequence,
    [WG_AST_DICT] = evaluate_dict,
    [WG_AST_F_STRING] = evaluate_f_string,
    [WG_AST_FUNCTION] = wg_evaluate_function,
    [WG_AST_COMPREHENSION] = wg_evaluate_comprehension,
    [WG_AST_IMPORT] = evaluate_import,
    [WG_AST_DECORATED] = evaluate_decorated,
  };
  WgValue value = peek (frame, node);

  if (value.type)
    return wg_value_ref (value);
  /* The stack is tested here first, to save a call for every node. */
  gboolean has_stack = (uintptr_t) __builtin_frame_address (0) > frame->interpreter->stack_limit;
  if (G_LIKELY (has_stack) || wg_runtime_check_stack (error))
    value = evaluators[node->kind](frame, node, error);
  if (G_UNLIKELY (value.type == NULL))
    wg_frame_blame (frame, node);
  return value;
}
