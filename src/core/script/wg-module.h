/* The modules that scripts import. An interpreter fills each in when it is first used. */
#pragma once

#include "script/wg-value.h"

typedef struct WgModule WgModule;

extern const WgType wg_module_type;

/* Takes @value. @name must outlive the module. */
void wg_module_add (WgModule *self, const char *name, WgValue value);
void wg_module_add_functions (WgModule *self, const WgFunction *table);

/* The submodule of that name, made if need be: "nn", and then "functional". It stays @self's. */
WgModule *wg_module_get_child (WgModule *self, const char *name);

/* Lends a member, or gives WG_NO_VALUE. */
WgValue wg_module_lookup (const WgModule *self, const char *name);

/* Adds its members' names, which stay the module's. */
void wg_module_list (const WgModule *self, GPtrArray *names);

const char *wg_module_get_name (const WgModule *self);

/* A top-level module, filled in, for wg_module_free(); WG_NO_VALUE if there is no such module. */
WgValue wg_module_load (const char *name);
void wg_module_free (WgModule *self);

/* The names that wg_module_load() knows, apart from "builtins"; ends with NULL. */
extern const char *const wg_module_names[];

void wg_builtins_fill (WgModule *module);
void wg_math_fill (WgModule *module);
void wg_time_fill (WgModule *module);
void wg_timeit_fill (WgModule *module);
void wg_gc_fill (WgModule *module);
void wg_random_fill (WgModule *module);
void wg_sys_fill (WgModule *module);
void wg_numpy_fill (WgModule *module);

/* torch is filled in parts. The first adds its types and operations. */
void wg_torch_fill (WgModule *module);
void wg_torch_fill_devices (WgModule *torch);
void wg_torch_fill_backends (WgModule *torch);
void wg_torch_fill_distributed (WgModule *torch);
void wg_torch_fill_files (WgModule *torch);
