/* The viewer's commands that take something out of it: text, a picture or a slice. */
#include "app/tensors/viewer/wg-painter.h"
#include "app/tensors/viewer/wg-viewer-private.h"
#include "app/wg-compat.h"
#include "base/wg-saver.h"
#include "base/wg-text.h"
#include "plot/wg-export.h"
#include "plot/wg-heatmap-row.h"

#define PNG_SCALE 2
#define LONGEST_NAME 80

/* A save that is under way. It outlives the view, and even the window. */
typedef struct
{
  WgWorkspace *workspace; /* weak */
  char *path;
  WgHeatmapRow row;
  WgPicture picture;
  WgSaver *saver; /* for a slice that comes from a host */
  GCancellable *request;
} Save;

static Save *
save_new (WgViewer *viewer, GVariant *path)
{
  Save *self = g_new0 (Save, 1);

  g_set_weak_pointer (&self->workspace, viewer->workspace);
  self->path = g_variant_dup_bytestring (path, NULL);
  return self;
}

static void
save_end (Save *self, const GError *error)
{
  g_autofree char *name = g_filename_display_basename (self->path);

  if (self->workspace != NULL && error != NULL)
    wg_workspace_toast (self->workspace, "%s", error->message);
  else if (self->workspace != NULL)
    wg_workspace_toast (self->workspace, _ ("Saved “%s”"), name);

  for (int i = 0; i < self->row.count; i++)
    wg_heatmap_release (&self->row.heatmaps[i]);
  g_free ((char *) self->row.title);
  g_free ((char *) self->row.caption);
  wg_request_slot_clear (&self->request);
  g_clear_pointer (&self->saver, wg_saver_free);
  g_clear_weak_pointer (&self->workspace);
  g_free (self->path);
  g_free (self);
}

static void
write_out (GTask *task, void *source, void *data, GCancellable *cancellable)
{
  Save *save = data;
  GError *error = NULL;

  if (save->saver != NULL ? wg_saver_commit (save->saver, &error)
                          : wg_export_picture (&save->picture, save->path, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_written (GObject *source, GAsyncResult *result, void *save)
{
  g_autoptr (GError) error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  save_end (save, error);
}

static void
write_in_thread (Save *save)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_written, save);

  g_task_set_task_data (task, save, NULL);
  g_task_run_in_thread (task, write_out);
}

static gboolean
has_pictures (WgViewer *self)
{
  for (int pane = 0; pane < WG_N_PANES; pane++)
    {
      WgCanvas *canvas = wg_viewer_get_canvas (self, pane);

      if (gtk_widget_get_visible (GTK_WIDGET (canvas))
          && !wg_grid_cache_has_picture (wg_canvas_get_cache (canvas)))
        return FALSE;
    }
  return TRUE;
}

/* What makes the server refuse a @path that either side is read from. A remote host is asked too,
 * since it may share this machine's folders. The result points into @inputs. */
static WgOverwrite
describe_overwrite (WgViewer *self, const char *path, WgTensorId inputs[2])
{
  WgOverwrite overwrite = { .path = path, .inputs = { .items = inputs } };

  if (self->row->tensor != NULL)
    inputs[overwrite.inputs.count++] = self->row->tensor->id;
  if (self->row->reference != NULL)
    inputs[overwrite.inputs.count++] = self->row->reference->id;
  return overwrite;
}

/* For a request after which the window itself writes the file. */
static void
on_ready_to_write (WgNothing *reply, const GError *error, void *save)
{
  if (reply == NULL)
    save_end (save, error);
  else
    write_in_thread (save);
}

/* Each pane is drawn at its size on the screen, so the picture shows just what the window does. */
static void
export_picture_path (GSimpleAction *action, GVariant *path, void *user_data)
{
  WgViewer *self = user_data;
  GtkWidget *active = GTK_WIDGET (wg_viewer_get_active_canvas (self));
  const WgTensorRef *tensor = wg_viewer_get_tensor (self);
  Save *save;
  double width;
  double height;

  if (!has_pictures (self))
    {
      wg_workspace_toast (self->workspace,
                          _ ("Nothing was saved, because the picture is not ready"));
      return;
    }
  save = save_new (self, path);
  for (int pane = 0; pane < WG_N_PANES; pane++)
    if (gtk_widget_get_visible (GTK_WIDGET (wg_viewer_get_canvas (self, pane))))
      {
        WgHeatmap *heatmap = &save->row.heatmaps[save->row.count++];

        *heatmap = wg_canvas_get_heatmap (wg_viewer_get_canvas (self, pane));
        heatmap->pixel_scale = PNG_SCALE;
        wg_heatmap_retain (heatmap);
      }
  save->row.title = g_strdup (self->row->name);
  save->row.caption =
      self->row->diff != NULL
          ? g_strdup (gtk_label_get_label (self->sentence_label))
          : wg_heatmap_describe (&save->row.heatmaps[0], tensor->dtype, tensor->shape);
  wg_heatmap_row_get_size (&save->row, gtk_widget_get_width (active),
                           gtk_widget_get_height (active), &width, &height);
  save->picture = (WgPicture){ .width = (int) width,
                               .height = (int) height,
                               .scale = PNG_SCALE,
                               .draw = wg_heatmap_row_draw,
                               .user_data = &save->row };

  WgTensorId inputs[2];
  WgOverwrite overwrite = describe_overwrite (self, save->path, inputs);

  if (!g_file_test (save->path, G_FILE_TEST_EXISTS))
    write_in_thread (save);
  else
    wg_connection_request (wg_tensor_ref_get_connection (tensor), wg_view_check_output_request,
                           &overwrite, wg_request_slot_renew (&save->request), NULL,
                           on_ready_to_write, save);
}

static void
on_slice_saved (WgNothing *reply, const GError *error, void *save)
{
  save_end (save, error);
}

static void
on_slice_bytes (WgViewDownloadPart *part, double fraction, void *user_data)
{
  Save *save = user_data;
  g_autoptr (GError) error = NULL;

  if (part != NULL && part->bytes.size > 0
      && !wg_saver_write (save->saver, part->bytes.data, part->bytes.size, &error))
    save_end (save, error);
}

/* The selection if there is one, or else the whole view. */
static WgView
get_slice (const WgViewState *view_state)
{
  WgView part;

  return wg_view_state_get_part (view_state, &view_state->selection, &part) ? part
                                                                            : view_state->view;
}

static void
export_slice_path (GSimpleAction *action, GVariant *path, void *user_data)
{
  WgViewer *self = user_data;
  const WgTensorRef *tensor = wg_viewer_get_tensor (self);
  WgView slice = get_slice (self->view_state);
  Save *save = save_new (self, path);
  gboolean as_csv = wg_text_has_extension (save->path, ".csv");
  g_autoptr (GError) error = NULL;

  if (!as_csv && !wg_text_has_extension (save->path, ".npy"))
    g_set_error_literal (&error, WG_ERROR, WG_ERROR_USAGE,
                         _ ("The name of a slice must end in .npy or .csv."));
  else if (wg_host_get_name (tensor->host) != NULL)
    save->saver = wg_saver_new (save->path, &error);
  if (error != NULL)
    {
      save_end (save, error);
      return;
    }

  WgConnection *connection = wg_tensor_ref_get_connection (tensor);
  WgViewTarget target = wg_tensor_ref_get_target (tensor, &slice);
  WgTensorId inputs[2];
  WgOverwrite overwrite = describe_overwrite (self, save->path, inputs);
  WgOverwrite *if_any = g_file_test (save->path, G_FILE_TEST_EXISTS) ? &overwrite : NULL;

  if (save->saver != NULL)
    {
      WgViewDownloadRequest request = { .target = target, .as_csv = as_csv, .overwrite = if_any };

      wg_connection_request (connection, wg_view_download_request, &request,
                             wg_request_slot_renew (&save->request), on_slice_bytes,
                             on_ready_to_write, save);
    }
  else
    {
      WgViewSaveRequest request = { .target = target, .path = save->path, .overwrite = if_any };

      wg_connection_request (connection, wg_view_save_request, &request,
                             wg_request_slot_renew (&save->request), NULL, on_slice_saved, save);
    }
}

static void
choose_file (WgViewer *self, const char *title, const char *extension, const char *action)
{
  g_autofree char *stem = g_utf8_substring (
      self->row->name, 0, MIN (g_utf8_strlen (self->row->name, -1), LONGEST_NAME));
  g_autofree char *name = g_strconcat (g_strdelimit (stem, "/\n", '_'), extension, NULL);

  wg_compat_choose_file (GTK_WIDGET (self), WG_CHOOSE_SAVE, title, name, action);
}

static void
export_picture (GSimpleAction *action, GVariant *parameter, void *self)
{
  choose_file (self, _ ("Export the View as PNG, SVG or PDF"), ".png",
               "viewer.export-picture-path");
}

static void
export_slice (GSimpleAction *action, GVariant *parameter, void *self)
{
  choose_file (self, _ ("Export the Slice as .npy or CSV"), ".npy", "viewer.export-slice-path");
}

static void
on_text (WgViewTextReply *reply, const GError *error, void *user_data)
{
  WgViewer *self = user_data;

  if (reply != NULL)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), reply->text);
  wg_workspace_toast (self->workspace, "%s", reply != NULL ? _ ("Copied as text") : error->message);
}

static void
copy (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgViewer *self = user_data;
  const WgViewState *view_state = self->view_state;
  WgView part;

  if (view_state->selection.width > 0
      || !wg_view_state_get_part (view_state, &view_state->cursor, &part))
    part = get_slice (view_state);

  const WgTensorRef *tensor = wg_viewer_get_tensor (self);
  WgViewTarget target = wg_tensor_ref_get_target (tensor, &part);

  wg_connection_request (wg_tensor_ref_get_connection (tensor), wg_view_text_request, &target,
                         wg_request_slot_renew (&self->copy_request), NULL, on_text, self);
}

void
wg_viewer_add_export_actions (WgViewer *self)
{
  static const GActionEntry entries[] = {
    { "copy", copy },
    { "export-picture", export_picture },
    { "export-picture-path", export_picture_path, "ay" },
    { "export-slice", export_slice },
    { "export-slice-path", export_slice_path, "ay" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
}
