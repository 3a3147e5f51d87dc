/* The arrays of one selftest case, on the host and on the device.
 *
 * Each array lies between two runs of guard bytes. The guards, the gaps between elements and the
 * outputs start with every bit set, which is NaN in each floating dtype. So a stray read spoils the
 * result, and a stray or missing write shows. */
#pragma once

#include "device/wg-device.h"
#include "verify/wg-verify.h"

typedef enum
{
  WG_ARRAY_DENSE,
  WG_ARRAY_SHIFTED, /* by one element from any useful alignment */
  WG_ARRAY_PADDED,  /* with a gap after each row */
  WG_ARRAY_STRIDED, /* with a gap after each element */
  WG_ARRAY_TRANSPOSED,
  WG_ARRAY_SHUFFLED,  /* dimensions in a random order */
  WG_ARRAY_BROADCAST, /* along a random dimension; for inputs only */
} WgArrayLayout;

typedef enum
{
  WG_FILL_OUTPUT,    /* left as guard bytes, for the kernel to write */
  WG_FILL_SIGNED,    /* in [-1, 1); integers take any bits */
  WG_FILL_POSITIVE,  /* in [0, 1) */
  WG_FILL_AWKWARD,   /* sixteenths up to 8, with zeros, infinities and NaN */
  WG_FILL_NEAR_ONE,  /* so that long products stay finite and not zero */
  WG_FILL_TIES,      /* a few small whole numbers */
  WG_FILL_RARE_NAN,  /* the same, with a few NaN */
  WG_FILL_RARE_ONE,  /* zeros, with a few ones */
  WG_FILL_RARE_ZERO, /* ones, with a few zeros */
} WgFill;

typedef struct
{
  int ndim;
  int64_t extents[WG_MAX_DIMS];
} WgArrayShape;

/* WG_ARRAY_SHAPE (2, 3) is a shape of two dimensions. */
#define WG_ARRAY_SHAPE(...)                                                                        \
  ((WgArrayShape){ .ndim = G_N_ELEMENTS (((int64_t[]){ __VA_ARGS__ })),                            \
                   .extents = { __VA_ARGS__ } })

typedef struct
{
  WgDevice *device;
  GRand *rand;
  GPtrArray *list;
  GString *label; /* the arrays' types, shapes and strides, for messages */
  GError *error;  /* a case stops at its first error */
  WgVerdict verdict;
} WgGuardedArrays;

void wg_guarded_arrays_init (WgGuardedArrays *self, WgDevice *device, uint32_t seed);
void wg_guarded_arrays_clear (WgGuardedArrays *self);

/* A random number from 0 to @count - 1, and a random shape of awkward sizes. */
int wg_guarded_arrays_pick (WgGuardedArrays *self, int count);
WgArrayShape wg_guarded_arrays_pick_shape (WgGuardedArrays *self, int least_ndim, int most_ndim,
                                           int64_t most_elements);

/* Makes a host array, and points @operand at it. @operand must outlive the case's run. */
void wg_guarded_arrays_add (WgGuardedArrays *self, WgOperand *operand, WgDtype dtype,
                            const WgArrayShape *shape, WgArrayLayout layout, WgFill fill);

/* Lets the kernel write the array that was added last, whatever its fill. */
void wg_guarded_arrays_allow_writes (WgGuardedArrays *self);

/* Copies the arrays to the device, and points their operands there. */
gboolean wg_guarded_arrays_upload (WgGuardedArrays *self);

/* Copies them back, points the operands at the host again, and checks what must not change. */
gboolean wg_guarded_arrays_download (WgGuardedArrays *self);

/* @operand as it was before the upload. @self owns the data. */
WgOperand wg_guarded_arrays_get_original (WgGuardedArrays *self, const WgOperand *operand);
