/* NumPy's type strings and array orders. */
#include "base/wg-checked.h"
#include "formats/numpy/wg-npy.h"

/* @name is that of a WgElement or of a WgSmallType. Returns FALSE if it is neither. */
static gboolean
set_element (WgNumpyType *type, const char *name)
{
  if (wg_element_from_name (name, &type->element))
    {
      type->size = wg_element_size (type->element);
      type->name = wg_element_name (type->element);
      return TRUE;
    }
  type->small = wg_small_type_find (name, &type->name);
  type->kind = WG_NUMPY_SMALL;
  type->element = WG_ELEMENT_FLOAT32;
  type->size = 1;
  return type->small != NULL;
}

static gboolean
set_kind (WgNumpyType *type, WgNumpyKind kind, const char *name, int64_t size)
{
  type->kind = kind;
  type->name = name;
  type->size = size;
  return TRUE;
}

static gboolean
parse_other_kind (char letter, int64_t count, WgNumpyType *type)
{
  switch (letter)
    {
    case 'U':
      return set_kind (type, WG_NUMPY_TEXT, "str", 4 * count);
    case 'S':
    case 'a':
      return set_kind (type, WG_NUMPY_TEXT, "bytes", count);
    case 'V':
      return set_kind (type, WG_NUMPY_VOID, "void", count);
    case 'M':
      return set_kind (type, WG_NUMPY_TIME, "datetime64", 8);
    case 'm':
      return set_kind (type, WG_NUMPY_TIME, "timedelta64", 8);
    case 'O':
      return set_kind (type, WG_NUMPY_OBJECTS, "object", -1);
    case 'f':
      type->element = WG_ELEMENT_FLOAT64;
      return (count == 12 || count == 16)
             && set_kind (type, WG_NUMPY_LONG_DOUBLE, "longdouble", count);
    case 'c':
      type->element = WG_ELEMENT_COMPLEX128;
      return (count == 24 || count == 32)
             && set_kind (type, WG_NUMPY_LONG_DOUBLE, "clongdouble", count);
    default:
      return FALSE;
    }
}

gboolean
wg_numpy_type_parse (const char *text, WgNumpyType *type)
{
  /* V2 and f1 are what NumPy writes for two types of the ml_dtypes package. */
  static const char *const codes[][2] = {
    { "b1", "bool" },      { "i1", "int8" },        { "i2", "int16" },    { "i4", "int32" },
    { "i8", "int64" },     { "u1", "uint8" },       { "u2", "uint16" },   { "u4", "uint32" },
    { "u8", "uint64" },    { "f2", "float16" },     { "f4", "float32" },  { "f8", "float64" },
    { "c8", "complex64" }, { "c16", "complex128" }, { "V2", "bfloat16" }, { "f1", "float8_e5m2" },
    { "?", "bool" },       { "b", "int8" },         { "B", "uint8" },     { "h", "int16" },
    { "H", "uint16" },     { "i", "int32" },        { "I", "uint32" },    { "q", "int64" },
    { "Q", "uint64" },     { "e", "float16" },      { "f", "float32" },   { "d", "float64" },
    { "F", "complex64" },  { "D", "complex128" },
  };
  char *end;

  /* The byte order comes first, and may be left out. */
  *type = (WgNumpyType){ 0 };
  if (*text == '<' || *text == '>')
    type->swapped = wg_needs_swap (*text == '>');
  if (*text != '\0' && strchr ("<>|=", *text) != NULL)
    text++;
  if (*text == '\0')
    return FALSE;

  for (size_t i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_str_equal (text, codes[i][0]))
      return set_element (type, codes[i][1]);
  if (set_element (type, text))
    return TRUE;

  /* What remains is a letter and a count, and for times a unit in brackets. */
  int64_t count = g_ascii_strtoll (text + 1, &end, 10);
  return count >= 0 && count <= G_MAXINT32 && (*end == '\0' || *end == '[')
         && parse_other_kind (*text, count, type);
}

gboolean
wg_numpy_layout_append (WgNumpyLayout *self, int ndim, const int64_t *shape, gboolean fortran,
                        int64_t *size)
{
  int64_t count;

  if (ndim < 0 || ndim > WG_NUMPY_MAX_RANK - self->ndim || !wg_checked_count (shape, ndim, &count))
    return FALSE;
  for (int i = 0; i < ndim; i++)
    {
      int axis = fortran ? i : ndim - 1 - i;

      self->shape[self->ndim + axis] = shape[axis];
      self->strides[self->ndim + axis] = *size;
      if (!wg_checked_mul (*size, shape[axis], size))
        return FALSE;
    }
  self->ndim += ndim;
  return TRUE;
}
