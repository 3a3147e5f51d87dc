/* Lists the selftest's checks, and runs the cases of each. */
#include "verify/wg-selftest.h"

#include "verify/wg-cases.h"

typedef struct
{
  const char *family;
  char name[64];
  WgCaseFunc func;
  WgSubject subject;
  int n_cases;
} Entry;

static const char *const map_names[] = {
#define WG_MAP_OP(id, name, inputs, rule, floating, integer) name,
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
  NULL,
};

/* Each in the order of its enumeration. */
static const char *const reduce_names[] = { "sum",    "prod", "min", "max", "argmin",
                                            "argmax", "any",  "all", "var", NULL };
static const char *const scan_names[] = { "cumsum", "cumprod", "softmax", "log_softmax", NULL };
static const char *const generate_names[] = { "sequence", "uniform", "normal", "integer", NULL };

const char *const *
wg_selftest_families (void)
{
  static const char *const families[] = { "copy",   "map",     "reduce",   "scan", "gemm",
                                          "gather", "scatter", "generate", NULL };

  return families;
}

static void
add (GArray *entries, const char *family, const char *name, WgCaseFunc func, WgSubject subject,
     int n_cases)
{
  Entry entry = {
    .family = family, .name = "", .func = func, .subject = subject, .n_cases = n_cases
  };

  g_strlcpy (entry.name, name, sizeof entry.name);
  g_array_append_val (entries, entry);
}

static void
add_ops (GArray *entries, const char *family, const char *const *names, WgCaseFunc func,
         int n_cases)
{
  for (int op = 0; names[op] != NULL; op++)
    add (entries, family, names[op], func, (WgSubject){ .op = op }, n_cases);
}

static void
add_maps (GArray *entries)
{
  static const WgMapOp walked[] = { WG_MAP_COPY, WG_MAP_ADD, WG_MAP_WHERE };

  add_ops (entries, "map", map_names, wg_case_map, 5);
  for (gsize i = 0; i < G_N_ELEMENTS (walked); i++)
    {
      g_autofree char *name = g_strconcat (map_names[walked[i]], " layouts", NULL);

      add (entries, "map", name, wg_case_layout, (WgSubject){ .op = walked[i] }, 24);
    }
  for (int dtype = 0; dtype < WG_N_DTYPES; dtype++)
    {
      g_autofree char *name = g_strconcat ("cast ", wg_dtype_name ((WgDtype) dtype), NULL);

      add (entries, "map", name, wg_case_cast, (WgSubject){ .op = dtype }, WG_N_DTYPES);
    }
}

/* NULL for the default variant, which takes every dtype but bool. */
static void
add_products (GArray *entries, const WgVariant *variant)
{
  for (int dtype = WG_DTYPE_UINT8; dtype < WG_N_DTYPES; dtype++)
    if (variant == NULL || (variant->dtypes & 1U << dtype) != 0)
      {
        g_autofree char *name = g_strconcat (variant != NULL ? variant->name : "default", " ",
                                             wg_dtype_name ((WgDtype) dtype), NULL);

        add (entries, "gemm", name, wg_case_gemm,
             (WgSubject){ .op = 0, .variant = variant, .dtype = (WgDtype) dtype }, 8);
      }
}

static GArray *
list_checks (const WgDevice *device, const char *family)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  add (entries, "copy", "bytes", wg_case_copy, (WgSubject){ 0 }, 4);
  add_maps (entries);
  add_ops (entries, "reduce", reduce_names, wg_case_reduce, 12);
  add_ops (entries, "scan", scan_names, wg_case_scan, 12);
  for (const WgVariant *variant = device->backend->variants; variant->name != NULL; variant++)
    add_products (entries, variant);
  add_products (entries, NULL);
  add (entries, "gather", "read", wg_case_index, (WgSubject){ .op = WG_INDEX_GATHER }, WG_N_DTYPES);
  add (entries, "scatter", "assign", wg_case_index, (WgSubject){ .op = WG_INDEX_ASSIGN },
       WG_N_DTYPES);
  add (entries, "scatter", "accumulate", wg_case_index, (WgSubject){ .op = WG_INDEX_ACCUMULATE },
       WG_N_DTYPES);
  add_ops (entries, "generate", generate_names, wg_case_generate, 8);

  for (guint i = entries->len; family != NULL && i > 0; i--)
    if (strcmp (g_array_index (entries, Entry, i - 1).family, family) != 0)
      g_array_remove_index (entries, i - 1);
  return entries;
}

static gboolean
run_case (WgDevice *device, const Entry *entry, uint32_t seed, WgCheck *check, GError **error)
{
  WgRig rig;
  gboolean passed;

  wg_rig_init (&rig, device,
               (seed * 1000003U + g_str_hash (entry->name)) * 1000003U + check->n_cases);
  entry->func (&rig, &entry->subject, check->n_cases++);
  check->max_error = MAX (check->max_error, rig.verdict.max_error);

  passed = rig.error == NULL && rig.verdict.passed;
  if (!passed)
    {
      g_autofree char *finding =
          rig.error != NULL ? g_strdup (rig.error->message) : wg_verdict_describe (&rig.verdict);

      g_set_error (error, WG_ERROR, rig.error != NULL ? rig.error->code : WG_ERROR_FAILED,
                   _ ("%s The operands were %s."), finding, rig.label->str);
    }
  wg_rig_clear (&rig);
  return passed;
}

static WgCheckStatus
run_check (WgDevice *device, const Entry *entry, const WgSelftestOptions *options, WgCheck *check,
           GError **error)
{
  const WgSubject *subject = &entry->subject;
  WgVariantFacts facts;

  if (subject->variant != NULL
      && !device->backend->variant_facts (device->index, subject->variant->name, subject->dtype,
                                          &facts, error))
    return (*error)->code == WG_ERROR_UNSUPPORTED ? WG_CHECK_SKIPPED : WG_CHECK_FAILED;

  while (check->n_cases < entry->n_cases * options->rounds)
    if (!run_case (device, entry, options->seed, check, error))
      return WG_CHECK_FAILED;
  return WG_CHECK_PASSED;
}

gboolean
wg_selftest_run (WgDevice *device, const WgSelftestOptions *options, WgCheckFunc func,
                 void *user_data)
{
  g_autoptr (GArray) entries = list_checks (device, options->family);
  gboolean passed = TRUE;

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);
      WgCheck check = { .family = entry->family,
                        .name = entry->name,
                        .progress = (i + 1.0) / entries->len };
      g_autoptr (GError) error = NULL;

      check.status = run_check (device, entry, options, &check, &error);
      check.reason = error != NULL ? error->message : NULL;
      passed &= check.status != WG_CHECK_FAILED;
      func (&check, user_data);
      if (g_error_matches (error, WG_ERROR, WG_ERROR_DEVICE_LOST))
        break;
    }
  return passed;
}
