/* The table of device properties, and their values in readable units. */
#include "machine/wg-property.h"

#include "base/wg-format.h"

#define OTHER(key, group, unit, label, explanation)                                                \
  { #key, WG_GROUP_##group, WG_UNIT_##unit, label, explanation },
#define FIELD OTHER
#define FIELD_12 OTHER
#define FIELD_13 OTHER
#define MOVED(attribute, ...) OTHER (__VA_ARGS__)

const WgProperty wg_properties[] = {
#include "machine/wg-properties.def"
  { NULL },
};

const WgProperty *
wg_property_find (const char *key)
{
  for (const WgProperty *property = wg_properties; property->key != NULL; property++)
    if (g_str_equal (property->key, key))
      return property;
  return NULL;
}

const char *
wg_group_get_title (WgGroup group)
{
  static const char *const titles[WG_N_GROUPS] = {
    [WG_GROUP_OVERVIEW] = N_ ("Overview"),
    [WG_GROUP_PROCESSOR] = N_ ("Processor"),
    [WG_GROUP_CACHES] = N_ ("Caches and Memory"),
    [WG_GROUP_ALLOWANCE] = N_ ("Limits on This Process"),
    [WG_GROUP_EXECUTION] = N_ ("Execution"),
    [WG_GROUP_MEMORY] = N_ ("Memory"),
    [WG_GROUP_LAUNCH] = N_ ("Launch Limits"),
    [WG_GROUP_DRIVER] = N_ ("Driver"),
    [WG_GROUP_IDENTITY] = N_ ("Identity"),
    [WG_GROUP_HOST] = N_ ("Host Memory"),
    [WG_GROUP_LINKS] = N_ ("Connections"),
    [WG_GROUP_TEXTURES] = N_ ("Textures and Surfaces"),
    [WG_GROUP_OTHER] = N_ ("Other"),
  };

  return _ (titles[group]);
}

typedef struct
{
  WgUnit unit;
  int value;
  const char *name;
} Meaning;

static const Meaning meanings[] = {
  { WG_UNIT_MODE, 0, N_ ("Shared") },         { WG_UNIT_MODE, 1, N_ ("Exclusive to one thread") },
  { WG_UNIT_MODE, 2, N_ ("Prohibited") },     { WG_UNIT_MODE, 3, N_ ("Exclusive to one process") },
  { WG_UNIT_ORDERING, 0, N_ ("None") },       { WG_UNIT_ORDERING, 100, N_ ("This GPU") },
  { WG_UNIT_ORDERING, 200, N_ ("All GPUs") }, { WG_UNIT_FLUSHES, 1, N_ ("From the host") },
  { WG_UNIT_FLUSHES, 2, N_ ("In a stream") }, { WG_UNIT_HANDLES, 1, N_ ("File descriptor") },
  { WG_UNIT_HANDLES, 2, N_ ("Win32") },       { WG_UNIT_HANDLES, 4, N_ ("Win32 KMT") },
  { WG_UNIT_HANDLES, 8, N_ ("Fabric") },
};

static char *
format_choice (WgUnit unit, long long value)
{
  for (guint i = 0; i < G_N_ELEMENTS (meanings); i++)
    if (meanings[i].unit == unit && meanings[i].value == value)
      return g_strdup (_ (meanings[i].name));
  return g_strdup_printf ("%lld", value);
}

static char *
format_mask (WgUnit unit, unsigned long long mask)
{
  GString *text = g_string_new (mask == 0 ? _ ("None") : "");

  for (guint i = 0; i < G_N_ELEMENTS (meanings); i++)
    if (meanings[i].unit == unit && (mask & meanings[i].value) != 0)
      {
        g_string_append_printf (text, "%s%s", text->len ? ", " : "", _ (meanings[i].name));
        mask &= ~(unsigned long long) meanings[i].value;
      }
  if (mask != 0)
    g_string_append_printf (text, "%s0x%llx", text->len ? ", " : "", mask);
  return g_string_free (text, FALSE);
}

static char *
format_integer (WgUnit unit, long long value)
{
  switch (unit)
    {
    case WG_UNIT_COUNT:
    case WG_UNIT_EXTENTS:
      return wg_format_count (value);
    case WG_UNIT_FLAG:
      return g_strdup (value ? _ ("Yes") : _ ("No"));
    case WG_UNIT_LIMIT:
      return value > 0 ? wg_format_bytes ((double) value) : g_strdup (_ ("None"));
    case WG_UNIT_BYTES:
      return wg_format_bytes ((double) value);
    case WG_UNIT_BITS:
      return g_strdup_printf (_ ("%lld bits"), value);
    case WG_UNIT_KILOHERTZ:
      return value > 0 ? g_strdup_printf ("%.0f MHz", (double) value / 1000)
                       : g_strdup (_ ("Unknown"));
    case WG_UNIT_HEX:
      return g_strdup_printf ("0x%08llx", (unsigned long long) value);
    case WG_UNIT_RATIO:
      return value > 0 ? g_strdup_printf ("%lld : 1", value) : g_strdup (_ ("Unknown"));
    case WG_UNIT_VERSION:
      return g_strdup_printf ("%lld.%lld", value / 1000, value % 1000 / 10);
    case WG_UNIT_NODE:
      return value >= 0 ? g_strdup_printf ("%lld", value) : g_strdup (_ ("None"));
    case WG_UNIT_PEERS:
      return g_strdup_printf ("cuda:%lld", value);
    case WG_UNIT_FLUSHES:
    case WG_UNIT_HANDLES:
      return format_mask (unit, value);
    default:
      return format_choice (unit, value);
    }
}

static char *
format_list (WgUnit unit, const json_t *list)
{
  GString *text = g_string_new (json_array_size (list) == 0 ? _ ("None") : "");

  for (size_t i = 0; i < json_array_size (list); i++)
    {
      gboolean is_size = unit == WG_UNIT_CACHE && i % 2 == 1;
      g_autofree char *part = format_integer (is_size ? WG_UNIT_BYTES : unit,
                                              json_integer_value (json_array_get (list, i)));

      if (i > 0)
        g_string_append (text, is_size || unit == WG_UNIT_EXTENTS ? " × " : ", ");
      g_string_append (text, part);
    }
  return g_string_free (text, FALSE);
}

char *
wg_unit_format (WgUnit unit, const json_t *value)
{
  if (json_is_string (value))
    return g_strdup (json_string_value (value));
  if (json_is_array (value))
    return format_list (unit, value);
  if (unit == WG_UNIT_QUOTA && json_is_number (value))
    {
      g_autofree char *cores = wg_format_significant (json_number_value (value), 4);

      if (json_number_value (value) <= 0)
        return g_strdup (_ ("None"));
      return g_strdup_printf (
          g_str_equal (cores, "1") ? C_ ("quota", "%s core") : C_ ("quota", "%s cores"), cores);
    }
  return json_is_integer (value) ? format_integer (unit, json_integer_value (value))
                                 : wg_json_to_line (value);
}
