/* Parses signatures, and checks and converts arguments by them. */
#include "script/torch/wg-signature.h"

typedef enum
{
  TENSOR,
  OPERAND,
  NUMBER,
  TENSORS,
  INT,
  INTS,
  BOOL,
  FLOAT,
  STR,
  DTYPE,
  DEVICE,
  GENERATOR,
  OBJECT,
} Kind;

static const char *const kind_names[] = { "Tensor", "Operand",   "Number", "Tensors", "int",
                                          "ints",   "bool",      "float",  "str",     "dtype",
                                          "device", "Generator", "object", NULL };

typedef struct
{
  Kind kind;
  const char *name;
  const char *default_text; /* NULL if the parameter is required */
  double default_number;
  gboolean takes_rest;
  gboolean takes_none;
  gboolean needs_sequence;
} Parameter;

struct WgSignature
{
  int count;
  int n_positional;
  Parameter parameters[WG_MAX_ARGUMENTS];
};

/* @text is "type name" or "type name=default", and is cut up in place. */
static void
parse_parameter (char *text, Parameter *self)
{
  char *type = text;
  char *name = strchr (text, ' ');
  char *default_text = strchr (text, '=');

  *name++ = '\0';
  self->takes_rest = g_str_has_suffix (type, "...");
  self->takes_none = g_str_has_suffix (type, "?") || g_strcmp0 (default_text, "=None") == 0;
  type[strcspn (type, ".?")] = '\0';
  self->needs_sequence = strcmp (type, "shape") == 0;
  while (strcmp (kind_names[self->kind], self->needs_sequence ? "ints" : type) != 0)
    self->kind++;
  if (default_text)
    {
      *default_text++ = '\0';
      self->default_number =
          strcmp (default_text, "True") == 0 ? 1 : g_ascii_strtod (default_text, NULL);
      self->default_text = g_intern_string (g_strstrip (g_strdelimit (default_text, "'", ' ')));
    }
  self->name = g_intern_string (name);
}

WgSignature *
wg_signature_parse (const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, ", ", -1);
  WgSignature *self = g_new0 (WgSignature, 1);
  gboolean by_position = TRUE;

  for (char **word = words; *word; word++)
    if (strcmp (*word, "*") == 0)
      by_position = FALSE;
    else
      {
        g_assert (self->count < WG_MAX_ARGUMENTS);
        parse_parameter (*word, &self->parameters[self->count++]);
        if (by_position)
          self->n_positional++;
      }
  return self;
}

const char *
wg_signature_get_name (const WgSignature *self, int position)
{
  return position < self->count ? self->parameters[position].name : NULL;
}

/* The tensor that holds the value of a tensor or of a NumPy scalar, or NULL. */
static const WgTensor *
held_tensor (WgValue value)
{
  if (value.type == &wg_tensor_type || wg_value_is_a (value, &wg_array_scalar_type))
    return value.pointer;
  return NULL;
}

static gboolean
is_integer (WgValue value)
{
  const WgTensor *x = held_tensor (value);

  if (x)
    return x->numel == 1 && x->dtype != WG_DTYPE_BOOL && !wg_dtype_is_float (x->dtype);
  return value.type == &wg_int_type;
}

static gboolean
is_number (WgValue value)
{
  const WgTensor *x = held_tensor (value);

  if (x)
    return x->ndim == 0 && !wg_tensor_requires_grad (x);
  return wg_value_is_number (value);
}

/* @kind is INTS or TENSORS. */
static gboolean
all_fit (Kind kind, const WgValue *items, int64_t count)
{
  for (int64_t i = 0; i < count; i++)
    {
      gboolean item_fits = kind == INTS ? is_integer (items[i]) : items[i].type == &wg_tensor_type;

      if (!item_fits)
        return FALSE;
    }
  return count <= G_MAXINT;
}

static gboolean
fits (const Parameter *parameter, WgValue value)
{
  Kind kind = parameter->kind;
  const WgSequence *items = wg_value_get_sequence (value);
  WgDtype dtype;

  switch (kind)
    {
    case TENSOR:
      return value.type == &wg_tensor_type;
    case OPERAND:
      return value.type == &wg_tensor_type || is_number (value);
    case NUMBER:
    case FLOAT:
      return is_number (value);
    case INT:
      return is_integer (value);
    case INTS:
    case TENSORS:
      if (items)
        return all_fit (kind, items->items, items->length);
      return kind == INTS && !parameter->needs_sequence && is_integer (value);
    case BOOL:
      return value.type == &wg_bool_type;
    case STR:
      return value.type == &wg_str_type;
    case DTYPE:
      return wg_value_to_dtype (value, &dtype, NULL);
    case DEVICE:
      return value.type == &wg_device_type || value.type == &wg_str_type
             || value.type == &wg_int_type;
    case GENERATOR:
      return value.type == &wg_generator_type;
    default:
      return TRUE;
    }
}

/* PyTorch also takes NumPy's spellings. */
static int
find_parameter (const WgSignature *self, const char *keyword)
{
  const char *usual = keyword;

  if (strcmp (keyword, "axis") == 0)
    usual = "dim";
  else if (strcmp (keyword, "keepdims") == 0)
    usual = "keepdim";

  for (int i = 0; i < self->count; i++)
    if (strcmp (self->parameters[i].name, usual) == 0)
      return i;
  return -1;
}

/* Explains the mismatch if there is a `why`, and is FALSE. It is a macro so that trying an overload
 * does not pay for translating the message. */
#define MISMATCH(...)                                                                              \
  ({                                                                                               \
    if (why)                                                                                       \
      g_string_append_printf (why, __VA_ARGS__);                                                   \
    FALSE;                                                                                         \
  })

static gboolean
place_arguments (const WgSignature *self, const WgCall *call, int skipped, WgArg *args,
                 GString *why)
{
  for (int i = 0; i < call->n_args; i++)
    {
      const Parameter *parameter = &self->parameters[i];

      if (i == self->n_positional)
        return MISMATCH (ngettext ("takes at most %d positional argument",
                                   "takes at most %d positional arguments", i - call->is_method),
                         i - call->is_method);
      args[i].value = call->args[i];
      if (parameter->takes_rest && all_fit (parameter->kind, call->args + i, call->n_args - i))
        {
          args[i].count = call->n_args - i;
          break;
        }
    }
  for (int i = 0; i < call->n_keywords; i++)
    {
      int at = find_parameter (self, call->keywords[i]);

      if (i == skipped)
        continue;
      if (at < 0)
        return MISMATCH (_ ("has no argument '%s'"), call->keywords[i]);
      if (wg_given (args[at]))
        return MISMATCH (_ ("got '%s' twice"), call->keywords[i]);
      args[at].value = call->args[call->n_args + i];
    }
  return TRUE;
}

gboolean
wg_signature_match (const WgSignature *self, const WgCall *call, int skipped, WgArg *args,
                    GString *why)
{
  memset (args, 0, self->count * sizeof *args);
  if (!place_arguments (self, call, skipped, args, why))
    return FALSE;
  for (int i = 0; i < self->count; i++)
    {
      const Parameter *parameter = &self->parameters[i];

      if (!wg_given (args[i]) && !parameter->default_text)
        return MISMATCH (_ ("needs '%s'"), parameter->name);
      if (args[i].value.type == &wg_none_type && parameter->takes_none)
        args[i].value = WG_NO_VALUE;
      if (wg_given (args[i]) && args[i].count == 0 && !fits (parameter, args[i].value))
        return MISMATCH (_ ("cannot take this %s as '%s'"), wg_value_type_name (args[i].value),
                         parameter->name);
    }
  return TRUE;
}

static WgTensor *
to_number (WgScope *s, WgValue value)
{
  WgTensor *x = wg_value_to_operand (s, value);

  return x->is_number ? x : wg_value_to_operand (s, wg_tensor_to_number (s, x));
}

static int64_t
to_integer (WgScope *s, WgValue value)
{
  return wg_value_is_integer (value) ? value.integer : wg_item_int (s, value.pointer);
}

static void
check_dense (WgScope *s, const WgCall *call, WgValue value)
{
  if (value.type == &wg_tensor_type && wg_tensor_is_sparse (value.pointer))
    wg_scope_fail (s, WG_ERROR_UNSUPPORTED,
                   _ ("%s does not take a sparse tensor. Call .to_dense() on it first."),
                   call->function->name);
}

static void
convert_list (WgScope *s, const WgCall *call, Kind kind, const WgValue *items, int count,
              WgArg *arg)
{
  arg->count = count;
  arg->integers = g_new0 (int64_t, count + 1);
  for (int i = 0; i < count && !s->error; i++)
    {
      check_dense (s, call, items[i]);
      if (kind == INTS)
        arg->integers[i] = to_integer (s, items[i]);
      else
        arg->tensors[i] = items[i].pointer;
    }
}

static void
convert (WgScope *s, Kind kind, WgArg *arg)
{
  WgValue value = arg->value;

  if (kind == TENSOR || kind == OPERAND)
    arg->tensor = wg_value_to_operand (s, value);
  else if (kind == NUMBER)
    arg->tensor = to_number (s, value);
  else if (kind == INT || kind == BOOL)
    arg->integer = to_integer (s, value);
  else if (kind == FLOAT)
    arg->real = wg_item_double (s, wg_value_to_operand (s, value));
  else if (kind == STR)
    arg->text = wg_str_text (value);
  else if (kind == DTYPE)
    wg_value_to_dtype (value, &arg->dtype, &s->error);
  else if (kind == DEVICE)
    wg_value_to_device (value, &arg->device, &s->error);
  else if (kind == GENERATOR)
    arg->generator = wg_value_get_generator (value);
}

static void
use_default (WgScope *s, const Parameter *parameter, WgArg *arg)
{
  double number = parameter->default_number;

  if (parameter->kind == INT || parameter->kind == BOOL)
    arg->integer = number;
  else if (parameter->kind == FLOAT)
    arg->real = number;
  else if (parameter->kind == STR)
    arg->text = parameter->default_text;
  else if (parameter->kind == INTS)
    convert_list (s, NULL, INTS, &wg_value_int (number), 1, arg);
  else
    arg->tensor = wg_int (s, number);
}

int
wg_signature_convert (const WgSignature *self, const WgCall *call, WgScope *s,
                      gboolean takes_sparse, WgArg *args)
{
  for (int i = 0; i < self->count && !s->error; i++)
    {
      const Parameter *parameter = &self->parameters[i];
      const WgSequence *items = wg_value_get_sequence (args[i].value);

      if (!takes_sparse || (parameter->kind != TENSOR && parameter->kind != OPERAND))
        check_dense (s, call, args[i].value);
      if (s->error || (!wg_given (args[i]) && parameter->takes_none))
        continue;
      if (!wg_given (args[i]))
        use_default (s, parameter, &args[i]);
      else if (parameter->kind != INTS && parameter->kind != TENSORS)
        convert (s, parameter->kind, &args[i]);
      else if (args[i].count > 0)
        convert_list (s, call, parameter->kind, call->args + i, args[i].count, &args[i]);
      else if (items)
        convert_list (s, call, parameter->kind, items->items, items->length, &args[i]);
      else
        convert_list (s, call, parameter->kind, &args[i].value, 1, &args[i]);
    }
  return self->count;
}
