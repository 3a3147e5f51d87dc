/* Rewrites a key file that was edited by hand as one that GLib can parse. */
#include "base/wg-key-file.h"

#include "base/wg-decoder.h"
#include "base/wg-saver.h"

typedef struct
{
  WgKeyCheck check;
  char *group; /* NULL before the first */
  GString *mended;
} Mender;

/* Appends @line to the mended text if GLib's parser and the caller's check both accept it. */
static gboolean
accept_line (Mender *self, const char *line)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text =
      self->group != NULL ? g_strdup_printf ("[%s]\n%s\n", self->group, line) : g_strdup (line);

  if (!g_key_file_load_from_data (file, text, strlen (text), G_KEY_FILE_NONE, NULL))
    return FALSE;

  gsize n_groups;
  g_auto (GStrv) groups = g_key_file_get_groups (file, &n_groups);
  const char *group = n_groups > 0 ? groups[n_groups - 1] : NULL;
  g_auto (GStrv) keys = group != NULL ? g_key_file_get_keys (file, group, NULL, NULL) : NULL;

  if (keys != NULL && keys[0] != NULL)
    {
      g_autofree char *value = g_key_file_get_value (file, group, keys[0], NULL);

      if (!self->check (group, keys[0], value))
        return FALSE;
    }
  g_free (self->group);
  self->group = g_strdup (group);
  g_string_append (self->mended, line);
  return TRUE;
}

/* A comment at the end of a line moves to a line of its own. */
static gboolean
accept_before_comment (Mender *self, const char *line)
{
  const int max_tries = 16;
  const char *mark = line;

  /* A value may hold these characters too, so each is tried as the comment's start in turn. */
  for (int i = 0; i < max_tries; i++)
    {
      mark = strpbrk (mark, ";#");
      if (mark == NULL)
        break;

      g_autofree char *before = g_strndup (line, mark - line);
      gboolean has_setting = *g_strchomp (before) != '\0';

      if (accept_line (self, before))
        {
          g_string_append_printf (self->mended, has_setting ? "\n#%s" : "#%s", mark + 1);
          return TRUE;
        }
      mark++;
    }
  return FALSE;
}

/* Gives the number of the first line that had to become a comment, or 0. */
static int
mend_lines (Mender *self, GString *text)
{
  int first_lost = 0;

  g_string_replace (text, "\r\n", "\n", 0);
  for (size_t i = 0; i < text->len; i++)
    if (text->str[i] == '\r' || text->str[i] == '\0')
      text->str[i] = '\n';

  g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);
  for (int i = 0; lines[i] != NULL; i++)
    {
      if (i > 0)
        g_string_append_c (self->mended, '\n');
      if (*lines[i] == '\0' || accept_line (self, lines[i])
          || accept_before_comment (self, lines[i]))
        continue;
      g_string_append_printf (self->mended, "# %s", lines[i]);
      if (first_lost == 0)
        first_lost = i + 1;
    }
  return first_lost;
}

static char *
choose_copy_path (const char *path)
{
  char *copy = g_strconcat (path, ".old", NULL);

  for (int number = 2; g_file_test (copy, G_FILE_TEST_EXISTS); number++)
    {
      g_free (copy);
      copy = g_strdup_printf ("%s.old-%d", path, number);
    }
  return copy;
}

gboolean
wg_key_file_repair (const char *path, WgKeyCheck check, WgKeyFileRepair *repair, GError **error)
{
  g_autofree char *bytes = NULL;
  gsize length;

  *repair = (WgKeyFileRepair){ NULL };
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!g_file_get_contents (path, &bytes, &length, error))
    return FALSE;

  g_autoptr (GString) text = wg_decode (bytes, length, error);
  if (text == NULL)
    return FALSE;

  g_autoptr (GString) mended = g_string_new (NULL);
  Mender mender = { .check = check, .mended = mended };

  repair->first_lost = mend_lines (&mender, text);
  g_free (mender.group);
  if (mended->len == length && memcmp (mended->str, bytes, length) == 0)
    return TRUE;

  /* The console's history is private, so the copy is too. */
  repair->copy = choose_copy_path (path);
  return g_file_set_contents_full (repair->copy, bytes, (gssize) length,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error)
         && wg_save_bytes (path, mended->str, mended->len, error);
}

void
wg_key_file_repair_clear (WgKeyFileRepair *self)
{
  g_clear_pointer (&self->copy, g_free);
}
