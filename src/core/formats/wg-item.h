/* The nesting of a PyTorch checkpoint, as a tree of plain values. */
#pragma once

#include <glib.h>
#include <stdint.h>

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

typedef struct
{
  WgItemKind kind;
  gboolean is_size; /* a TUPLE that was a torch.Size */
  union
  {
    int64_t integer;     /* BOOL, INT; for ENTRY, an index into the file's entries */
    double real;         /* FLOAT */
    char *text;          /* TEXT; for OPAQUE, the name of its type. Valid UTF-8. */
    GPtrArray *children; /* of WgItem: LIST, TUPLE; for DICT, keys and values in turn */
  };
} WgItem;

WgItem *wg_item_new (WgItemKind kind);
void wg_item_free (WgItem *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgItem, wg_item_free)
