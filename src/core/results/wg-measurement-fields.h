/* The table of a measurement's plain fields. Its copying, its JSON and its CSV all follow from it.
 */
#pragma once

#include "results/wg-measurement.h"

typedef enum
{
  WG_MEMBER_TEXT,  /* a const char *, left out of files where it is empty */
  WG_MEMBER_COUNT, /* an int64_t, left out where it is 0 */
  WG_MEMBER_REAL,  /* a double, left out where it is NaN */
} WgMemberKind;

typedef enum
{
  WG_MEMBER_PLAIN = 0,
  WG_MEMBER_TIMED = 1 << 0,          /* only a point whose status is ok has it */
  WG_MEMBER_POSITIVE = 1 << 1,       /* a real that is not above 0 is dropped; timed ones are too */
  WG_MEMBER_EXACT = 1 << 2,          /* a real that is written with all its digits */
  WG_MEMBER_MAY_BE_ZERO = 1 << 3,    /* a count that a verified point writes even if it is 0 */
  WG_MEMBER_BEFORE_STATUS = 1 << 4,  /* the shape and the status are written after it */
  WG_MEMBER_OF_DEVICE_TYPE = 1 << 5, /* machine/wg-device-type.h writes and reads it; not in CSV */
} WgMemberFlags;

typedef struct
{
  const char *key;
  WgMemberKind kind;
  size_t offset;
  WgMemberFlags flags;
} WgMember;

/* The table ends with a NULL key. */
extern const WgMember wg_measurement_members[];

#define WG_MEMBER(type, self, member) G_STRUCT_MEMBER (type, (self), (glong) (member)->offset)
