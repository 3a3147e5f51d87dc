/* Opens the modules of the GPU back ends. */
#include "device/wg-module-loader.h"

#include <gmodule.h>
#include <pthread.h>

#include "base/wg-paths.h"
#include "machine/wg-diagnosis.h"

static WgBackendModule *modules;

static void
load_module (WgBackendModule *self)
{
  g_autofree char *path = wg_paths_find_module (self->info->name);
  const char *title = _ (self->info->title);
  gpointer entry;

  if (path == NULL)
    return;

  GModule *library = g_module_open (path, G_MODULE_BIND_LOCAL);

  if (library == NULL || !g_module_symbol (library, WG_BACKEND_ENTRY, &entry))
    {
      g_autofree char *cause = g_utf8_make_valid (g_module_error (), -1);

      self->load_error = g_strdup_printf (_ ("The %s module cannot be loaded: %s"), title, cause);
      return;
    }
  g_module_make_resident (library);

  const WgBackend *backend = ((WgBackendEntry) entry) ();

  if (backend->abi != WG_BACKEND_ABI)
    {
      self->load_error =
          g_strdup_printf (_ ("The %s module belongs to another release of Warpglass."), title);
      return;
    }
  self->backend = backend;
  backend->probe (&self->probe);
}

static void
load_modules (void)
{
  GArray *loaded = g_array_new (TRUE, TRUE, sizeof (WgBackendModule));

  for (const WgBackendInfo *info = wg_backend_infos; info->name != NULL; info++)
    {
      WgBackendModule module = { .info = info };

      if (info->kind != WG_DEVICE_KIND_GPU)
        continue;
      load_module (&module);
      g_array_append_val (loaded, module);
    }
  modules = (WgBackendModule *) g_array_free (loaded, FALSE);
}

const WgBackendModule *
wg_backend_modules_get (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, load_modules);
  return modules;
}

const WgBackendModule *
wg_backend_module_get (const WgBackendInfo *info)
{
  const WgBackendModule *module = wg_backend_modules_get ();

  for (; module->info != info; module++)
    g_assert (module->info != NULL);
  return module;
}

gboolean
wg_backend_module_diagnose (const WgBackendModule *self, WgProblem *problem)
{
  const WgProbe *probe = self->backend != NULL ? &self->probe : NULL;

  if (self->load_error != NULL)
    {
      wg_diagnose_module (self->load_error, problem);
      return TRUE;
    }
  if (self->info->uses_nvidia_driver)
    return wg_diagnose_cuda (probe, g_getenv ("CUDA_VISIBLE_DEVICES"), problem);
  return wg_diagnose_backend (_ (self->info->title), probe, problem);
}
