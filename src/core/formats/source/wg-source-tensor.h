/* Tensors as sources, and sources as tensors. */
#pragma once

#include "formats/source/wg-source.h"
#include "tensor/wg-tensor.h"

/* Reads @tensor in place; the first read copies it from a GPU. Reads fail with WG_ERROR_CHANGED
 * once it has been modified. */
WgSource *wg_source_new_for_tensor (WgTensor *tensor, GError **error);

/* A new contiguous tensor on @device. A type that tensors lack is converted (FP8 and quantised
 * types to float32, unsigned ones to a wider signed one), and then @notice, if not NULL, gets a
 * sentence that says so, for g_free(). Complex sources are refused. */
WgTensor *wg_source_load (WgSource *source, WgDevice *device, char **notice, GError **error);
