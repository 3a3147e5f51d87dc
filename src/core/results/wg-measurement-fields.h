/* The one table of a measurement's plain fields, behind its life cycle, its JSON and its CSV. */
#pragma once

#include "results/wg-measurement.h"

typedef enum
{
  WG_MEMBER_TEXT,
  WG_MEMBER_COUNT, /* left out where it is 0 */
  WG_MEMBER_REAL,
} WgMemberKind;

typedef struct
{
  const char *key;
  WgMemberKind kind;
  size_t offset;
  gboolean timed; /* only a point whose status is ok may have it */
} WgMember;

/* Ends with a NULL key. */
extern const WgMember wg_measurement_members[];

#define WG_MEMBER(type, self, member) G_STRUCT_MEMBER (type, (self), (glong) (member)->offset)
