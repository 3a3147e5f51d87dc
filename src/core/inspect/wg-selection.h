/* What a command reads of a file: its tensors, its plain Python numbers, and its paths. */
#pragma once

#include "formats/wg-file.h"

/* The number of tensors and Python numbers together. */
guint wg_selection_count (const WgFile *file);

/* The entry at @index, counting the tensors first and then the numbers; or NULL beyond them. */
const WgEntry *wg_selection_get (const WgFile *file, int64_t index);

/* The tensor or the number of that name, or NULL. */
const WgEntry *wg_selection_lookup (const WgFile *file, const char *name);

/* Adds to the set @names each name that @pattern chooses: itself if the file has it, and otherwise
 * those that it matches as a glob. Returns FALSE if there is none. The names are borrowed. */
gboolean wg_selection_add_names (const WgFile *file, const char *pattern, GHashTable *names);

/* The entries that @patterns choose, in the file's order and tensors first. Fails, with a
 * suggestion, if a pattern chooses none. The array does not own them. */
GPtrArray *wg_selection_find (const WgFile *file, const char *const *patterns, GError **error);

/* Whether an entry of @file->numbers holds a NaN or an infinity. */
gboolean wg_number_is_nonfinite (const WgEntry *number);

/* Fails if writing @output, which may be NULL, would replace @file or a shard or member of it. */
gboolean wg_check_not_part_of (const char *output, const WgFile *file, GError **error);
