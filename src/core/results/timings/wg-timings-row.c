/* Turns a row of a user's table into timings. */
#include "results/timings/wg-timings-row.h"

#include <math.h>

#include "base/wg-fields.h"

/* What the cells other than the measures say. */
typedef struct
{
  WgImportedTiming timing;
  GString *variant;
  json_t *others;
  gboolean is_used[WG_N_ROLES]; /* whether the role's best column has been read */
  gboolean is_product;          /* the size is M, N and K */
  char *reason;
} Description;

static void
clear_description (Description *self)
{
  g_string_free (self->variant, TRUE);
  json_decref (self->others);
  g_free (self->reason);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Description, clear_description)

static const char *
get_cell (const WgTimingsRow *self, WgTimingsRole role)
{
  return wg_timings_row_get (self, self->header->chosen[role]);
}

static gboolean
has_cell (const WgTimingsRow *self, WgTimingsRole role)
{
  return *get_cell (self, role) != '\0';
}

static const char *
take_cell (const WgTimingsRow *self, WgTimingsRole role, Description *description)
{
  description->is_used[role] = TRUE;
  return wg_timings_respell (role, get_cell (self, role));
}

static gboolean
take_size (const WgTimingsRow *self, WgTimingsRole role, Description *description, WgExtent *extent,
           GError **error)
{
  return wg_timings_row_parse_size (self, take_cell (self, role, description), extent, error);
}

static gboolean
read_product (const WgTimingsRow *self, Description *description, GError **error)
{
  WgExtent m;
  WgExtent n;
  WgExtent k;

  if (!take_size (self, WG_ROLE_M, description, &m, error)
      || !take_size (self, WG_ROLE_N, description, &n, error)
      || !take_size (self, WG_ROLE_K, description, &k, error))
    return FALSE;
  description->timing.extent = (WgExtent){ .m = m.m, .n = n.m, .k = k.m };
  description->is_product = TRUE;
  return TRUE;
}

/* An M or a K without the other two sides makes the size only one part of the shape. */
static void
read_lone_side (const WgTimingsRow *self, WgTimingsRole role, const char *size,
                Description *description)
{
  const char *side = take_cell (self, role, description);

  if (*side == '\0' || g_str_equal (side, size))
    return;
  description->timing.is_amount = TRUE;
  wg_timing_append_parameter (
      description->variant, wg_timings_header_get (self->header, self->header->chosen[role])->name,
      side);
}

static gboolean
read_size (const WgTimingsRow *self, Description *description, GError **error)
{
  static const WgTimingsRole sizes[] = { WG_ROLE_SHAPE, WG_ROLE_SIDE, WG_ROLE_N, WG_ROLE_AMOUNT };

  if (has_cell (self, WG_ROLE_M) && has_cell (self, WG_ROLE_N) && has_cell (self, WG_ROLE_K))
    return read_product (self, description, error);
  for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
    if (has_cell (self, sizes[i]))
      {
        WgExtent *extent = &description->timing.extent;

        if (!take_size (self, sizes[i], description, extent, error))
          return FALSE;
        description->timing.is_amount = sizes[i] == WG_ROLE_AMOUNT;
        description->is_product = !wg_extent_is_square (*extent);
        read_lone_side (self, WG_ROLE_M, get_cell (self, sizes[i]), description);
        read_lone_side (self, WG_ROLE_K, get_cell (self, sizes[i]), description);
        return TRUE;
      }
  return wg_fail (error, WG_ERROR_FORMAT, _ ("The row has no size."));
}

/* A call on several operands does more work than its size says. */
static void
read_batch (const WgTimingsRow *self, Description *description)
{
  double count;

  if (wg_fields_parse_number (get_cell (self, WG_ROLE_BATCH), '.', &count) && count > 1)
    description->timing.is_amount = TRUE;
}

static const char *
take_dtype (const WgTimingsRow *self, Description *description)
{
  const char *type = get_cell (self, WG_ROLE_TYPE);
  const char *dtype = wg_timings_respell (WG_ROLE_DTYPE, type);

  if (has_cell (self, WG_ROLE_DTYPE) || dtype == type)
    return take_cell (self, WG_ROLE_DTYPE, description);
  description->is_used[WG_ROLE_TYPE] = TRUE;
  return dtype;
}

/* Something like "16x8" stays a parameter. */
static int64_t
take_count (const WgTimingsRow *self, WgTimingsRole role, Description *description)
{
  double value;

  if (!wg_fields_parse_number (get_cell (self, role), '.', &value) || value != floor (value)
      || value < 0 || value > G_MAXINT32)
    return 0;
  description->is_used[role] = TRUE;
  return (int64_t) value;
}

static char *
describe_status (const WgTimingsColumn *column, const char *cell)
{
  return g_strdup_printf (_ ("The table has “%s” under “%s”."), cell, column->name);
}

static void
note_status (Description *description, WgStatus status, const WgTimingsColumn *column,
             const char *cell)
{
  if (status == WG_STATUS_OK || description->timing.status == WG_STATUS_WRONG)
    return;
  description->timing.status = status;
  g_free (description->reason);
  description->reason = describe_status (column, cell);
}

/* Gives whether @cell says that something went wrong. */
static gboolean
read_verdict (const WgTimingsColumn *column, const char *cell, Description *description)
{
  WgStatus status = wg_timings_find_fault (column->role, cell);

  note_status (description, status, column, cell);
  return status != WG_STATUS_OK;
}

static gboolean
read_status (const WgTimingsColumn *column, const char *cell, Description *description,
             GError **error)
{
  WgStatus status = WG_STATUS_OK;

  if (!wg_timings_parse_status_cell (column->role, cell, &status))
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("“%s” under “%s” is not a status. Write ok, wrong, failed or skipped."),
                    cell, column->name);
  note_status (description, status, column, cell);
  return TRUE;
}

static void
keep_other (const WgTimingsColumn *column, const char *cell, Description *description)
{
  /* Two columns may have one name. */
  const char *earlier = wg_json_get_text (description->others, column->name, NULL);
  g_autofree char *value = earlier != NULL ? g_strconcat (earlier, ",", cell, NULL) : NULL;

  if (*cell != '\0')
    json_object_set_new (description->others, column->name,
                         wg_json_text (value != NULL ? value : cell));
}

/* pandas writes 1 as 1.0 in a column that has a gap. */
static gboolean
is_counter (const char *cell)
{
  const char *end = cell + strspn (cell, "0123456789");

  return *end == '\0' || g_str_equal (end, ".0") || g_str_equal (end, ",0");
}

static gboolean
read_other_cell (const WgTimingsColumn *column, const char *cell, Description *description,
                 GError **error)
{
  switch (column->role)
    {
    case WG_ROLE_STATUS:
    case WG_ROLE_PASSED:
    case WG_ROLE_FAILED:
      return read_status (column, cell, description, error);
    case WG_ROLE_VARIANT:
      if (*cell != '\0')
        wg_timing_append_parameter (description->variant, "", cell);
      return TRUE;
    case WG_ROLE_REPETITION:
      if (!is_counter (cell))
        keep_other (column, cell, description);
      return TRUE;
    case WG_ROLE_ERROR:
    case WG_ROLE_OUTCOME:
      read_verdict (column, cell, description);
      return TRUE;
    case WG_ROLE_TIME:
      /* Without a unit, it may be a parameter such as time_step. */
      if (column->unit == 0 && *column->series != '\0')
        keep_other (column, cell, description);
      return TRUE;
    case WG_ROLE_FLOP_RATE:
    case WG_ROLE_BYTE_RATE:
      return TRUE;
    default:
      if (!read_verdict (column, cell, description))
        keep_other (column, cell, description);
      return TRUE;
    }
}

static gboolean
is_measure (const WgTimingsHeader *header, guint position)
{
  for (guint i = 0; i < header->measures->len; i++)
    if (g_array_index (header->measures, guint, i) == position)
      return TRUE;
  return FALSE;
}

static gboolean
describe (const WgTimingsRow *self, Description *description, GError **error)
{
  const WgTimingsHeader *header = self->header;
  WgImportedTiming *timing = &description->timing;

  g_string_assign (description->variant, take_cell (self, WG_ROLE_VARIANT, description));
  timing->workload = take_cell (self, WG_ROLE_WORKLOAD, description);
  timing->device = take_cell (self, WG_ROLE_DEVICE, description);
  timing->dtype = take_dtype (self, description);
  timing->reason = take_cell (self, WG_ROLE_REASON, description);
  timing->block_size = take_count (self, WG_ROLE_BLOCK_SIZE, description);
  timing->threads = take_count (self, WG_ROLE_THREADS, description);
  timing->others = description->others;
  description->is_used[WG_ROLE_UNIT] =
      has_cell (self, WG_ROLE_UNIT) && wg_timings_parse_unit (get_cell (self, WG_ROLE_UNIT)) > 0;
  if (!read_size (self, description, error))
    return FALSE;
  read_batch (self, description);
  if (self->title != NULL && header->chosen[WG_ROLE_VARIANT] < 0)
    json_object_set_new (description->others, "", wg_json_text (self->title));

  for (guint i = 0; i < header->columns->len; i++)
    {
      const WgTimingsColumn *column = wg_timings_header_get (header, i);

      if ((header->chosen[column->role] == (int) i && description->is_used[column->role])
          || is_measure (header, i))
        continue;
      if (!read_other_cell (column, wg_timings_row_get (self, (int) i), description, error))
        return FALSE;
    }
  if (*timing->reason == '\0')
    timing->reason = description->reason;
  return TRUE;
}

/* Where the number in "3.2 ms" or "3.2ms" ends. */
static size_t
find_number_end (const char *cell)
{
  size_t end = strcspn (cell, "<");

  while (end > 0 && !g_ascii_isdigit (cell[end - 1]))
    end--;
  return end;
}

/* A unit in the cell, or else in the column's name, or else in a column of units. */
static gboolean
read_time (const WgTimingsRow *self, const WgTimingsColumn *column, const char *cell,
           double *seconds, GError **error)
{
  double unit = column->unit;
  double value;

  if (!wg_timings_row_parse_number (self, cell, &value))
    {
      g_autofree char *number = g_strndup (cell, find_number_end (cell));

      unit = wg_timings_parse_unit (cell + strlen (number));
      if (unit == 0 || !wg_timings_row_parse_number (self, number, &value))
        value = NAN;
    }
  if (!(value > 0 && isfinite (value)) || g_ascii_isalpha (*cell))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("“%s” is not a time above 0."), cell);
  if (unit == 0)
    unit = wg_timings_parse_unit (get_cell (self, WG_ROLE_UNIT));
  if (unit == 0)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The time under “%s” has no unit. Name the column seconds, ms, us or ns."),
                    column->name);
  *seconds = value * unit;
  return TRUE;
}

static double
count_work (const WgImportedTiming *timing, WgTimingsRole role)
{
  const WgWorkload *workload = wg_workload_find (timing->workload);
  g_autoptr (WgMeasurement) point = wg_measurement_new ();

  if (workload == NULL || (timing->is_amount && !workload->kind->is_sized_in_bytes))
    return NAN;
  wg_measurement_set_text (&point->workload, timing->workload);
  wg_measurement_set_text (&point->dtype, timing->dtype);
  point->extent = timing->extent;
  return role == WG_ROLE_FLOP_RATE ? wg_measurement_count_flops (point)
                                   : wg_measurement_count_bytes (point);
}

static gboolean
read_rate (const WgTimingsRow *self, const WgTimingsColumn *column, const char *cell,
           WgImportedTiming *timing, GError **error)
{
  double work = count_work (timing, column->role);
  double value;

  if (!wg_timings_row_parse_number (self, cell, &value) || !(value > 0 && isfinite (value))
      || g_ascii_isalpha (*cell))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("“%s” is not a rate above 0."), cell);
  if (g_regex_match_simple ("[KMGT]b(ps|it|/s)", column->name, 0, 0))
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("“%s” may count bits or bytes. Give the rate in GB/s."), column->name);
  if (!(work > 0))
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("“%s” is a rate, and the work behind it is not known. Add a column of times, or name the workload, such as matmul, with a workload column or with plot --workload."),
        column->name);
  timing->seconds = work / (value * column->unit);
  return TRUE;
}

static gboolean
read_measure (const WgTimingsRow *self, const WgTimingsColumn *column, const char *cell,
              WgImportedTiming *timing, GError **error)
{
  if (column->role == WG_ROLE_TIME)
    return read_time (self, column, cell, &timing->seconds, error);
  return read_rate (self, column, cell, timing, error);
}

static gboolean
add_measure (const WgTimingsRow *self, const Description *description, guint position,
             WgTimingPoints *points, GError **error)
{
  const WgTimingsColumn *column = wg_timings_header_get (self->header, position);
  const char *cell = wg_timings_row_get (self, (int) position);
  gboolean is_rate = column->role != WG_ROLE_TIME;
  WgImportedTiming timing = description->timing;
  g_autoptr (GString) variant = g_string_new (description->variant->str);
  g_autofree char *reason = NULL;
  WgStatus status;

  if (*column->series != '\0' && (self->header->names_series || variant->len == 0))
    wg_timing_append_parameter (variant, "", column->series);
  if (variant->len == 0 && self->header->names_series)
    g_string_assign (variant, column->name);
  timing.variant = variant->str;
  if (is_rate && *timing.workload == '\0')
    timing.workload = description->is_product ? "matmul" : self->assumed_workload;

  if (timing.status != WG_STATUS_OK)
    return wg_timing_points_add (points, &timing, error);
  if (wg_fields_is_missing (cell) || g_ascii_strcasecmp (cell, "nan") == 0)
    {
      timing.status = WG_STATUS_SKIPPED;
      timing.reason = timing.reason != NULL ? timing.reason : _ ("The table gives no time.");
    }
  else if (wg_timings_parse_status (cell, &status) && status != WG_STATUS_OK)
    {
      timing.status = status;
      reason = describe_status (column, cell);
      timing.reason = reason;
    }
  else if (!read_measure (self, column, cell, &timing, error))
    return FALSE;
  return wg_timing_points_add (points, &timing, error);
}

gboolean
wg_timings_row_read (const WgTimingsRow *self, WgTimingPoints *points, GError **error)
{
  g_auto (Description) description = { .variant = g_string_new (NULL), .others = json_object () };
  const GArray *measures = self->header->measures;

  if (!describe (self, &description, error))
    return FALSE;
  for (guint i = 0; i < measures->len; i++)
    if (!add_measure (self, &description, g_array_index (measures, guint, i), points, error))
      return FALSE;
  return TRUE;
}
