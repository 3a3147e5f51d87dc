/* NumPy's type strings and array orders. */
#include "base/wg-checked.h"
#include "formats/wg-npy.h"

static gboolean
set_element (WgNumpyType *type, const char *name)
{
  if (!wg_element_from_name (name, &type->element))
    return FALSE;
  type->size = wg_element_size (type->element);
  type->name = wg_element_name (type->element);
  return TRUE;
}

static gboolean
set_unsupported (WgNumpyType *type, const char *name, int64_t size, const char *reason)
{
  type->name = name;
  type->size = size;
  type->unsupported = reason;
  return TRUE;
}

static gboolean
parse_other_kind (char kind, int64_t count, WgNumpyType *type)
{
  type->is_text = kind == 'U' || kind == 'S' || kind == 'a';
  switch (kind)
    {
    case 'U':
      return set_unsupported (type, "str", 4 * count, _ ("It holds text, not numbers."));
    case 'S':
    case 'a':
      return set_unsupported (type, "bytes", count, _ ("It holds text, not numbers."));
    case 'V':
      return set_unsupported (type, "void", count, _ ("It holds bytes of no stated type."));
    case 'M':
    case 'm':
      return set_unsupported (type, kind == 'M' ? "datetime64" : "timedelta64", 8,
                              _ ("It holds times, not numbers."));
    case 'O':
      return set_unsupported (type, "object", -1,
                              _ ("It holds pickled Python objects, not numbers."));
    case 'f':
    case 'c':
      return count > 8
             && set_unsupported (
                 type, kind == 'f' ? "longdouble" : "clongdouble", count,
                 _ ("The layout of a long double depends on the machine that wrote it."));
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

  *type =
      (WgNumpyType){ .swapped = (*text == '<' || *text == '>') && wg_needs_swap (*text == '>') };
  text += *text != '\0' && strchr ("<>|=", *text) != NULL;
  for (size_t i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_str_equal (text, codes[i][0]))
      return set_element (type, codes[i][1]);
  if (*text == '\0' || set_element (type, text))
    return *text != '\0';

  int64_t count = g_ascii_strtoll (text + 1, &end, 10);
  return count >= 0 && count <= G_MAXINT32 && (*end == '\0' || *end == '[')
         && parse_other_kind (*text, count, type);
}

void
wg_numpy_strides (int ndim, const int64_t *shape, int64_t size, gboolean fortran, int64_t *strides)
{
  for (int i = 0; i < ndim; i++)
    {
      int axis = fortran ? i : ndim - 1 - i;

      strides[axis] = size;
      if (!wg_checked_mul (size, shape[axis], &size))
        size = 0;
    }
}
