/* The pickle machine, protocols 0 to 5: a stack, marks in it, and a memo of shared values. */
#include "formats/pickle/wg-pickle.h"

#include "formats/pickle/wg-pickle-opcodes.h"
#include "formats/store/wg-store-cursor.h"
#include "formats/wg-limits.h"

#define LONGEST_KEPT 4096
#define LONGEST_LINE 1024
#define SHARED_INTEGERS 256

/* An operation that fails sets @error, unless the pickle is simply malformed. */
typedef struct
{
  WgPickleHeap *heap;
  WgStoreCursor cursor;
  GPtrArray *stack; /* NULL stands for a mark */
  guint depth;      /* of the stack, whose array never shrinks */
  GPtrArray *memo;
  GPtrArray *ids;
  int level; /* the pickles around this one */
  WgPickled *integers[SHARED_INTEGERS];
  GError *error;
} Machine;

static gboolean
fail_slots (Machine *self)
{
  return wg_fail (&self->error, WG_ERROR_LIMIT,
                  _ ("The pickle keeps more than the limit of %d values at hand."),
                  WG_MAX_PICKLE_SLOTS);
}

static gboolean
push (Machine *self, WgPickled *value)
{
  if (self->depth == self->stack->len)
    g_ptr_array_add (self->stack, NULL);
  self->stack->pdata[self->depth++] = value;
  return self->depth <= WG_MAX_PICKLE_SLOTS || fail_slots (self);
}

/* The top @count values, unless a mark is among them. */
static WgPickled **
peek (Machine *self, guint count)
{
  for (guint i = 1; i <= count; i++)
    if (i > self->depth || self->stack->pdata[self->depth - i] == NULL)
      return NULL;
  return (WgPickled **) self->stack->pdata + self->depth - count;
}

static gboolean
drop (Machine *self, guint count)
{
  if (count > self->depth)
    return FALSE;
  self->depth -= count;
  return TRUE;
}

/* Takes the topmost mark out of the stack, and counts the values that were above it. */
static gboolean
unmark (Machine *self, guint *count)
{
  for (*count = 0; *count < self->depth; ++*count)
    if (self->stack->pdata[self->depth - 1 - *count] == NULL)
      {
        void **mark = &self->stack->pdata[self->depth - 1 - *count];

        memmove (mark, mark + 1, *count * sizeof *mark);
        return drop (self, 1);
      }
  return FALSE;
}

/* Replaces the top @count values with a container of them. */
static gboolean
collect (Machine *self, WgPickledKind kind, guint count)
{
  WgPickled *container = wg_pickle_heap_new_value (self->heap, kind);
  WgPickled **values = count > 0 ? peek (self, count) : NULL;

  if ((count > 0 && values == NULL) || (kind == WG_PICKLED_DICT && count % 2 != 0))
    return FALSE;
  wg_pickle_heap_append (self->heap, container, values, count);
  return drop (self, count) && push (self, container);
}

/* Moves the top @count values into the list, dict or object below them. */
static gboolean
extend (Machine *self, WgPickledKind kind, guint count)
{
  WgPickled **values = peek (self, count + 1);

  if (values == NULL || (kind == WG_PICKLED_DICT && count % 2 != 0))
    return FALSE;

  WgPickled *target = values[0];
  if (target->kind == WG_PICKLED_OBJECT)
    {
      WgPickled **part =
          &target->children[kind == WG_PICKLED_DICT ? WG_OBJECT_PAIRS : WG_OBJECT_ELEMENTS];

      target = *part = *part != NULL ? *part : wg_pickle_heap_new_value (self->heap, kind);
    }
  if (target->kind != kind)
    return FALSE;
  wg_pickle_heap_append (self->heap, target, values + 1, count);
  return drop (self, count);
}

/* Replaces a callable and its arguments with a record of the call. */
static gboolean
record_call (Machine *self)
{
  WgPickled **values = peek (self, 2);
  WgPickled *object = wg_pickle_heap_new_value (self->heap, WG_PICKLED_OBJECT);

  if (values == NULL || values[1]->kind != WG_PICKLED_TUPLE)
    return FALSE;
  wg_pickle_heap_append (self->heap, object, (WgPickled *[WG_OBJECT_PARTS]){ values[0], values[1] },
                         WG_OBJECT_PARTS);
  return drop (self, 2) && push (self, object);
}

static WgPickled *load (WgPickleHeap *heap, WgStore *store, int64_t *offset,
                        WgPickleContext *context, int level, GError **error);

/* joblib interrupts the pickle with an array's data: padding and bytes, or a pickle of objects. */
static WgPickled *
read_joblib_data (Machine *self, const WgPickled *state)
{
  WgPickled *data = wg_pickle_heap_new_value (self->heap, WG_PICKLED_BYTES);
  uint64_t padding = 0;

  if (!wg_joblib_measure (state, &data->length) || self->level == WG_MAX_PICKLE_WRAPPERS)
    return NULL;
  if (data->length < 0)
    return load (self->heap, self->cursor.store, &self->cursor.position, NULL, self->level + 1,
                 &self->error);
  if (wg_pickled_is (wg_pickled_lookup (state, "numpy_array_alignment_bytes"), WG_PICKLED_INT)
      && !wg_store_cursor_read_uint (&self->cursor, 1, &padding, &self->error))
    return NULL;
  data->offset = self->cursor.position + (int64_t) padding;
  if (!wg_store_cursor_skip (&self->cursor, (int64_t) padding, &self->error)
      || !wg_store_cursor_skip (&self->cursor, data->length, &self->error))
    return NULL;
  return data;
}

static gboolean
set_state (Machine *self)
{
  WgPickled **values = peek (self, 2);

  if (values == NULL)
    return FALSE;

  WgPickled *object = values[0];
  WgPickled *state = values[1];
  drop (self, 1);
  if (object->kind == WG_PICKLED_OBJECT)
    object->children[WG_OBJECT_STATE] = state;
  if (!g_str_equal (wg_pickled_get_callee (object), "NumpyArrayWrapper"))
    return TRUE;

  WgPickled *data = read_joblib_data (self, state);
  if (data == NULL || !push (self, data))
    return FALSE;
  return extend (self, WG_PICKLED_LIST, 1);
}

static gboolean
push_integer (Machine *self, WgPickledKind kind, int64_t integer)
{
  gboolean shared = kind == WG_PICKLED_INT && integer >= 0 && integer < SHARED_INTEGERS;
  WgPickled *value = shared && self->integers[integer] != NULL
                         ? self->integers[integer]
                         : wg_pickle_heap_new_value (self->heap, kind);

  value->integer = integer;
  if (shared)
    self->integers[integer] = value;
  return push (self, value);
}

static gboolean
push_real (Machine *self, double real)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, WG_PICKLED_FLOAT);

  value->real = real;
  return push (self, value);
}

static gboolean
push_named (Machine *self, WgPickledKind kind, const char *text)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, kind);

  value->text = text;
  return push (self, value);
}

static gboolean
push_global (Machine *self, const char *module, const char *name)
{
  if (module == NULL || name == NULL || strlen (module) + strlen (name) > LONGEST_LINE)
    return FALSE;

  size_t size = strlen (module) + strlen (name) + 2;
  char *text = wg_pickle_heap_alloc (self->heap, (int64_t) size);
  g_snprintf (text, size, "%s.%s", module, name);
  return push_named (self, WG_PICKLED_GLOBAL, text);
}

static gboolean
read_string (Machine *self, WgPickledKind kind, int64_t length)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, kind);
  char *text =
      length >= 0 && length <= LONGEST_KEPT ? wg_pickle_heap_alloc (self->heap, length + 1) : NULL;

  value->text = text;
  value->offset = self->cursor.position;
  value->length = length;
  return (text != NULL ? wg_store_cursor_read (&self->cursor, length, text, &self->error)
                       : wg_store_cursor_skip (&self->cursor, length, &self->error))
         && push (self, value);
}

/* Protocol 0 spells a string as a line with escapes, and Python 2's bytes also with quotes. */
static gboolean
read_escaped (Machine *self, WgPickledKind kind)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, kind);
  int64_t start = self->cursor.position;
  int64_t quote = kind == WG_PICKLED_BYTES ? 1 : 0;

  for (uint64_t byte = 0; byte != '\n';)
    if (!wg_store_cursor_read_uint (&self->cursor, 1, &byte, &self->error))
      return FALSE;

  int64_t end = self->cursor.position;
  value->escaped = TRUE;
  value->offset = start + quote;
  value->length = end - 1 - quote - value->offset;
  if (value->length < 0)
    return FALSE;
  if (value->length > LONGEST_KEPT)
    return push (self, value);

  /* A byte of Latin-1 takes at most two in UTF-8. */
  char *text = wg_pickle_heap_alloc (self->heap, 2 * value->length + 1);
  value->text = text;
  for (self->cursor.position = value->offset; self->cursor.position < end - 1 - quote;)
    {
      gunichar code;

      if (!wg_pickle_read_character (&self->cursor, value, &code, &self->error))
        return FALSE;
      if (kind == WG_PICKLED_TEXT)
        text += g_unichar_to_utf8 (code, text);
      else
        *text++ = (char) code;
    }
  self->cursor.position = end;
  return push (self, value);
}

/* An integer of more than 64 bits, which was spelled from @start up to the cursor. */
static gboolean
push_huge_integer (Machine *self, int64_t start)
{
  WgPickled *value = wg_pickle_heap_new_value (self->heap, WG_PICKLED_OTHER);

  value->text = "int";
  value->offset = start;
  value->length = self->cursor.position - start;
  return push (self, value);
}

static gboolean
read_long (Machine *self, int64_t length)
{
  int64_t start = self->cursor.position;
  uint64_t bits;

  if (length > 8)
    return wg_store_cursor_skip (&self->cursor, length, &self->error)
           && push_huge_integer (self, start);
  return wg_store_cursor_read_uint (&self->cursor, (int) length, &bits, &self->error)
         && push_integer (self, WG_PICKLED_INT, wg_extend_sign (bits, (int) length));
}

static gboolean
read_line (Machine *self, char *line)
{
  for (int i = 0;
       i < LONGEST_LINE && wg_store_cursor_read (&self->cursor, 1, &line[i], &self->error); i++)
    if (line[i] == '\n')
      {
        line[i] = '\0';
        return TRUE;
      }
  return FALSE;
}

static gboolean
remember (Machine *self, uint64_t slot)
{
  WgPickled **top = peek (self, 1);

  if (slot >= WG_MAX_PICKLE_SLOTS)
    return fail_slots (self);

  /* Writers number the slots in order; a far one would only waste memory. */
  if (top == NULL || slot > self->memo->len + (uint64_t) LONGEST_KEPT)
    return FALSE;
  g_ptr_array_set_size (self->memo, (int) MAX (self->memo->len, slot + 1));
  self->memo->pdata[slot] = *top;
  return TRUE;
}

static gboolean
recall (Machine *self, uint64_t slot)
{
  return slot < self->memo->len && self->memo->pdata[slot] != NULL
         && push (self, self->memo->pdata[slot]);
}

/* The opcodes whose operand is a line of text. */
static gboolean
run_textual (Machine *self, Opcode opcode)
{
  char line[LONGEST_LINE];
  char second[LONGEST_LINE];
  int64_t start = self->cursor.position;
  gint64 integer;

  if (!read_line (self, line))
    return FALSE;
  if (opcode == GLOBAL)
    return read_line (self, second) && push_global (self, line, second);
  if (opcode == FLOAT)
    return push_real (self, g_ascii_strtod (line, NULL));

  line[strcspn (line, "L")] = '\0';
  if (!g_ascii_string_to_signed (line, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return opcode == LONG && push_huge_integer (self, start);
  if (opcode == GET || opcode == PUT)
    return opcode == GET ? recall (self, integer) : remember (self, integer);
  return push_integer (
      self, g_str_equal (line, "00") || g_str_equal (line, "01") ? WG_PICKLED_BOOL : WG_PICKLED_INT,
      integer);
}

/* The opcodes that take the values above the topmost mark. */
static gboolean
run_marked (Machine *self, Opcode opcode)
{
  guint count;

  if (!unmark (self, &count))
    return FALSE;
  switch (opcode)
    {
    case TUPLE:
      return collect (self, WG_PICKLED_TUPLE, count);
    case DICT:
      return collect (self, WG_PICKLED_DICT, count);
    case LIST:
    case FROZENSET:
      return collect (self, WG_PICKLED_LIST, count);
    case APPENDS:
    case ADDITEMS:
      return extend (self, WG_PICKLED_LIST, count);
    case SETITEMS:
      return extend (self, WG_PICKLED_DICT, count);
    case OBJ:
      return count > 0 && collect (self, WG_PICKLED_TUPLE, count - 1) && record_call (self);
    default:
      return drop (self, count);
    }
}

/* Calls a class that is named after its arguments. */
static gboolean
instantiate (Machine *self)
{
  if (!run_marked (self, TUPLE))
    return FALSE;

  WgPickled *arguments = *peek (self, 1);
  return drop (self, 1) && run_textual (self, GLOBAL) && push (self, arguments)
         && record_call (self);
}

/* The opcodes that work on the top of the stack. */
static gboolean
run_on_top (Machine *self, Opcode opcode)
{
  WgPickled **top = peek (self, opcode == STACK_GLOBAL ? 2 : 1);

  if (top == NULL)
    return FALSE;
  if (opcode == DUP)
    return push (self, top[0]);
  if (opcode == BINPERSID)
    {
      if (self->ids != NULL)
        g_ptr_array_add (self->ids, top[0]);
      return collect (self, WG_PICKLED_PERSISTENT, 1);
    }

  const char *module = wg_pickled_get_text (top[0]);
  const char *name = wg_pickled_get_text (top[1]);
  return drop (self, 2) && push_global (self, module, name);
}

static gboolean
run (Machine *self, Opcode opcode, uint64_t operand)
{
  union
  {
    uint64_t bits;
    double real;
  } swapped = { .bits = GUINT64_SWAP_LE_BE (operand) };

  switch (opcode)
    {
    case PROTO:
    case FRAME:
    case READONLY_BUFFER:
      return TRUE;
    case MARK:
      return push (self, NULL);
    case POP:
      return drop (self, 1);
    case NONE:
      return push_integer (self, WG_PICKLED_NONE, 0);
    case NEWTRUE:
    case NEWFALSE:
      return push_integer (self, WG_PICKLED_BOOL, opcode == NEWTRUE);
    case BININT:
      return push_integer (self, WG_PICKLED_INT, wg_extend_sign (operand, 4));
    case BININT1:
    case BININT2:
      return push_integer (self, WG_PICKLED_INT, (int64_t) operand);
    case LONG1:
    case LONG4:
      return read_long (self, (int64_t) operand);
    case BINFLOAT:
      return push_real (self, swapped.real);
    case BINUNICODE:
    case SHORT_BINUNICODE:
    case BINUNICODE8:
      return read_string (self, WG_PICKLED_TEXT, (int64_t) operand);
    case BINSTRING:
    case SHORT_BINSTRING:
    case BINBYTES:
    case SHORT_BINBYTES:
    case BINBYTES8:
    case BYTEARRAY8:
      return read_string (self, WG_PICKLED_BYTES, (int64_t) operand);
    case UNICODE:
      return read_escaped (self, WG_PICKLED_TEXT);
    case STRING:
      return read_escaped (self, WG_PICKLED_BYTES);
    case PERSID:
      return read_escaped (self, WG_PICKLED_TEXT) && run_on_top (self, BINPERSID);
    case INST:
      return instantiate (self);
    case EXT1:
    case EXT2:
    case EXT4:
    case NEXT_BUFFER:
      return push_named (self, WG_PICKLED_OTHER, "object");
    case EMPTY_TUPLE:
      return collect (self, WG_PICKLED_TUPLE, 0);
    case TUPLE1:
    case TUPLE2:
    case TUPLE3:
      return collect (self, WG_PICKLED_TUPLE, opcode - TUPLE1 + 1);
    case EMPTY_LIST:
    case EMPTY_SET:
      return collect (self, WG_PICKLED_LIST, 0);
    case EMPTY_DICT:
      return collect (self, WG_PICKLED_DICT, 0);
    case APPEND:
      return extend (self, WG_PICKLED_LIST, 1);
    case SETITEM:
      return extend (self, WG_PICKLED_DICT, 2);
    case REDUCE:
    case NEWOBJ:
      return record_call (self);
    case NEWOBJ_EX:
      return drop (self, 1) && record_call (self);
    case BUILD:
      return set_state (self);
    case BINGET:
    case LONG_BINGET:
      return recall (self, operand);
    case BINPUT:
    case LONG_BINPUT:
      return remember (self, operand);
    case MEMOIZE:
      return remember (self, self->memo->len);
    case DUP:
    case BINPERSID:
    case STACK_GLOBAL:
      return run_on_top (self, opcode);
    case GLOBAL:
    case FLOAT:
    case INT:
    case LONG:
    case GET:
    case PUT:
      return run_textual (self, opcode);
    case TUPLE:
    case DICT:
    case LIST:
    case FROZENSET:
    case APPENDS:
    case ADDITEMS:
    case SETITEMS:
    case OBJ:
    case POP_MARK:
      return run_marked (self, opcode);
    default:
      return FALSE;
    }
}

static WgPickled *
load (WgPickleHeap *heap, WgStore *store, int64_t *offset, WgPickleContext *context, int level,
      GError **error)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();
  g_autoptr (GPtrArray) memo = g_ptr_array_new ();
  Machine self = { .heap = heap,
                   .cursor = { .store = store, .position = *offset },
                   .stack = stack,
                   .memo = memo,
                   .level = level };
  uint64_t opcode;
  uint64_t operand = 0;

  if (context != NULL)
    {
      self.ids = context->ids;
      self.memo = context->memo != NULL ? context->memo : memo;
    }
  while (wg_pickle_heap_step (heap, &self.error)
         && wg_store_cursor_read_uint (&self.cursor, 1, &opcode, &self.error)
         && (operand_sizes[opcode] == 0
             || wg_store_cursor_read_uint (&self.cursor, operand_sizes[opcode], &operand,
                                           &self.error)))
    {
      *offset = self.cursor.position;
      if (opcode == STOP && peek (&self, 1) != NULL)
        return *peek (&self, 1);
      if (!run (&self, opcode, operand))
        break;
    }
  if (self.error == NULL)
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("The pickle is damaged near its byte %lld."),
                         (long long) *offset);
  g_propagate_error (error, self.error);
  return NULL;
}

WgPickled *
wg_pickle_load (WgPickleHeap *heap, WgStore *store, int64_t *offset, WgPickleContext *context,
                GError **error)
{
  return load (heap, store, offset, context, 0, error);
}
