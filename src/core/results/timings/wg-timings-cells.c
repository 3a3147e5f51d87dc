/* Reads single cells of a table of timings. */
#include <math.h>

#include "base/wg-fields.h"
#include "results/timings/wg-timings-row.h"

const char *
wg_timings_row_get (const WgTimingsRow *self, int position)
{
  return position >= 0 && position < (int) self->fields->len ? self->fields->pdata[position] : "";
}

/* Decides a number that reads either way. Until the table has shown its decimal mark, semicolons
 * between the fields suggest that it is a comma. */
static gboolean
prefers_comma (const WgTimingsRow *self, const char *text)
{
  if (self->decimal->mark != 0)
    return self->decimal->mark == ',';
  if (self->decimal->first_doubt == NULL)
    self->decimal->first_doubt = g_strdup (text);
  return self->header->separator == ';' && strchr (text, ',') != NULL;
}

gboolean
wg_timings_row_parse_number (const WgTimingsRow *self, const char *text, double *value)
{
  double by_point;
  double by_comma;
  gboolean has_point = wg_fields_parse_number (text, '.', &by_point);
  gboolean has_comma = wg_fields_parse_number (text, ',', &by_comma);

  if (!has_point && !has_comma)
    return FALSE;
  if (has_point != has_comma && self->decimal->mark == 0)
    self->decimal->mark = has_point ? '.' : ',';
  if (has_point && has_comma && strpbrk (text, ".,") != NULL)
    has_point = !prefers_comma (self, text);
  *value = has_point ? by_point : by_comma;
  return TRUE;
}

static gboolean
parse_whole (const char *text, char mark, int64_t *side)
{
  double value;

  if (g_ascii_isalpha (*text) || !wg_fields_parse_number (text, mark, &value)
      || value != floor (value) || value < 1 || value > (double) WG_MAX_SIDE)
    return FALSE;
  *side = (int64_t) value;
  return TRUE;
}

/* Sizes are whole, so "1,024" and "1.024" can only be grouped digits. "512.000" is whole either
 * way, and follows the table's decimal mark. */
static gboolean
parse_side (const WgTimingsRow *self, const char *text, int64_t *side)
{
  int64_t by_point;
  int64_t by_comma;
  gboolean has_point = parse_whole (text, '.', &by_point);
  gboolean has_comma = parse_whole (text, ',', &by_comma);
  guint64 power;

  if (g_str_has_prefix (text, "2^")
      && g_ascii_string_to_unsigned (text + 2, 10, 0, 40, &power, NULL))
    {
      *side = (int64_t) 1 << power;
      return TRUE;
    }
  if (has_point && has_comma && by_point != by_comma)
    has_point = !prefers_comma (self, text);
  if (has_point || has_comma)
    *side = has_point ? by_point : by_comma;
  return has_point || has_comma;
}

/* "1024x1024" is the square of that side. */
static gboolean
parse_square (const char *text, WgExtent *extent)
{
  g_autoptr (GString) plain = g_string_new (text);

  g_string_replace (plain, "×", "x", 0);

  g_auto (GStrv) sides = g_strsplit_set (plain->str, "xX", 3);
  return g_strv_length (sides) == 2 && g_str_equal (g_strstrip (sides[0]), g_strstrip (sides[1]))
         && wg_extent_parse (sides[0], extent, NULL);
}

gboolean
wg_timings_row_parse_size (const WgTimingsRow *self, const char *text, WgExtent *extent,
                           GError **error)
{
  int64_t side;

  if (wg_extent_parse (text, extent, NULL) || parse_square (text, extent))
    return TRUE;
  if (!parse_side (self, text, &side))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("“%s” is not a size."), text);
  *extent = wg_extent_square (side);
  return TRUE;
}

/* Whether @text is, in any case, one of the @words that bars separate. */
static gboolean
is_one_of (const char *text, const char *words)
{
  size_t length = strlen (text);

  while (*words != '\0')
    {
      size_t word_length = strcspn (words, "|");

      if (word_length == length && g_ascii_strncasecmp (words, text, length) == 0)
        return TRUE;
      words += word_length + (words[word_length] == '|');
    }
  return FALSE;
}

gboolean
wg_timings_parse_status (const char *text, WgStatus *status)
{
  static const char *const words[WG_N_STATUSES] = {
    [WG_STATUS_OK] = "ok|no error|pass|passed|success|succeeded|correct|valid|done|completed|✓|✔|✅",
    [WG_STATUS_WRONG] = "wrong|fail|failure|incorrect|invalid|mismatch|not ok|✗|✘|❌",
    [WG_STATUS_REFUSED] = "refused|unsupported|not supported",
    [WG_STATUS_SKIPPED] = "skipped|skip",
    [WG_STATUS_FAILED] = "failed|error|crash|crashed|oom|out of memory|timeout|timed out",
  };

  /* Details may follow, as in "FAIL: 3 elements" or "✗ FAIL". */
  g_autofree char *start = g_strndup (text, strcspn (text, g_ascii_isalpha (*text) ? ":(!" : " "));

  g_strchomp (start);
  for (int i = 0; i < WG_N_STATUSES; i++)
    if (is_one_of (start, words[i]))
      {
        *status = (WgStatus) i;
        return TRUE;
      }
  return FALSE;
}

static gboolean
parse_boolean (const char *text, gboolean *value)
{
  *value = is_one_of (text, "true|yes|y|1|1.0");
  return *value || is_one_of (text, "false|no|n|0|0.0");
}

gboolean
wg_timings_parse_status_cell (WgTimingsRole role, const char *cell, WgStatus *status)
{
  gboolean is_yes;
  double count;

  if (wg_fields_is_missing (cell) || wg_timings_parse_status (cell, status))
    return TRUE;
  if (role == WG_ROLE_FAILED && wg_fields_parse_number (cell, '.', &count))
    is_yes = count != 0;
  else if (!parse_boolean (cell, &is_yes))
    return FALSE;

  /* A status of 0 may be an exit status, or may be false. */
  if (role == WG_ROLE_STATUS && g_ascii_isdigit (*cell))
    return FALSE;
  if (role == WG_ROLE_FAILED)
    *status = is_yes ? WG_STATUS_FAILED : WG_STATUS_OK;
  else
    *status = is_yes ? WG_STATUS_OK : WG_STATUS_WRONG;
  return TRUE;
}

WgStatus
wg_timings_find_fault (WgTimingsRole role, const char *cell)
{
  WgStatus status;
  gboolean is_yes;
  double number;

  if (wg_timings_parse_status (cell, &status))
    return status == WG_STATUS_WRONG || status == WG_STATUS_FAILED ? status : WG_STATUS_OK;
  if (!g_ascii_isalpha (*cell) || wg_fields_is_missing (cell))
    return WG_STATUS_OK;

  gboolean is_boolean = parse_boolean (cell, &is_yes);

  if (role == WG_ROLE_CHECK && is_boolean && !is_yes)
    return WG_STATUS_WRONG;
  if (role == WG_ROLE_ERROR && (is_boolean ? is_yes : !wg_fields_parse_number (cell, '.', &number)))
    return WG_STATUS_FAILED;
  return WG_STATUS_OK;
}

const char *
wg_timings_respell (WgTimingsRole role, const char *text)
{
  static const struct
  {
    WgTimingsRole role;
    const char *ours;
    const char *theirs;
  } spellings[] = {
    { WG_ROLE_WORKLOAD, "matmul", "matmul|gemm" },
    { WG_ROLE_DEVICE, "cpu", "cpu" },
    { WG_ROLE_DTYPE, "float64", "float64|fp64|f64|double|torch.float64" },
    { WG_ROLE_DTYPE, "float32", "float32|fp32|f32|float|torch.float32" },
    { WG_ROLE_DTYPE, "float16", "float16|fp16|f16|half|torch.float16" },
    { WG_ROLE_DTYPE, "bfloat16", "bfloat16|bf16|torch.bfloat16" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (spellings[i].role == role && is_one_of (text, spellings[i].theirs))
      return spellings[i].ours;
  return text;
}
