/* Cuts a run into boxes, and reads each box in the store's order through a cache-sized window. */
#include "formats/source/wg-strided.h"

#define WINDOW_BYTES ((int64_t) 256 << 10)

/* Reading through a gap this long costs about as much as another system call. */
#define LONGEST_GAP 4096

typedef struct
{
  int64_t extent;
  int64_t from; /* the stride in the store, or in the window */
  int64_t to;   /* the stride in the result */
} Axis;

/* The axes after @split are read whole, as @span bytes. The window takes @batch indices of @split
 * at a time: in one read, or in a read each if they are far apart. */
typedef struct
{
  WgStore *store;
  int size;
  int ndim;
  Axis axes[WG_MAX_RANK];
  int split;
  int64_t span;
  int64_t batch;
  int64_t pitch; /* the stride of @split in the window */
  gboolean apart;
  char *window;
} Box;

#define COPY_LINE(size)                                                                            \
  for (int64_t i = 0; i < axis.extent; i++)                                                        \
  memcpy (to + i * axis.to, from + i * axis.from, (size))

static void
copy_axes (const Axis *axes, int ndim, int size, const char *from, char *to)
{
  const Axis axis = axes[0];

  if (ndim > 1)
    for (int64_t i = 0; i < axis.extent; i++)
      copy_axes (axes + 1, ndim - 1, size, from + i * axis.from, to + i * axis.to);
  else if (axis.from == size && axis.to == size)
    memcpy (to, from, axis.extent * size);
  else if (size == 1)
    COPY_LINE (1);
  else if (size == 2)
    COPY_LINE (2);
  else if (size == 4)
    COPY_LINE (4);
  else if (size == 8)
    COPY_LINE (8);
  else
    COPY_LINE (16);
}

/* The inner loop should write consecutively, unless that would make it very short. */
static int64_t
inner_loop_cost (const Axis *axis)
{
  return axis->extent < 8 ? G_MAXINT64 - axis->extent : ABS (axis->to);
}

static void
empty_window (const Box *box, int64_t count, char *to)
{
  Axis axes[WG_MAX_RANK];
  int ndim = box->ndim - box->split;
  int inner = 0;

  memcpy (axes, box->axes + box->split, ndim * sizeof *axes);
  axes[0].extent = count;
  axes[0].from = box->pitch;
  for (int i = 1; i < ndim; i++)
    if (inner_loop_cost (&axes[i]) < inner_loop_cost (&axes[inner]))
      inner = i;

  Axis chosen = axes[inner];
  axes[inner] = axes[ndim - 1];
  axes[ndim - 1] = chosen;
  copy_axes (axes, ndim, box->size, box->window, to);
}

static gboolean
fill_window (const Box *box, int64_t count, int64_t offset, GError **error)
{
  int64_t stride = box->axes[box->split].from;

  if (!box->apart)
    return wg_store_read (box->store, offset, (count - 1) * stride + box->span, box->window, error);
  for (int64_t i = 0; i < count; i++)
    if (!wg_store_read (box->store, offset + i * stride, box->span, box->window + i * box->pitch,
                        error))
      return FALSE;
  return TRUE;
}

static gboolean
walk_box (const Box *box, int depth, int64_t offset, char *to, GError **error)
{
  const Axis *axis = &box->axes[depth];

  for (int64_t i = 0, count; i < axis->extent; i += count)
    {
      int64_t from = offset + i * axis->from;

      count = depth < box->split ? 1 : MIN (box->batch, axis->extent - i);
      if (depth < box->split ? !walk_box (box, depth + 1, from, to + i * axis->to, error)
                             : !fill_window (box, count, from, error))
        return FALSE;
      if (depth == box->split)
        empty_window (box, count, to + i * axis->to);
    }
  return TRUE;
}

static void
plan_window (Box *box)
{
  const Axis *axis = &box->axes[box->ndim - 1];

  box->span = box->size;
  for (;; axis--)
    {
      int64_t whole = box->span + (axis->extent - 1) * axis->from;

      box->apart = axis->from - box->span > LONGEST_GAP;
      if (axis == box->axes || box->apart || whole > WINDOW_BYTES)
        break;
      box->span = whole;
    }
  box->split = (int) (axis - box->axes);

  /* The padding keeps a transposing copy from using just a few of the cache's sets. */
  box->pitch = !box->apart ? axis->from : box->span + (box->span % 256 == 0 ? 64 : 0);
  box->batch = box->pitch == 0 ? axis->extent
                               : MIN (axis->extent, (WINDOW_BYTES - box->span) / box->pitch + 1);
}

/* Reads the first @extent indices of axes[0], and all of the other axes. */
static gboolean
read_box (const WgSource *source, const Axis *axes, int ndim, int64_t extent, int64_t offset,
          char *to, GError **error)
{
  Box box = { .store = source->store, .size = wg_element_size (source->element) };

  if (ndim == 1 && (axes[0].from == box.size || extent == 1))
    return wg_store_read (box.store, offset, extent * box.size, to, error);

  for (int i = 0; i < ndim; i++)
    {
      Axis axis = { .extent = i == 0 ? extent : axes[i].extent,
                    .from = ABS (axes[i].from),
                    .to = axes[i].to };
      int place = box.ndim++;

      if (axes[i].from < 0)
        {
          offset -= (axis.extent - 1) * axis.from;
          to += (axis.extent - 1) * axis.to;
          axis.to = -axis.to;
        }
      if (axis.extent == 1)
        axis.from = 0;
      for (; place > 0 && box.axes[place - 1].from < axis.from; place--)
        box.axes[place] = box.axes[place - 1];
      box.axes[place] = axis;
    }
  plan_window (&box);

  g_autofree char *window = g_malloc ((box.batch - 1) * box.pitch + box.span);
  box.window = window;
  return walk_box (&box, 0, offset, to, error);
}

/* A run is the end of one index of the first axis, some whole indices, and the start of one. */
static gboolean
read_run (const WgSource *source, const Axis *axes, int ndim, int64_t offset, int64_t first,
          int64_t count, char *to, GError **error)
{
  int size = wg_element_size (source->element);
  int64_t inner = axes[0].to / size;

  while (count > 0)
    {
      int64_t from = offset + first / inner * axes[0].from;
      int64_t within = first % inner;
      gboolean whole = within == 0 && count >= inner;
      int64_t taken = whole ? count - count % inner : MIN (count, inner - within);

      if (whole ? !read_box (source, axes, ndim, taken / inner, from, to, error)
                : !read_run (source, axes + 1, ndim - 1, from, within, taken, to, error))
        return FALSE;
      first += taken;
      count -= taken;
      to += taken * size;
    }
  return TRUE;
}

gboolean
wg_strided_read (const WgSource *source, int64_t first, int64_t count, void *raw, GError **error)
{
  int size = wg_element_size (source->element);
  Axis axes[WG_MAX_RANK + 1];
  Axis *outer = &axes[WG_MAX_RANK];

  /* Drop axes of one index, and merge those that continue each other. */
  *outer = (Axis){ .extent = 1, .from = size, .to = size };
  for (int i = source->ndim - 1; i >= 0 && count > 0; i--)
    {
      Axis axis = { .extent = source->shape[i],
                    .from = source->strides[i],
                    .to = outer->to * outer->extent };

      if (axis.extent == 1)
        continue;
      if (outer->extent == 1)
        *outer = axis;
      else if (axis.from == outer->from * outer->extent)
        outer->extent *= axis.extent;
      else
        *--outer = axis;
    }
  return read_run (source, outer, (int) (axes + WG_MAX_RANK + 1 - outer), source->offset, first,
                   count, raw, error);
}
