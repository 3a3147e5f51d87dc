/* The codecs of the basic types, and the encoding and freeing of any value. */
#include "protocol/wg-codec.h"

#include <math.h>
#include <string.h>

const WgCodec wg_bool_codec = { .kind = WG_CODEC_BOOL, .size = sizeof (gboolean) };
const WgCodec wg_natural_codec = { WG_INTEGER (int, 0, G_MAXINT) };
const WgCodec wg_int64_codec = { WG_INTEGER (int64_t, G_MININT64, G_MAXINT64) };
const WgCodec wg_count_codec = { WG_INTEGER (int64_t, 0, G_MAXINT64) };
const WgCodec wg_finite_codec = { .kind = WG_CODEC_REAL, .size = sizeof (double) };
const WgCodec wg_real_codec = {
  .kind = WG_CODEC_REAL,
  .size = sizeof (double),
  .allows_nan = TRUE,
};
const WgCodec wg_any_real_codec = {
  .kind = WG_CODEC_REAL,
  .size = sizeof (double),
  .allows_nan = TRUE,
  .allows_infinity = TRUE,
};
const WgCodec wg_text_codec = { .kind = WG_CODEC_TEXT, .size = sizeof (char *) };
const WgCodec wg_texts_codec = { WG_LIST (wg_text_codec) };
const WgCodec wg_path_codec = { .kind = WG_CODEC_PATH, .size = sizeof (char *) };
const WgCodec wg_blob_codec = { .kind = WG_CODEC_BLOB, .size = sizeof (WgBlob) };

/* Pointers and lists of every type pass through here. Copying their bytes keeps to C's rules on
 * aliasing, where a cast would not. */
static void *
load_pointer (const void *value)
{
  void *pointer;

  memcpy (&pointer, value, sizeof pointer);
  return pointer;
}

static WgAnyList
load_list (const void *value)
{
  WgAnyList list;

  memcpy (&list, value, sizeof list);
  return list;
}

gboolean
wg_field_applies (const WgField *field, const void *record)
{
  return field->only_for == 0 || (field->only_for & (1u << *(const int *) record)) != 0;
}

static json_t *
encode_integer (const WgCodec *codec, const void *value)
{
  if (codec->size == sizeof (int))
    return json_integer (*(const int *) value);
  return json_integer (*(const int64_t *) value);
}

/* JSON has no numbers that are not finite, so NaN is null and an infinity is a string. */
static json_t *
encode_real (const WgCodec *codec, double real)
{
  if (isinf (real) && codec->allows_infinity)
    return json_string (real > 0 ? "inf" : "-inf");
  return wg_json_number (real);
}

static json_t *
encode_text (const char *text)
{
  json_t *json = json_string (text != NULL ? text : "");

  /* Jansson refuses invalid UTF-8. That is rare, so only then is the text copied and repaired. */
  return json != NULL ? json : wg_json_text (text);
}

/* The JSON has only a blob's size. Blobs lie in the payload in the order of their fields. */
static json_t *
encode_blob (const WgBlob *blob, GByteArray *payload)
{
  if (blob->size > 0)
    g_byte_array_append (payload, blob->data, blob->size);
  return json_integer ((json_int_t) blob->size);
}

static json_t *
encode_record (const WgCodec *codec, const char *record, GByteArray *payload)
{
  json_t *object = json_object ();

  for (size_t i = 0; i < codec->n_fields; i++)
    {
      const WgField *field = &codec->fields[i];
      const void *member = record + field->offset;

      if (!wg_field_applies (field, record))
        continue;
      if (field->is_optional && load_pointer (member) == NULL)
        continue;
      json_object_set_new_nocheck (object, field->name,
                                   wg_codec_encode (field->codec, member, payload));
    }
  return object;
}

static json_t *
encode_items (const WgCodec *item, const char *items, size_t count, GByteArray *payload)
{
  json_t *array = json_array ();

  for (size_t i = 0; i < count; i++)
    json_array_append_new (array, wg_codec_encode (item, items + i * item->size, payload));
  return array;
}

json_t *
wg_codec_encode (const WgCodec *codec, const void *value, GByteArray *payload)
{
  switch (codec->kind)
    {
    case WG_CODEC_BOOL:
      return json_boolean (*(const gboolean *) value);
    case WG_CODEC_INTEGER:
      return encode_integer (codec, value);
    case WG_CODEC_REAL:
      return encode_real (codec, *(const double *) value);
    case WG_CODEC_ENUM:
      return json_string_nocheck (codec->names[*(const int *) value]);
    case WG_CODEC_TEXT:
      return encode_text (load_pointer (value));
    case WG_CODEC_PATH:
      return wg_json_path (load_pointer (value));
    case WG_CODEC_ASCII:
      return encode_text (value);
    case WG_CODEC_BLOB:
      return encode_blob (value, payload);
    case WG_CODEC_RECORD:
      return encode_record (codec, value, payload);
    case WG_CODEC_POINTER:
      return wg_codec_encode (codec->item, load_pointer (value), payload);
    case WG_CODEC_ARRAY:
      return encode_items (codec->item, value, codec->most, payload);
    case WG_CODEC_LIST:
      return encode_items (codec->item, load_list (value).items, load_list (value).count, payload);
    case WG_CODEC_CUSTOM:
      return codec->encode (value, payload);
    }
  g_assert_not_reached ();
}

static void free_contents (const WgCodec *codec, void *value);

static void
free_contents_of_items (const WgCodec *item, char *items, size_t count)
{
  for (size_t i = 0; items != NULL && i < count; i++)
    free_contents (item, items + i * item->size);
}

static void
free_contents (const WgCodec *codec, void *value)
{
  switch (codec->kind)
    {
    case WG_CODEC_TEXT:
    case WG_CODEC_PATH:
      g_free (load_pointer (value));
      break;
    case WG_CODEC_RECORD:
      for (size_t i = 0; i < codec->n_fields; i++)
        free_contents (codec->fields[i].codec, (char *) value + codec->fields[i].offset);
      break;
    case WG_CODEC_POINTER:
      free_contents_of_items (codec->item, load_pointer (value), 1);
      g_free (load_pointer (value));
      break;
    case WG_CODEC_ARRAY:
      free_contents_of_items (codec->item, value, codec->most);
      break;
    case WG_CODEC_LIST:
      free_contents_of_items (codec->item, load_list (value).items, load_list (value).count);
      g_free (load_list (value).items);
      break;
    case WG_CODEC_CUSTOM:
      if (codec->clear != NULL)
        codec->clear (value);
      break;
    default:
      break;
    }
}

void
wg_codec_clear (const WgCodec *codec, void *value)
{
  free_contents (codec, value);
  memset (value, 0, codec->size);
}

gboolean
wg_codec_equal (const WgCodec *codec, const void *a, const void *b)
{
  g_autoptr (json_t) a_json = wg_codec_encode (codec, a, NULL);
  g_autoptr (json_t) b_json = wg_codec_encode (codec, b, NULL);

  return json_equal (a_json, b_json);
}

WgIntegers
wg_integers_copy (const int64_t *values, size_t count)
{
  return (WgIntegers){ .items = g_memdup2 (values, count * sizeof *values), .count = count };
}
