/* Reads a run of a strided array. The run is cut into boxes, which have a range of indices on each
 * axis. Each box is read in the store's own order into a window that fits the cache, and is copied
 * from there to its places in the result. */
#include "formats/source/wg-strided.h"

#define WINDOW_BYTES ((int64_t) 256 << 10)
#define CACHE_LINE 64

/* Reading through a gap this long costs about as much as another system call. */
#define LONGEST_GAP 4096

typedef struct
{
  int64_t extent;
  int64_t from; /* the stride in the store, or in the window */
  int64_t to;   /* the stride in the result */
} Axis;

/* How a box is read. Its axes are sorted by their stride in the store, the largest first. Those
 * before @split are looped over, and those after it are read whole. */
typedef struct
{
  WgStore *store;
  int size; /* of an element */
  int ndim;
  Axis axes[WG_MAX_RANK];
  int split;
  int64_t span;   /* the bytes that one index of @split covers in the store */
  int64_t batch;  /* the indices of @split that the window holds at a time */
  int64_t pitch;  /* the stride of @split in the window */
  gboolean apart; /* those indices are so far apart that each gets a read of its own */
  char *window;
} Box;

/* With a constant size, the compiler turns each memcpy() into one move. */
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

/* Copies the window's @count indices of the split axis to their places in the result. */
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

/* Reads the indices of the split axis, a window at a time. */
static gboolean
read_batches (const Box *box, int64_t offset, char *to, GError **error)
{
  const Axis *axis = &box->axes[box->split];

  for (int64_t i = 0; i < axis->extent; i += box->batch)
    {
      int64_t count = MIN (box->batch, axis->extent - i);

      if (!fill_window (box, count, offset + i * axis->from, error))
        return FALSE;
      empty_window (box, count, to + i * axis->to);
    }
  return TRUE;
}

/* Loops over the axes from @depth up to the split axis. */
static gboolean
walk_box (const Box *box, int depth, int64_t offset, char *to, GError **error)
{
  const Axis *axis = &box->axes[depth];

  if (depth == box->split)
    return read_batches (box, offset, to, error);
  for (int64_t i = 0; i < axis->extent; i++)
    if (!walk_box (box, depth + 1, offset + i * axis->from, to + i * axis->to, error))
      return FALSE;
  return TRUE;
}

/* Chooses the split axis. From the innermost on, axes are read whole for as long as they fit the
 * window and leave no long gaps. */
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

  box->pitch = box->apart ? box->span : axis->from;

  /* A transposing copy with such a stride would use only a few of the cache's sets. */
  if (box->apart && box->span % (4 * CACHE_LINE) == 0)
    box->pitch += CACHE_LINE;

  box->batch = axis->extent;
  if (box->pitch != 0)
    box->batch = MIN (box->batch, (WINDOW_BYTES - box->span) / box->pitch + 1);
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

      /* The store is always read forwards, so a reversed axis is reversed in the result instead. */
      if (axes[i].from < 0)
        {
          offset -= (axis.extent - 1) * axis.from;
          to += (axis.extent - 1) * axis.to;
          axis.to = -axis.to;
        }
      if (axis.extent == 1)
        axis.from = 0;

      /* Keep the axes sorted by their stride in the store. */
      for (; place > 0 && box.axes[place - 1].from < axis.from; place--)
        box.axes[place] = box.axes[place - 1];
      box.axes[place] = axis;
    }
  plan_window (&box);

  g_autofree char *window = g_malloc ((box.batch - 1) * box.pitch + box.span);
  box.window = window;
  return walk_box (&box, 0, offset, to, error);
}

/* A run has up to three parts: the end of one index of the first axis, some whole indices, and the
 * start of another. The whole ones are a box, and the other two are runs of one axis less. */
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
      int64_t taken;

      if (within == 0 && count >= inner)
        {
          taken = count - count % inner;
          if (!read_box (source, axes, ndim, taken / inner, from, to, error))
            return FALSE;
        }
      else
        {
          taken = MIN (count, inner - within);
          if (!read_run (source, axes + 1, ndim - 1, from, within, taken, to, error))
            return FALSE;
        }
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
