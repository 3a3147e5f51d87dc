/* Opens the modules of the GPU back ends. All are opened together, on first use. */
#pragma once

#include "backend/wg-backend.h"
#include "machine/wg-backend-info.h"

typedef struct
{
  const WgBackendInfo *info;
  const WgBackend *backend; /* NULL if the module is not installed, or cannot be loaded */
  WgProbe probe;            /* what its driver answered */
  char *load_error;         /* why an installed module cannot be loaded, or NULL */
} WgBackendModule;

/* Gives one module for each GPU row of wg_backend_infos, and then one whose info is NULL. */
const WgBackendModule *wg_backend_modules_get (void);

/* @info must be a GPU row of wg_backend_infos. */
const WgBackendModule *wg_backend_module_get (const WgBackendInfo *info);

/* Whether the module has no GPU to offer. If so, it fills @problem with the cause. */
gboolean wg_backend_module_diagnose (const WgBackendModule *self, WgProblem *problem);
