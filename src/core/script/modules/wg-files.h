/* What the functions that load and save share. */
#pragma once

#include "formats/wg-file.h"
#include "formats/wg-progress.h"
#include "script/wg-value.h"
#include "tensor/wg-tensor.h"

/* A missing file is a FileNotFoundError. */
WgFile *wg_script_open_file (const char *path, GError **error);

/* Gives the user a notice if the type had to change. */
WgTensor *wg_script_load_entry (const WgEntry *entry, WgDevice *device, GError **error);

/* Lets the user stop a long save. */
extern const WgProgress wg_script_progress;

WgValue wg_torch_save (const WgCall *call, GError **error);
