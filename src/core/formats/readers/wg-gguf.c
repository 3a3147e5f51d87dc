/* Reads GGUF 2 and 3: counts, typed metadata, a table of tensors, and aligned data. */
#include "base/wg-checked.h"
#include "formats/quant/wg-quant.h"
#include "formats/store/wg-store-cursor.h"
#include "formats/wg-reader.h"

#define MAGIC "GGUF"
#define DEFAULT_ALIGNMENT 32

/* A longer string is cut. GGUF allows a key at most 65535 bytes, so no key is. */
#define LONGEST_STRING 65537

/* An array is shown until it reaches either of these. */
#define SHOWN_OF_ARRAY 8
#define SHOWN_ARRAY_BYTES 1024

/* The types of metadata values. The others are numbers. */
enum
{
  TYPE_STRING = 8,
  TYPE_ARRAY = 9,
  N_TYPES = 13,
};

static const WgElement value_elements[N_TYPES] = {
  [0] = WG_ELEMENT_UINT8,   [1] = WG_ELEMENT_INT8,     [2] = WG_ELEMENT_UINT16,
  [3] = WG_ELEMENT_INT16,   [4] = WG_ELEMENT_UINT32,   [5] = WG_ELEMENT_INT32,
  [6] = WG_ELEMENT_FLOAT32, [7] = WG_ELEMENT_BOOL,     [10] = WG_ELEMENT_UINT64,
  [11] = WG_ELEMENT_INT64,  [12] = WG_ELEMENT_FLOAT64,
};

typedef struct
{
  WgFile *file;
  WgStoreCursor cursor;
  int64_t alignment;
  int64_t n_values;     /* the strings and arrays skipped so far */
  int64_t skipped_text; /* the bytes that skipped strings would have kept */
  int64_t data_start;
  int64_t data_end;     /* of the tensors so far */
  gboolean is_weighted; /* an importance matrix was used, or may have been */
} Reader;

typedef struct
{
  int ndim;
  int64_t shape[WG_MAX_RANK];
  uint64_t type;
  uint64_t offset;
} Tensor;

/* Appends a string to @text, or skips it if that is NULL. */
static gboolean
read_string (Reader *self, GString *text, GError **error)
{
  uint64_t length;

  if (!wg_store_cursor_read_uint (&self->cursor, 8, &length, error))
    return FALSE;

  int64_t kept = MIN (length, LONGEST_STRING);
  if (text == NULL)
    {
      self->skipped_text += kept;
      return wg_store_cursor_skip (&self->cursor, (int64_t) length, error);
    }
  g_string_set_size (text, text->len + kept);
  return wg_store_cursor_read (&self->cursor, kept, text->str + text->len - kept, error)
         && wg_store_cursor_skip (&self->cursor, (int64_t) (length - kept), error);
}

static gboolean
read_number (Reader *self, WgElement element, GString *text, GError **error)
{
  int size = wg_element_size (element);
  uint64_t bits;

  if (!wg_store_cursor_read_uint (&self->cursor, size, &bits, error))
    return FALSE;

  _Alignas(double) char raw[8];
  memcpy (raw, (char *) &bits + (G_BYTE_ORDER == G_BIG_ENDIAN ? 8 - size : 0), size);
  g_autofree char *number = wg_element_format (element, raw);
  g_string_append (text, number);
  return TRUE;
}

static gboolean
read_type (Reader *self, uint64_t *type, GError **error)
{
  if (!wg_store_cursor_read_uint (&self->cursor, 4, type, error))
    return FALSE;
  if (*type >= N_TYPES)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The metadata are damaged: there is no value type %u."), (unsigned) *type);
  return TRUE;
}

static gboolean read_value (Reader *self, uint64_t type, int depth, GString *text, GError **error);

static gboolean
skip_values (Reader *self, uint64_t type, uint64_t count, int depth, GError **error)
{
  if (!wg_store_require (self->cursor.store, self->cursor.position, (int64_t) count, error))
    return FALSE;
  if (type != TYPE_STRING && type != TYPE_ARRAY)
    return wg_store_cursor_skip (&self->cursor,
                                 (int64_t) count * wg_element_size (value_elements[type]), error);

  self->n_values += (int64_t) count;
  if (self->n_values > WG_MAX_GGUF_VALUES)
    return wg_fail (error, WG_ERROR_LIMIT,
                    _ ("The metadata hold more than the limit of %d strings and arrays."),
                    WG_MAX_GGUF_VALUES);
  for (uint64_t i = 0; i < count; i++)
    if (!read_value (self, type, depth, NULL, error))
      return FALSE;
  return TRUE;
}

/* A vocabulary has a hundred thousand entries, so only the first few become text. */
static gboolean
read_array (Reader *self, int depth, GString *text, GError **error)
{
  uint64_t type;
  uint64_t count;
  uint64_t shown = 0;

  if (depth > WG_MAX_NESTING)
    return wg_fail_nesting (WG_MAX_NESTING, error);
  if (!read_type (self, &type, error)
      || !wg_store_cursor_read_uint (&self->cursor, 8, &count, error))
    return FALSE;

  if (text != NULL)
    {
      g_string_append_c (text, '[');
      for (; shown < MIN (count, SHOWN_OF_ARRAY) && text->len < SHOWN_ARRAY_BYTES; shown++)
        {
          if (shown > 0)
            g_string_append (text, ", ");
          if (!read_value (self, type, depth, text, error))
            return FALSE;
        }
      if (shown < count)
        g_string_append_printf (text, ", … +%" G_GUINT64_FORMAT, count - shown);
      g_string_append_c (text, ']');
    }
  return skip_values (self, type, count - shown, depth, error);
}

/* @text may be NULL for a string or an array. */
static gboolean
read_value (Reader *self, uint64_t type, int depth, GString *text, GError **error)
{
  if (type == TYPE_STRING)
    return read_string (self, text, error);
  if (type == TYPE_ARRAY)
    return read_array (self, depth + 1, text, error);
  return read_number (self, value_elements[type], text, error);
}

static gboolean
read_metadata (Reader *self, GError **error)
{
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GString) value = g_string_new (NULL);
  uint64_t type;

  if (!read_string (self, key, error) || !read_type (self, &type, error)
      || !read_value (self, type, 0, value, error))
    return FALSE;
  if (g_str_equal (key->str, "general.alignment")
      && !g_ascii_string_to_signed (value->str, 10, 1, G_MAXUINT32, &self->alignment, NULL))
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The metadata are damaged: general.alignment is not a positive integer."));

  return wg_file_add_metadata (self->file, key->str, value->str, error);
}

/* Whether the model may have been quantised with an importance matrix. Only the first part of a
 * split model says so, and if that part is missing, assume that it was. */
static gboolean
may_be_weighted (const WgFile *file)
{
  const json_t *metadata = file->metadata;
  const char *key;
  json_t *value;

  if (json_object_get (metadata, "split.no") != NULL && json_object_size (file->model_metadata) > 0)
    metadata = file->model_metadata;
  json_object_foreach ((json_t *) metadata, key, value)
    if (g_str_has_prefix (key, "quantize.imatrix."))
      return TRUE;
  return !g_str_equal (wg_json_get_text (metadata, "split.no", "0"), "0");
}

static gboolean
read_tensor (Reader *self, GString *name, Tensor *tensor, GError **error)
{
  uint64_t ndim;
  uint64_t extent;

  if (!read_string (self, name, error)
      || !wg_store_cursor_read_uint (&self->cursor, 4, &ndim, error))
    return FALSE;
  if (ndim > WG_MAX_RANK)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("A tensor has %u dimensions; the limit is %d."),
                    (unsigned) ndim, WG_MAX_RANK);

  /* GGUF lists the fastest axis first. */
  tensor->ndim = (int) ndim;
  for (int axis = tensor->ndim - 1; axis >= 0; axis--)
    {
      if (!wg_store_cursor_read_uint (&self->cursor, 8, &extent, error))
        return FALSE;
      tensor->shape[axis] = (int64_t) extent;
    }
  return wg_store_cursor_read_uint (&self->cursor, 4, &tensor->type, error)
         && wg_store_cursor_read_uint (&self->cursor, 8, &tensor->offset, error);
}

/* The element of a tensor type that is not quantised. */
static gboolean
find_element (uint64_t type, WgElement *element)
{
  static const char *const names[] = {
    [0] = "float32", [1] = "float16",  [24] = "int8",     [25] = "int16",         [26] = "int32",
    [27] = "int64",  [28] = "float64", [30] = "bfloat16", [43] = "float8_e4m3fn",
  };

  return type < G_N_ELEMENTS (names) && names[type] != NULL
         && wg_element_from_name (names[type], element);
}

/* Sets @offset to that of the tensor's data, and checks that the file holds all of them. A type
 * that is not quantised counts as blocks of one element. */
static gboolean
locate_data (Reader *self, const Tensor *tensor, int block_elements, int block_bytes,
             int64_t *offset, GError **error)
{
  WgStore *store = self->cursor.store;
  int64_t count;
  int64_t bytes;

  /* A negative length is reported as an impossible amount of data. */
  if (tensor->offset > G_MAXINT64
      || !wg_checked_add (self->data_start, (int64_t) tensor->offset, offset)
      || !wg_checked_count (tensor->shape, tensor->ndim, &count)
      || !wg_checked_mul (count / block_elements, block_bytes, &bytes))
    return wg_store_require (store, 0, -1, error);
  if (bytes == 0)
    return TRUE;
  if (!wg_store_require (store, *offset, bytes, error))
    return FALSE;
  self->data_end = MAX (self->data_end, *offset + bytes);
  return TRUE;
}

static gboolean
add_quantised (Reader *self, const char *name, const Tensor *tensor, const WgQuant *quant,
               GError **error)
{
  g_autoptr (GError) failure = NULL;
  int64_t offset = 0;

  if (!locate_data (self, tensor, quant->elements, quant->bytes, &offset, error))
    return FALSE;

  WgQuant used = self->is_weighted ? wg_quant_with_importance_matrix (quant) : *quant;
  WgSource *source =
      wg_quant_new_source (&used, self->cursor.store, offset, self->cursor.big_endian, tensor->ndim,
                           tensor->shape, &failure);
  if (source == NULL)
    return wg_file_add_unsupported (self->file, name, quant->name, tensor->ndim, tensor->shape,
                                    failure->message, error);
  return wg_file_add (self->file, name, source, error);
}

static gboolean
add_plain (Reader *self, const char *name, const Tensor *tensor, WgElement element, GError **error)
{
  g_autoptr (GError) failure = NULL;
  int64_t offset = 0;

  if (!locate_data (self, tensor, 1, wg_element_size (element), &offset, error))
    return FALSE;

  WgSource *source = wg_source_new (self->cursor.store, element, tensor->ndim, tensor->shape, NULL,
                                    offset, &failure);
  if (source == NULL)
    return wg_file_add_unsupported (self->file, name, wg_element_name (element), tensor->ndim,
                                    tensor->shape, failure->message, error);
  source->swapped = wg_needs_swap (self->cursor.big_endian);
  return wg_file_add (self->file, name, source, error);
}

static gboolean
add_tensor (Reader *self, const char *name, const Tensor *tensor, GError **error)
{
  const WgQuant *quant = wg_quant_find_ggml (tensor->type);
  WgElement element;

  if (quant != NULL)
    return add_quantised (self, name, tensor, quant, error);
  if (find_element (tensor->type, &element))
    return add_plain (self, name, tensor, element, error);

  /* Its size is not known, so no byte of the file can be reported as left over. */
  self->data_end = self->cursor.store->size;

  g_autofree char *reason = g_strdup_printf (
      _ ("Its type, number %u, is not one that Warpglass knows."), (unsigned) tensor->type);
  return wg_file_add_unsupported (self->file, name, NULL, tensor->ndim, tensor->shape, reason,
                                  error);
}

/* The data start after the table, so it is read twice: first only to find its end. */
static gboolean
read_tensors (Reader *self, uint64_t count, GError **error)
{
  g_autoptr (GString) name = g_string_new (NULL);
  int64_t table = self->cursor.position;
  Tensor tensor;

  self->skipped_text = 0;
  for (uint64_t i = 0; i < count; i++)
    if (!read_tensor (self, NULL, &tensor, error)
        || !wg_check_name_bytes (self->skipped_text, error))
      return FALSE;
  self->data_start = wg_div_up (self->cursor.position, self->alignment) * self->alignment;
  self->data_end = self->cursor.position;
  self->cursor.position = table;
  for (uint64_t i = 0; i < count; i++)
    if (!read_tensor (self, g_string_truncate (name, 0), &tensor, error)
        || !add_tensor (self, name->str, &tensor, error))
      return FALSE;
  return TRUE;
}

static gboolean
read_gguf (WgFile *file, WgStore *store, GError **error)
{
  Reader self = { .file = file,
                  .cursor = { .store = store, .position = sizeof MAGIC - 1 },
                  .alignment = DEFAULT_ALIGNMENT };
  uint64_t version;
  uint64_t n_tensors;
  uint64_t n_metadata;

  if (!wg_store_cursor_read_uint (&self.cursor, 4, &version, error))
    return FALSE;

  /* Nothing but the version's bytes tells the byte order. */
  self.cursor.big_endian = (version & 0xffff) == 0;
  if (self.cursor.big_endian)
    version = GUINT32_SWAP_LE_BE ((uint32_t) version);
  if (version != 2 && version != 3)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("Version %u of GGUF is not supported; 2 and 3 are."),
                    (unsigned) version);

  if (!wg_store_cursor_read_uint (&self.cursor, 8, &n_tensors, error)
      || !wg_store_cursor_read_uint (&self.cursor, 8, &n_metadata, error)
      || !wg_check_entry_count (n_tensors, error))
    return FALSE;
  if (n_metadata > WG_MAX_METADATA)
    return wg_fail (error, WG_ERROR_LIMIT,
                    _ ("The file has more than the limit of %d metadata keys."), WG_MAX_METADATA);
  for (uint64_t i = 0; i < n_metadata; i++)
    if (!read_metadata (&self, error))
      return FALSE;
  self.is_weighted = may_be_weighted (file);
  return read_tensors (&self, n_tensors, error)
         && wg_file_add_rest (file, store, self.data_end, error);
}

static gboolean
is_gguf (const WgHead *head)
{
  return wg_head_starts_with (head, MAGIC);
}

const WgFileFormat wg_file_format_gguf = {
  .name = "gguf",
  .flags = WG_FORMAT_JOINS_PARTS,
  .matches = is_gguf,
  .signature = WG_SIGNATURE_CERTAIN,
  .read = read_gguf,
};
