/* Modules, and the list of those that can be imported. */
#include "script/wg-module.h"

#include "script/wg-containers.h"

struct WgModule
{
  char *name;
  GHashTable *members; /* name to a boxed WgValue */
  GPtrArray *children;
};

const char *const wg_module_names[] = { "gc",   "math",   "numpy", "random", "sys",
                                        "time", "timeit", "torch", NULL };

static void
member_free (void *member)
{
  wg_value_clear (member);
  g_free (member);
}

/* Takes @name. */
static WgModule *
module_new (char *name)
{
  WgModule *self = g_new (WgModule, 1);

  self->name = name;
  self->members = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, member_free);
  self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_module_free);
  return self;
}

void
wg_module_free (WgModule *self)
{
  g_free (self->name);
  g_hash_table_unref (self->members);
  g_ptr_array_unref (self->children);
  g_free (self);
}

void
wg_module_add (WgModule *self, const char *name, WgValue value)
{
  g_hash_table_insert (self->members, (void *) name, g_memdup2 (&value, sizeof value));
}

void
wg_module_add_functions (WgModule *self, const WgFunction *table)
{
  for (; table->name; table++)
    wg_module_add (self, table->name, wg_value_native (table));
}

WgModule *
wg_module_get_child (WgModule *self, const char *name)
{
  WgValue child = wg_module_lookup (self, name);

  if (child.type != &wg_module_type)
    {
      child = wg_value_take (&wg_module_type, module_new (g_strjoin (".", self->name, name, NULL)));
      g_ptr_array_add (self->children, child.pointer);
      wg_module_add (self, name, child);
    }
  return child.pointer;
}

WgValue
wg_module_lookup (const WgModule *self, const char *name)
{
  const WgValue *member = g_hash_table_lookup (self->members, name);

  return member ? *member : WG_NO_VALUE;
}

void
wg_module_list (const WgModule *self, GPtrArray *names)
{
  GHashTableIter members;
  void *name;

  g_hash_table_iter_init (&members, self->members);
  while (g_hash_table_iter_next (&members, &name, NULL))
    g_ptr_array_add (names, name);
}

const char *
wg_module_get_name (const WgModule *self)
{
  return self->name;
}

WgValue
wg_module_load (const char *name)
{
  static const struct
  {
    const char *name;
    void (*fill) (WgModule *module);
  } parts[] = {
    { "builtins", wg_builtins_fill },   { "gc", wg_gc_fill },
    { "math", wg_math_fill },           { "numpy", wg_numpy_fill },
    { "random", wg_random_fill },       { "sys", wg_sys_fill },
    { "time", wg_time_fill },           { "timeit", wg_timeit_fill },
    { "torch", wg_torch_fill },         { "torch", wg_torch_fill_backends },
    { "torch", wg_torch_fill_devices }, { "torch", wg_torch_fill_distributed },
    { "torch", wg_torch_fill_files },
  };
  WgModule *self = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (parts); i++)
    if (strcmp (parts[i].name, name) == 0)
      {
        if (self == NULL)
          self = module_new (g_strdup (name));
        parts[i].fill (self);
      }
  return wg_value_take (&wg_module_type, self);
}

static gboolean
module_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "<module '%s'>", wg_module_get_name (self.pointer));
  return TRUE;
}

const WgType wg_module_type = { .name = "module", .repr = module_repr };
