/* What the JSON of Google Benchmark and of nvbench have in common. */
#include <math.h>

#include "results/timings/wg-timings-column.h"
#include "results/timings/wg-timings-readers.h"

/* The quartiles of a normal distribution, in deviations from its middle. */
#define QUARTILE 0.6745

static const char *
get_name (const json_t *parameters, int position)
{
  return json_string_value (json_array_get (json_array_get (parameters, position), 0));
}

static const char *
get_value (const json_t *parameters, int position)
{
  return json_string_value (json_array_get (json_array_get (parameters, position), 1));
}

/* The parameters whose values are sizes. Each position is -1 where there is none. */
typedef struct
{
  int of_role[WG_N_ROLES];
  WgExtent extents[WG_N_ROLES];
  int count;
} Sizes;

static void
find_sizes (const json_t *parameters, Sizes *sizes)
{
  for (int role = 0; role < WG_N_ROLES; role++)
    sizes->of_role[role] = -1;
  for (int i = 0; i < (int) json_array_size (parameters); i++)
    {
      g_auto (WgTimingsColumn) column = { NULL };
      WgExtent extent;

      if (!wg_extent_parse (get_value (parameters, i), &extent, NULL))
        continue;
      wg_timings_column_init (&column, get_name (parameters, i));
      sizes->count++;
      if (sizes->of_role[column.role] < 0)
        {
          sizes->of_role[column.role] = i;
          sizes->extents[column.role] = extent;
        }
    }
}

/* Sets the size, and the positions of the parameters that give it. */
static void
choose_size (const json_t *parameters, WgImportedTiming *timing, int used[3])
{
  static const WgTimingsRole preferred[] = { WG_ROLE_SHAPE,  WG_ROLE_SIDE,    WG_ROLE_N,
                                             WG_ROLE_AMOUNT, WG_ROLE_UNKNOWN, WG_ROLE_BATCH };
  Sizes sizes = { 0 };
  const int *at = sizes.of_role;

  find_sizes (parameters, &sizes);

  gboolean is_batch = at[WG_ROLE_BATCH] >= 0 && sizes.extents[WG_ROLE_BATCH].m > 1;

  if (at[WG_ROLE_M] >= 0 && at[WG_ROLE_N] >= 0 && at[WG_ROLE_K] >= 0)
    {
      timing->extent = (WgExtent){ .m = sizes.extents[WG_ROLE_M].m,
                                   .n = sizes.extents[WG_ROLE_N].m,
                                   .k = sizes.extents[WG_ROLE_K].m };
      used[0] = at[WG_ROLE_M];
      used[1] = at[WG_ROLE_N];
      used[2] = at[WG_ROLE_K];
      timing->is_amount = is_batch;
      return;
    }

  timing->extent = wg_extent_square (1);
  timing->is_amount = TRUE;
  for (size_t i = 0; i < G_N_ELEMENTS (preferred) && used[0] < 0; i++)
    {
      WgTimingsRole role = preferred[i];

      used[0] = at[role];
      if (used[0] < 0)
        continue;
      timing->extent = sizes.extents[role];
      if (role == WG_ROLE_UNKNOWN)
        timing->is_amount = sizes.count > 1 || *get_name (parameters, used[0]) != '\0';
      else
        timing->is_amount = role == WG_ROLE_AMOUNT || role == WG_ROLE_BATCH || is_batch
                            || at[WG_ROLE_M] >= 0 || at[WG_ROLE_K] >= 0;
    }
}

void
wg_timing_take_parameters (WgImportedTiming *timing, const json_t *parameters, GString *variant)
{
  int used[3] = { -1, -1, -1 };

  choose_size (parameters, timing, used);
  for (int i = 0; i < (int) json_array_size (parameters); i++)
    if (i != used[0] && i != used[1] && i != used[2])
      wg_timing_append_parameter (variant, get_name (parameters, i), get_value (parameters, i));
  timing->variant = variant->str;
}

void
wg_timing_set_deviation (WgImportedTiming *timing, double deviation)
{
  if (!(deviation > 0 && isfinite (deviation)))
    return;

  double share = MIN (QUARTILE * deviation, 0.99);
  timing->seconds_low = timing->seconds * (1 - share);
  timing->seconds_high = timing->seconds * (1 + share);
}

/* Google Benchmark writes NaN and Infinity, which JSON does not have. */
static GString *
replace_nonfinite (const GString *text)
{
  static const char *const words[] = { "-Infinity", "Infinity", "-NaN", "NaN", NULL };
  GString *valid = g_string_sized_new (text->len);
  gboolean is_quoted = FALSE;

  for (size_t i = 0; i < text->len;)
    {
      const char *at = text->str + i;
      const char *const *word = words;
      size_t length = is_quoted && *at == '\\' && i + 1 < text->len ? 2 : 1;

      while (*word != NULL
             && (is_quoted || **word != *at || strncmp (at, *word, strlen (*word)) != 0))
        word++;
      if (*word != NULL)
        {
          g_string_append (valid, "null");
          length = strlen (*word);
        }
      else
        g_string_append_len (valid, at, (gssize) length);
      is_quoted ^= *at == '"';
      i += length;
    }
  return valid;
}

static gboolean
add_benchmarks (const json_t *benchmarks, WgTimingPoints *points, GError **error)
{
  g_autoptr (GHashTable) timed = g_hash_table_new (g_str_hash, g_str_equal);

  for (size_t i = 0; i < json_array_size (benchmarks); i++)
    {
      const json_t *benchmark = json_array_get (benchmarks, i);
      gboolean is_added;

      if (json_object_get (benchmark, "states") != NULL)
        is_added = wg_timings_add_nvbench (benchmark, points, error);
      else
        is_added = wg_timings_add_google_run (benchmarks, i, timed, points, error);
      if (!is_added)
        {
          g_prefix_error (error, "%s: ", wg_json_get_text (benchmark, "name", "?"));
          return FALSE;
        }
    }
  if (wg_timing_points_count (points) == 0)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("The file lists no benchmark that was run."));
  return TRUE;
}

gboolean
wg_timings_read_json (const GString *text, WgResults *results, GError **error)
{
  g_autoptr (GString) valid = replace_nonfinite (text);
  g_autoptr (json_t) json = wg_json_parse_saved (valid->str, valid->len, error);
  g_autoptr (WgTimingPoints) points = wg_timing_points_new ();

  if (json == NULL || !add_benchmarks (json_object_get (json, "benchmarks"), points, error))
    return FALSE;
  wg_timing_points_finish (points, results);
  return TRUE;
}
