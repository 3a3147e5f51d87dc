/* Evaluates expressions. */
#include "base/wg-text.h"
#include "script/eval/wg-machine.h"
#include "script/types/wg-types.h"
#include "script/wg-missing.h"
#include "script/wg-module.h"

/* Python's built-in names that the notation lacks. */
static const char *const missing_builtins[] = { "ascii",
                                                "breakpoint",
                                                "bytearray",
                                                "bytes",
                                                "classmethod",
                                                "compile",
                                                "complex",
                                                "delattr",
                                                "dir",
                                                "eval",
                                                "exec",
                                                "frozenset",
                                                "globals",

                                                "hash",
                                                "help",
                                                "input",
                                                "issubclass",
                                                "locals",
                                                "memoryview",
                                                "object",
                                                "open",
                                                "property",
                                                "set",
                                                "setattr",
                                                "staticmethod",
                                                "super",
                                                "vars",
                                                "BaseException",
                                                "ImportError",
                                                "KeyboardInterrupt",
                                                "ModuleNotFoundError",
                                                "SystemExit",
                                                "__doc__",
                                                "__file__",
                                                NULL };

static const char *
suggest_name (const char *typed)
{
  GPtrArray *globals = wg_machine_get ()->in_order;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint i = 0; i < globals->len; i++)
    if (((WgGlobal *) globals->pdata[i])->value.type)
      g_ptr_array_add (names, ((WgGlobal *) globals->pdata[i])->name);
  wg_module_list (wg_machine_import ("builtins", NULL).pointer, names);
  g_ptr_array_add (names, NULL);
  return strlen (typed) > 2 ? wg_text_suggest (typed, (const char *const *) names->pdata) : NULL;
}

WgValue
wg_fail_unset (const WgAst *variable, GError **error)
{
  const char *name = variable->name;
  const char *meant;

  if (variable->kind == WG_AST_LOCAL)
    return wg_raise (error, WG_RAISE_UNBOUND_LOCAL, _ ("local variable '%s' has no value here"),
                     name);
  if (g_strv_contains (missing_builtins, name))
    return wg_fail_missing (name, error);
  if ((meant = suggest_name (name)))
    return wg_raise (error, WG_RAISE_NAME, _ ("name '%s' is not defined. Did you mean '%s'?"), name,
                     meant);
  return wg_raise (error, WG_RAISE_NAME, _ ("name '%s' is not defined"), name);
}

/* Lends the value of a constant or a set variable; else gives WG_NO_VALUE. */
static inline WgValue
peek (WgFrame *frame, const WgAst *node)
{
  if (node->kind == WG_AST_CONSTANT)
    return node->value;
  return node->kind <= WG_AST_LOCAL ? *wg_frame_locate (frame, node) : WG_NO_VALUE;
}

G_GNUC_NO_INLINE static WgValue
evaluate_nested_binary (WgFrame *frame, WgAst *node, GError **error)
{

  g_auto (WgValue) left = wg_evaluate (frame, node->a, error);
  g_auto (WgValue) right = left.type ? wg_evaluate (frame, node->b, error) : WG_NO_VALUE;
  return right.type ? wg_value_binary (node->op, left, right, error) : WG_NO_VALUE;
}

static WgValue
evaluate_binary (WgFrame *frame, WgAst *node, GError **error)
{
  WgValue a = peek (frame, node->a);
  WgValue b = peek (frame, node->b);

  /* An operator runs no script, so variables outlive it and their tensors need no counting. */
  return a.type && b.type ? wg_value_binary (node->op, a, b, error)
                          : evaluate_nested_binary (frame, node, error);
}

static int
truth_of (WgValue value, GError **error)
{
  gboolean truth;

  if (value.type == &wg_bool_type)
    return value.integer;
  return value.type && wg_value_to_bool (value, &truth, error) ? truth : -1;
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
evaluate_logical (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) left = wg_evaluate (frame, node->a, error);
  int truth = truth_of (left, error);

  if (truth < 0)
    return WG_NO_VALUE;
  if (node->kind == WG_AST_NOT)
    return wg_value_bool (!truth);
  if (node->kind == WG_AST_CONDITIONAL)
    return wg_evaluate (frame, truth ? node->b : node->c, error);
  return truth == (node->kind == WG_AST_OR) ? wg_value_steal (&left)
                                            : wg_evaluate (frame, node->b, error);
}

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

static WgValue
evaluate_chain (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) left = wg_evaluate (frame, node->a, error);

  for (int i = 0; left.type; i++)
    {
      g_auto (WgValue) right = wg_evaluate (frame, node->items[i]->a, error);
      g_auto (WgValue) result =
          right.type ? relate (node->items[i]->op, left, right, error) : WG_NO_VALUE;
      int truth = i + 1 == node->n_items ? 0 : truth_of (result, error);

      if (truth <= 0)
        return truth == 0 ? wg_value_steal (&result) : WG_NO_VALUE;
      wg_value_store (&left, wg_value_steal (&right));
    }
  return WG_NO_VALUE;
}

WgValue
wg_evaluate_attribute (WgAst *node, WgValue owner, GError **error)
{
  if (node->cache.owner != owner.type)
    {
      node->cache.owner = owner.type;
      node->cache.property = wg_type_find_property (owner.type, node->name);
      node->cache.method =
          node->cache.property ? NULL : wg_type_find_method (owner.type, node->name);
    }
  if (node->cache.property)
    return node->cache.property->get (owner, node->cache.property->data, error);
  return wg_value_get_attribute (owner, node->name, error);
}

/* from module import name. */
static WgValue
import_member (WgAst *node, WgValue module, GError **error)
{
  g_autofree char *whole = g_strjoin (".", node->a->name, node->name, NULL);

  return wg_missing_get_advice (whole) ? wg_placeholder_new (whole)
                                       : wg_evaluate_attribute (node, module, error);
}

/* The kinds that evaluate @a, and @b if there is one, and then do one thing with them. */
static WgValue
evaluate_operation (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) a = wg_evaluate (frame, node->a, error);
  g_auto (WgValue) b = a.type && node->b ? wg_evaluate (frame, node->b, error) : WG_NO_VALUE;

  if (a.type == NULL || (node->b && b.type == NULL))
    return WG_NO_VALUE;
  switch (node->kind)
    {
    case WG_AST_UNARY:
      return wg_value_unary (node->op, a, error);
    case WG_AST_ATTRIBUTE:
      return node->a->kind == WG_AST_IMPORT ? import_member (node, a, error)
                                            : wg_evaluate_attribute (node, a, error);
    case WG_AST_SUBSCRIPT:
      return wg_value_get_item (a, b, error);
    default:
      return wg_evaluate_decorator (a, b, error);
    }
}

static WgValue
evaluate_slice (WgFrame *frame, WgAst *node, GError **error)
{
  WgAst *parts[] = { node->a, node->b, node->c };
  g_auto (WgValue) result = wg_slice_new (WG_NONE, WG_NONE, WG_NONE);
  WgSliceObject *slice = result.pointer;
  WgValue *bounds[] = { &slice->start, &slice->stop, &slice->step };

  for (int i = 0; i < 3; i++)
    if (parts[i] && (*bounds[i] = wg_evaluate (frame, parts[i], error)).type == NULL)
      return WG_NO_VALUE;
  return wg_value_steal (&result);
}

static WgValue
evaluate_sequence (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) result = wg_sequence_new (
      node->kind == WG_AST_LIST ? &wg_list_type : &wg_tuple_type, node->n_items, error);

  if (result.type == NULL)
    return WG_NO_VALUE;
  ((WgSequence *) result.pointer)->length = 0;
  for (int i = 0; i < node->n_items; i++)
    {
      gboolean spread = node->items[i]->kind == WG_AST_STAR;
      g_auto (WgValue) item =
          wg_evaluate (frame, spread ? node->items[i]->a : node->items[i], error);

      if (item.type == NULL
          || !(spread ? wg_list_extend (result, item, error)
                      : wg_list_append (result, wg_value_steal (&item), error)))
        return WG_NO_VALUE;
    }
  return wg_value_steal (&result);
}

gboolean
wg_evaluate_entry (WgFrame *frame, WgAst *pair, WgValue dict, GError **error)
{
  g_auto (WgValue) key = pair->a ? wg_evaluate (frame, pair->a, error) : WG_NONE;
  g_auto (WgValue) value = key.type ? wg_evaluate (frame, pair->b, error) : WG_NO_VALUE;

  if (pair->a || value.type == NULL)
    return wg_dict_set (dict, key, wg_value_steal (&value), error);
  if (value.type != &wg_dict_type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("'%s' object is not a mapping"),
                           wg_value_type_name (value));
  return wg_dict_update (dict, value, error);
}

static WgValue
evaluate_dict (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) dict = wg_dict_new ();

  for (int i = 0; i < node->n_items; i++)
    if (!wg_evaluate_entry (frame, node->items[i], dict, error))
      return WG_NO_VALUE;
  return wg_value_steal (&dict);
}

static gboolean
append_field (WgFrame *frame, WgAst *field, GString *out, GError **error)
{
  g_auto (WgValue) value = wg_evaluate (frame, field->a, error);
  g_auto (WgValue) spec =
      value.type && field->b ? wg_evaluate (frame, field->b, error) : WG_NO_VALUE;

  if (value.type && (spec.type || !field->b)
      && wg_format_field (value, field->op, spec.type ? wg_str_text (spec) : "", out, error))
    return TRUE;
  wg_frame_blame (frame, field);
  return FALSE;
}

static WgValue
evaluate_joined (WgFrame *frame, WgAst *node, GError **error)
{
  GString *text = g_string_new (NULL);
  gboolean ok = TRUE;

  for (int i = 0; ok && i < node->n_items; i++)
    if (node->items[i]->kind == WG_AST_CONSTANT)
      g_string_append (text, wg_str_text (node->items[i]->value));
    else
      ok = append_field (frame, node->items[i], text, error);
  return wg_str_take (text, ok);
}

static WgValue
import (const char *name, GError **error)
{
  return wg_missing_get_advice (name) ? wg_placeholder_new (name) : wg_machine_import (name, error);
}

static WgValue
evaluate_import (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) module = import (node->name, error);
  g_autofree char *root = g_strndup (node->name, strcspn (node->name, "."));

  return module.type && node->op ? import (root, error) : wg_value_steal (&module);
}

static WgValue
evaluate_unset (WgFrame *frame, WgAst *node, GError **error)
{
  if (node->kind == WG_AST_GLOBAL && node->global->builtin.type)
    return wg_value_ref (node->global->builtin);
  return wg_fail_unset (node, error);
}

WgValue
wg_evaluate (WgFrame *frame, WgAst *node, GError **error)
{
  static WgValue (*const evaluators[]) (WgFrame *, WgAst *, GError **) = {
    [WG_AST_GLOBAL] = evaluate_unset,
    [WG_AST_LOCAL] = evaluate_unset,
    [WG_AST_BINARY] = evaluate_binary,
    [WG_AST_UNARY] = evaluate_operation,
    [WG_AST_NOT] = evaluate_logical,
    [WG_AST_AND] = evaluate_logical,
    [WG_AST_OR] = evaluate_logical,
    [WG_AST_COMPARE] = evaluate_chain,
    [WG_AST_CONDITIONAL] = evaluate_logical,
    [WG_AST_ATTRIBUTE] = evaluate_operation,
    [WG_AST_SUBSCRIPT] = evaluate_operation,
    [WG_AST_SLICE] = evaluate_slice,
    [WG_AST_CALL] = wg_evaluate_call,
    [WG_AST_TUPLE] = evaluate_sequence,
    [WG_AST_LIST] = evaluate_sequence,
    [WG_AST_DICT] = evaluate_dict,
    [WG_AST_JOINED] = evaluate_joined,
    [WG_AST_FUNCTION] = wg_evaluate_function,
    [WG_AST_COMPREHENSION] = wg_evaluate_comprehension,
    [WG_AST_IMPORT] = evaluate_import,
    [WG_AST_DECORATE] = evaluate_operation,
  };
  WgValue value = peek (frame, node);

  if (value.type)
    return wg_value_ref (value);
  if (G_LIKELY ((uintptr_t) __builtin_frame_address (0) > frame->interpreter->stack_limit)
      || wg_runtime_check_stack (error))
    value = evaluators[node->kind](frame, node, error);
  if (G_UNLIKELY (value.type == NULL))
    wg_frame_blame (frame, node);
  return value;
}
