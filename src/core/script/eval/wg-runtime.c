/* The running interpreter's services: output, stopping, the stack's limit, globals and imports. */
#include "script/eval/wg-evaluator.h"

#include <pthread.h>

#include "base/wg-text.h"
#include "script/wg-missing.h"
#include "script/wg-module.h"
#include "tensor/wg-growth.h"

/* What native code may use below the evaluator's deepest frame. */
#define STACK_RESERVE (512 << 10)

/* The most stack that is used. An unlimited one reports a size that is not really there. */
#define MAX_STACK_BYTES (64 << 20)

/* What must stay free for a script to go on making small objects. */
#define MEMORY_RESERVE (128 << 20)

static _Thread_local WgInterpreter *current;

static uintptr_t
find_stack_limit (void)
{
  static _Thread_local uintptr_t limit;
  pthread_attr_t attributes;
  void *bottom;
  size_t size;

  if (limit == 0 && pthread_getattr_np (pthread_self (), &attributes) == 0)
    {
      pthread_attr_getstack (&attributes, &bottom, &size);
      pthread_attr_destroy (&attributes);

      size_t usable = MIN (size, MAX_STACK_BYTES);
      limit = (uintptr_t) bottom + size - usable + MIN (STACK_RESERVE, usable / 2);
    }
  return limit;
}

WgInterpreter *
wg_runtime_get_interpreter (void)
{
  return current;
}

WgInterpreter *
wg_runtime_enter (WgInterpreter *interpreter)
{
  WgInterpreter *previous = current;

  current = interpreter;
  wg_heap_use (interpreter ? &interpreter->heap : NULL);
  if (interpreter)
    interpreter->stack_limit = find_stack_limit ();
  return previous;
}

WgDevice *
wg_runtime_get_default_device (void)
{
  return current->default_device;
}

void
wg_runtime_set_default_device (WgDevice *device)
{
  current->default_device = device;
}

void
wg_runtime_print (const char *text, size_t length)
{
  current->output (text, length, FALSE, current->user_data);
}

void
wg_runtime_notice (const char *format, ...)
{
  g_autoptr (GString) line = g_string_new (NULL);
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (line, format, args);
  va_end (args);
  g_string_append_c (line, '\n');

  g_autofree char *valid = g_utf8_make_valid (line->str, -1);
  current->output (valid, strlen (valid), TRUE, current->user_data);
}

G_GNUC_NO_INLINE static gboolean
collect_cycles (WgHeap *heap, GError **error)
{
  int64_t allocations = heap->allocations;

  if (allocations >= heap->threshold)
    {
      wg_heap_collect (heap);
      return wg_heap_check_room (MEMORY_RESERVE + heap->threshold, 1, error);
    }

  /* Growing tensors caused this collection, and they check for room themselves. The count of small
   * objects is kept, so that their own check still comes. */
  wg_heap_collect (heap);
  heap->allocations = allocations;
  return TRUE;
}

gboolean
wg_runtime_check_cancel (GError **error)
{
  WgInterpreter *self = current;

  if (G_UNLIKELY (atomic_load_explicit (&self->cancelled, memory_order_relaxed)))
    return wg_raise_false (error, WG_RAISE_INTERRUPT, _ ("the script was stopped"));
  if (G_LIKELY (self->heap.allocations < self->heap.threshold
                && wg_tensor_growth < self->heap.tensor_threshold))
    return TRUE;
  return collect_cycles (&self->heap, error);
}

gboolean
wg_runtime_check_stack (GError **error)
{
  if ((uintptr_t) __builtin_frame_address (0) <= current->stack_limit)
    return wg_raise_false (error, WG_RAISE_RECURSION, _ ("maximum recursion depth exceeded"));
  return TRUE;
}

WgGlobal *
wg_runtime_find_global (const char *name)
{
  WgGlobal *global = g_hash_table_lookup (current->globals, name);

  if (global == NULL)
    {
      global = g_malloc0 (sizeof *global + strlen (name) + 1);
      g_stpcpy (global->name, name);
      global->builtin = wg_module_lookup (wg_runtime_get_builtins (), name);
      g_hash_table_insert (current->globals, global->name, global);
      g_ptr_array_add (current->globals_in_order, global);
    }
  return global;
}

const WgModule *
wg_runtime_get_builtins (void)
{
  return wg_runtime_import ("builtins", NULL).pointer;
}

void
wg_runtime_list_names (GPtrArray *names)
{
  for (guint i = 0; i < current->globals_in_order->len; i++)
    {
      WgGlobal *global = current->globals_in_order->pdata[i];

      if (global->value.type)
        g_ptr_array_add (names, global->name);
    }
  wg_module_list (wg_runtime_get_builtins (), names);
}

static const char *
suggest_name (const char *typed)
{
  /* A very short name is near to too many others. */
  if (strlen (typed) <= 2)
    return NULL;

  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  wg_runtime_list_names (names);
  g_ptr_array_add (names, NULL);
  return wg_text_suggest (typed, (const char *const *) names->pdata);
}

WgValue
wg_fail_unset (const WgAst *node, GError **error)
{
  const char *name = node->variable.name;

  if (node->kind == WG_AST_LOCAL)
    return wg_raise (error, WG_RAISE_UNBOUND_LOCAL, _ ("local variable '%s' has no value here"),
                     name);
  if (wg_missing_is_builtin (name))
    return wg_fail_missing (name, error);

  const char *meant = suggest_name (name);
  if (meant)
    return wg_raise (error, WG_RAISE_NAME, _ ("name '%s' is not defined. Did you mean '%s'?"), name,
                     meant);
  return wg_raise (error, WG_RAISE_NAME, _ ("name '%s' is not defined"), name);
}

/* Loads a top-level module when it is first asked for. NULL if there is no such module. */
static WgModule *
find_root_module (const char *name)
{
  WgModule *module = g_hash_table_lookup (current->modules, name);

  if (module)
    return module;
  module = wg_module_load (name).pointer;
  if (module)
    g_hash_table_insert (current->modules, g_strdup (name), module);
  return module;
}

WgValue
wg_runtime_import (const char *name, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (name, ".", -1);
  WgValue module = wg_value_take (&wg_module_type, find_root_module (parts[0]));

  if (module.type == NULL)
    {
      g_autofree char *known = g_strjoinv (", ", (char **) wg_module_names);

      return wg_raise (error, WG_RAISE_MISSING, _ ("the notation has no module '%s'; it has %s"),
                       parts[0], known);
    }
  for (char **part = parts + 1; *part; part++)
    {
      module = wg_module_lookup (module.pointer, *part);
      if (module.type != &wg_module_type)
        return wg_raise (error, WG_RAISE_MISSING, _ ("the notation has no module '%s'"), name);
    }
  return module;
}

void
wg_frame_unwind (const WgFrame *frame, const char *function)
{
  if (frame->failed_at)
    {
      WgPlace place = { .program = wg_program_ref (frame->program),
                        .function = function,
                        .offset = frame->failed_at->offset };

      g_array_append_val (frame->interpreter->trace, place);
    }
}
