/* The nesting of a PyTorch checkpoint, as a tree of plain values. */
#pragma once

#include "formats/source/wg-source.h"

typedef enum
{
  WG_ITEM_NONE,
  WG_ITEM_BOOL,
  WG_ITEM_INT,
  WG_ITEM_FLOAT,
  WG_ITEM_TEXT,
  WG_ITEM_LIST,
  WG_ITEM_TUPLE,
  WG_ITEM_DICT,   /* also the attributes of an object of an unknown class */
  WG_ITEM_ENTRY,  /* a tensor or an array */
  WG_ITEM_OPAQUE, /* something that is not data */
} WgItemKind;

/* A sparse COO tensor as it was saved. */
typedef struct
{
  WgSource *indices;
  WgSource *values;
  gboolean is_coalesced;
  int ndim;
  int64_t shape[WG_MAX_RANK];
} WgItemSparse;

typedef struct
{
  WgItemKind kind;
  guint8 is_size;    /* a TUPLE that was a torch.Size */
  guint8 is_altered; /* a TEXT that held a NUL or was not UTF-8 */

  /* Equal in the items for one object that was saved in several places; 0 in a plain value. */
  uintptr_t identity;
  WgItemSparse *sparse; /* or NULL */
  union
  {
    int64_t integer;     /* BOOL, INT; for ENTRY, an index into the file's entries */
    double real;         /* FLOAT */
    char *text;          /* TEXT; for OPAQUE, the name of its type. Valid UTF-8. */
    GPtrArray *children; /* of WgItem: LIST, TUPLE; for DICT, keys and values in turn */
  };
} WgItem;

WgItem *wg_item_new (WgItemKind kind);
WgItem *wg_item_new_integer (WgItemKind kind, int64_t value);
void wg_item_free (WgItem *self);

/* A plain value as Python's str() gives it, or NULL for any other item. Free it with g_free(). */
char *wg_item_format (const WgItem *item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgItem, wg_item_free)
