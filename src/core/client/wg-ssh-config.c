/* Reads the Host and Include lines of ssh_config(5); ssh itself interprets the rest. */
#include "client/wg-ssh-config.h"

#include <glob.h>
#include <string.h>

#include "base/wg-decoder.h"
#include "client/wg-route.h"

#define MOST_FILES 1000

typedef struct
{
  const char *ssh_dir;
  GPtrArray *hosts;
  GHashTable *files_read;
} Reading;

static void read_file (Reading *reading, const char *path);

static void
add_host (Reading *reading, const char *name)
{
  /* Patterns and negations name no single host. A route refuses them, as it does unsafe names. */
  g_autoptr (WgRoute) route = wg_route_new (name, NULL, NULL);

  if (route != NULL && !g_ptr_array_find_with_equal_func (reading->hosts, name, g_str_equal, NULL))
    g_ptr_array_add (reading->hosts, g_strdup (name));
}

static void
include_files (Reading *reading, const char *pattern)
{
  g_autofree char *full = pattern[0] == '/' || pattern[0] == '~'
                              ? g_strdup (pattern)
                              : g_build_filename (reading->ssh_dir, pattern, NULL);
  glob_t matches = { 0 };

  if (glob (full, GLOB_TILDE, NULL, &matches) == 0)
    for (size_t i = 0; i < matches.gl_pathc; i++)
      read_file (reading, matches.gl_pathv[i]);
  globfree (&matches);
}

static void
read_line (Reading *reading, char *line)
{
  size_t length = strcspn (g_strstrip (line), " \t=");
  g_autofree char *keyword = g_ascii_strdown (line, length);
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (line + length + strspn (line + length, " \t="), NULL, &words, NULL))
    return;
  for (char **word = words; *word != NULL; word++)
    if (g_str_equal (keyword, "host"))
      add_host (reading, *word);
    else if (g_str_equal (keyword, "include"))
      include_files (reading, *word);
}

static void
read_file (Reading *reading, const char *path)
{
  g_autofree char *data = NULL;
  gsize length;
  g_autoptr (GString) text = NULL;
  g_auto (GStrv) lines = NULL;

  if (g_hash_table_size (reading->files_read) >= MOST_FILES)
    return;

  /* Files may include one another, so each is read only once. */
  if (!g_hash_table_add (reading->files_read, g_canonicalize_filename (path, NULL)))
    return;
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)
      || !g_file_get_contents (path, &data, &length, NULL))
    return;
  text = wg_decode (data, length, NULL);
  if (text == NULL)
    return;
  lines = g_strsplit_set (text->str, "\r\n", -1);
  for (char **line = lines; *line != NULL; line++)
    read_line (reading, *line);
}

char **
wg_ssh_config_list_hosts (const char *ssh_dir)
{
  g_autofree char *path = g_build_filename (ssh_dir, "config", NULL);
  g_autoptr (GHashTable) files_read = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reading reading = { .ssh_dir = ssh_dir, .hosts = g_ptr_array_new (), .files_read = files_read };

  read_file (&reading, path);
  g_ptr_array_add (reading.hosts, NULL);
  return (char **) g_ptr_array_free (reading.hosts, FALSE);
}
