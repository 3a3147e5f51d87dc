/* Compares each device's points with their references. */
#include "results/wg-outliers.h"

#include <math.h>

#include "results/wg-change.h"
#include "results/wg-estimates.h"

/* One device in one run. */
typedef struct
{
  const WgResults *run;
  const char *device;
  const char *model;
  GPtrArray *keys;    /* in the file's order; they belong to Comparer.keys */
  GHashTable *points; /* those very pointers to WgMeasurement */
  WgFleetRow *row;
} Member;

typedef struct
{
  const WgMeasurement *example; /* a timed point behind it; NULL if there is no reference */
  WgTiming timing;
  gboolean is_alone; /* no other device has a time, so the example has nothing to be held to */
  gboolean judges_machine;
} Reference;

typedef struct
{
  WgFindings *result;
  WgChangeTest *test;
  GStringChunk *keys;
  GHashTable *columns; /* their labels to their positions */
  GPtrArray *members;
  GHashTable *examined; /* the runs that have had a verdict on something */
  GArray *smallest_changes;
  GArray *machine_ratios; /* of double, from each compared point */
} Comparer;

static void
free_member (void *data)
{
  Member *member = data;

  g_ptr_array_unref (member->keys);
  g_hash_table_unref (member->points);
  g_free (member);
}

static Member *
add_member (Comparer *self, const WgResults *run, const char *device)
{
  Member *member = g_new (Member, 1);

  *member = (Member){ .run = run,
                      .device = device,
                      .model = wg_results_get_model (run, device),
                      .keys = g_ptr_array_new (),
                      .points = g_hash_table_new (NULL, NULL) };
  g_ptr_array_add (self->members, member);
  return member;
}

/* Only a timed point says so, but it holds for its whole run. */
static gboolean
has_cold_caches (const WgResults *run)
{
  for (guint i = 0; i < run->measurements->len; i++)
    if (g_str_equal (wg_results_get (run, i)->cache, "cold"))
      return TRUE;
  return FALSE;
}

/* The thread count tells points apart only in a run that sweeps it: a machine that has lost cores
 * should be found slower, not left uncompared. */
static void
add_members (Comparer *self, const WgResults *run)
{
  g_autoptr (GHashTable) devices = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean by_threads = wg_results_sweeps_threads (run);
  gboolean cold = has_cold_caches (run);

  for (guint i = 0; i < run->measurements->len; i++)
    {
      WgMeasurement *point = wg_results_get (run, i);
      Member *member = g_hash_table_lookup (devices, point->device);
      char text[512];

      if (member == NULL)
        g_hash_table_insert (devices, (char *) point->device,
                             member = add_member (self, run, point->device));
      g_snprintf (text, sizeof text, "%lld %lld %lld %lld %lld %d %d\n%s\n%s\n%s",
                  (long long) point->extent.m, (long long) point->extent.n,
                  (long long) point->extent.k, (long long) point->block_size,
                  by_threads ? (long long) point->threads : 0, point->calls > 0, cold,
                  point->workload, point->dtype, point->variant);

      char *key = g_string_chunk_insert_const (self->keys, text);
      const WgMeasurement *earlier = g_hash_table_lookup (member->points, key);

      if (earlier == NULL)
        g_ptr_array_add (member->keys, key);
      if (earlier == NULL || earlier->status != WG_STATUS_WRONG)
        g_hash_table_insert (member->points, key, point);
    }
}

static guint
find_column (Comparer *self, const WgMeasurement *point)
{
  GPtrArray *columns = self->result->fleet->columns;
  char label[256];
  void *position;

  g_snprintf (label, sizeof label, "%s %s", point->workload, point->variant);
  if (g_hash_table_lookup_extended (self->columns, label, NULL, &position))
    return GPOINTER_TO_UINT (position);
  if (columns->len < WG_FLEET_MAX_COLUMNS)
    {
      g_ptr_array_add (columns,
                       g_strdup (columns->len < WG_FLEET_MAX_COLUMNS - 1 ? label : _ ("others")));
      g_hash_table_insert (self->columns, columns->pdata[columns->len - 1],
                           GUINT_TO_POINTER (columns->len - 1));
    }
  return columns->len - 1;
}

static void
report (Comparer *self, Member *member, const WgMeasurement *point, double ratio, WgChange change)
{
  WgFindings *result = self->result;
  WgFinding finding = { .standing = change.standing,
                        .run = member->run,
                        .rank = member->run->rank,
                        .device = member->device,
                        .point = point,
                        .ratio = ratio,
                        .reason = change.reason,
                        .smallest_change = change.smallest_change };

  if (member->row == NULL)
    member->row = wg_fleet_add_row (result->fleet, wg_finding_get_label (&finding), TRUE);
  wg_fleet_cell_add (&member->row->cells[find_column (self, point)], change.standing, ratio);
  wg_fleet_cell_add (&member->row->worst, change.standing, ratio);
  if (!isnan (ratio) || wg_standing_is_outlier (change.standing))
    g_hash_table_add (self->examined, (void *) member->run);

  if (wg_standing_is_outlier (change.standing))
    g_array_append_val (result->outliers, finding);
  else if (change.standing == WG_STANDING_FASTER)
    g_array_append_val (result->speedups, finding);
  else if (change.standing == WG_STANDING_INCONCLUSIVE)
    g_array_append_val (result->inconclusive, finding);
}

static void
report_untimed (Comparer *self, Member *member, const WgMeasurement *point, WgStanding standing,
                const char *reason)
{
  report (self, member, point, NAN,
          (WgChange){ .standing = standing, .smallest_change = NAN, .reason = reason });
}

static void
weigh (Comparer *self, Member *member, const WgMeasurement *point, const Reference *reference)
{
  WgTiming timing = wg_timing_from_point (point);
  WgChange change =
      wg_change_test_run (self->test, &timing, &reference->timing, reference->judges_machine);
  double machine_ratio = wg_timing_get_machine_ratio (&timing, &reference->timing);

  self->result->compared++;
  g_array_append_val (self->smallest_changes, change.smallest_change);
  if (self->result->is_pair && !isnan (machine_ratio))
    g_array_append_val (self->machine_ratios, machine_ratio);
  report (self, member, point, timing.seconds / reference->timing.seconds, change);
}

/* A point near the time limit may be timed in one run and skipped in the next by chance.
 * Estimates of a few milliseconds come from calls that are all overhead, and prove nothing. */
static gboolean
is_skipped_by_chance (const WgMeasurement *point, const Reference *reference)
{
  return point->status == WG_STATUS_SKIPPED
         && point->estimated_seconds < MAX (3 * reference->timing.seconds, 0.01);
}

/* @point is NULL if @member lacks what the reference has. */
static void
judge (Comparer *self, Member *member, const WgMeasurement *point, const Reference *reference)
{
  if (point == NULL)
    report_untimed (self, member, reference->example, WG_STANDING_MISSING,
                    wg_results_is_cut_short (member->run) ? _ ("The run was cut short.")
                                                          : _ ("It was not measured."));
  else if (point->status == WG_STATUS_WRONG)
    report_untimed (self, member, point, WG_STANDING_WRONG, point->reason);
  else if (reference->example == NULL || (reference->is_alone && point == reference->example))
    {
      self->result->uncompared += point->status == WG_STATUS_OK;
      report_untimed (self, member, point, WG_STANDING_NONE, NULL);
    }
  else if (is_skipped_by_chance (point, reference))
    report_untimed (self, member, point, WG_STANDING_INCONCLUSIVE,
                    _ ("It was skipped, just short of its time limit."));
  else if (point->status != WG_STATUS_OK)
    report_untimed (self, member, point, WG_STANDING_MISSING, point->reason);
  else
    weigh (self, member, point, reference);
}

/* The second run's device of the same id, or else one of the same model that the first lacks. */
static Member *
find_counterpart (Comparer *self, guint n_first, const Member *first, const WgResults *second)
{
  Member *alike = NULL;

  for (guint i = n_first; i < self->members->len; i++)
    {
      Member *member = self->members->pdata[i];

      if (g_str_equal (member->device, first->device))
        return member;
      if (alike == NULL && member->row == NULL && g_str_equal (member->model, first->model)
          && wg_results_find_device (first->run, member->device) == NULL)
        alike = member;
    }
  return alike != NULL ? alike : add_member (self, second, first->device);
}

static gboolean
lacks_rounds (const WgMeasurement *before, const WgMeasurement *after)
{
  return after != NULL && after->status == WG_STATUS_OK && before->status == WG_STATUS_OK
         && !(wg_timing_from_point (before).has_rounds && wg_timing_from_point (after).has_rounds);
}

/* Without rounds, the only sign of what a second run can do is what it did to the other points. */
static double
find_burst_scatter (const Member *base, const Member *member)
{
  g_autoptr (GArray) ratios = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < base->keys->len; i++)
    {
      const WgMeasurement *before = g_hash_table_lookup (base->points, base->keys->pdata[i]);
      const WgMeasurement *after = g_hash_table_lookup (member->points, base->keys->pdata[i]);

      if (lacks_rounds (before, after))
        g_array_append_vals (ratios, &(double){ after->seconds / before->seconds }, 1);
    }
  return wg_timing_find_burst_scatter (ratios);
}

static void
compare_pair (Comparer *self, const WgResults *first, const WgResults *second)
{
  const Reference none = { NULL };

  add_members (self, first);

  guint n_first = self->members->len;

  add_members (self, second);
  for (guint i = 0; i < n_first; i++)
    {
      Member *base = self->members->pdata[i];
      Member *member = find_counterpart (self, n_first, base, second);
      double burst_scatter = find_burst_scatter (base, member);

      for (guint j = 0; j < base->keys->len; j++)
        {
          const WgMeasurement *before = g_hash_table_lookup (base->points, base->keys->pdata[j]);
          const WgMeasurement *after = g_hash_table_lookup (member->points, base->keys->pdata[j]);
          Reference reference = none;

          if (before->status == WG_STATUS_OK)
            reference = (Reference){ .example = before, .timing = wg_timing_from_point (before) };
          if (lacks_rounds (before, after))
            reference.timing.scatter = burst_scatter;
          if (before->status == WG_STATUS_WRONG)
            judge (self, base, before, &none);
          if (after != NULL || before->status == WG_STATUS_OK)
            judge (self, member, after, &reference);
          g_hash_table_remove (member->points, base->keys->pdata[j]);
        }
    }
  for (guint i = n_first; i < self->members->len; i++)
    {
      Member *member = self->members->pdata[i];

      for (guint j = 0; j < member->keys->len; j++)
        if (g_hash_table_contains (member->points, member->keys->pdata[j]))
          judge (self, member, g_hash_table_lookup (member->points, member->keys->pdata[j]), &none);
    }
}

static Reference
find_typical (GPtrArray *holders, const void *key)
{
  g_autoptr (GArray) timings = g_array_new (FALSE, FALSE, sizeof (WgTiming));
  Reference reference = { NULL };

  for (guint i = 0; i < holders->len; i++)
    {
      const WgMeasurement *point =
          g_hash_table_lookup (((Member *) holders->pdata[i])->points, key);

      if (point->status != WG_STATUS_OK)
        continue;

      WgTiming timing = wg_timing_from_point (point);

      g_array_append_val (timings, timing);
      reference.example = point;
    }
  if (timings->len > 0)
    reference.timing = wg_timing_find_typical (timings);
  reference.is_alone = timings->len == 1;
  return reference;
}

/* Repeated runs of one device are no fleet: there, a slow spell of the machine is not a finding. */
static gboolean
has_several_devices (GPtrArray *peers)
{
  const Member *first = peers->pdata[0];

  for (guint i = 1; i < peers->len; i++)
    {
      const Member *member = peers->pdata[i];

      if (member->run->rank != first->run->rank
          || !g_str_equal (member->run->host, first->run->host)
          || !g_str_equal (member->device, first->device))
        return TRUE;
    }
  return FALSE;
}

/* @holders are those of @peers that have the point. The rest miss it if at least half have it. */
static void
compare_point (Comparer *self, GPtrArray *peers, GPtrArray *holders, const void *key)
{
  Reference reference = find_typical (holders, key);
  GPtrArray *judged = reference.example != NULL && holders->len * 2 >= peers->len ? peers : holders;

  reference.judges_machine = has_several_devices (peers);
  for (guint i = 0; i < judged->len; i++)
    judge (self, judged->pdata[i], g_hash_table_lookup (((Member *) judged->pdata[i])->points, key),
           &reference);
}

/* Adds @item to the array that @key has in @groups, noting a new key in @order. */
static void
group_under (GHashTable *groups, GPtrArray *order, const void *key, void *item)
{
  GPtrArray *group = g_hash_table_lookup (groups, key);

  if (group == NULL)
    {
      g_hash_table_insert (groups, (void *) key, group = g_ptr_array_new ());
      g_ptr_array_add (order, (void *) key);
    }
  g_ptr_array_add (group, item);
}

static void
compare_model (Comparer *self, GPtrArray *peers)
{
  g_autoptr (GHashTable) holders =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) keys = g_ptr_array_new ();

  for (guint i = 0; i < peers->len; i++)
    {
      Member *member = peers->pdata[i];

      for (guint j = 0; j < member->keys->len; j++)
        group_under (holders, keys, member->keys->pdata[j], member);
    }
  for (guint i = 0; i < keys->len; i++)
    compare_point (self, peers, g_hash_table_lookup (holders, keys->pdata[i]), keys->pdata[i]);
}

static void
compare_fleet (Comparer *self, GPtrArray *runs)
{
  g_autoptr (GHashTable) peers =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) models = g_ptr_array_new ();

  for (guint i = 0; i < runs->len; i++)
    add_members (self, runs->pdata[i]);
  for (guint i = 0; i < self->members->len; i++)
    group_under (peers, models, ((Member *) self->members->pdata[i])->model,
                 self->members->pdata[i]);
  for (guint i = 0; i < models->len; i++)
    compare_model (self, g_hash_table_lookup (peers, models->pdata[i]));
}

static void
report_whole (Comparer *self, const WgResults *run, int rank, const char *reason)
{
  WgFinding finding = { .standing = WG_STANDING_MISSING,
                        .run = run,
                        .rank = rank,
                        .device = NULL,
                        .point = NULL,
                        .ratio = NAN,
                        .reason = reason,
                        .smallest_change = NAN };

  g_hash_table_add (self->examined, (void *) run);
  g_array_append_val (self->result->outliers, finding);
  wg_fleet_add_row (self->result->fleet, wg_finding_get_label (&finding), FALSE);
}

/* Runs that were cut short, where no missing point has said so already. */
static void
find_cut_runs (Comparer *self, GPtrArray *runs)
{
  g_autoptr (GHashTable) named = g_hash_table_new (NULL, NULL);
  GArray *outliers = self->result->outliers;

  for (guint i = 0; i < outliers->len; i++)
    if (g_array_index (outliers, WgFinding, i).standing == WG_STANDING_MISSING)
      g_hash_table_add (named, (void *) g_array_index (outliers, WgFinding, i).run);
  for (guint i = 0; i < runs->len; i++)
    {
      const WgResults *run = runs->pdata[i];

      if ((wg_results_is_cut_short (run) || run->measurements->len == 0)
          && !g_hash_table_contains (named, run))
        report_whole (self, run, run->rank, _ ("The run was cut short."));
    }
}

static void
find_missing_ranks (Comparer *self, GPtrArray *runs)
{
  g_autofree gboolean *present = g_new0 (gboolean, WG_RESULTS_MAX_RANKS);
  int world_size = 0;

  for (guint i = 0; i < runs->len; i++)
    {
      const WgResults *run = runs->pdata[i];

      if (run->rank < 0)
        continue;
      world_size = MAX (world_size, run->world_size);
      present[run->rank] = TRUE;
    }
  for (int rank = 0; rank < world_size; rank++)
    if (!present[rank])
      report_whole (self, NULL, rank, _ ("This rank left no results."));
}

static int
compare_findings (const void *left, const void *right)
{
  const WgFinding *a = left;
  const WgFinding *b = right;

  if (a->standing != b->standing)
    return (int) b->standing - (int) a->standing;

  /* A point without a time may be the slowest of all. */
  double first = fmin (a->ratio, INFINITY);
  double second = fmin (b->ratio, INFINITY);

  return (second > first) - (second < first);
}

/* A verdict on a run of which nothing was compared would not be earned. */
static void
find_unexamined_runs (Comparer *self, GPtrArray *runs)
{
  for (guint i = self->result->is_pair; i < runs->len; i++)
    {
      const WgResults *run = runs->pdata[i];

      if (!g_hash_table_contains (self->examined, run))
        report_whole (self, run, run->rank,
                      self->result->is_pair
                          ? _ ("None of its points was timed in both runs.")
                          : _ ("No other device of the same model has its points."));
    }
}

static gboolean
is_before_and_after (GPtrArray *runs)
{
  if (runs->len != 2)
    return FALSE;

  const WgResults *first = runs->pdata[0];
  const WgResults *second = runs->pdata[1];
  gboolean are_ranks = first->rank >= 0 && second->rank >= 0 && first->rank != second->rank;

  return !are_ranks || first->world_size != second->world_size;
}

static guint
count_judged_points (GPtrArray *runs, gboolean is_pair)
{
  guint count = 0;

  for (guint i = is_pair; i < runs->len; i++)
    count += ((WgResults *) runs->pdata[i])->measurements->len;
  return count;
}

static GArray *
create_findings (void)
{
  return g_array_new (FALSE, FALSE, sizeof (WgFinding));
}

WgFindings *
wg_findings_new (GPtrArray *runs, double threshold)
{
  gboolean is_pair = is_before_and_after (runs);
  g_autoptr (WgChangeTest) test =
      wg_change_test_new (count_judged_points (runs, is_pair), threshold);
  g_autoptr (GStringChunk) keys = g_string_chunk_new (4096);
  g_autoptr (GHashTable) columns = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) members = g_ptr_array_new_with_free_func (free_member);
  g_autoptr (GHashTable) examined = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) smallest_changes = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) machine_ratios = g_array_new (FALSE, FALSE, sizeof (double));
  WgFindings *result = g_new (WgFindings, 1);
  Comparer self = { .result = result,
                    .test = test,
                    .keys = keys,
                    .columns = columns,
                    .members = members,
                    .examined = examined,
                    .smallest_changes = smallest_changes,
                    .machine_ratios = machine_ratios };

  *result = (WgFindings){ .outliers = create_findings (),
                          .speedups = create_findings (),
                          .inconclusive = create_findings (),
                          .is_pair = is_pair,
                          .fleet = wg_fleet_new () };
  if (is_pair)
    compare_pair (&self, runs->pdata[0], runs->pdata[1]);
  else
    compare_fleet (&self, runs);
  find_cut_runs (&self, runs);
  find_unexamined_runs (&self, runs);
  if (!is_pair)
    find_missing_ranks (&self, runs);

  g_array_sort (result->outliers, compare_findings);
  g_array_sort (result->inconclusive, compare_findings);
  wg_fleet_sort (result->fleet);
  result->smallest_change = wg_array_quantile (smallest_changes, 0.5);
  result->machine_ratio = wg_array_quantile (machine_ratios, 0.5);
  result->fleet->sentence = wg_findings_summarise (result);

  g_autofree char *first = is_pair ? wg_results_get_label (runs->pdata[0]) : NULL;

  result->fleet->reference = first != NULL
                                 ? g_strdup_printf (_ ("Time over that of %s"), first)
                                 : g_strdup (_ ("Time over the median of the same model"));
  return result;
}

void
wg_findings_free (WgFindings *self)
{
  g_array_unref (self->outliers);
  g_array_unref (self->speedups);
  g_array_unref (self->inconclusive);
  wg_fleet_free (self->fleet);
  g_free (self);
}
