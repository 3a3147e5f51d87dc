/* Lists the bytes in a pickle. They may be a whole saved file, or an array that has lost its
 * type. */
#include "formats/folder/wg-folder.h"
#include "formats/pickle/wg-walk.h"
#include "formats/wg-head.h"

/* Bytes up to this length are taken for a hash, a date or the like, and are left out. */
#define LONGEST_TOKEN 64

/* Before protocol 3, bytes are a call. */
static gboolean
is_bytes (const WgPickled *value)
{
  static const char *const calls[] = { "encode", "bytearray", "bytes", NULL };

  if (value->kind == WG_PICKLED_BYTES)
    return value->length > LONGEST_TOKEN;
  return g_strv_contains (calls, wg_pickled_get_callee (value));
}

/* Bytes may be a call around a call around a string. Marking each keeps them from being listed
 * twice. */
static void
mark_examined (WgPickled *value)
{
  for (; value != NULL && !value->examined; value = wg_pickled_get_argument (value, 0))
    value->examined = TRUE;
}

static gboolean
add_unread (WgWalk *self, const WgStore *store, const char *reason)
{
  g_autofree char *name = wg_walk_dup_name (self);

  return wg_file_add_unsupported (self->file, name, "bytes", 1, &store->size, reason, self->error);
}

static gboolean
add_saved_file (WgWalk *self, WgStore *store)
{
  g_autofree char *name = wg_walk_dup_name (self);
  g_autoptr (GError) failure = NULL;
  g_autoptr (WgFile) inner = wg_file_open_inner (self->file, store, WG_NAMELESS, &failure);

  if (inner == NULL)
    return add_unread (self, store, failure->message);
  return wg_file_merge (self->file, inner, NULL, name, self->error);
}

gboolean
wg_walk_add_bytes (WgWalk *self, WgPickled *value)
{
  WgHead head;

  if (value->examined || !is_bytes (value))
    return TRUE;
  mark_examined (value);

  g_autoptr (GError) failure = NULL;
  WgStore *store = wg_checkpoint_get_bytes (self->checkpoint, value, &failure);

  /* Another library's function may have one of those names. */
  if (g_error_matches (failure, WG_ERROR, WG_ERROR_FORMAT))
    return TRUE;
  if (store == NULL)
    {
      g_propagate_error (self->error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (store->size <= LONGEST_TOKEN)
    return TRUE;
  if (!wg_head_read (store, &head, self->error))
    return FALSE;

  if (wg_file_format_shows_tensors (wg_file_format_find (&head, NULL)))
    return add_saved_file (self, store);
  if (head.is_text)
    return TRUE;
  return add_unread (self, store, _ ("It holds bytes of no stated type."));
}
