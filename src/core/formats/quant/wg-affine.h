/* PyTorch's quantised tensors: integer codes, each read as (code - zero point) × scale. */
#pragma once

#include "formats/source/wg-source.h"

/* @scales and @zero_points hold one element each, or with @axis >= 0 one for each of its indices.
 */
WgSource *wg_affine_new_source (WgSource *codes, WgSource *scales, WgSource *zero_points, int axis,
                                GError **error);

/* A store with a byte for each field of @bits in @packed, the lowest first. */
WgStore *wg_affine_unpack_codes (WgStore *packed, int bits);
