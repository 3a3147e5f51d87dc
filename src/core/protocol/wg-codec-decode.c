/* Reads untrusted JSON into a value, and names the field that is at fault. */
#include "protocol/wg-codec.h"

#include <math.h>
#include <string.h>

/* A list's memory grows with the items that prove valid, beyond this many. */
#define MOST_RESERVED_ITEMS 1024

struct WgDecoding
{
  WgBlob payload; /* the part that no blob has taken yet */

  /* After a failure: whether the field was missing, and where it is, as in ".pairs[2].diff". */
  gboolean is_missing;
  char *place;
};

/* A failure returns through each enclosing field and list, and each puts its @step in front. */
static gboolean
fail_inside (WgDecoding *decoding, const char *step)
{
  g_autofree char *inner = decoding->place;

  decoding->place = g_strconcat (step, inner, NULL);
  return FALSE;
}

static gboolean
fail_in_field (WgDecoding *decoding, const WgField *field)
{
  g_autofree char *step = g_strconcat (".", field->name, NULL);

  return fail_inside (decoding, step);
}

static gboolean
fail_in_item (WgDecoding *decoding, size_t position)
{
  g_autofree char *step = g_strdup_printf ("[%zu]", position);

  return fail_inside (decoding, step);
}

static gboolean
is_in_range (const WgCodec *codec, int64_t number)
{
  return number >= codec->least && number <= codec->most;
}

static gboolean
store_pointer (void *value, void *pointer)
{
  memcpy (value, &pointer, sizeof pointer);
  return pointer != NULL;
}

static gboolean
decode_integer (const WgCodec *codec, void *value, const json_t *json)
{
  int64_t number = json_integer_value (json);

  if (!json_is_integer (json) || !is_in_range (codec, number))
    return FALSE;
  if (codec->size == sizeof (int))
    *(int *) value = (int) number;
  else
    *(int64_t *) value = number;
  return TRUE;
}

static gboolean
decode_real (const WgCodec *codec, double *real, const json_t *json)
{
  if (json_is_number (json))
    *real = json_number_value (json);
  else if (codec->allows_nan && json_is_null (json))
    *real = NAN;
  else if (codec->allows_infinity && g_strcmp0 (json_string_value (json), "inf") == 0)
    *real = INFINITY;
  else if (codec->allows_infinity && g_strcmp0 (json_string_value (json), "-inf") == 0)
    *real = -INFINITY;
  else
    return FALSE;
  return TRUE;
}

gboolean
wg_codec_find_name (const WgCodec *codec, const char *name, int *value)
{
  for (int i = 0; i <= codec->most; i++)
    if (g_strcmp0 (name, codec->names[i]) == 0)
      {
        *value = i;
        return TRUE;
      }
  return FALSE;
}

static gboolean
decode_ascii (const WgCodec *codec, char *value, const char *text)
{
  if (text == NULL || !g_str_is_ascii (text))
    return FALSE;
  return g_strlcpy (value, text, codec->size) < codec->size;
}

static gboolean
decode_blob (WgBlob *blob, const json_t *json, WgBlob *payload)
{
  guint64 size = json_integer_value (json);

  if (!json_is_integer (json) || size > payload->size)
    return FALSE;
  if (size > 0)
    {
      *blob = (WgBlob){ .data = payload->data, .size = size };
      payload->data = (const char *) payload->data + size;
      payload->size -= size;
    }
  return TRUE;
}

static gboolean
decode_record (const WgCodec *codec, char *record, const json_t *object, WgDecoding *decoding)
{
  if (!json_is_object (object))
    return FALSE;
  for (size_t i = 0; i < codec->n_fields; i++)
    {
      const WgField *field = &codec->fields[i];

      if (!wg_field_applies (field, record))
        continue;

      const json_t *member = json_object_get (object, field->name);

      if (field->is_optional && (member == NULL || json_is_null (member)))
        continue;
      if (member == NULL)
        {
          decoding->is_missing = TRUE;
          return fail_in_field (decoding, field);
        }
      if (!wg_codec_decode_part (field->codec, record + field->offset, member, decoding))
        return fail_in_field (decoding, field);
    }
  return TRUE;
}

static gboolean
decode_pointer (const WgCodec *codec, void *value, const json_t *json, WgDecoding *decoding)
{
  void *item = g_malloc0 (codec->item->size);

  store_pointer (value, item);
  return wg_codec_decode_part (codec->item, item, json, decoding);
}

static gboolean
has_right_length (const WgCodec *codec, const json_t *array)
{
  return json_is_array (array) && is_in_range (codec, (int64_t) json_array_size (array));
}

static gboolean
decode_item (const WgCodec *item, char *items, const json_t *array, size_t position,
             WgDecoding *decoding)
{
  const json_t *json = json_array_get (array, position);

  if (!wg_codec_decode_part (item, items + position * item->size, json, decoding))
    return fail_in_item (decoding, position);
  return TRUE;
}

static gboolean
decode_array (const WgCodec *codec, char *items, const json_t *array, WgDecoding *decoding)
{
  if (!has_right_length (codec, array))
    return FALSE;
  for (size_t i = 0; i < json_array_size (array); i++)
    if (!decode_item (codec->item, items, array, i, decoding))
      return FALSE;
  return TRUE;
}

static gboolean
decode_list (const WgCodec *codec, void *value, const json_t *array, WgDecoding *decoding)
{
  size_t length = json_array_size (array);
  size_t item_size = codec->item->size;
  size_t capacity = 0;
  WgAnyList list = { 0 };
  gboolean is_valid = has_right_length (codec, array);

  while (is_valid && list.count < length)
    {
      size_t position = list.count++;

      if (position == capacity)
        {
          capacity = MIN (length, 2 * capacity + MOST_RESERVED_ITEMS);
          list.items = g_realloc_n (list.items, capacity, item_size);
        }
      memset ((char *) list.items + position * item_size, 0, item_size);
      is_valid = decode_item (codec->item, list.items, array, position, decoding);
    }
  memcpy (value, &list, sizeof list);
  return is_valid;
}

static gboolean
decode_by_kind (const WgCodec *codec, void *value, const json_t *json, WgDecoding *decoding)
{
  switch (codec->kind)
    {
    case WG_CODEC_BOOL:
      *(gboolean *) value = json_is_true (json);
      return json_is_boolean (json);
    case WG_CODEC_INTEGER:
      return decode_integer (codec, value, json);
    case WG_CODEC_REAL:
      return decode_real (codec, value, json);
    case WG_CODEC_ENUM:
      return wg_codec_find_name (codec, json_string_value (json), value);
    case WG_CODEC_TEXT:
      return store_pointer (value, g_strdup (json_string_value (json)));
    case WG_CODEC_PATH:
      return store_pointer (value, g_uri_unescape_string (json_string_value (json), NULL));
    case WG_CODEC_ASCII:
      return decode_ascii (codec, value, json_string_value (json));
    case WG_CODEC_BLOB:
      return decode_blob (value, json, &decoding->payload);
    case WG_CODEC_RECORD:
      return decode_record (codec, value, json, decoding);
    case WG_CODEC_POINTER:
      return decode_pointer (codec, value, json, decoding);
    case WG_CODEC_ARRAY:
      return decode_array (codec, value, json, decoding);
    case WG_CODEC_LIST:
      return decode_list (codec, value, json, decoding);
    case WG_CODEC_CUSTOM:
      return codec->decode (value, json, decoding);
    }
  g_assert_not_reached ();
}

gboolean
wg_codec_decode_part (const WgCodec *codec, void *value, const json_t *json, WgDecoding *decoding)
{
  if (!decode_by_kind (codec, value, json, decoding))
    return FALSE;
  return codec->is_valid == NULL || codec->is_valid (value);
}

gboolean
wg_codec_decode (const WgCodec *codec, void *value, const json_t *json, GBytes *payload,
                 GError **error)
{
  WgDecoding decoding = { 0 };

  if (payload != NULL)
    decoding.payload.data = g_bytes_get_data (payload, &decoding.payload.size);
  memset (value, 0, codec->size);
  if (wg_codec_decode_part (codec, value, json, &decoding))
    return TRUE;

  g_autofree char *place = g_strconcat ("body", decoding.place, NULL);

  g_free (decoding.place);
  wg_codec_clear (codec, value);
  if (decoding.is_missing)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("A message arrived without its field “%s”."), place);
  return wg_fail (error, WG_ERROR_FORMAT, _ ("A message arrived whose field “%s” is malformed."),
                  place);
}
