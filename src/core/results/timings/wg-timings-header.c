/* Reads the header of a table of timings. */
#include "results/timings/wg-timings-header.h"

#include "base/wg-fields.h"
#include "results/timings/wg-timings-points.h"

static gboolean
belongs_to_previous (const char *field, const char *previous)
{
  if (*field == '(' || *field == '[')
    return TRUE;
  return g_ascii_isdigit (*previous) && !g_ascii_isdigit (*field)
         && wg_timings_parse_unit (field) > 0;
}

GPtrArray *
wg_timings_split (const char *line, char separator)
{
  g_autofree char *copy = g_strdup (line);
  g_autoptr (GPtrArray) pieces = g_ptr_array_new ();
  GPtrArray *fields = g_ptr_array_new_with_free_func (g_free);

  wg_fields_split (copy, separator, pieces);
  while (pieces->len > 0 && *(char *) pieces->pdata[pieces->len - 1] == '\0')
    g_ptr_array_set_size (pieces, (int) pieces->len - 1);
  for (guint i = 0; i < pieces->len; i++)
    {
      const char *piece = pieces->pdata[i];
      gboolean has_unit = separator == ' ' && i + 1 < pieces->len
                          && belongs_to_previous (pieces->pdata[i + 1], piece);

      if (has_unit)
        g_ptr_array_add (fields, g_strconcat (piece, " ", pieces->pdata[++i], NULL));
      else
        g_ptr_array_add (fields, g_strdup (piece));
    }
  return fields;
}

static gboolean
has_role (const WgTimingsHeader *self, WgTimingsRole role)
{
  return self->chosen[role] >= 0;
}

static gboolean
has_name (const WgTimingsHeader *self, const char *name)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (g_str_equal (wg_timings_header_get (self, i)->name, name))
      return TRUE;
  return FALSE;
}

/* Beside a count of calls, a total is not the time of one call. */
static gboolean
is_usable (const WgTimingsHeader *self, const WgTimingsColumn *column, WgTimingsRole role,
           gboolean needs_unit)
{
  return column->role == role && (column->unit > 0 || !needs_unit)
         && !(column->is_total && has_role (self, WG_ROLE_CALLS));
}

/* The measure of the same series as @column, or NULL. */
static guint *
find_rival (const WgTimingsHeader *self, const WgTimingsColumn *column)
{
  for (guint i = 0; i < self->measures->len; i++)
    {
      guint *position = &g_array_index (self->measures, guint, i);
      const WgTimingsColumn *other = wg_timings_header_get (self, *position);

      if (g_str_equal (other->series, column->series) && !other->is_repetition)
        return position;
    }
  return NULL;
}

/* Takes the best statistic of each series: its median rather than its minimum. */
static gboolean
choose_measures (WgTimingsHeader *self, WgTimingsRole role, gboolean needs_unit)
{
  gboolean has_repetitions = FALSE;

  for (guint i = 0; i < self->columns->len; i++)
    {
      const WgTimingsColumn *column = wg_timings_header_get (self, i);

      has_repetitions |= is_usable (self, column, role, needs_unit) && column->is_repetition;
    }
  for (guint i = 0; i < self->columns->len; i++)
    {
      const WgTimingsColumn *column = wg_timings_header_get (self, i);

      if (!is_usable (self, column, role, needs_unit) || column->is_repetition != has_repetitions)
        continue;

      guint *rival = find_rival (self, column);
      if (rival == NULL)
        g_array_append_val (self->measures, i);
      else if (column->rank < wg_timings_header_get (self, *rival)->rank)
        *rival = i;
    }
  self->names_series = self->measures->len > 1 && !has_repetitions;
  return self->measures->len > 0;
}

static void
add_column (WgTimingsHeader *self, const char *name)
{
  int position = (int) self->columns->len;
  WgTimingsColumn column;

  wg_timings_column_init (&column, name);
  self->n_understood += column.role != WG_ROLE_UNKNOWN;

  /* pandas gives its index no name. */
  if (position == 0 && *name == '\0')
    column.role = WG_ROLE_REPETITION;
  if (!has_role (self, column.role)
      || column.rank < wg_timings_header_get (self, self->chosen[column.role])->rank)
    self->chosen[column.role] = position;
  g_array_append_val (self->columns, column);
}

/* Times are preferred to rates. A time with no unit in its name may have one in each row. */
static void
choose_best_measures (WgTimingsHeader *self)
{
  if (choose_measures (self, WG_ROLE_TIME, TRUE))
    return;
  if (has_role (self, WG_ROLE_UNIT) && choose_measures (self, WG_ROLE_TIME, FALSE))
    return;
  if (choose_measures (self, WG_ROLE_FLOP_RATE, TRUE))
    return;
  if (choose_measures (self, WG_ROLE_BYTE_RATE, TRUE))
    return;
  choose_measures (self, WG_ROLE_TIME, FALSE);
}

WgTimingsHeader *
wg_timings_header_new_for_names (char separator, char **names, guint count)
{
  WgTimingsHeader *self = g_new0 (WgTimingsHeader, 1);

  self->separator = separator;
  self->columns = g_array_new (FALSE, FALSE, sizeof (WgTimingsColumn));
  self->measures = g_array_new (FALSE, FALSE, sizeof (guint));
  g_array_set_clear_func (self->columns, (GDestroyNotify) wg_timings_column_clear);
  for (int role = 0; role < WG_N_ROLES; role++)
    self->chosen[role] = -1;
  for (guint i = 0; i < MIN (count, WG_TIMINGS_MAX_COLUMNS + 1); i++)
    add_column (self, names[i]);

  choose_best_measures (self);
  self->is_our_export = has_name (self, "seconds_low") && has_name (self, "seconds_high")
                        && has_name (self, "shape") && has_name (self, "host");
  return self;
}

WgTimingsHeader *
wg_timings_header_new (const char *line)
{
  g_autoptr (WgTimingsHeader) best = NULL;

  for (const char *separator = "\t;|, "; *separator != '\0'; separator++)
    {
      g_autoptr (GPtrArray) names = wg_timings_split (line, *separator);

      /* Names may hold blanks, so blanks separate only where nothing else does. */
      if (names->len < 2 || (*separator == ' ' && best != NULL))
        continue;

      g_autoptr (WgTimingsHeader) header =
          wg_timings_header_new_for_names (*separator, (char **) names->pdata, names->len);

      if (header->n_understood > (best != NULL ? best->n_understood : 0))
        {
          g_clear_pointer (&best, wg_timings_header_free);
          best = g_steal_pointer (&header);
        }
    }
  return g_steal_pointer (&best);
}

void
wg_timings_header_free (WgTimingsHeader *self)
{
  g_array_unref (self->columns);
  g_array_unref (self->measures);
  g_free (self);
}

/* Another time that nothing in its name sets apart from @measure, or NULL. */
static const WgTimingsColumn *
find_twin (const WgTimingsHeader *self, const WgTimingsColumn *measure)
{
  if (measure->role != WG_ROLE_TIME || measure->is_repetition)
    return NULL;
  for (guint i = 0; i < self->columns->len; i++)
    {
      const WgTimingsColumn *other = wg_timings_header_get (self, i);

      if (other != measure && is_usable (self, other, WG_ROLE_TIME, FALSE)
          && other->rank == measure->rank && other->unit == measure->unit
          && g_str_equal (other->series, measure->series))
        return other;
    }
  return NULL;
}

static gboolean
check_no_twins (const WgTimingsHeader *self, GError **error)
{
  for (guint i = 0; i < self->measures->len; i++)
    {
      const WgTimingsColumn *measure =
          wg_timings_header_get (self, g_array_index (self->measures, guint, i));
      const WgTimingsColumn *twin = find_twin (self, measure);

      if (twin != NULL)
        return wg_fail (
            error, WG_ERROR_FORMAT,
            _ ("Both “%s” and “%s” give the time. Say what each is of, as in cpu_ms and gpu_ms."),
            measure->name, twin->name);
    }
  return TRUE;
}

gboolean
wg_timings_header_check (const WgTimingsHeader *self, GError **error)
{
  if (self->columns->len > WG_TIMINGS_MAX_COLUMNS)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("Timings may have at most %d columns."),
                    WG_TIMINGS_MAX_COLUMNS);
  if (self->measures->len == 0 && has_role (self, WG_ROLE_TIME))
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("“%s” may be the time of many calls. Give the time of one call."),
                    wg_timings_header_get (self, self->chosen[WG_ROLE_TIME])->name);
  if (self->measures->len == 0)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("No column gives the time with its unit. Name it seconds, ms, us or ns."));
  if (!has_role (self, WG_ROLE_SHAPE) && !has_role (self, WG_ROLE_SIDE)
      && !has_role (self, WG_ROLE_N) && !has_role (self, WG_ROLE_AMOUNT))
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("No column gives the size. Name it size or elements, or give M, N and K."));
  return check_no_twins (self, error);
}
