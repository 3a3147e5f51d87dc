/* Recognises a file by its first bytes. */
#include "formats/wg-head.h"

#include "base/wg-text.h"
#include "formats/folder/wg-folder.h"
#include "formats/store/wg-compressed.h"
#include "formats/store/wg-store-cursor.h"

gboolean
wg_head_read (WgStore *store, WgHead *head, GError **error)
{
  memset (head, 0, sizeof *head);
  head->length = MIN (store->size, (int64_t) sizeof head->bytes - 1);
  if (!wg_store_read (store, 0, head->length, head->bytes, error))
    return FALSE;
  head->text = head->bytes + (g_str_has_prefix (head->bytes, "\xef\xbb\xbf") ? 3 : 0);
  head->text += strspn (head->text, " \t\r\n");
  return TRUE;
}

/* Also true of a file that ends within @magic, which its reader then reports as truncated. */
static gboolean
starts_with (const WgHead *head, const char *magic)
{
  return memcmp (head->bytes, magic, MIN ((int64_t) strlen (magic), head->length)) == 0;
}

static gboolean
is_npy (const WgHead *head)
{
  return starts_with (head, "\x93NUMPY");
}

static gboolean
is_gguf (const WgHead *head)
{
  return starts_with (head, "GGUF");
}

static gboolean
is_zip (const WgHead *head)
{
  return starts_with (head, "PK\3\4") || starts_with (head, "PK\5\6");
}

static gboolean
is_safetensors (const WgHead *head)
{
  uint64_t length = wg_decode_uint ((const guint8 *) head->bytes, 8, FALSE);
  const char *json = head->bytes + 8;

  return length >= 2 && length >> 48 == 0 && json[strspn (json, " \t\r\n")] == '{'
         && head->bytes[5] == 0;
}

static gboolean
is_pickle (const WgHead *head)
{
  /* Protocol 0 has no signature, but this is how it starts an array, a container or an object. */
  static const char *const starts[] = { "L119547037146038801333356L",
                                        "cnumpy.",
                                        "ccopy_reg\n",
                                        "ccollections\n",
                                        "(dp0\n",
                                        "(dp1\n",
                                        "(lp0\n",
                                        "(lp1\n" };

  for (size_t i = 0; i < G_N_ELEMENTS (starts); i++)
    if (g_str_has_prefix (head->bytes, starts[i]))
      return TRUE;
  return head->bytes[0] == '\x80' && head->bytes[1] >= 2 && head->bytes[1] <= 5;
}

/* Protocols 0 and 1 start with an opcode, and soon put a value in the memo's first slot, which is
 * numbered 0, or 1 by Python 2's cPickle. */
static gboolean
may_be_old_pickle (const WgHead *head)
{
  static const struct
  {
    const char *bytes;
    size_t length;
  } puts[] = { { "p0\n", 3 }, { "p1\n", 3 }, { "q\0", 2 }, { "q\1", 2 } };

  if (head->bytes[0] == '\0' || strchr ("(}])cIFLVSNKJMGXU", head->bytes[0]) == NULL)
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS (puts); i++)
    if (memmem (head->bytes, head->length, puts[i].bytes, puts[i].length) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
is_matrix_market (const WgHead *head)
{
  return g_ascii_strncasecmp (head->text, "%%MatrixMarket", strlen ("%%MatrixMarket")) == 0;
}

static gboolean
is_compressed (const WgHead *head)
{
  return wg_is_compressed (head->bytes, head->length);
}

static gboolean
is_json (const WgHead *head)
{
  return head->text[0] == '{' && head->text[1 + strspn (head->text + 1, " \t\r\n")] == '"';
}

static gboolean
is_anything (const WgHead *head)
{
  return TRUE;
}

static const WgFileFormat formats[] = {
  { "npy", is_npy, wg_read_npy, WG_SIGNATURE_CERTAIN },
  { "gguf", is_gguf, wg_read_gguf, WG_SIGNATURE_CERTAIN },
  { "npz", is_zip, wg_read_archive, WG_SIGNATURE_CERTAIN },
  { "mtx", is_matrix_market, wg_read_matrix_market, WG_SIGNATURE_CERTAIN },
  { "safetensors", is_safetensors, wg_read_safetensors, WG_SIGNATURE_SHORT },
  { "pickle", is_pickle, wg_read_pickle, WG_SIGNATURE_SHORT },
  { "compressed", is_compressed, NULL, WG_SIGNATURE_SHORT },
  { "sharded", is_json, wg_read_shard_index, WG_SIGNATURE_SHORT },
  { "pickle", may_be_old_pickle, wg_read_pickle, WG_SIGNATURE_GUESS },
  { "table", is_anything, wg_read_table, WG_SIGNATURE_NONE },
};

const WgFileFormat *
wg_head_find_format (const WgHead *head, const WgFileFormat *after)
{
  const WgFileFormat *format = after != NULL ? after + 1 : formats;

  while (!format->matches (head))
    format++;
  return format;
}

static gboolean
is_web_page (const WgHead *head)
{
  static const char *const tags[] = { "<!doctype html", "<html", "<head", "<body" };

  for (size_t i = 0; i < G_N_ELEMENTS (tags) && head->text[0] == '<'; i++)
    if (strcasestr (head->text, tags[i]) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
wg_head_refuse_stand_ins (const WgHead *head, GError **error)
{
  if (head->length == 0)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("The file is empty."));
  if (g_str_has_prefix (head->text, "version https://git-lfs."))
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("This is a Git LFS pointer, not the data. Fetch the data with “git lfs pull”."));
  if (is_web_page (head))
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("This is a web page (HTML), not the data. Download the file itself, by its raw link."));
  return TRUE;
}

void
wg_head_explain (const WgHead *head, const char *path, GError **error)
{
  static const struct
  {
    const char *magic;
    const char *advice;
    int offset;
  } foreign[] = {
    { "\x89HDF", N_ ("HDF5 files are not supported. Save the arrays as .npz or safetensors.") },
    { "ustar",
      N_ ("Tar archives are not supported. Unpack it; or, if PyTorch 0.1 wrote it, load and save it again."),
      257 },
    { "MATLAB ", N_ ("MATLAB files are not supported. Save the arrays as .npz or CSV.") },
    { "tjgg", N_ ("This is a GGML file from before GGUF. Convert it to GGUF.") },
    { "lmgg", N_ ("This is a GGML file from before GGUF. Convert it to GGUF.") },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (foreign); i++)
    if (g_str_has_prefix (head->bytes + foreign[i].offset, foreign[i].magic))
      {
        g_clear_error (error);
        g_set_error_literal (error, WG_ERROR, WG_ERROR_UNSUPPORTED, _ (foreign[i].advice));
      }
  if (head->length <= 8 && wg_text_has_extension (path, ".safetensors"))
    {
      g_clear_error (error);
      g_set_error_literal (error, WG_ERROR, WG_ERROR_FORMAT,
                           _ ("The file is truncated: it ends before its header."));
    }
}

gboolean
wg_has_table_extension (const char *path)
{
  static const char *const extensions[] = { ".csv", ".tsv", ".tab", ".txt", ".json" };
  g_autofree char *name = g_strdup (path);

  if (wg_has_compressed_extension (name))
    *strrchr (name, '.') = '\0';
  for (size_t i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (wg_text_has_extension (name, extensions[i]))
      return TRUE;
  return FALSE;
}

gboolean
wg_head_is_text (const WgHead *head)
{
  if (g_str_has_prefix (head->bytes, "\xff\xfe") || g_str_has_prefix (head->bytes, "\xfe\xff"))
    return TRUE;
  for (int64_t i = 0; i < head->length; i++)
    if ((guint8) head->bytes[i] < ' ' && !g_ascii_isspace (head->bytes[i])
        && head->bytes[i] != '\033')
      return FALSE;
  return TRUE;
}
