/* Pointwise plans. The work is cut into rectangular tiles. An operand whose rows already hold the
 * compute type, side by side, is used where it lies; any other goes through a buffer. */
#include "backend/wg-convert.h"
#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"
#include "cpu/wg-shortcuts.h"

/* The sizes of a buffer, of a tile that goes through one, and of one that is copied past the
 * caches. */
#define BUFFER_BYTES 16384
#define ROW_TILE_BYTES 8192
#define STREAMED_TILE_BYTES 1024
#define SQUARE_TILE_BYTES 256 /* a row of a tile that is read across */

/* Shorter rows are gathered, so that the loop runs once for the whole tile. */
#define LONG_ROW 32

/* The most copies of a number that try_in_one_call() makes, to use it as an input. */
#define MOST_IMMEDIATE_COPIES 16

typedef struct
{
  _Alignas(64) char bytes[BUFFER_BYTES];
} Buffer;

typedef struct
{
  const WgMapPlan *plan;
  const WgKernels *kernels;
  const WgTypedKernels *typed;
  WgMapLoop loop;
  gboolean moves_bytes; /* a copy within one dtype */
  gboolean casts;       /* a copy between two dtypes */
  gboolean transposes;  /* an input is densest along the rows' dimension */
  gboolean streams;     /* the output is so large that it is written past the caches */
  int size;             /* of an element in a buffer */
  int row_dim;
  int column_dim;
  WgWalk outer;
  int64_t rows;
  int64_t columns;
  int64_t tile_rows;
  int64_t tile_columns;
  int64_t tiles_down;
  int64_t tiles_across;
  int64_t n_tiles;
  int64_t tiles_per_chunk;
} Job;

typedef struct
{
  int64_t outer;
  int64_t row;
  int64_t column;
  int64_t rows;
  int64_t columns;
} Tile;

static inline void
store_immediate (void *to, WgDtype dtype, WgCompute compute, WgImmediate value)
{
  if (compute == WG_COMPUTE_I64)
    wg_store_i64 (to, dtype, value.i);
  else
    wg_store_f64 (to, dtype, compute == WG_COMPUTE_F32 ? (float) value.f : value.f);
}

static Tile
find_tile (const Job *job, int64_t index)
{
  Tile tile = { 0 };

  /* Small plans have one tile, and are spared the divisions. */
  if (index > 0)
    {
      tile.column = index % job->tiles_across * job->tile_columns;
      tile.row = index / job->tiles_across % job->tiles_down * job->tile_rows;
      tile.outer = index / job->tiles_across / job->tiles_down;
    }
  tile.rows = MIN (job->tile_rows, job->rows - tile.row);
  tile.columns = MIN (job->tile_columns, job->columns - tile.column);
  return tile;
}

static inline WgPanel
locate (const Job *job, const WgOperand *operand, const Tile *tile)
{
  WgPanel whole = { .data = wg_walk_locate (&job->outer, operand, tile->outer),
                    .row_stride = wg_stride_of (operand, job->row_dim),
                    .column_stride = wg_stride_of (operand, job->column_dim) };

  return wg_panel_at (&whole, tile->row, tile->column);
}

static inline WgPanel
in_buffer (const Job *job, Buffer *buffer, const Tile *tile)
{
  return (WgPanel){ .data = buffer->bytes,
                    .row_stride = tile->columns * job->size,
                    .column_stride = job->size };
}

static inline gboolean
is_usable_in_place (const Job *job, const WgPanel *panel, WgDtype dtype, const Tile *tile)
{
  if (dtype != job->typed->dtype)
    return FALSE;
  if (panel->column_stride != job->size && tile->columns != 1)
    return FALSE;

  /* Short rows are computed as one, so they must follow each other without gaps. */
  return tile->columns >= LONG_ROW || tile->rows == 1
         || panel->row_stride == tile->columns * job->size;
}

static void
stream_tile (const Job *job, const WgPanel *to, const WgPanel *from, const Tile *tile)
{
  for (int64_t row = 0; row < tile->rows; row++)
    job->kernels->stream (to->data + row * to->row_stride, from->data + row * from->row_stride,
                          tile->columns * job->size);
}

static void
move_tile (const Job *job, const Tile *tile, Buffer *buffer)
{
  const WgMapPlan *plan = job->plan;
  WgPanel out = locate (job, &plan->out, tile);
  WgPanel in = { .data = buffer->bytes, .row_stride = 0, .column_stride = 0 };

  if (plan->inputs[0].data != NULL)
    in = locate (job, &plan->inputs[0], tile);
  else
    store_immediate (in.data, plan->out.dtype, plan->compute, plan->inputs[0].immediate);

  /* By way of the buffer, both sides are touched along their cache lines. */
  if (job->transposes || (job->streams && in.column_stride != job->size))
    {
      WgPanel staged = in_buffer (job, buffer + 1, tile);

      job->kernels->move (&staged, &in, job->size, tile->rows, tile->columns);
      in = staged;
    }

  if (job->streams)
    stream_tile (job, &out, &in, tile);
  else
    job->kernels->move (&out, &in, job->size, tile->rows, tile->columns);
}

static inline WgPanel
fetch_input (const Job *job, const WgOperand *input, const Tile *tile, Buffer *buffer)
{
  WgPanel staged = in_buffer (job, buffer, tile);
  WgPanel source;

  if (input->data == NULL)
    return staged;
  source = locate (job, input, tile);
  if (is_usable_in_place (job, &source, input->dtype, tile))
    return source;

  /* A row that is broadcast down the tile is converted only once. */
  if (source.row_stride == 0 && tile->columns >= LONG_ROW)
    staged.row_stride = 0;
  job->typed->load (staged.data, staged.row_stride, &source, input->dtype,
                    staged.row_stride == 0 ? 1 : tile->rows, tile->columns);
  return staged;
}

static void
compute_tile (const Job *job, const Tile *tile, Buffer *buffers)
{
  const WgMapPlan *plan = job->plan;
  WgPanel out = locate (job, &plan->out, tile);
  gboolean direct = is_usable_in_place (job, &out, plan->out.dtype, tile);
  WgPanel result = direct ? out : in_buffer (job, &buffers[WG_MAX_INPUTS], tile);
  int64_t n_calls = tile->columns >= LONG_ROW ? tile->rows : 1;
  int64_t length = tile->columns >= LONG_ROW ? tile->columns : tile->rows * tile->columns;
  WgPanel inputs[WG_MAX_INPUTS];

  for (int i = 0; i < plan->n_inputs; i++)
    inputs[i] = fetch_input (job, &plan->inputs[i], tile, &buffers[i]);

  for (int64_t row = 0; row < n_calls; row++)
    {
      const void *rows[WG_MAX_INPUTS] = { NULL };
      char *to = result.data + row * result.row_stride;

      for (int i = 0; i < plan->n_inputs; i++)
        rows[i] = inputs[i].data + row * inputs[i].row_stride;
      job->loop (to, rows, plan->parameters, length,
                 job->streams && direct && (uintptr_t) to % WG_CACHE_LINE == 0);
    }

  if (!direct)
    job->typed->store (&out, plan->out.dtype, result.data, tile->rows, tile->columns);
}

/* A cast of one row needs no loop of its own: loading or storing is all the work. */
static void
cast_tile (const Job *job, const Tile *tile, Buffer *buffer)
{
  const WgMapPlan *plan = job->plan;
  WgPanel out = locate (job, &plan->out, tile);
  WgPanel in = locate (job, &plan->inputs[0], tile);

  if (is_usable_in_place (job, &out, plan->out.dtype, tile))
    job->typed->load (out.data, 0, &in, plan->inputs[0].dtype, 1, tile->columns);
  else
    job->typed->store (&out, plan->out.dtype,
                       fetch_input (job, &plan->inputs[0], tile, buffer).data, 1, tile->columns);
}

/* Fills the buffer of each input that is one number. It then serves every tile of the chunk. */
static void
spread_immediates (const Job *job, Buffer *buffers)
{
  for (int i = 0; i < job->plan->n_inputs; i++)
    if (job->plan->inputs[i].data == NULL)
      {
        WgImmediate value;
        WgPanel from = { .data = (char *) &value, .row_stride = 0, .column_stride = 0 };
        WgPanel to = { .data = buffers[i].bytes, .row_stride = 0, .column_stride = job->size };

        store_immediate (&value, job->typed->dtype, job->plan->compute,
                         job->plan->inputs[i].immediate);
        job->kernels->move (&to, &from, job->size, 1, job->tile_rows * job->tile_columns);
      }
}

static void
run_chunk (int64_t chunk, int thread, void *user_data)
{
  const Job *job = user_data;
  int64_t end = MIN ((chunk + 1) * job->tiles_per_chunk, job->n_tiles);
  Buffer buffers[WG_MAX_INPUTS + 1];

  if (!job->moves_bytes)
    spread_immediates (job, buffers);
  for (int64_t index = chunk * job->tiles_per_chunk; index < end; index++)
    {
      Tile tile = find_tile (job, index);

      if (job->moves_bytes)
        move_tile (job, &tile, buffers);
      else if (job->casts && tile.rows == 1)
        cast_tile (job, &tile, buffers);
      else
        compute_tile (job, &tile, buffers);
    }
  if (job->streams)
    job->kernels->stream_fence ();
}

/* Columns run along the output. Rows run along an input that lies across it, if there is one. */
static void
choose_dimensions (Job *job)
{
  const WgMapPlan *plan = job->plan;

  job->column_dim = wg_find_densest (&plan->out, plan->shape, plan->ndim, -1);
  job->row_dim = wg_find_densest (&plan->out, plan->shape, plan->ndim, job->column_dim);
  job->columns = wg_extent_of (plan->shape, job->column_dim);

  for (int i = 0; i < plan->n_inputs && job->row_dim >= 0 && !job->transposes; i++)
    if (plan->inputs[i].data != NULL && plan->inputs[i].strides[job->column_dim] != 0)
      {
        int densest = wg_find_densest (&plan->inputs[i], plan->shape, plan->ndim, -1);

        if (densest != job->column_dim)
          {
            job->transposes = TRUE;
            job->row_dim = densest;
          }
      }

  /* A tile of a few elements costs more to locate than to compute, so prefer a longer dimension. */
  for (int dim = 0; dim < plan->ndim && job->row_dim >= 0; dim++)
    if (job->columns * plan->shape[job->row_dim] < LONG_ROW && dim != job->column_dim
        && plan->shape[dim] > plan->shape[job->row_dim])
      job->row_dim = dim;

  job->rows = wg_extent_of (plan->shape, job->row_dim);
  wg_walk_init (&job->outer, plan->shape, 0, plan->ndim, job->row_dim, job->column_dim);
}

/* An output that fills half of the last cache would only push everything else out of it. */
static gboolean
should_stream (const Job *job)
{
  const WgMapPlan *plan = job->plan;
  int64_t row_bytes = job->columns * job->size;

  if (job->outer.count * job->rows * row_bytes < wg_cpu_last_cache () / 2)
    return FALSE;
  if (row_bytes < STREAMED_TILE_BYTES || plan->out.strides[job->column_dim] != job->size)
    return FALSE;
  if (!job->moves_bytes && plan->out.dtype != job->typed->dtype)
    return FALSE;

  /* An op that works in place has its output in the cache already. */
  for (int i = 0; i < plan->n_inputs; i++)
    if (plan->inputs[i].data == plan->out.data)
      return FALSE;
  return TRUE;
}

static gboolean
needs_buffer (const Job *job, const WgOperand *operand)
{
  return operand->data == NULL || operand->dtype != job->typed->dtype || job->columns < LONG_ROW
         || operand->strides[job->column_dim] != job->size;
}

static int64_t
choose_tile_bytes (const Job *job)
{
  gboolean buffered = needs_buffer (job, &job->plan->out);

  if (job->moves_bytes)
    return job->streams ? STREAMED_TILE_BYTES : ROW_TILE_BYTES;
  for (int i = 0; i < job->plan->n_inputs; i++)
    buffered = buffered || needs_buffer (job, &job->plan->inputs[i]);
  return buffered ? ROW_TILE_BYTES : WG_CHUNK_ELEMENTS * job->size;
}

static void
choose_tiles (Job *job)
{
  int64_t tile_bytes = choose_tile_bytes (job);
  int64_t row_bytes = tile_bytes;

  if (job->transposes)
    {
      tile_bytes = BUFFER_BYTES;
      row_bytes = MAX (SQUARE_TILE_BYTES, BUFFER_BYTES / job->rows);
    }
  job->tile_columns = MIN (job->columns, row_bytes / job->size);
  job->tile_rows = MIN (job->rows, tile_bytes / (job->tile_columns * job->size));
  job->tiles_across = wg_div_up (job->columns, job->tile_columns);
  job->tiles_down = wg_div_up (job->rows, job->tile_rows);
  job->n_tiles = job->outer.count * job->tiles_down * job->tiles_across;
  job->tiles_per_chunk = WG_CHUNK_ELEMENTS / (job->tile_rows * job->tile_columns);
}

static gboolean
is_plain_copy (const WgMapPlan *plan)
{
  const WgOperand *input = &plan->inputs[0];

  if (plan->op != WG_MAP_COPY)
    return FALSE;
  if (input->data == NULL)
    return TRUE;
  return input->dtype == plan->out.dtype && plan->compute == wg_dtype_compute (plan->out.dtype);
}

/* The usual powers are many times as fast without pow(). */
static inline WgMapLoop
choose_loop (const WgMapPlan *plan, const WgKernels *kernels, const WgTypedKernels *typed)
{
  WgMapLoop special = kernels->special[plan->compute][plan->op];
  gboolean is_fixed_power =
      plan->op == WG_MAP_POW && plan->compute != WG_COMPUTE_I64 && plan->inputs[1].data == NULL;
  double power = is_fixed_power ? plan->inputs[1].immediate.f : 0;

  if (power == 2)
    return typed->map[WG_MAP_SQUARE];
  if (power == -1)
    return typed->map[WG_MAP_RECIPROCAL];
  if (power == 3)
    return typed->cube;
  return special != NULL ? special : typed->map[plan->op];
}

/* A cast from an integer goes straight to the output's compute type. The result is the same as by
 * way of int64, which few processors can convert in vectors. */
static WgCompute
choose_compute (const WgMapPlan *plan, gboolean is_cast)
{
  if (is_cast && plan->compute == WG_COMPUTE_I64 && !wg_dtype_is_float (plan->inputs[0].dtype))
    return wg_dtype_compute (plan->out.dtype);
  return plan->compute;
}

G_GNUC_NO_INLINE static void
run_tiled (const WgMapPlan *plan, const WgKernels *kernels)
{
  Job job = { .plan = plan, .kernels = kernels, .moves_bytes = is_plain_copy (plan) };
  gboolean is_cast = plan->op == WG_MAP_COPY && !job.moves_bytes;

  job.typed = kernels->typed[choose_compute (plan, is_cast)];
  job.loop = choose_loop (plan, kernels, job.typed);
  job.size = job.moves_bytes ? wg_dtype_size (plan->out.dtype) : job.typed->size;
  choose_dimensions (&job);
  job.streams = should_stream (&job);
  job.casts = is_cast && plan->inputs[0].data != plan->out.data;
  choose_tiles (&job);
  wg_parallel_for (wg_div_up (job.n_tiles, job.tiles_per_chunk), run_chunk, &job);
}

static inline gboolean
is_dense_in_compute_type (const WgOperand *operand, const WgTypedKernels *typed, int64_t n)
{
  return operand->dtype == typed->dtype && (n <= 1 || operand->strides[0] == typed->size);
}

/* A script's loop over small tensors spends its time here, so this does no planning at all. */
static inline gboolean
try_in_one_call (const WgMapPlan *plan, const WgKernels *kernels)
{
  const WgTypedKernels *typed = kernels->typed[plan->compute];
  WgImmediate immediates[WG_MAX_INPUTS][MOST_IMMEDIATE_COPIES];
  const void *inputs[WG_MAX_INPUTS] = { NULL };
  int64_t n = plan->shape[0];

  if (plan->ndim != 1 || n > WG_CHUNK_ELEMENTS || !is_dense_in_compute_type (&plan->out, typed, n))
    return FALSE;

  for (int i = 0; i < plan->n_inputs; i++)
    {
      const WgOperand *input = &plan->inputs[i];

      if (input->data != NULL)
        {
          if (!is_dense_in_compute_type (input, typed, n))
            return FALSE;
          inputs[i] = input->data;
        }
      else
        {
          if (n > MOST_IMMEDIATE_COPIES)
            return FALSE;
          inputs[i] = immediates[i];
          for (int j = 0; j < n; j++)
            store_immediate ((char *) immediates[i] + j * typed->size, typed->dtype, plan->compute,
                             input->immediate);
        }
    }
  choose_loop (plan, kernels, typed) (plan->out.data, inputs, plan->parameters, n, false);
  return TRUE;
}

gboolean
wg_cpu_map (int device, const WgMapPlan *plan, WgStream *stream, GError **error)
{
  const WgKernels *kernels = wg_kernels_get ();

  if (try_in_one_call (plan, kernels))
    return TRUE;
  if (wg_cpu_try_narrow_map (plan, kernels))
    return TRUE;
  if (wg_cpu_try_half_map (plan, kernels))
    return TRUE;
  run_tiled (plan, kernels);
  return TRUE;
}

void
wg_cpu_copy_reversed (const WgMapPlan *plan)
{
  run_tiled (plan, wg_kernels_get ());
}
