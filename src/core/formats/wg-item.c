/* Creates and frees the items of a nested value. */
#include "formats/wg-item.h"

#include "base/wg-format.h"

static gboolean
has_children (WgItemKind kind)
{
  return kind == WG_ITEM_LIST || kind == WG_ITEM_TUPLE || kind == WG_ITEM_DICT;
}

WgItem *
wg_item_new (WgItemKind kind)
{
  WgItem *self = g_new0 (WgItem, 1);

  self->kind = kind;
  if (has_children (kind))
    self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_item_free);
  return self;
}

WgItem *
wg_item_new_integer (WgItemKind kind, int64_t value)
{
  WgItem *self = wg_item_new (kind);

  self->integer = value;
  return self;
}

void
wg_item_free (WgItem *self)
{
  if (self == NULL)
    return;
  if (has_children (self->kind))
    g_ptr_array_unref (self->children);
  else if (self->kind == WG_ITEM_TEXT || self->kind == WG_ITEM_OPAQUE)
    g_free (self->text);
  if (self->sparse != NULL)
    {
      wg_source_unref (self->sparse->indices);
      wg_source_unref (self->sparse->values);
      g_free (self->sparse);
    }
  g_free (self);
}

char *
wg_item_format (const WgItem *item)
{
  switch (item->kind)
    {
    case WG_ITEM_BOOL:
      return g_strdup (item->integer ? "True" : "False");
    case WG_ITEM_INT:
      return g_strdup_printf ("%" G_GINT64_FORMAT, item->integer);
    case WG_ITEM_FLOAT:
      return wg_format_double (item->real);
    case WG_ITEM_TEXT:
      return g_strdup (item->text);
    case WG_ITEM_NONE:
      return g_strdup ("None");
    default:
      return NULL;
    }
}
