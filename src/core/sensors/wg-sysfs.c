/* Small files under /sys. */
#include "sensors/wg-sysfs.h"

#include <math.h>
#include <stdlib.h>

static char *
build_path (const char *relative)
{
  const char *root = g_getenv ("WARPGLASS_SYSFS");

  return g_build_filename (root != NULL ? root : "/sys", relative, NULL);
}

G_GNUC_PRINTF (1, 0)
static char *
read_file (const char *format, va_list arguments)
{
  g_autofree char *relative = g_strdup_vprintf (format, arguments);
  g_autofree char *path = build_path (relative);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? g_strstrip (text) : NULL;
}

char *
wg_sysfs_read (const char *format, ...)
{
  va_list arguments;
  char *text;

  va_start (arguments, format);
  text = read_file (format, arguments);
  va_end (arguments);
  return text;
}

double
wg_sysfs_read_number (const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;
  char *end = NULL;
  double value;

  va_start (arguments, format);
  text = read_file (format, arguments);
  va_end (arguments);
  value = text ? g_ascii_strtod (text, &end) : NAN;
  return end != text ? value : NAN;
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

char **
wg_sysfs_list (const char *folder)
{
  g_autofree char *path = build_path (folder);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  GPtrArray *names = g_ptr_array_new ();

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (char **) g_ptr_array_free (names, FALSE);
}

gboolean
wg_sysfs_is_asleep (const char *pci_address)
{
  g_autofree char *status = wg_sysfs_read ("bus/pci/devices/%s/power/runtime_status", pci_address);

  return g_strcmp0 (status, "suspended") == 0 || g_strcmp0 (status, "suspending") == 0;
}

gboolean
wg_sysfs_has_slept (const char *pci_address)
{
  return wg_sysfs_read_number ("bus/pci/devices/%s/power/runtime_suspended_time", pci_address) > 0;
}
