/* The viewer's commands that take something out of it: text, a picture or a slice. */
#include "app/tensors/viewer/wg-painter.h"
#include "app/tensors/viewer/wg-viewer-private.h"
#include "app/wg-compat.h"
#include "base/wg-saver.h"
#include "base/wg-text.h"
#include "plot/wg-export.h"
#include "plot/wg-heatmap-row.h"

#define PNG_SCALE 2
#define MAX_NAME_LENGTH 80

/* A save that is under way. It outlives the view, and even the window. */
typedef struct
{
  WgWorkspace *workspace; /* weak */
  char *path;
  WgHeatmapRow row;
  WgPicture picture;
  WgSaver *saver; /* for a slice that is downloaded from a remote host */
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
  gboolean is_written;

  if (save->saver != NULL)
    is_written = wg_saver_commit (save->saver, &error);
  else
    is_written = wg_export_picture (&save->picture, save->path, &error);

  if (is_written)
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

/* Lists the tensors on show, so that the server can refuse a @path that one of them is read from. A
 * remote host is asked too, since it may share this machine's folders. The result points into
 * @inputs. */
static WgOverwrite
describe_overwrite (WgViewer *self, const char *path, WgTensorId inputs[2])
{
  const WgTensorRef *tensor = wg_row_get_tensor (self->row);
  const WgTensorRef *reference = wg_row_get_reference (self->row);
  size_t count = 0;

  if (tensor != NULL)
    inputs[count++] = tensor->id;
  if (reference != NULL)
    inputs[count++] = reference->id;
  return (WgOverwrite){ .path = path, .inputs = { .items = inputs, .count = count } };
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
capture_panes (WgViewer *self, Save *save)
{
  GtkWidget *active = GTK_WIDGET (wg_viewer_get_active_canvas (self));
  const WgTensorRef *tensor = wg_viewer_get_tensor (self);
  double width;
  double height;

  for (int pane = 0; pane < WG_N_PANES; pane++)
    {
      WgCanvas *canvas = wg_viewer_get_canvas (self, pane);

      if (!gtk_widget_get_visible (GTK_WIDGET (canvas)))
        continue;

      WgHeatmap heatmap = wg_canvas_get_heatmap (canvas);

      heatmap.pixel_scale = PNG_SCALE;
      wg_heatmap_retain (&heatmap);
      save->row.heatmaps[save->row.count++] = heatmap;
    }
  save->row.title = g_strdup (wg_row_get_name (self->row));
  if (wg_row_get_diff (self->row) != NULL)
    save->row.caption = g_strdup (gtk_label_get_label (self->sentence_label));
  else
    save->row.caption = wg_heatmap_describe (&save->row.heatmaps[0], tensor->dtype, tensor->shape);
  wg_heatmap_row_get_size (&save->row, gtk_widget_get_width (active),
                           gtk_widget_get_height (active), &width, &height);
  save->picture = (WgPicture){
    .width = (int) width,
    .height = (int) height,
    .scale = PNG_SCALE,
    .draw = wg_heatmap_row_draw,
    .user_data = &save->row,
  };
}

static void
export_picture_path (GSimpleAction *action, GVariant *path, void *user_data)
{
  WgViewer *self = user_data;

  if (!has_pictures (self))
    {
      wg_workspace_toast (self->workspace,
                          _ ("Nothing was saved, because the picture is not ready"));
      return;
    }

  Save *save = save_new (self, path);

  capture_panes (self, save);
  if (!g_file_test (save->path, G_FILE_TEST_EXISTS))
    {
      write_in_thread (save);
      return;
    }

  WgTensorId inputs[2];
  WgOverwrite overwrite = describe_overwrite (self, save->path, inputs);

  wg_connection_request (wg_tensor_ref_get_connection (wg_viewer_get_tensor (self)),
                         wg_view_check_output_request, &overwrite,
                         wg_request_slot_renew (&save->request), NULL, on_ready_to_write, save);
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
get_slice (WgViewState *state)
{
  WgView part;

  if (wg_view_state_get_part (state, wg_view_state_get_selection (state), &part))
    return part;
  return *wg_view_state_get_view (state);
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
  else if (!wg_host_is_local (tensor->host))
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
  WgOverwrite *if_replacing = g_file_test (save->path, G_FILE_TEST_EXISTS) ? &overwrite : NULL;

  if (save->saver != NULL)
    {
      WgViewDownloadRequest request = { .target = target,
                                        .as_csv = as_csv,
                                        .overwrite = if_replacing };

      wg_connection_request (connection, wg_view_download_request, &request,
                             wg_request_slot_renew (&save->request), on_slice_bytes,
                             on_ready_to_write, save);
    }
  else
    {
      WgViewSaveRequest request = { .target = target,
                                    .path = save->path,
                                    .overwrite = if_replacing };

      wg_connection_request (connection, wg_view_save_request, &request,
                             wg_request_slot_renew (&save->request), NULL, on_slice_saved, save);
    }
}

static void
choose_file (WgViewer *self, const char *title, const char *extension, const char *action)
{
  const char *tensor_name = wg_row_get_name (self->row);
  glong length = g_utf8_strlen (tensor_name, -1);
  g_autofree char *stem = g_utf8_substring (tensor_name, 0, MIN (length, MAX_NAME_LENGTH));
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

/* The selection; failing that, the cursor; failing that, the whole view. */
static WgView
get_part_to_copy (WgViewState *state)
{
  gboolean has_selection = wg_view_state_get_selection (state).width > 0;
  WgView part;

  if (!has_selection && wg_view_state_get_part (state, wg_view_state_get_cursor (state), &part))
    return part;
  return get_slice (state);
}

static void
copy (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgViewer *self = user_data;
  WgView part = get_part_to_copy (self->view_state);
  const WgTensorRef *tensor = wg_viewer_get_tensor (self);
  WgViewTarget target = wg_tensor_ref_get_target (tensor, &part);

  wg_connection_request (wg_tensor_ref_get_connection (tensor), wg_view_text_request, &target,
                         wg_request_slot_renew (&self->copy_request), NULL, on_text, self);
}

void
wg_viewer_add_export_actions (WgViewer *self)
{
  static const GActionEntry entries[] = {
    { .name = "copy", .activate = copy },
    { .name = "export-picture", .activate = export_picture },
    { .name = "export-picture-path", .activate = export_picture_path, .parameter_type = "ay" },
    { .name = "export-slice", .activate = export_slice },
    { .name = "export-slice-path", .activate = export_slice_path, .parameter_type = "ay" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
}
