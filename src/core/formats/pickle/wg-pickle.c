/* The pickle machine, protocols 0 to 5: a stack, marks in it, and a memo of shared values. */
#include "formats/pickle/wg-pickle-machine.h"

#include "formats/wg-limits.h"

/* Writers number the memo's slots in order. A slot further ahead than this would waste memory. */
#define LONGEST_MEMO_GAP 4096

static gboolean
fail_slots (WgUnpickler *self)
{
  return wg_fail (&self->error, WG_ERROR_LIMIT,
                  _ ("The pickle keeps more than the limit of %d values at hand."),
                  WG_MAX_PICKLE_SLOTS);
}

gboolean
wg_unpickler_push (WgUnpickler *self, WgPickled *value)
{
  if (self->depth == self->stack->len)
    g_ptr_array_add (self->stack, NULL);
  self->stack->pdata[self->depth++] = value;
  if (self->depth > WG_MAX_PICKLE_SLOTS)
    return fail_slots (self);
  return TRUE;
}

/* The top @count values, unless a mark is among them. */
static WgPickled **
peek (WgUnpickler *self, guint count)
{
  for (guint i = 1; i <= count; i++)
    if (i > self->depth || self->stack->pdata[self->depth - i] == NULL)
      return NULL;
  return (WgPickled **) self->stack->pdata + self->depth - count;
}

static gboolean
drop (WgUnpickler *self, guint count)
{
  if (count > self->depth)
    return FALSE;
  self->depth -= count;
  return TRUE;
}

/* Takes the topmost mark out of the stack, and counts the values that were above it. */
static gboolean
unmark (WgUnpickler *self, guint *count)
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
collect (WgUnpickler *self, WgPickledKind kind, guint count)
{
  WgPickled *container = wg_pickle_heap_new_value (self->heap, kind);
  WgPickled **values = count > 0 ? peek (self, count) : NULL;

  if ((count > 0 && values == NULL) || (kind == WG_PICKLED_DICT && count % 2 != 0))
    return FALSE;
  wg_pickle_heap_append (self->heap, container, values, count);
  return drop (self, count) && wg_unpickler_push (self, container);
}

/* Moves the top @count values into the list, dict or object below them. */
static gboolean
extend (WgUnpickler *self, WgPickledKind kind, guint count)
{
  WgPickled **values = peek (self, count + 1);

  if (values == NULL || (kind == WG_PICKLED_DICT && count % 2 != 0))
    return FALSE;

  WgPickled *target = values[0];
  if (target->kind == WG_PICKLED_OBJECT)
    {
      WgPickled **part =
          &target->children[kind == WG_PICKLED_DICT ? WG_OBJECT_PAIRS : WG_OBJECT_ELEMENTS];

      if (*part == NULL)
        *part = wg_pickle_heap_new_value (self->heap, kind);
      target = *part;
    }
  if (target->kind != kind)
    return FALSE;
  wg_pickle_heap_append (self->heap, target, values + 1, count);
  return drop (self, count);
}

/* Replaces a callable and its arguments with a record of the call. */
static gboolean
record_call (WgUnpickler *self)
{
  WgPickled **values = peek (self, 2);
  WgPickled *object = wg_pickle_heap_new_value (self->heap, WG_PICKLED_OBJECT);

  if (values == NULL || values[1]->kind != WG_PICKLED_TUPLE)
    return FALSE;
  wg_pickle_heap_append (self->heap, object, (WgPickled *[WG_OBJECT_PARTS]){ values[0], values[1] },
                         WG_OBJECT_PARTS);
  return drop (self, 2) && wg_unpickler_push (self, object);
}

static WgPickled *load (WgPickleHeap *heap, WgStore *store, int64_t *offset,
                        WgPickleContext *context, int level, GError **error);

/* joblib writes an array's data in the middle of the pickle, right after the @state that describes
 * it. They are padding and then bytes, or another pickle if the array holds objects. */
static WgPickled *
read_joblib_data (WgUnpickler *self, const WgPickled *state)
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
set_state (WgUnpickler *self)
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
  if (data == NULL || !wg_unpickler_push (self, data))
    return FALSE;
  return extend (self, WG_PICKLED_LIST, 1);
}

static gboolean
remember (WgUnpickler *self, uint64_t slot)
{
  WgPickled **top = peek (self, 1);

  if (slot >= WG_MAX_PICKLE_SLOTS)
    return fail_slots (self);

  if (top == NULL || slot > self->memo->len + (uint64_t) LONGEST_MEMO_GAP)
    return FALSE;
  g_ptr_array_set_size (self->memo, (int) MAX (self->memo->len, slot + 1));
  self->memo->pdata[slot] = *top;
  return TRUE;
}

static gboolean
recall (WgUnpickler *self, uint64_t slot)
{
  return slot < self->memo->len && self->memo->pdata[slot] != NULL
         && wg_unpickler_push (self, self->memo->pdata[slot]);
}

/* GET and PUT spell the memo's slot as a line of text. */
static gboolean
read_slot (WgUnpickler *self, gint64 *slot)
{
  char line[WG_PICKLE_LONGEST_LINE];

  return wg_unpickler_read_line (self, line)
         && g_ascii_string_to_signed (line, 10, G_MININT64, G_MAXINT64, slot, NULL);
}

/* The opcodes that take the values above the topmost mark. */
static gboolean
run_marked (WgUnpickler *self, Opcode opcode)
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

/* INST calls a class, whose name follows the opcode, with the values above the mark. */
static gboolean
instantiate (WgUnpickler *self)
{
  if (!run_marked (self, TUPLE))
    return FALSE;

  WgPickled *arguments = *peek (self, 1);
  return drop (self, 1) && wg_unpickler_push_literal (self, GLOBAL, 0)
         && wg_unpickler_push (self, arguments) && record_call (self);
}

/* The opcodes that work on the top of the stack. */
static gboolean
run_on_top (WgUnpickler *self, Opcode opcode)
{
  WgPickled **top = peek (self, opcode == STACK_GLOBAL ? 2 : 1);

  if (top == NULL)
    return FALSE;
  if (opcode == DUP)
    return wg_unpickler_push (self, top[0]);
  if (opcode == BINPERSID)
    {
      if (self->ids != NULL)
        g_ptr_array_add (self->ids, top[0]);
      return collect (self, WG_PICKLED_PERSISTENT, 1);
    }

  const char *module = wg_pickled_get_text (top[0]);
  const char *name = wg_pickled_get_text (top[1]);
  return drop (self, 2) && wg_unpickler_push_global (self, module, name);
}

static gboolean
run (WgUnpickler *self, Opcode opcode, uint64_t operand)
{
  gint64 slot;

  switch (opcode)
    {
    case PROTO:
    case FRAME:
    case READONLY_BUFFER:
      return TRUE;
    case MARK:
      return wg_unpickler_push (self, NULL);
    case POP:
      return drop (self, 1);
    case PERSID:
      return wg_unpickler_push_literal (self, UNICODE, 0) && run_on_top (self, BINPERSID);
    case INST:
      return instantiate (self);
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
    case NEWOBJ_EX: /* Its keyword arguments are dropped. */
      return drop (self, 1) && record_call (self);
    case BUILD:
      return set_state (self);
    case GET:
      return read_slot (self, &slot) && recall (self, slot);
    case BINGET:
    case LONG_BINGET:
      return recall (self, operand);
    case PUT:
      return read_slot (self, &slot) && remember (self, slot);
    case BINPUT:
    case LONG_BINPUT:
      return remember (self, operand);
    case MEMOIZE:
      return remember (self, self->memo->len);
    case DUP:
    case BINPERSID:
    case STACK_GLOBAL:
      return run_on_top (self, opcode);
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
      return wg_unpickler_push_literal (self, opcode, operand);
    }
}

/* Reads the next opcode, and the number that follows it if it has one. */
static gboolean
fetch (WgUnpickler *self, uint64_t *opcode, uint64_t *operand)
{
  if (!wg_pickle_heap_step (self->heap, &self->error)
      || !wg_store_cursor_read_uint (&self->cursor, 1, opcode, &self->error))
    return FALSE;
  if (operand_sizes[*opcode] == 0)
    return TRUE;
  return wg_store_cursor_read_uint (&self->cursor, operand_sizes[*opcode], operand, &self->error);
}

static WgPickled *
load (WgPickleHeap *heap, WgStore *store, int64_t *offset, WgPickleContext *context, int level,
      GError **error)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();
  g_autoptr (GPtrArray) memo = g_ptr_array_new ();
  WgUnpickler self = { .heap = heap,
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
  while (fetch (&self, &opcode, &operand))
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
