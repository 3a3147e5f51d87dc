/* Reads every file of tensors in a folder and its subfolders, and names the other files. */
#include <sys/stat.h>

#include "base/wg-text.h"
#include "formats/folder/wg-folder.h"

#define NAMED_IN_NOTICE 5

static const WgFileFormat folder_format = { .name = "sharded", .flags = WG_FORMAT_UNORDERED };

typedef struct
{
  char *path;
  char *name;   /* from the top, such as "rank1/y.npy" */
  char *folder; /* the same without the file's own name: "rank1/" or "" */
  WgFileClass class;
  int rank;
  gboolean is_model; /* no file beside it ranks before it */
} Member;

typedef struct
{
  WgFile *file;
  const WgFileOptions *options;
  GPtrArray *members;
  GHashTable *visited; /* the device and inode of each folder, as text */
  GHashTable *series;  /* of numbered parts that have been checked */
  int n_names;
  GError *first_failure;
} Folder;

static void
free_member (void *data)
{
  Member *member = data;

  g_free (member->path);
  g_free (member->name);
  g_free (member->folder);
  g_free (member);
}

static void
clear_folder (Folder *self)
{
  g_clear_pointer (&self->file, wg_file_unref);
  g_ptr_array_unref (self->members);
  g_hash_table_unref (self->visited);
  g_hash_table_unref (self->series);
  g_clear_error (&self->first_failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Folder, clear_folder)

static void
pass_over (Folder *self, const char *name)
{
  g_ptr_array_add (self->file->passed_over, g_utf8_make_valid (name, -1));
}

/* Lists a file that could not be read. The first real failure is kept, and is the folder's error if
 * no file can be read at all. */
static gboolean
add_unread (Folder *self, const char *name, const GError *failure, GError **error)
{
  if (self->first_failure == NULL && failure->code != WG_ERROR_UNSUPPORTED)
    {
      g_autofree char *shown = wg_text_printable (name);

      self->first_failure =
          g_error_new (WG_ERROR, failure->code, "%s: %s", shown, failure->message);
    }
  return wg_file_add_unknown (self->file, name, failure->message, error);
}

static Member *
new_member (const char *path, const char *folder, const char *name)
{
  g_autoptr (WgStore) store = wg_store_open (path, NULL);
  Member *member = g_new0 (Member, 1);

  member->path = g_strdup (path);
  member->name = g_strconcat (folder, name, NULL);
  member->folder = g_utf8_make_valid (folder, -1);
  member->class = wg_classify_file (path, store);
  if (member->class == WG_FILE_HARMLESS || member->class == WG_FILE_TEXT)
    member->rank = G_MAXINT;
  else
    member->rank = wg_rank_file (path);
  return member;
}

/* The model comes first, so that it keeps its names. An index comes before its shards. */
static int
compare_members (const void *a, const void *b)
{
  const Member *first = *(Member *const *) a;
  const Member *second = *(Member *const *) b;

  if ((first->class == WG_FILE_INDEX) != (second->class == WG_FILE_INDEX))
    return first->class == WG_FILE_INDEX ? -1 : 1;
  if (first->rank != second->rank)
    return first->rank < second->rank ? -1 : 1;
  return strcmp (first->name, second->name);
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static GPtrArray *
list_names (Folder *self, const char *path, GError **error)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (folder == NULL)
    return wg_fail_null (error, WG_ERROR_IO, _ ("The folder could not be listed."));
  for (const char *name = g_dir_read_name (folder); name != NULL; name = g_dir_read_name (folder))
    {
      if (++self->n_names > WG_MAX_FOLDER_NAMES)
        return wg_fail_null (error, WG_ERROR_LIMIT,
                             _ ("The folder holds more than the limit of %d files and subfolders."),
                             WG_MAX_FOLDER_NAMES);
      g_ptr_array_add (names, g_strdup (name));
    }
  g_ptr_array_sort (names, compare_names);
  return g_steal_pointer (&names);
}

/* Takes over @members, the files of one folder. */
static void
add_members (Folder *self, GPtrArray *members)
{
  int best = G_MAXINT;

  g_ptr_array_sort (members, compare_members);
  for (guint i = 0; i < members->len; i++)
    best = MIN (best, ((Member *) members->pdata[i])->rank);
  for (guint i = 0; i < members->len; i++)
    {
      Member *member = members->pdata[i];

      member->is_model = member->rank == best;
    }
  g_ptr_array_extend_and_steal (self->members, members);
}

static gboolean list_subfolder (Folder *self, const char *path, const char *name, int depth,
                                GError **error);

/* @name is that of the folder from the top, and ends in a slash unless it is empty. */
static gboolean
list_folder (Folder *self, const char *path, const char *name, int depth, GError **error)
{
  g_autoptr (GPtrArray) names = list_names (self, path, error);

  if (names == NULL)
    return FALSE;

  g_autoptr (GPtrArray) subfolders = g_ptr_array_new ();
  GPtrArray *members = g_ptr_array_new ();
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *inner = g_build_filename (path, names->pdata[i], NULL);

      if (g_file_test (inner, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (subfolders, names->pdata[i]);
      else
        g_ptr_array_add (members, new_member (inner, name, names->pdata[i]));
    }
  add_members (self, members);

  for (guint i = 0; i < subfolders->len; i++)
    {
      g_autofree char *inner = g_build_filename (path, subfolders->pdata[i], NULL);
      g_autofree char *inner_name = g_strconcat (name, subfolders->pdata[i], "/", NULL);

      if (!list_subfolder (self, inner, inner_name, depth + 1, error))
        return FALSE;
    }
  return TRUE;
}

/* Returns FALSE if the folder was visited before. Links may lead to one twice, or in a circle. */
static gboolean
mark_visited (Folder *self, const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return TRUE;
  return g_hash_table_add (self->visited, g_strdup_printf ("%ju:%ju", (uintmax_t) status.st_dev,
                                                           (uintmax_t) status.st_ino));
}

static gboolean
list_subfolder (Folder *self, const char *path, const char *name, int depth, GError **error)
{
  /* Version control and download tools keep their own records in these. */
  static const char *const records[] = { ".git", ".cache", ".huggingface", "__pycache__", NULL };
  g_autofree char *base = g_path_get_basename (path);
  g_autoptr (GError) failure = NULL;

  if (g_strv_contains (records, base) || !mark_visited (self, path))
    {
      pass_over (self, name);
      return TRUE;
    }
  if (depth > WG_MAX_NESTING)
    return wg_fail (error, WG_ERROR_LIMIT,
                    _ ("The folders are nested deeper than the limit of %d levels."),
                    WG_MAX_NESTING);
  if (list_folder (self, path, name, depth, &failure))
    return TRUE;
  if (failure->code == WG_ERROR_IO)
    return add_unread (self, name, failure, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* Whether @index has none of its shards, while the folder has all of its tensors anyway.
 * Downloading a model in one format often brings along the index of another. */
static gboolean
is_spare_index (const Folder *self, const Member *member, const WgFile *index)
{
  if (member->class != WG_FILE_INDEX || g_hash_table_size (index->stores) > 1)
    return FALSE;
  for (guint i = 0; i < index->entries->len; i++)
    {
      g_autofree char *name =
          g_strconcat (member->folder, wg_file_get_entry (index, i)->name, NULL);
      const WgEntry *entry = wg_file_lookup (self->file, name);

      if (entry == NULL || entry->source == NULL)
        return FALSE;
    }
  return TRUE;
}

/* A damaged model is refused whole, as it would be alone. Any other file blocks only itself. */
static gboolean
handle_failure (Folder *self, const Member *member, const GError *failure, GError **error)
{
  gboolean has_model_name = member->rank < wg_rank_file ("");
  gboolean is_the_model = member->is_model && *member->folder == '\0' && has_model_name;

  if (!is_the_model && failure->code != WG_ERROR_CANCELLED && failure->code != WG_ERROR_USAGE)
    return add_unread (self, member->name, failure, error);

  g_autofree char *shown = wg_text_printable (member->name);
  return wg_fail (error, failure->code, "%s: %s", shown, failure->message);
}

static gboolean
merge_member (Folder *self, const Member *member, const WgFile *part, GError **error)
{
  g_autofree char *stem = member->is_model ? NULL : wg_file_dup_stem (part);

  if (!wg_file_merge (self->file, part, member->folder, stem, error))
    return FALSE;

  /* Opening such a file has listed its missing parts already. */
  if (part->flags & WG_FORMAT_JOINS_PARTS)
    return TRUE;
  return wg_add_missing_parts (self->file, member->folder, member->path, self->series, error);
}

/* Sets @part, unless the member is not worth opening or has been listed as unread. */
static gboolean
open_member (Folder *self, const Member *member, const WgProgress *progress, WgFile **part,
             GError **error)
{
  WgFileOptions options = *self->options;
  g_autoptr (GError) failure = NULL;

  /* A shard has been read already, through its index. */
  if (g_hash_table_contains (self->file->stores, member->path))
    return TRUE;
  if (member->class == WG_FILE_HARMLESS)
    {
      pass_over (self, member->name);
      return TRUE;
    }
  options.progress = progress;

  /* A raw layout does not apply to text, which would then always be read. */
  if (member->class == WG_FILE_TEXT)
    options = (WgFileOptions){ .progress = progress };
  *part = wg_file_open_in_folder (member->path, &options, &failure);
  if (*part != NULL)
    return TRUE;

  gboolean is_no_table = failure->code == WG_ERROR_FORMAT || failure->code == WG_ERROR_UNSUPPORTED;
  if (member->class != WG_FILE_TEXT || !is_no_table)
    return handle_failure (self, member, failure, error);
  pass_over (self, member->name);
  return TRUE;
}

static gboolean
add_lone_indexes (Folder *self, GPtrArray *members, GPtrArray *indexes, GError **error)
{
  for (guint i = 0; i < indexes->len; i++)
    {
      const Member *member = members->pdata[i];

      if (is_spare_index (self, member, indexes->pdata[i]))
        pass_over (self, member->name);
      else if (!merge_member (self, member, indexes->pdata[i], error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_members (Folder *self, GError **error)
{
  /* An index that has none of its shards waits until the rest has been read, since it may then turn
   * out to be spare. */
  g_autoptr (GPtrArray) lone_members = g_ptr_array_new ();
  g_autoptr (GPtrArray) lone_indexes =
      g_ptr_array_new_with_free_func ((GDestroyNotify) wg_file_unref);
  WgProgressPart step = { 0 };

  for (guint i = 0; i < self->members->len; i++)
    {
      Member *member = self->members->pdata[i];
      const WgProgress *progress =
          wg_progress_part_next (&step, self->options->progress, 1.0 / self->members->len);
      g_autoptr (WgFile) part = NULL;

      if (!wg_progress_report (progress, 0, error)
          || !open_member (self, member, progress, &part, error))
        return FALSE;
      if (part == NULL)
        continue;
      if (member->class == WG_FILE_INDEX && g_hash_table_size (part->stores) == 1)
        {
          g_ptr_array_add (lone_members, member);
          g_ptr_array_add (lone_indexes, g_steal_pointer (&part));
        }
      else if (!merge_member (self, member, part, error))
        return FALSE;
    }
  return add_lone_indexes (self, lone_members, lone_indexes, error);
}

static void
name_passed_over (WgFile *file)
{
  const GPtrArray *names = file->passed_over;
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (names->len, NAMED_IN_NOTICE); i++)
    {
      g_autofree char *shown = wg_text_printable (names->pdata[i]);

      g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", shown);
    }
  if (names->len > NAMED_IN_NOTICE)
    g_string_append_printf (list, ", … +%u", names->len - NAMED_IN_NOTICE);
  if (names->len > 0)
    wg_file_add_notice (file, _ ("Passed over, as holding no tensors: %s."), list->str);
}

WgFile *
wg_open_folder (const char *path, const WgFileOptions *options, GError **error)
{
  g_auto (Folder) self = {
    .file = wg_file_new (path),
    .options = options,
    .members = g_ptr_array_new_with_free_func (free_member),
    .visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .series = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };

  wg_file_set_format (self.file, &folder_format);
  mark_visited (&self, path);
  if (!list_folder (&self, path, "", 0, error) || !read_members (&self, error))
    return NULL;

  gboolean has_read = g_hash_table_size (self.file->stores) > 0;
  if (!has_read && self.first_failure != NULL)
    return wg_fail_null (error, self.first_failure->code, "%s", self.first_failure->message);
  if (!has_read)
    return wg_fail_null (error, WG_ERROR_NOT_FOUND, _ ("The folder holds no checkpoint."));
  name_passed_over (self.file);
  return g_steal_pointer (&self.file);
}
