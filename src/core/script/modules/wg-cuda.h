/* What the parts of torch.cuda share. */
#pragma once

#include "script/wg-call.h"
#include "script/wg-containers.h"
#include "script/wg-module.h"
#include "script/wg-runtime.h"

/* A usable GPU; the current one for None or WG_NO_VALUE. */
WgDevice *wg_value_get_gpu (WgValue value, GError **error);

/* The same, from a call whose only argument is an optional `device`. */
WgDevice *wg_call_parse_gpu (const WgCall *call, GError **error);

void wg_cuda_fill (WgModule *cuda);
void wg_cuda_fill_streams (WgModule *cuda);
