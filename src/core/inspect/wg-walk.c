/* Visits the elements of a view in runs, in the order in which they are stored. */
#include "inspect/wg-walk.h"

#include "base/wg-checked.h"
#include "inspect/wg-scan.h"

/* Whole rows up to this length are read at once, so that their runs line up with each other. */
#define LONGEST_WHOLE_ROW (1 << 18)

typedef struct
{
  gboolean as_floats;
  WgRunFunc func;
  void *user_data;
} Visitor;

WgSource *
wg_view_apply (const WgView *view, WgSource *source)
{
  WgSource *result = wg_source_ref (source);

  for (int axis = 0; axis < view->ndim; axis++)
    if (view->count[axis] != source->shape[axis] || view->step[axis] != 1)
      {
        g_autoptr (WgSource) wider = result;

        result = wg_source_narrow (wider, axis, view->count[axis] > 0 ? view->start[axis] : 0,
                                   view->count[axis], view->count[axis] > 1 ? view->step[axis] : 1);
      }
  return result;
}

void
wg_run_get_index (const WgRun *self, int64_t offset, int64_t *index)
{
  for (int axis = 0; axis < self->part->ndim; axis++)
    index[axis] =
        self->part->start[axis]
        + (self->position[axis] + (axis == self->axis ? offset : 0)) * self->part->step[axis];
}

/* Moves @position on by a run, carrying into the axes that @order lists before @inner. */
static void
advance (const WgView *part, const int *order, int inner, int64_t count, int64_t *position)
{
  for (int i = inner; i >= 0; i--)
    {
      position[order[i]] += count;
      if (position[order[i]] < part->count[order[i]])
        return;
      position[order[i]] = 0;
      count = 1;
    }
}

static gboolean
read_block (WgSource *source, int64_t first, int64_t count, gboolean as_floats, void *buffer,
            GError **error)
{
  if (as_floats)
    return wg_source_read_floats (source, first, count, buffer, error);
  return wg_source_read_doubles (source, first, count, buffer, error);
}

/* Reads @part a block at a time, and cuts each block into runs along the innermost long axis. */
static gboolean
walk_part (WgSource *source, const WgView *part, const Visitor *visitor, GError **error)
{
  g_autoptr (WgSource) narrowed = wg_view_apply (part, source);
  g_autoptr (WgSource) ordered = NULL;
  g_autoptr (WgScanBuffer) buffer = NULL;
  size_t size = visitor->as_floats ? sizeof (float) : sizeof (double);
  int order[WG_MAX_RANK];
  int inner = part->ndim - 1;
  int64_t position[WG_MAX_RANK] = { 0 };
  int64_t row;
  int64_t block;
  WgRun run = { .position = position, .part = part };

  wg_source_get_storage_order (narrowed, order);
  ordered = wg_source_permute (narrowed, order);
  while (inner >= 0 && ordered->shape[inner] == 1)
    inner--;
  run.axis = inner >= 0 ? order[inner] : WG_NO_AXIS;
  row = inner >= 0 ? ordered->shape[inner] : 1;
  block = wg_source_get_run (ordered);
  if (row <= LONGEST_WHOLE_ROW)
    block = MAX (block / row, 1) * row;
  block = MIN (block, ordered->count);
  buffer = wg_scan_new_buffer (block * size);

  for (int64_t first = 0; first < ordered->count; first += block)
    {
      int64_t count = MIN (block, ordered->count - first);

      if (!read_block (ordered, first, count, visitor->as_floats, buffer, error))
        return FALSE;
      for (int64_t done = 0; done < count; done += run.count)
        {
          run.values = (const char *) buffer + done * size;
          run.count = MIN (count - done, row - (inner >= 0 ? position[run.axis] : 0));
          run.ends_block = done + run.count == count;
          if (!visitor->func (&run, visitor->user_data, error))
            return FALSE;
          advance (part, order, inner, run.count, position);
        }
    }
  return TRUE;
}

gboolean
wg_walk (WgSource *source, const WgView *view, const WgArea *area, gboolean as_floats,
         WgRunFunc func, void *user_data, GError **error)
{
  Visitor visitor = { .as_floats = as_floats, .func = func, .user_data = user_data };
  WgPlane plane = wg_view_get_plane (view);
  int64_t end_row = wg_div_up (MIN (area->y + area->height, plane.height), plane.pitch_y);
  int64_t end_column = wg_div_up (MIN (area->x + area->width, plane.width), plane.pitch_x);
  WgView part;

  for (int64_t row = area->y / plane.pitch_y; row < end_row; row++)
    for (int64_t column = area->x / plane.pitch_x; column < end_column; column++)
      if (wg_view_crop (view, area, row * plane.across + column, &part)
          && !walk_part (source, &part, &visitor, error))
        return FALSE;
  return TRUE;
}
