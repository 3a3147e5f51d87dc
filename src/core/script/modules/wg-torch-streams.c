/* torch.cuda's streams and events, and the contexts that select a stream or a GPU. */
#include "script/modules/wg-cuda.h"

/* A torch.cuda.Stream, or a context for `with` that selects a stream or a GPU. */
typedef struct
{
  WgObject object;
  WgDevice *gpu;    /* NULL in a context that selects nothing */
  WgStream *stream; /* NULL for the default one */
} Stream;

typedef struct
{
  WgObject object;
  WgDevice *gpu; /* NULL until it is first recorded */
  WgEvent *event;
  gboolean timing;
} Event;

/* What a `with` block will restore. */
typedef struct
{
  int gpu; /* a gpu_number */
  WgStream *stream;
} Selection;

static const WgType stream_type;
static const WgType event_type;
static const WgType stream_context_type;
static const WgType device_context_type;
static _Thread_local GSList *outer_selections;

static WgValue
stream_new (const WgType *type, WgDevice *gpu, WgStream *stream)
{
  Stream *self = wg_object_new (type, sizeof *self);

  self->gpu = gpu;
  self->stream = stream;
  return wg_value_object (self);
}

static gboolean
to_object (WgValue value, const WgType *type, void *result, GError **error)
{
  *(void **) result = value.pointer;
  if (value.type != type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be %s, not %s"), type->name,
                           wg_value_type_name (value));
  return TRUE;
}

static gboolean
to_stream (WgValue value, void *result, GError **error)
{
  return to_object (value, &stream_type, result, error);
}

static gboolean
to_event (WgValue value, void *result, GError **error)
{
  return to_object (value, &event_type, result, error);
}

static gboolean
record (Event *self, const Stream *on, GError **error)
{
  const WgStreamTable *table = on->gpu->backend->streams;

  if (self->gpu && self->gpu != on->gpu)
    return wg_raise_false (error, WG_RAISE_RUNTIME,
                           _ ("the event belongs to %s, but the stream to %s"), self->gpu->id,
                           on->gpu->id);
  if (self->gpu == NULL)
    {
      self->event = table->event_new (on->gpu->index, error);
      if (self->event == NULL)
        return FALSE;
    }
  self->gpu = on->gpu;
  return table->event_record (on->gpu->index, self->event, on->stream, error);
}

/* A new event that was recorded on @stream. */
static WgValue
mark (const Stream *stream, GError **error)
{
  g_auto (WgValue) event = wg_value_object (wg_object_new (&event_type, sizeof (Event)));

  return record (event.pointer, stream, error) ? wg_value_steal (&event) : WG_NO_VALUE;
}

/* Makes later work on @stream wait for @event. One that was never recorded holds nothing up. */
static WgValue
make_wait (const Stream *stream, const Event *event, GError **error)
{
  const WgDevice *gpu = stream->gpu;

  if (event->gpu == NULL)
    return WG_NONE;
  return wg_value_done (
      gpu->backend->streams->stream_wait (gpu->index, stream->stream, event->event, error));
}

static WgValue
is_done (const Event *self, GError **error)
{
  gboolean done = TRUE;

  if (self->gpu
      && !self->gpu->backend->streams->event_query (self->gpu->index, self->event, &done, error))
    return WG_NO_VALUE;
  return wg_value_bool (done);
}

static WgValue
event_construct (const WgCall *call, GError **error)
{
  gboolean timing = FALSE;
  gboolean blocking;

  if (!wg_call_parse (call, error, "| b:enable_timing b:blocking", &timing, &blocking)
      || !wg_value_get_gpu (WG_NONE, error))
    return WG_NO_VALUE;

  Event *self = wg_object_new (&event_type, sizeof *self);
  self->timing = timing;
  return wg_value_object (self);
}

static WgValue
event_query (const WgCall *call, GError **error)
{
  Event *self;

  if (!wg_call_parse (call, error, "&", to_event, &self))
    return WG_NO_VALUE;
  return is_done (self, error);
}

/* Parses the arguments of an event's method whose stream defaults to the current one. */
static gboolean
parse_event_and_stream (const WgCall *call, Event **event, Stream *stream, GError **error)
{
  Stream current = { .gpu = wg_value_get_gpu (WG_NONE, error) };
  Stream *chosen = &current;

  if (current.gpu == NULL
      || !wg_call_parse (call, error, "& | &:stream", to_event, event, to_stream, &chosen))
    return FALSE;
  current.stream = wg_device_get_stream (current.gpu);
  *stream = *chosen;
  return TRUE;
}

static WgValue
event_record (const WgCall *call, GError **error)
{
  Event *self;
  Stream stream;

  if (!parse_event_and_stream (call, &self, &stream, error))
    return WG_NO_VALUE;
  return wg_value_done (record (self, &stream, error));
}

static WgValue
event_wait (const WgCall *call, GError **error)
{
  Event *self;
  Stream stream;

  if (!parse_event_and_stream (call, &self, &stream, error))
    return WG_NO_VALUE;
  return make_wait (&stream, self, error);
}

static WgValue
event_synchronize (const WgCall *call, GError **error)
{
  Event *self;

  if (!wg_call_parse (call, error, "&", to_event, &self))
    return WG_NO_VALUE;
  if (self->gpu == NULL)
    return WG_NONE;
  return wg_value_done (
      self->gpu->backend->streams->event_synchronize (self->gpu->index, self->event, error));
}

static gboolean
check_done (const Event *self, GError **error)
{
  WgValue done = is_done (self, error);

  if (done.type && !done.integer)
    return wg_raise_false (
        error, WG_RAISE_RUNTIME,
        _ ("both events must be completed; call torch.cuda.synchronize() first"));
  return done.type != NULL;
}

/* In milliseconds. */
static WgValue
event_elapsed_time (const WgCall *call, GError **error)
{
  Event *start;
  Event *end;
  double seconds;

  if (!wg_call_parse (call, error, "& &:end_event", to_event, &start, to_event, &end))
    return WG_NO_VALUE;
  if (!start->timing || !end->timing)
    return wg_raise (error, WG_RAISE_VALUE,
                     _ ("both events must be created with enable_timing=True"));
  if (start->gpu == NULL || start->gpu != end->gpu)
    return wg_raise (error, WG_RAISE_VALUE,
                     _ ("both events must have been recorded, on the same device"));
  if (!check_done (start, error) || !check_done (end, error))
    return WG_NO_VALUE;

  const WgDevice *gpu = start->gpu;
  if (!gpu->backend->streams->event_elapsed (gpu->index, start->event, end->event, &seconds, error))
    return WG_NO_VALUE;
  return wg_value_float (1000 * seconds);
}

static void
event_finalize (void *object)
{
  Event *self = object;

  if (self->gpu)
    self->gpu->backend->streams->event_free (self->gpu->index, self->event);
}

static const WgFunction event_methods[] = {
  { "elapsed_time", event_elapsed_time }, { "query", event_query }, { "record", event_record },
  { "synchronize", event_synchronize },   { "wait", event_wait },   { NULL },
};

static const WgType event_type = {
  .name = "torch.cuda.Event",
  WG_OBJECT_SLOTS,
  .methods = (const WgFunction *const[]){ event_methods, NULL },
  .construct = { .name = "Event", .run = event_construct },
  .finalize = event_finalize,
};

static WgValue
stream_construct (const WgCall *call, GError **error)
{
  WgDevice *gpu = wg_call_parse_gpu (call, error);

  if (gpu == NULL)
    return WG_NO_VALUE;

  WgStream *stream = wg_device_take_stream (gpu, error);
  return stream ? stream_new (&stream_type, gpu, stream) : WG_NO_VALUE;
}

static WgValue
stream_wait_event (const WgCall *call, GError **error)
{
  Stream *self;
  Event *event;

  if (!wg_call_parse (call, error, "& &:event", to_stream, &self, to_event, &event))
    return WG_NO_VALUE;
  return make_wait (self, event, error);
}

static WgValue
stream_wait_stream (const WgCall *call, GError **error)
{
  Stream *self;
  Stream *other;

  if (!wg_call_parse (call, error, "& &:stream", to_stream, &self, to_stream, &other))
    return WG_NO_VALUE;

  g_auto (WgValue) event = mark (other, error);
  if (event.type == NULL)
    return WG_NO_VALUE;
  return make_wait (self, event.pointer, error);
}

static WgValue
stream_record_event (const WgCall *call, GError **error)
{
  Event *event = NULL;
  Stream *self;

  if (!wg_call_parse (call, error, "& | &:event", to_stream, &self, to_event, &event))
    return WG_NO_VALUE;
  if (event == NULL)
    return mark (self, error);
  return record (event, self, error) ? wg_value_ref (wg_value_object (event)) : WG_NO_VALUE;
}

static WgValue
stream_synchronize (const WgCall *call, GError **error)
{
  Stream *self;

  return wg_value_done (
      wg_call_parse (call, error, "&", to_stream, &self)
      && self->gpu->backend->streams->stream_synchronize (self->gpu->index, self->stream, error));
}

static WgValue
stream_get_device (WgValue self, int data, GError **error)
{
  return wg_value_device (((Stream *) self.pointer)->gpu);
}

static WgValue
stream_binary (WgBinary op, WgValue left, WgValue right, GError **error)
{
  const Stream *a = left.pointer;
  const Stream *b = right.pointer;

  if (left.type != right.type || (op != WG_BINARY_EQ && op != WG_BINARY_NE))
    return WG_DECLINED;
  return wg_value_bool ((a->gpu == b->gpu && a->stream == b->stream) == (op == WG_BINARY_EQ));
}

static gboolean
stream_repr (WgValue value, GString *out, GError **error)
{
  const Stream *self = value.pointer;

  g_string_append_printf (out, "<torch.cuda.Stream device=%s cuda_stream=0x%llx>", self->gpu->id,
                          (unsigned long long) (uintptr_t) self->stream);
  return TRUE;
}

static void
select_stream (WgValue value, Selection selection)
{
  WgDevice *gpu = ((Stream *) value.pointer)->gpu;

  wg_device_set_current_gpu (selection.gpu);
  if (value.type != &device_context_type)
    wg_device_set_stream (gpu, selection.stream);
}

static WgValue
context_enter (WgValue value, GError **error)
{
  const Stream *self = value.pointer;

  if (self->gpu)
    {
      Selection outer = { .gpu = wg_device_get_current_gpu (),
                          .stream = wg_device_get_stream (self->gpu) };

      outer_selections = g_slist_prepend (outer_selections, g_memdup2 (&outer, sizeof outer));
      select_stream (value, (Selection){ .gpu = self->gpu->gpu_number, .stream = self->stream });
    }
  return value.type == &stream_type ? wg_value_ref (value) : WG_NONE;
}

static void
context_exit (WgValue value)
{
  if (((Stream *) value.pointer)->gpu)
    {
      g_autofree Selection *outer = outer_selections->data;

      outer_selections = g_slist_delete_link (outer_selections, outer_selections);
      select_stream (value, *outer);
    }
}

#define CONTEXT_SLOTS WG_OBJECT_SLOTS, .enter = context_enter, .exit = context_exit

static const WgFunction stream_methods[] = {
  { "record_event", stream_record_event },
  { "synchronize", stream_synchronize },
  { "wait_event", stream_wait_event },
  { "wait_stream", stream_wait_stream },
  { NULL },
};

static const WgNativeProperty stream_properties[] = { { "device", stream_get_device }, { NULL } };

static const WgType stream_type = {
  .name = "torch.cuda.Stream",
  CONTEXT_SLOTS,
  .methods = (const WgFunction *const[]){ stream_methods, NULL },
  .properties = stream_properties,
  .construct = { .name = "Stream", .run = stream_construct },
  .binary = stream_binary,
  .repr = stream_repr,
};

static const WgType stream_context_type = { .name = "torch.cuda.StreamContext", CONTEXT_SLOTS };
static const WgType device_context_type = { .name = "torch.cuda.device", CONTEXT_SLOTS };

static WgValue
cuda_stream (const WgCall *call, GError **error)
{
  Stream nothing = { 0 };
  Stream *stream = &nothing;

  if (!wg_call_parse (call, error, "| &:stream", to_stream, &stream))
    return WG_NO_VALUE;
  return stream_new (&stream_context_type, stream->gpu, stream->stream);
}

static WgValue
cuda_set_stream (const WgCall *call, GError **error)
{
  Stream *stream;

  if (!wg_call_parse (call, error, "&:stream", to_stream, &stream))
    return WG_NO_VALUE;
  select_stream (wg_value_object (stream),
                 (Selection){ .gpu = stream->gpu->gpu_number, .stream = stream->stream });
  return WG_NONE;
}

static WgValue
cuda_current_stream (const WgCall *call, GError **error)
{
  WgDevice *gpu = wg_call_parse_gpu (call, error);

  return gpu ? stream_new (&stream_type, gpu, wg_device_get_stream (gpu)) : WG_NO_VALUE;
}

static WgValue
cuda_default_stream (const WgCall *call, GError **error)
{
  WgDevice *gpu = wg_call_parse_gpu (call, error);

  return gpu ? stream_new (&stream_type, gpu, NULL) : WG_NO_VALUE;
}

static WgValue
cuda_device (const WgCall *call, GError **error)
{
  WgDevice *gpu = wg_call_parse_gpu (call, error);

  return gpu ? stream_new (&device_context_type, gpu, NULL) : WG_NO_VALUE;
}

void
wg_cuda_fill_streams (WgModule *cuda)
{
  static const WgFunction functions[] = {
    { "current_stream", cuda_current_stream },
    { "default_stream", cuda_default_stream },
    { "device", cuda_device },
    { "set_stream", cuda_set_stream },
    { "stream", cuda_stream },
    { NULL },
  };

  wg_module_add_functions (cuda, functions);
  wg_module_add (cuda, "Event", wg_value_class (&event_type));
  wg_module_add (cuda, "Stream", wg_value_class (&stream_type));
}
