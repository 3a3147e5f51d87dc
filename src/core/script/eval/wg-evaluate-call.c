/* Gathers a call's arguments, and calls. */
#include "script/eval/wg-evaluator.h"

/* A call with no more arguments than this keeps them on the C stack. */
#define N_INLINE 8
#define MAX_ARGUMENTS (1 << 24)
#define MAX_KEYWORDS 10000

typedef struct
{
  WgCall call;
  WgValue *values;
  const char **names;
  int capacity;
  WgValue spread_keys; /* a list that keeps the names from `**` alive */
  WgValue inline_values[N_INLINE];
  const char *inline_names[N_INLINE];
} Arguments;

static void
arguments_clear (Arguments *self)
{
  for (int i = 0; i < self->call.n_args + self->call.n_keywords; i++)
    wg_value_unref (self->values[i]);
  wg_value_unref (self->spread_keys);
  if (self->capacity > N_INLINE)
    {
      g_free (self->values);
      g_free (self->names);
    }
}

static void
grow (Arguments *self)
{
  gboolean is_inline = self->capacity == N_INLINE;

  self->capacity *= 2;
  if (is_inline)
    {
      self->values = g_memdup2 (self->inline_values, sizeof self->inline_values);
      self->names = g_memdup2 (self->inline_names, sizeof self->inline_names);
    }
  self->values = g_renew (WgValue, self->values, self->capacity);
  self->names = g_renew (const char *, self->names, self->capacity);
}

/* Takes @value, and fails at once if that is WG_NO_VALUE. A positional argument has no @name. */
static gboolean
push (Arguments *self, const char *name, WgValue value, GError **error)
{
  int count = self->call.n_args + self->call.n_keywords;

  if (value.type == NULL)
    return FALSE;
  if (count == self->capacity)
    grow (self);
  self->values[count] = value;
  if (name == NULL)
    self->call.n_args++;
  else
    {
      self->names[self->call.n_keywords++] = name;
      for (int i = 0; i < self->call.n_keywords - 1; i++)
        if (strcmp (self->names[i], name) == 0)
          return wg_raise_false (error, WG_RAISE_TYPE,
                                 _ ("got multiple values for keyword argument '%s'"), name);
    }
  if (count >= MAX_ARGUMENTS || self->call.n_keywords >= MAX_KEYWORDS)
    return wg_raise_false (error, WG_RAISE_MEMORY, _ ("the call has too many arguments"));
  return TRUE;
}

static gboolean
push_spread (Arguments *self, WgValue iterable, GError **error)
{
  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);

  if (iterator.type == NULL)
    return FALSE;
  for (;;)
    {
      WgValue item = wg_value_next (iterator, error);

      if (item.type == &wg_declined_type)
        return TRUE;
      if (!push (self, NULL, item, error))
        return FALSE;
    }
}

static gboolean
push_keywords (Arguments *self, WgValue dict, GError **error)
{
  WgValue key;
  WgValue value;

  if (dict.type != &wg_dict_type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("'%s' object is not a mapping"),
                           wg_value_type_name (dict));
  if (self->spread_keys.type == NULL)
    self->spread_keys = wg_sequence_take (&wg_list_type, NULL, 0);
  for (int64_t position = 0; wg_dict_next (dict, &position, &key, &value);)
    if (key.type != &wg_str_type)
      return wg_raise_false (error, WG_RAISE_TYPE, _ ("keywords must be strings"));
    else if (!wg_list_append (self->spread_keys, wg_value_ref (key), error)
             || !push (self, wg_str_text (key), wg_value_ref (value), error))
      return FALSE;
  return TRUE;
}

static gboolean
push_argument (Arguments *self, WgFrame *frame, WgAst *node, GError **error)
{
  if (node->kind == WG_AST_KEYWORD)
    return push (self, node->keyword.name, wg_evaluate (frame, node->keyword.value, error), error);
  if (node->kind != WG_AST_STAR && node->kind != WG_AST_DOUBLE_STAR)
    return push (self, NULL, wg_evaluate (frame, node, error), error);

  g_auto (WgValue) container = wg_evaluate (frame, node->operand, error);
  if (container.type == NULL)
    return FALSE;
  if (node->kind == WG_AST_STAR)
    return push_spread (self, container, error);
  return push_keywords (self, container, error);
}

/* For `owner.name(...)` with a cached method, the owner becomes the first argument. That saves
 * allocating a bound method for each call. */
static WgValue
evaluate_callee (Arguments *self, WgFrame *frame, WgAst *node, GError **error)
{
  if (node->kind != WG_AST_ATTRIBUTE)
    return wg_evaluate (frame, node, error);

  const WgAttributeCache *cache = &node->attribute.cache;
  g_auto (WgValue) owner = wg_evaluate (frame, node->attribute.owner, error);
  if (owner.type == NULL)
    return WG_NO_VALUE;
  if (cache->type != owner.type || cache->method == NULL)
    return wg_evaluate_attribute (node, owner, error);
  self->call.is_method = push (self, NULL, wg_value_steal (&owner), error);
  return wg_value_native (cache->method);
}

WgValue
wg_evaluate_call (WgFrame *frame, WgAst *node, GError **error)
{
  Arguments arguments;
  WgValue result = WG_NO_VALUE;

  /* An initialiser would also clear the inline arrays, which costs time on every call. */
  arguments.call = (WgCall){ NULL };
  arguments.values = arguments.inline_values;
  arguments.names = arguments.inline_names;
  arguments.capacity = N_INLINE;
  arguments.spread_keys = WG_NO_VALUE;

  g_auto (WgValue) callee = evaluate_callee (&arguments, frame, node->call.callee, error);
  gboolean ok = callee.type != NULL;
  for (int i = 0; ok && i < node->call.arguments.length; i++)
    ok = push_argument (&arguments, frame, node->call.arguments.nodes[i], error);
  if (ok)
    {
      arguments.call.args = arguments.values;
      arguments.call.keywords = arguments.names;
      result = wg_value_call (callee, &arguments.call, error);
    }
  arguments_clear (&arguments);
  return result;
}
