/* Takes a view's elements out of the server. */
#include "server/wg-slice-export.h"

#include "formats/write/wg-write.h"
#include "inspect/wg-walk.h"
#include "protocol/wg-view-messages.h"

#define PIECE_SIZE (1 << 20)

/* The view, with its rows and columns as the last axes. */
static WgSource *
arrange_as_drawn (WgSource *source, const WgView *view)
{
  g_autoptr (WgSource) part = wg_view_apply (view, source);
  int order[WG_MAX_RANK];
  int count = 0;

  for (int axis = 0; axis < view->ndim; axis++)
    if (axis != view->row_axis && axis != view->column_axis)
      order[count++] = axis;
  if (view->row_axis != WG_NO_AXIS)
    order[count++] = view->row_axis;
  if (view->column_axis != WG_NO_AXIS)
    order[count++] = view->column_axis;
  return wg_source_permute (part, order);
}

/* What comes before element @position: a tab in a row, a line between rows, and an empty line
 * between matrices. */
static const char *
get_separator (const WgPlane *plane, int64_t position)
{
  if (position == 0)
    return "";
  if (position % plane->columns != 0)
    return "\t";
  if (plane->rows > 1 && position % (plane->columns * plane->rows) == 0)
    return "\n\n";
  return "\n";
}

char *
wg_slice_to_text (WgSource *source, const WgView *view, GError **error)
{
  g_autoptr (WgSource) part = arrange_as_drawn (source, view);
  g_autoptr (GString) text = g_string_new (NULL);
  WgPlane plane = wg_view_get_plane (view);

  if (part->count > WG_SLICE_MOST_TEXT_ELEMENTS)
    return wg_fail_null (
        error, WG_ERROR_LIMIT,
        _ ("At most %d elements can be copied as text. Select fewer, or export them as CSV."),
        WG_SLICE_MOST_TEXT_ELEMENTS);
  for (int64_t i = 0; i < part->count; i++)
    {
      g_autofree char *value = NULL;

      if (!wg_source_read_text (part, i, &value, NULL, error))
        return NULL;
      g_string_append (text, get_separator (&plane, i));
      g_string_append (text, value);
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

/* The view, without the axes that it holds at one index. */
static WgSource *
drop_held_axes (WgSource *source, const WgView *view)
{
  WgSource *part = wg_view_apply (view, source);

  for (int axis = view->ndim - 1; axis >= 0; axis--)
    if (view->count[axis] == 1 && source->shape[axis] > 1 && axis != view->row_axis
        && axis != view->column_axis)
      {
        g_autoptr (WgSource) wider = part;

        part = wg_source_select (wider, axis, 0);
      }
  return part;
}

gboolean
wg_slice_save (WgSource *source, const WgView *view, const char *path, const WgProgress *progress,
               GError **error)
{
  g_autoptr (WgSource) part = drop_held_axes (source, view);

  return wg_write_source (part, path, progress, error);
}

static gboolean
send_bytes (void *request, const void *data, size_t length, GError **error)
{
  for (size_t done = 0; done < length; done += PIECE_SIZE)
    {
      WgViewDownloadPart part = {
        .bytes = { .data = (const char *) data + done, .size = MIN (PIECE_SIZE, length - done) },
      };

      if (!wg_request_check (request, error))
        return FALSE;
      wg_request_send_progress (request, 0, &part);
    }
  return TRUE;
}

gboolean
wg_slice_send (WgSource *source, const WgView *view, gboolean as_csv, WgReporter *reporter,
               GError **error)
{
  g_autoptr (WgSource) part = drop_held_axes (source, view);

  return wg_write_pieces (part, as_csv, send_bytes, reporter->request, &reporter->progress, error);
}
