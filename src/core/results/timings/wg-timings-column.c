/* Understands the names that people give their columns. */
#include "results/timings/wg-timings-column.h"

#include <math.h>
#include <string.h>

/* Each list of words has a space before and after every word. */

/* Whole names, without case or punctuation. An earlier name is preferred to a later one. */
static const char *const whole_names[WG_N_ROLES] = {
  [WG_ROLE_VARIANT] = (" variant kernel name kernelname impl implementation method algorithm algo"
                       " benchmark function func provider backend library lib framework version"
                       " op operation label case "),
  [WG_ROLE_WORKLOAD] = " workload ",
  [WG_ROLE_DEVICE] = " device ",
  [WG_ROLE_DTYPE] = " dtype datatype ",
  [WG_ROLE_TYPE] = " precision type ",
  [WG_ROLE_BLOCK_SIZE] = " blocksize ",
  [WG_ROLE_THREADS] = " threads nthreads numthreads ",
  [WG_ROLE_REASON] = " reason errormessage ",
  [WG_ROLE_UNIT] = " timeunit unit units ",
  [WG_ROLE_SHAPE] = " shape mxnxk mnk ",
  [WG_ROLE_SIDE] = " size matrixsize matsize problemsize sizen side dim dimension ",
  [WG_ROLE_M] = " m ",
  [WG_ROLE_N] = " n ",
  [WG_ROLE_K] = " k ",
  [WG_ROLE_AMOUNT] = (" elements numelements nelements elems numel length len arraysize vectorsize"
                      " inputsize bytes nbytes sizebytes seqlen sequencelength nctx "),
  [WG_ROLE_BATCH] = " batch batchsize batches batchcount bs b ",
  [WG_ROLE_STATUS] = " status ",
  [WG_ROLE_PASSED] = (" correct iscorrect correctness passed pass ok valid verified validated"
                      " success allclose match matches "),
  [WG_ROLE_FAILED] = " failed erroroccurred exitcode returncode errors mismatches ",
  [WG_ROLE_CHECK] = " check validation verification verify result ",
  [WG_ROLE_ERROR] = " error err exception ",
  [WG_ROLE_REPETITION] = (" rep repetition repeat run runid trial round sample iteration iter index"
                          " unnamed0 seed "),
  [WG_ROLE_CALLS] = (" iterations iters niter niters numiters nreps nruns ncalls reps repeats"
                     " repetitions runs calls instances count loops launches trials "),
  [WG_ROLE_OUTCOME] = " timestamp date datetime ",
};

/* Words that leave these roles as they are: is_valid is valid, and num_runs is runs. */
static const char verdict_qualifiers[] = " is all test tests output outputs result results check ";
static const char count_qualifiers[] = " n num number of total ";
static const char *const qualifiers[WG_N_ROLES] = {
  [WG_ROLE_STATUS] = verdict_qualifiers, [WG_ROLE_PASSED] = verdict_qualifiers,
  [WG_ROLE_CHECK] = verdict_qualifiers,  [WG_ROLE_FAILED] = " is has test n num ",
  [WG_ROLE_CALLS] = count_qualifiers,
};

/* From the best summary of a time to the worst. The empty list stands for none. */
static const char *const statistics[] = { " median med p50 ", " mean avg average ", " ",
                                          " min minimum best " };
#define NO_STATISTIC 2

static const char time_words[] = " time times timing t latency elapsed duration runtime ";
static const char filler_words[] = " in exec execution ";
static const char clock_words[] = " cpu gpu cuda kernel wall real total ";
static const char call_words[] = " call iter iteration it op run launch rep step ";
static const char total_words[] = " total sum cumulative elapsed ";
static const char counted_words[] = (" tokens tok toks images imgs img samples items elements elems"
                                     " frames requests ops iters steps it ");
static const char rate_words[] = " throughput bandwidth bw perf performance rate speed achieved ";

/* Measured along with the time, or derived from it. */
static const char outcome_words[] =
    " std stddev stdev sd deviation variance cv noise sem stderr ci iqr mad low high q1 q3 p5 p10"
    " p20 p25 p75 p80 p90 p95 p99 max maximum worst error err abs rel relative speedup ratio"
    " efficiency percent pct peak flops flop gflop tflop diff delta log log2 log10 ";

/* Times of something other than the call. */
static const char other_time_words[] =
    " timestamp start end stop timeout limit budget warmup compile setup init iters iterations"
    " calls runs ";

static gboolean
is_listed (const char *list, const char *word)
{
  g_autofree char *spaced = g_strconcat (" ", word, " ", NULL);

  return strstr (list, spaced) != NULL;
}

/* "medianTime (µs/call)" gives median, time, us, per and call. */
static char **
split_words (const char *name)
{
  g_autoptr (GString) text = g_string_new (name);
  g_autoptr (GString) spaced = g_string_new (NULL);
  int n_lower = 0;

  g_string_replace (text, "µ", "u", 0);
  g_string_replace (text, "μ", "u", 0);
  g_string_replace (text, "<B5>", "u", 0); /* µ in a file that is not UTF-8 */
  g_string_replace (text, "/", " per ", 0);
  for (const char *at = text->str; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);
      gboolean is_letter = g_unichar_isalnum (c);
      gboolean starts_word = g_unichar_isupper (c) && n_lower >= 3; /* but not in mS or GiB */

      if ((!is_letter || starts_word) && spaced->len > 0 && spaced->str[spaced->len - 1] != ' ')
        g_string_append_c (spaced, ' ');
      if (is_letter)
        g_string_append_unichar (spaced, g_unichar_tolower (c));
      n_lower = g_unichar_islower (c) ? n_lower + 1 : 0;
    }
  return g_strsplit (g_strchomp (spaced->str), " ", -1);
}

static double
find_time_unit (const char *word)
{
  static const struct
  {
    const char *words;
    double seconds;
  } units[] = {
    { " s sec secs second seconds ", 1 },
    { " ms msec msecs millis millisecond milliseconds ", 1e-3 },
    { " us usec usecs micros microsecond microseconds ", 1e-6 },
    { " ns nsec nsecs nanos nanosecond nanoseconds ", 1e-9 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (units); i++)
    if (is_listed (units[i].words, word))
      return units[i].seconds;
  return 0;
}

double
wg_timings_parse_unit (const char *text)
{
  g_auto (GStrv) words = split_words (text);

  return g_strv_length (words) == 1 ? find_time_unit (words[0]) : 0;
}

/* Moves past a prefix such as "g" or "gi", and gives its factor. */
static double
take_prefix (const char **word)
{
  static const char prefixes[] = "kmgt";
  const char *prefix = **word != '\0' ? strchr (prefixes, **word) : NULL;

  if (prefix == NULL)
    return 1;

  gboolean is_binary = (*word)[1] == 'i';

  *word += is_binary ? 2 : 1;
  return pow (is_binary ? 1024 : 1000, (double) (prefix - prefixes + 1));
}

/* Reads a rate's unit at the start of @words, and gives the number of words that it takes. */
static int
take_rate_unit (WgTimingsColumn *self, char **words)
{
  const char *quantity = words[0];
  double factor = take_prefix (&quantity);
  int last = g_strcmp0 (words[1], "per") == 0 ? 2 : 1;
  gboolean per_second = words[last] != NULL && find_time_unit (words[last]) == 1;
  gboolean ends_in_seconds = factor > 1 && is_listed (" flops bps ", quantity);

  if (!is_listed (" flop flops b byte bytes bps ", quantity) || !(per_second || ends_in_seconds))
    return 0;
  self->role = quantity[0] == 'f' ? WG_ROLE_FLOP_RATE : WG_ROLE_BYTE_RATE;
  self->unit = factor;
  return per_second ? last + 1 : 1;
}

/* What the words of a name have shown so far. */
typedef struct
{
  WgTimingsColumn *column;
  GString *series;
  gboolean names_time;
  gboolean names_clock;
  gboolean names_outcome;
  gboolean is_per_other; /* per element, per watt... */
  gboolean is_per_call;
  gboolean is_other_time;
  const char *time_unit;
} Words;

static int
find_statistic (const char *word)
{
  for (guint i = 0; i < G_N_ELEMENTS (statistics); i++)
    if (is_listed (statistics[i], word))
      return (int) i;
  return -1;
}

/* Gives the number of words taken. */
static int
take_word (Words *self, char **words)
{
  const char *word = words[0];
  int taken = take_rate_unit (self->column, words);

  if (taken > 0)
    return taken;
  if (g_str_equal (word, "per") && words[1] != NULL)
    {
      self->is_per_call |= is_listed (call_words, words[1]);
      self->is_per_other |= !is_listed (call_words, words[1]);
      return 2;
    }

  /* tokens_s is tokens a second. */
  if (is_listed (counted_words, word) && words[1] != NULL && is_listed (" s sec ", words[1]))
    self->is_per_other = TRUE;
  self->column->is_total |= is_listed (total_words, word);

  if (find_time_unit (word) > 0)
    self->time_unit = word;
  else if (g_str_has_prefix (word, "time") && find_time_unit (word + strlen ("time")) > 0
           && !g_str_equal (word, "times"))
    self->time_unit = word + strlen ("time");
  else if (is_listed (time_words, word))
    self->names_time = TRUE;
  else if (find_statistic (word) >= 0)
    self->column->rank = find_statistic (word);
  else if (is_listed (outcome_words, word) || is_listed (other_time_words, word))
    {
      self->names_outcome |= is_listed (outcome_words, word);
      self->is_other_time |= is_listed (other_time_words, word);
    }
  else if (!is_listed (filler_words, word) && !is_listed (rate_words, word))
    {
      self->names_clock |= is_listed (clock_words, word);
      g_string_append_printf (self->series, self->series->len > 0 ? " %s" : "%s", word);
    }
  return 1;
}

static gboolean
name_matches (const WgTimingsColumn *self, const char *pattern)
{
  return g_regex_match_simple (pattern, self->name, G_REGEX_CASELESS, 0);
}

/* A lone S is often a sequence length, and foo_s may be a rate. */
static gboolean
is_time_unit_clear (const Words *self)
{
  gboolean has_company =
      self->names_time || self->names_clock || self->column->rank != NO_STATISTIC;

  /* The unit is scaled, as in (1e-3 s), or has lost a character. */
  if (name_matches (self->column, "[(\\[][^)\\]]*(?<!<B)\\d[^)\\]]*s[)\\]]|(?<!<B5)>s|[x×*] ?10"))
    return FALSE;
  if (!is_listed (" s sec ", self->time_unit) || has_company)
    return TRUE;
  return name_matches (self->column, "^sec$|[(\\[](s|sec)[)\\]]");
}

static WgTimingsRole
choose_role (const Words *self)
{
  gboolean is_rate = self->column->role != WG_ROLE_UNKNOWN;
  gboolean has_unit = is_rate || self->time_unit != NULL;

  if (self->is_other_time)
    return WG_ROLE_UNKNOWN;
  /* max_ms and max_error were measured, but max_threads was chosen. */
  if (self->names_outcome || self->is_per_other)
    return has_unit || self->series->len == 0 ? WG_ROLE_OUTCOME : WG_ROLE_UNKNOWN;
  if (is_rate)
    return self->column->role;
  if (self->time_unit != NULL)
    return is_time_unit_clear (self) ? WG_ROLE_TIME : WG_ROLE_UNKNOWN;
  if (self->names_time && !name_matches (self->column, "^t$|steps?$"))
    return WG_ROLE_TIME;
  return self->column->rank != NO_STATISTIC && self->series->len == 0 ? WG_ROLE_TIME
                                                                      : WG_ROLE_UNKNOWN;
}

static void
read_as_measure (WgTimingsColumn *self, char **words)
{
  Words seen = { .column = self, .series = g_string_new (NULL) };

  self->rank = NO_STATISTIC;
  while (*words != NULL)
    words += take_word (&seen, words);
  self->role = choose_role (&seen);
  if (self->role == WG_ROLE_TIME && seen.time_unit != NULL)
    self->unit = find_time_unit (seen.time_unit);

  /* A time that says it is of one call is preferred to any that does not. */
  self->is_total &= !seen.is_per_call && self->rank == NO_STATISTIC;
  if (seen.is_per_call)
    self->rank -= (int) G_N_ELEMENTS (statistics);

  self->is_repetition =
      seen.series->len > 0
      && g_regex_match_simple ("^(run|trial|rep|sample) ?\\d+$", seen.series->str, 0, 0);
  if (self->is_repetition)
    g_string_truncate (seen.series, 0);
  self->series = g_string_free (seen.series, FALSE);
}

/* Where the name, without @role's qualifiers, is among that role's whole names; or NULL. */
static const char *
find_whole_name (WgTimingsRole role, char **words)
{
  g_autoptr (GString) name = g_string_new (" ");

  if (whole_names[role] == NULL)
    return NULL;
  for (int i = 0; words[i] != NULL; i++)
    {
      gboolean is_all_that_is_left = name->len == 1 && words[i + 1] == NULL;

      if (qualifiers[role] == NULL || !is_listed (qualifiers[role], words[i])
          || is_all_that_is_left)
        g_string_append (name, words[i]);
    }
  g_string_append_c (name, ' ');
  return strstr (whole_names[role], name->str);
}

void
wg_timings_column_init (WgTimingsColumn *self, const char *name)
{
  g_auto (GStrv) words = split_words (name);

  *self = (WgTimingsColumn){ .name = g_strdup (name) };
  for (int role = 0; role < WG_N_ROLES; role++)
    {
      const char *found = find_whole_name ((WgTimingsRole) role, words);

      if (found != NULL)
        {
          self->role = (WgTimingsRole) role;
          self->rank = (int) (found - whole_names[role]);
          return;
        }
    }
  read_as_measure (self, words);
}

void
wg_timings_column_clear (WgTimingsColumn *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->series, g_free);
}
