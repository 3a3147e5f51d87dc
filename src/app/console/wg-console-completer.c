/* Proposes names after a dot, or when asked. */
#include "app/console/wg-console-completer.h"

#include "protocol/wg-console-messages.h"

#define WG_TYPE_CONSOLE_PROPOSAL (wg_console_proposal_get_type ())
G_DECLARE_FINAL_TYPE (WgConsoleProposal, wg_console_proposal, WG, CONSOLE_PROPOSAL, GObject)

struct _WgConsoleProposal
{
  GObject parent;
  char *word;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (WgConsoleProposal, wg_console_proposal, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_SOURCE_TYPE_COMPLETION_PROPOSAL, NULL))

static void
wg_console_proposal_finalize (GObject *object)
{
  g_free (WG_CONSOLE_PROPOSAL (object)->word);
  G_OBJECT_CLASS (wg_console_proposal_parent_class)->finalize (object);
}

static void
wg_console_proposal_class_init (WgConsoleProposalClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_console_proposal_finalize;
}

static void
wg_console_proposal_init (WgConsoleProposal *self)
{
}

struct _WgConsoleCompleter
{
  GObject parent;
  WgConnection *connection;
  GCancellable *extending;
  GtkSourceView *view; /* whose word is being extended */
};

static void provider_init (GtkSourceCompletionProviderInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (WgConsoleCompleter, wg_console_completer, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_SOURCE_TYPE_COMPLETION_PROVIDER,
                                                      provider_init))

static gboolean
starts_with_typed (void *proposal, void *typed)
{
  const char *word = WG_CONSOLE_PROPOSAL (proposal)->word;

  return g_str_has_prefix (word, typed) && !g_str_equal (word, typed);
}

static void
refilter (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
          GListModel *model)
{
  GtkCustomFilter *filter = gtk_custom_filter_new (
      starts_with_typed, gtk_source_completion_context_get_word (context), g_free);

  gtk_filter_list_model_set_filter (GTK_FILTER_LIST_MODEL (model), GTK_FILTER (filter));
  g_object_unref (filter);
}

/* Takes the task's reference. */
static void
on_words (WgConsoleCompleteReply *reply, const GError *error, void *user_data)
{
  g_autoptr (GTask) task = user_data;
  GListStore *proposals = g_list_store_new (WG_TYPE_CONSOLE_PROPOSAL);
  GListModel *model = G_LIST_MODEL (gtk_filter_list_model_new (G_LIST_MODEL (proposals), NULL));

  for (size_t i = 0; reply != NULL && i < reply->words.count; i++)
    {
      g_autoptr (WgConsoleProposal) proposal = g_object_new (WG_TYPE_CONSOLE_PROPOSAL, NULL);

      proposal->word = g_strdup (reply->words.items[i]);
      g_list_store_append (proposals, proposal);
    }
  g_task_return_pointer (task, model, g_object_unref);
}

static void
request_completions (WgConsoleCompleter *self, const GtkTextIter *end, GCancellable *cancellable,
                     void (*on_reply) (WgConsoleCompleteReply *, const GError *, void *),
                     void *user_data)
{
  GtkTextIter start = *end;

  gtk_text_iter_set_line_offset (&start, 0);

  g_autofree char *text = gtk_text_iter_get_text (&start, end);
  WgConsoleCompleteRequest request = { .text = text };

  wg_connection_request (self->connection, wg_console_complete_request, &request, cancellable, NULL,
                         on_reply, user_data);
}

/* Proposals appear when the user asks for them, and for a @word that follows a dot. */
static gboolean
is_wanted (GtkSourceCompletionContext *context, GtkTextIter word)
{
  return gtk_source_completion_context_get_activation (context)
             == GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED
         || (gtk_text_iter_backward_char (&word) && gtk_text_iter_get_char (&word) == '.');
}

static void
populate_async (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                GCancellable *cancellable, GAsyncReadyCallback callback, void *user_data)
{
  WgConsoleCompleter *self = WG_CONSOLE_COMPLETER (provider);
  GTask *task = g_task_new (self, cancellable, callback, user_data);
  GtkTextIter start;
  GtkTextIter end;

  g_task_set_task_data (task, g_object_ref (context), g_object_unref);

  /* The request stops at the word's start, so that the answer holds however the word changes. */
  if (self->connection && gtk_source_completion_context_get_bounds (context, &start, &end)
      && is_wanted (context, start))
    request_completions (self, &start, NULL, on_words, task);
  else
    on_words (NULL, NULL, task);
}

static GListModel *
populate_finish (GtkSourceCompletionProvider *provider, GAsyncResult *result, GError **error)
{
  GListModel *model = g_task_propagate_pointer (G_TASK (result), error);
  GtkSourceCompletionContext *context = g_task_get_task_data (G_TASK (result));

  if (model && gtk_source_completion_context_get_buffer (context))
    refilter (provider, context, model);
  return model;
}

static gboolean
is_trigger (GtkSourceCompletionProvider *provider, const GtkTextIter *iter, gunichar character)
{
  return character == '.';
}

static void
display (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
         GtkSourceCompletionProposal *proposal, GtkSourceCompletionCell *cell)
{
  gboolean is_word =
      gtk_source_completion_cell_get_column (cell) == GTK_SOURCE_COMPLETION_COLUMN_TYPED_TEXT;

  gtk_source_completion_cell_set_text (cell, is_word ? WG_CONSOLE_PROPOSAL (proposal)->word : NULL);
}

static void
activate (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
          GtkSourceCompletionProposal *proposal)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (gtk_source_completion_context_get_buffer (context));
  GtkTextIter start;
  GtkTextIter end;

  if (!gtk_source_completion_context_get_bounds (context, &start, &end))
    return;
  gtk_text_buffer_begin_user_action (buffer);
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_buffer_insert (buffer, &start, WG_CONSOLE_PROPOSAL (proposal)->word, -1);
  gtk_text_buffer_end_user_action (buffer);
}

static void
provider_init (GtkSourceCompletionProviderInterface *iface)
{
  iface->populate_async = populate_async;
  iface->populate_finish = populate_finish;
  iface->refilter = refilter;
  iface->is_trigger = is_trigger;
  iface->display = display;
  iface->activate = activate;
}

/* Types what all the words have in common. They are sorted, so that is what the first and the
 * last have in common. */
static void
on_extension (WgConsoleCompleteReply *reply, const GError *error, void *user_data)
{
  WgConsoleCompleter *self = user_data;

  if (reply == NULL || reply->words.count == 0)
    return;

  const char *first = reply->words.items[0];
  const char *last = reply->words.items[reply->words.count - 1];
  int64_t typed = reply->typed_bytes;
  int64_t common = 0;

  while (first[common] && g_utf8_get_char (first + common) == g_utf8_get_char (last + common))
    common = g_utf8_next_char (first + common) - first;

  GtkSourceView *view = self->view;
  if (typed < common && g_utf8_validate (first + typed, common - typed, NULL))
    gtk_text_buffer_insert_interactive_at_cursor (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)),
                                                  first + typed, common - typed, TRUE);
  if (reply->words.count > 1)
    gtk_source_completion_show (gtk_source_view_get_completion (view));
}

void
wg_console_completer_cancel (WgConsoleCompleter *self)
{
  g_cancellable_cancel (self->extending);
  g_clear_object (&self->extending);
}

void
wg_console_completer_extend (WgConsoleCompleter *self, GtkSourceView *view,
                             const GtkTextIter *cursor)
{
  wg_console_completer_cancel (self);
  self->view = view;
  self->extending = g_cancellable_new ();
  if (self->connection)
    request_completions (self, cursor, self->extending, on_extension, self);
}

void
wg_console_completer_set_connection (WgConsoleCompleter *self, WgConnection *connection)
{
  g_set_weak_pointer (&self->connection, connection);
}

static void
wg_console_completer_finalize (GObject *object)
{
  wg_console_completer_set_connection (WG_CONSOLE_COMPLETER (object), NULL);
  G_OBJECT_CLASS (wg_console_completer_parent_class)->finalize (object);
}

static void
wg_console_completer_class_init (WgConsoleCompleterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_console_completer_finalize;
}

static void
wg_console_completer_init (WgConsoleCompleter *self)
{
}
