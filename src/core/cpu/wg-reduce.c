/* Cuts a reduction into work for the loops of kernels/.
 *
 * Neighbouring outputs form a group. If the elements of one output lie together in memory, each
 * output is reduced as a row. Otherwise the whole group is reduced at once, as columns.
 *
 * Where there are too few groups to keep the threads busy, each group's elements are split into
 * parts. The split depends only on sizes and the parts are merged in order, so the result is the
 * same for any number of threads. */
#include <string.h>

#include "backend/wg-convert.h"
#include "base/wg-checked.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"
#include "cpu/wg-shortcuts.h"

/* Input that is strided, or of another type, is converted into a buffer of this size. */
#define BUFFER_BYTES 32768

/* A row shorter than this is too short for vectors. This many outputs are enough for them. */
#define SHORT_ROW 32
#define FEWEST_COLUMNS 8

/* A fold by columns takes this many rows, and this many columns if they need converting. */
#define FOLD_ROWS 256
#define CONVERTED_COLUMNS 256

/* The most elements in one fold by rows: see longest_fold(). */
#define LONGEST_FOLD 32768
#define LONGEST_SUM (1 << 20)
#define LONGEST_FLOAT64_SUM 16384

/* The limits on splitting into parts. Lengths are in elements. */
#define MOST_PARTS 64
#define SHORTEST_PART 384
#define PART_MULTIPLE 64
#define NARROWEST_GROUP 64

typedef struct
{
  const WgReducePlan *plan;
  WgCompute compute;
  gboolean gives_position;
  const WgTypedKernels *typed;
  const WgFolds *folds;
  gboolean by_columns;
  gboolean direct; /* the input is read where it lies */

  int group_dim; /* the kept dimension along which outputs are grouped */
  WgWalk kept;   /* the other kept dimensions */
  int run_dim;   /* the reduced dimension that the loops run along */
  WgWalk runs;   /* the other reduced dimensions */
  int64_t run_length;
  int64_t length; /* the elements of one output */

  int64_t group_width;
  int64_t groups_across;
  int64_t n_groups;
  int64_t groups_per_chunk;

  int64_t part_length;
  int64_t n_parts;
  WgPartial *parts; /* [n_parts][n_groups][group_width] */
} Job;

typedef struct
{
  int64_t input_offset;
  char *out;
  int64_t width;
} Group;

static Group
find_group (const Job *job, int64_t index)
{
  const WgReducePlan *plan = job->plan;
  int64_t outer = index / job->groups_across;
  int64_t first = index % job->groups_across * job->group_width;
  char *input = wg_walk_locate (&job->kept, &plan->input, outer)
                + first * wg_stride_of (&plan->input, job->group_dim);

  return (Group){
    .input_offset = input - (char *) plan->input.data,
    .out = wg_walk_locate (&job->kept, &plan->out, outer)
           + first * wg_stride_of (&plan->out, job->group_dim),
    .width = MIN (job->group_width, wg_extent_of (plan->shape, job->group_dim) - first),
  };
}

/* Here and in fold_by_rows(), @block has @length rows and a column for each of @width outputs. */
static void
fold_by_columns (const Job *job, WgPartial *partials, const WgPanel *block, int64_t length,
                 int64_t width, int64_t position)
{
  _Alignas(64) char buffer[BUFFER_BYTES];
  int64_t pitch = job->direct ? block->row_stride : width * job->typed->size;
  int64_t step = job->direct ? FOLD_ROWS : MIN (FOLD_ROWS, BUFFER_BYTES / pitch);

  for (int64_t done = 0; done < length; done += step)
    {
      WgPanel piece = wg_panel_at (block, done, 0);
      int64_t rows = MIN (step, length - done);

      if (!job->direct)
        job->typed->load (buffer, pitch, &piece, job->plan->input.dtype, rows, width);
      job->folds->columns (job->plan->op, partials, job->direct ? piece.data : buffer, pitch, rows,
                           width, position + done);
    }
}

/* Ops other than sums may read their elements twice, so a fold must fit the cache. A float64 sum
 * has no wider type to add in, and corrects its rounding errors only between folds. */
static int64_t
longest_fold (const Job *job)
{
  if (job->plan->op != WG_REDUCE_SUM)
    return LONGEST_FOLD;
  return job->compute == WG_COMPUTE_F64 ? LONGEST_FLOAT64_SUM : LONGEST_SUM;
}

static void
fold_by_rows (const Job *job, WgPartial *partials, const WgPanel *block, int64_t length,
              int64_t width, int64_t position)
{
  _Alignas(64) char buffer[BUFFER_BYTES];
  int64_t step = MIN (length, job->direct ? longest_fold (job) : BUFFER_BYTES / job->typed->size);
  int64_t pitch = job->direct ? block->column_stride : step * job->typed->size;
  int64_t most_rows = job->direct ? width : BUFFER_BYTES / pitch;

  for (int64_t first = 0; first < width; first += most_rows)
    for (int64_t done = 0; done < length; done += step)
      {
        WgPanel piece = { .data = wg_panel_at (block, done, first).data,
                          .row_stride = block->column_stride,
                          .column_stride = block->row_stride };
        int64_t rows = MIN (most_rows, width - first);
        int64_t n = MIN (step, length - done);

        if (!job->direct)
          job->typed->load (buffer, pitch, &piece, job->plan->input.dtype, rows, n);
        job->folds->rows (job->plan->op, partials + first, job->direct ? piece.data : buffer, pitch,
                          rows, n, position + done);
      }
}

static void
fold_range (const Job *job, const Group *group, WgPartial *partials, int64_t position, int64_t end)
{
  const WgOperand *input = &job->plan->input;

  memset (partials, 0, group->width * sizeof *partials);
  while (position < end)
    {
      int64_t within = position % job->run_length;
      int64_t length = MIN (job->run_length - within, end - position);
      WgPanel run = { .data = wg_walk_locate (&job->runs, input, position / job->run_length)
                              + group->input_offset,
                      .row_stride = input->strides[job->run_dim],
                      .column_stride = wg_stride_of (input, job->group_dim) };
      WgPanel block = wg_panel_at (&run, within, 0);

      if (job->by_columns)
        fold_by_columns (job, partials, &block, length, group->width, position);
      else
        fold_by_rows (job, partials, &block, length, group->width, position);
      position += length;
    }
}

static inline double
finish_floating (const WgReducePlan *plan, const WgPartial *partial)
{
  double total = partial->value.f;

  if (plan->op == WG_REDUCE_SUM)
    {
      /* The rounding error of an infinite sum is NaN. */
      if (isfinite (total))
        total += partial->extra.f;
      return wg_reduce_finish (WG_REDUCE_SUM, total, plan->divisor);
    }
  if (plan->op == WG_REDUCE_VARIANCE)
    total = partial->extra.f;
  return wg_reduce_finish (plan->op, total, plan->divisor);
}

static inline void
write_result (const Job *job, const WgPartial *partial, void *to)
{
  WgDtype dtype = job->plan->out.dtype;

  if (job->gives_position)
    wg_store_i64 (to, dtype, partial->extra.i);
  else if (job->compute == WG_COMPUTE_I64)
    wg_store_i64 (to, dtype, partial->value.i);
  else
    wg_store_f64 (to, dtype, finish_floating (job->plan, partial));
}

static void
write_group (const Job *job, const Group *group, const WgPartial *partials)
{
  int64_t stride = wg_stride_of (&job->plan->out, job->group_dim);

  for (int64_t i = 0; i < group->width; i++)
    write_result (job, &partials[i], group->out + i * stride);
}

static void
reduce_whole_groups (int64_t chunk, int thread, void *user_data)
{
  const Job *job = user_data;
  int64_t end = MIN ((chunk + 1) * job->groups_per_chunk, job->n_groups);
  WgPartial partials[WG_FOLD_MAX_COLUMNS];

  for (int64_t index = chunk * job->groups_per_chunk; index < end; index++)
    {
      Group group = find_group (job, index);

      fold_range (job, &group, partials, 0, job->length);
      write_group (job, &group, partials);
    }
}

/* Consecutive chunks are the groups of one part, which tend to lie together in memory. */
static void
reduce_part (int64_t chunk, int thread, void *user_data)
{
  const Job *job = user_data;
  Group group = find_group (job, chunk % job->n_groups);
  int64_t first = chunk / job->n_groups * job->part_length;
  WgPartial partials[WG_FOLD_MAX_COLUMNS];

  fold_range (job, &group, partials, first, MIN (first + job->part_length, job->length));
  memcpy (job->parts + chunk * job->group_width, partials, group.width * sizeof *partials);
}

static void
merge_parts (int64_t index, int thread, void *user_data)
{
  const Job *job = user_data;
  Group group = find_group (job, index);
  WgPartial *total = job->parts + index * job->group_width;

  for (int64_t part = 1; part < job->n_parts; part++)
    for (int64_t i = 0; i < group.width; i++)
      wg_partial_merge (&total[i], job->plan->op, job->compute,
                        &total[part * job->n_groups * job->group_width + i]);
  write_group (job, &group, total);
}

/* The reduced dimension with the smallest stride, among those that are long enough. */
static int
choose_run_dim (const Job *job)
{
  const WgReducePlan *plan = job->plan;
  int best = plan->ndim - 1;

  /* Positions are counted in row-major order, so the last dimension must stay innermost. */
  if (job->gives_position)
    return best;

  for (int dim = plan->n_kept; dim < plan->ndim; dim++)
    {
      gboolean is_denser = plan->input.strides[dim] < plan->input.strides[best];

      if (plan->shape[dim] >= SHORT_ROW && (is_denser || plan->shape[best] < SHORT_ROW))
        best = dim;
    }
  return best;
}

static void
set_group_width (Job *job, int64_t width)
{
  int64_t outputs = wg_extent_of (job->plan->shape, job->group_dim);

  job->group_width = MIN (width, outputs);
  job->groups_across = wg_div_up (outputs, job->group_width);
  job->n_groups = job->kept.count * job->groups_across;
  job->groups_per_chunk = MAX (WG_CHUNK_ELEMENTS / job->group_width / job->length, 1);
}

static void
choose_layout (Job *job)
{
  const WgReducePlan *plan = job->plan;
  int64_t outputs;
  int64_t output_stride;
  int64_t run_stride;

  job->group_dim = wg_find_densest (&plan->input, plan->shape, plan->n_kept, -1);
  job->run_dim = choose_run_dim (job);
  wg_walk_init (&job->kept, plan->shape, 0, plan->n_kept, job->group_dim, -1);
  wg_walk_init (&job->runs, plan->shape, plan->n_kept, plan->ndim, job->run_dim, -1);
  job->run_length = plan->shape[job->run_dim];
  job->length = job->runs.count * job->run_length;

  outputs = wg_extent_of (plan->shape, job->group_dim);
  output_stride = wg_stride_of (&plan->input, job->group_dim);
  run_stride = plan->input.strides[job->run_dim];
  job->by_columns =
      outputs >= FEWEST_COLUMNS && (output_stride < run_stride || job->run_length < SHORT_ROW);

  const WgFolds *narrow = &wg_kernels_get ()->narrow_extremes[plan->input.dtype];
  gboolean is_dense =
      (job->by_columns ? output_stride : run_stride) == wg_dtype_size (plan->input.dtype);

  if (is_dense && narrow->rows != NULL && job->compute == WG_COMPUTE_I64
      && wg_reduce_seeks_extreme (plan->op))
    job->folds = narrow;
  job->direct = is_dense && (plan->input.dtype == job->typed->dtype || job->folds == narrow);

  /* Many rows go in larger groups, since memory is fastest when it is read in long runs. */
  int64_t group_elements = MAX (2 * WG_CHUNK_ELEMENTS, outputs * job->length / MOST_PARTS);

  if (job->by_columns)
    job->group_width = job->direct ? WG_FOLD_MAX_COLUMNS : CONVERTED_COLUMNS;
  else
    job->group_width = CLAMP (group_elements / job->length, 1, WG_FOLD_MAX_COLUMNS);
  set_group_width (job, job->group_width);
}

static void
choose_parts (Job *job)
{
  int64_t shortest = MAX (WG_CHUNK_ELEMENTS / job->group_width, SHORTEST_PART);
  int64_t parts = 1;

  /* A power of two shares evenly among the usual numbers of threads. */
  while (2 * parts * job->n_groups <= MOST_PARTS && 2 * parts * shortest <= job->length)
    parts *= 2;
  job->part_length = wg_div_up (job->length, parts * PART_MULTIPLE) * PART_MULTIPLE;
  job->n_parts = wg_div_up (job->length, job->part_length);
}

/* Makes the groups narrower until every thread has one. That is safe only for columns that are read
 * in place, whose results do not depend on the width of their group. */
static void
narrow_groups (Job *job)
{
  int64_t outputs = wg_extent_of (job->plan->shape, job->group_dim);
  int64_t across = wg_div_up (wg_parallel_get_threads (), job->n_parts * job->kept.count);
  int64_t width = MAX (wg_div_up (outputs, across), WG_CHUNK_ELEMENTS / job->part_length);

  if (job->by_columns && job->direct && across > job->groups_across)
    set_group_width (job,
                     MIN (wg_div_up (width, NARROWEST_GROUP) * NARROWEST_GROUP, job->group_width));
}

static const WgFolds *
choose_folds (const WgTypedKernels *typed, WgReduceOp op)
{
  static const bool has_tuned_loops[WG_N_REDUCE_OPS] = {
    [WG_REDUCE_SUM] = true, [WG_REDUCE_PRODUCT] = true, [WG_REDUCE_MIN] = true,
    [WG_REDUCE_MAX] = true, [WG_REDUCE_ARGMIN] = true,  [WG_REDUCE_ARGMAX] = true,
    [WG_REDUCE_ANY] = true, [WG_REDUCE_ALL] = true,     [WG_REDUCE_VARIANCE] = true,
  };

  return has_tuned_loops[op] ? &typed->tuned_folds : &typed->general_folds;
}

static gboolean
reduce (const WgReducePlan *plan, gboolean squares, GError **error)
{
  WgReduceRule rule = wg_reduce_rule (plan->op);
  Job job = {
    .plan = plan,
    .compute = rule == WG_REDUCE_RULE_VARIANCE ? WG_COMPUTE_F64 : plan->compute,
    .gives_position = rule == WG_REDUCE_RULE_POSITION,
  };
  int64_t bytes;

  job.typed = wg_kernels_get ()->typed[job.compute];
  job.folds = squares ? &job.typed->sums_of_squares : choose_folds (job.typed, plan->op);
  choose_layout (&job);
  choose_parts (&job);
  narrow_groups (&job);
  if (job.n_parts == 1)
    {
      wg_parallel_for (wg_div_up (job.n_groups, job.groups_per_chunk), reduce_whole_groups, &job);
      return TRUE;
    }

  bytes = job.n_parts * job.n_groups * job.group_width * (int64_t) sizeof (WgPartial);
  job.parts = g_try_malloc (bytes);
  if (job.parts == NULL)
    return wg_fail (error, WG_ERROR_NO_MEMORY, _ ("The CPU is out of memory."));
  wg_parallel_for (job.n_parts * job.n_groups, reduce_part, &job);
  wg_parallel_for (job.n_groups, merge_parts, &job);
  g_free (job.parts);
  return TRUE;
}

gboolean
wg_cpu_reduce (int device, const WgReducePlan *plan, WgStream *stream, GError **error)
{
  return reduce (plan, FALSE, error);
}

gboolean
wg_cpu_sum_squares (const WgReducePlan *plan, GError **error)
{
  return reduce (plan, TRUE, error);
}
