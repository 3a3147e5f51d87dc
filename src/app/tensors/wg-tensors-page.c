/* The Tensors page: collections of tensors in a sidebar, and beside it whichever one is chosen. */
#include "app/tensors/compare/wg-comparison.h"
#include "app/tensors/sources/wg-recent.h"
#include "app/tensors/wg-tensors-page-private.h"
#include "base/wg-text.h"

/* In milliseconds. */
#define REFRESH_DELAY 40
#define BUSY_REFRESH_DELAY 400
#define WATCH_INTERVAL 500

/* Below this width the statistics panel starts hidden, and the sidebar narrow. */
#define NARROW_WIDTH 1000
#define NARROW_SIDEBAR 200
#define WIDE_SIDEBAR 250

G_DEFINE_FINAL_TYPE (WgTensorsPage, wg_tensors_page, ADW_TYPE_BIN)

static void
show_problem (WgTensorsPage *self, const WgRow *row, const char *message)
{
  g_autofree char *name = wg_text_printable (row->name),
                  *markup = g_markup_escape_text (message != NULL ? message : "", -1);
  g_autofree char *title = g_strdup_printf (
      WG_IS_COMPARISON (row->collection) ? _ ("Cannot Compare “%s”") : _ ("Cannot Read “%s”"),
      name);
  gboolean is_file = row->kind == WG_ROW_COLLECTION && WG_IS_OPEN_FILE (row->collection);

  g_object_set (self->problem_page, "title", title, "description", markup, NULL);
  gtk_widget_set_visible (self->retry_button, is_file);
  gtk_widget_set_visible (
      self->raw_button,
      is_file
          && (row->collection->error->code == WG_ERROR_UNSUPPORTED
              || *wg_open_file_get_address (WG_OPEN_FILE (row->collection)).raw != '\0'));
}

static const char *
choose_content (WgTensorsPage *self)
{
  const WgRow *row = self->current;

  if (row == NULL)
    return "empty";
  if (row->kind == WG_ROW_TENSOR)
    return row->tensor != NULL || row->reference != NULL ? "viewer" : "problem";
  if (row->collection->error != NULL && row->kind == WG_ROW_COLLECTION
      && row->collection->tensors->len == 0)
    return "problem";
  return row->collection->tensors->len == 0 && row->collection->activity != NULL ? "busy" : "table";
}

static void
show_notice (WgTensorsPage *self)
{
  const WgTensorCollection *collection = self->current != NULL ? self->current->collection : NULL;
  gboolean failed = collection != NULL && collection->error != NULL && collection->tensors->len > 0;
  g_autofree char *text = failed ? g_strdup_printf (_ ("%s What is shown was read earlier."),
                                                    collection->error->message)
                                 : g_strdup (collection != NULL ? collection->notice : NULL);

  gtk_label_set_label (self->notice_label, text != NULL ? g_strchomp (text) : "");
  gtk_widget_set_visible (self->notice_bar, text != NULL);
  gtk_widget_set_visible (self->notice_button, failed && WG_IS_OPEN_FILE ((void *) collection));
}

static void
show_content (WgTensorsPage *self)
{
  WgRow *row = self->current;
  const char *content = choose_content (self);
  gboolean is_busy = g_str_equal (content, "busy");

  if (g_str_equal (content, "problem"))
    show_problem (self, row,
                  row->kind == WG_ROW_TENSOR ? row->problem : row->collection->error->message);
  if (is_busy)
    {
      g_autofree char *title = wg_tensor_collection_describe_activity (row->collection);

      adw_status_page_set_title (self->busy_page, title);
    }
  gtk_spinner_set_spinning (self->spinner, is_busy);
  gtk_stack_set_visible_child_name (self->stack, content);
  wg_viewer_show (self->viewer, g_str_equal (content, "viewer") ? row : NULL);
  wg_health_table_show (self->table, g_str_equal (content, "table") ? row : NULL);

  show_notice (self);
  wg_tensors_page_update_actions (self);
  wg_tensors_page_update_console (self);
}

static void
on_search_changed (WgTensorsPage *self)
{
  wg_health_table_search (self->table, wg_sidebar_get_search (self->sidebar));
}

/* Its table, or its one tensor once it is known to have no other. */
static WgRow *
get_front (WgTensorCollection *collection)
{
  return collection->is_ready && collection->tensors->len == 1 ? collection->tensors->pdata[0]
                                                               : collection->root;
}

static void
show_last_collection (WgTensorsPage *self)
{
  guint count = self->collections->len;

  wg_tensors_page_show (self, count > 0 ? get_front (self->collections->pdata[count - 1]) : NULL);
}

static void
refresh (WgTensorsPage *self)
{
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  gtk_widget_set_visible (GTK_WIDGET (self->sidebar), self->collections->len > 0);
  wg_sidebar_refresh (self->sidebar);
  if (self->current != NULL && self->current->collection == NULL)
    show_last_collection (self);
  else
    show_content (self);
}

static gboolean
on_refresh_due (void *user_data)
{
  WgTensorsPage *self = user_data;

  self->refresh_source = 0;
  refresh (self);
  return G_SOURCE_REMOVE;
}

void
wg_tensors_page_show (WgTensorsPage *self, WgRow *row)
{
  g_set_object (&self->current, (row != NULL && row->collection != NULL ? row : NULL));
  gtk_widget_set_visible (GTK_WIDGET (self->sidebar), self->collections->len > 0);
  wg_sidebar_select (self->sidebar, self->current);
  show_content (self);
}

void
wg_tensors_page_enter (WgTensorsPage *self, WgRow *row)
{
  wg_tensors_page_show (self, row);
  if (gtk_stack_get_visible_child (self->stack) == GTK_WIDGET (self->table))
    gtk_widget_grab_focus (GTK_WIDGET (self->table));
  else
    gtk_widget_activate_action (GTK_WIDGET (self), "viewer.focus", NULL);
}

void
wg_tensors_page_show_collection (WgTensorsPage *self, WgTensorCollection *collection)
{
  g_set_weak_pointer (&self->fresh, collection->is_ready ? NULL : collection);
  wg_tensors_page_enter (self, get_front (collection));
}

/* Rows redraw themselves; only their order and the summaries wait. */
static void
on_collection_changed (WgTensorsPage *self, WgTensorCollection *collection)
{
  if (self->refresh_source == 0)
    self->refresh_source = g_timeout_add (
        collection->fraction > 0 || collection->arrivals->len > 1000 ? BUSY_REFRESH_DELAY
                                                                     : REFRESH_DELAY,
        on_refresh_due, self);
}

static void
remove_orphans (WgTensorsPage *self)
{
  for (guint i = self->collections->len; i-- > 0;)
    if (WG_IS_COMPARISON (self->collections->pdata[i])
        && wg_comparison_is_orphan (self->collections->pdata[i]))
      g_ptr_array_remove_index (self->collections, i);
}

static void
on_collection_updated (WgTensorsPage *self, WgTensorCollection *collection)
{
  if (WG_IS_OPEN_FILE (collection))
    wg_recent_add (WG_OPEN_FILE (collection));
  remove_orphans (self);

  /* First of all, since the lists still point to the rows that have gone. */
  refresh (self);
  if (collection == self->fresh && self->current == collection->root)
    wg_tensors_page_show_collection (self, collection);
}

void
wg_tensors_page_add_collection (WgTensorsPage *self, WgTensorCollection *collection)
{
  g_ptr_array_insert (self->collections, WG_IS_SERVER_TENSORS (collection) ? 0 : -1, collection);
  g_signal_connect_object (collection, "changed", G_CALLBACK (on_collection_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (collection, "updated", G_CALLBACK (on_collection_updated), self,
                           G_CONNECT_SWAPPED);
  refresh (self);
}

void
wg_tensors_page_remove_collection (WgTensorsPage *self, WgTensorCollection *collection)
{
  if (collection == WG_TENSOR_COLLECTION (self->variables))
    self->variables = NULL;
  g_signal_handlers_disconnect_by_data (collection, self);
  g_ptr_array_remove (self->collections, collection);
  remove_orphans (self);
  refresh (self);
}

WgOpenFile *
wg_tensors_page_load (WgTensorsPage *self, WgHost *host, const char *path, const char *raw,
                      int64_t offset)
{
  WgOpenFile *file = NULL;

  for (guint i = 0; i < self->collections->len; i++)
    {
      void *collection = g_ptr_array_index (self->collections, i);

      if (WG_IS_OPEN_FILE (collection) && WG_TENSOR_COLLECTION (collection)->host == host
          && g_str_equal (wg_open_file_get_address (collection).path, path))
        file = collection;
    }
  if (file == NULL)
    {
      file = wg_open_file_new (host, path);
      wg_tensors_page_add_collection (self, WG_TENSOR_COLLECTION (file));
    }
  wg_open_file_load (file, raw, offset);
  return file;
}

void
wg_tensors_page_open (WgTensorsPage *self, WgHost *host, const char *path)
{
  wg_tensors_page_show_collection (
      self, WG_TENSOR_COLLECTION (wg_tensors_page_load (self, host, path, NULL, 0)));
}

void
wg_tensors_page_show_source (WgTensorsPage *self, WgHost *host, const char *key, const char *title)
{
  WgServerTensors *results = NULL;

  for (guint i = 0; i < self->collections->len; i++)
    {
      void *collection = g_ptr_array_index (self->collections, i);

      if (WG_IS_SERVER_TENSORS (collection) && collection != self->variables
          && WG_TENSOR_COLLECTION (collection)->host == host)
        results = collection;
    }
  if (results == NULL)
    {
      results = wg_server_tensors_new (host, _ ("Benchmark Results"));
      g_signal_connect_object (results, "added", G_CALLBACK (wg_tensors_page_enter), self,
                               G_CONNECT_SWAPPED);
      wg_tensors_page_add_collection (self, WG_TENSOR_COLLECTION (results));
    }
  wg_server_tensors_add (results, key, title);
}

static void
on_hosts_changed (WgTensorsPage *self)
{
  for (guint i = 0; i < self->collections->len; i++)
    {
      WgTensorCollection *collection = g_ptr_array_index (self->collections, i);

      if (wg_workspace_find_host (self->workspace, wg_host_get_name (collection->host))
          != collection->host)
        {
          wg_tensors_page_remove_collection (self, collection);
          on_hosts_changed (self);
          return;
        }
    }
}

static gboolean
check_files (void *user_data)
{
  WgTensorsPage *self = user_data;

  for (guint i = 0; i < self->collections->len; i++)
    if (WG_IS_OPEN_FILE (self->collections->pdata[i]))
      wg_open_file_check (self->collections->pdata[i]);
  return G_SOURCE_CONTINUE;
}

static void
wg_tensors_page_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (wg_tensors_page_parent_class)->map (widget);
  WG_TENSORS_PAGE (widget)->watch_source = g_timeout_add (WATCH_INTERVAL, check_files, widget);
}

static void
wg_tensors_page_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&WG_TENSORS_PAGE (widget)->watch_source, g_source_remove);
  GTK_WIDGET_CLASS (wg_tensors_page_parent_class)->unmap (widget);
}

/* GTK orders the widgets by their places, which a page that has just been built lacks. */
static gboolean
wg_tensors_page_focus (GtkWidget *widget, GtkDirectionType direction)
{
  WgTensorsPage *self = WG_TENSORS_PAGE (widget);

  if (self->collections->len == 0 && direction == GTK_DIR_TAB_FORWARD
      && gtk_widget_get_focus_child (widget) == NULL)
    return gtk_widget_grab_focus (self->open_button);
  return GTK_WIDGET_CLASS (wg_tensors_page_parent_class)->focus (widget, direction);
}

/* Crossing the limit toggles the panel once, so that the user can still overrule it. */
static void
follow_width (WgTensorsPage *self, GParamSpec *property, GdkSurface *surface)
{
  gboolean is_narrow = gdk_surface_get_width (surface) < NARROW_WIDTH;

  if (is_narrow == self->is_narrow)
    return;
  self->is_narrow = is_narrow;
  wg_viewer_set_narrow (self->viewer, is_narrow);
  gtk_paned_set_position (GTK_PANED (adw_bin_get_child (ADW_BIN (self))),
                          is_narrow ? NARROW_SIDEBAR : WIDE_SIDEBAR);
}

static void
wg_tensors_page_realize (GtkWidget *widget)
{
  GdkSurface *surface = gtk_native_get_surface (gtk_widget_get_native (widget));

  GTK_WIDGET_CLASS (wg_tensors_page_parent_class)->realize (widget);
  g_signal_connect_object (surface, "notify::width", G_CALLBACK (follow_width), widget,
                           G_CONNECT_SWAPPED);
  follow_width (WG_TENSORS_PAGE (widget), NULL, surface);
}

GtkWidget *
wg_tensors_page_new (WgWorkspace *workspace)
{
  WgTensorsPage *self = g_object_new (WG_TYPE_TENSORS_PAGE, NULL);

  self->workspace = g_object_ref (workspace);
  wg_viewer_set_up (self->viewer, workspace, GTK_WIDGET (self));
  wg_tensors_page_add_actions (self);
  wg_tensors_page_add_console (self);
  wg_recent_bind (self->recent_menu, self->recent_list);
  g_signal_connect_object (workspace, "hosts-changed", G_CALLBACK (on_hosts_changed), self,
                           G_CONNECT_SWAPPED);
  refresh (self);
  return GTK_WIDGET (self);
}

static void
wg_tensors_page_dispose (GObject *object)
{
  WgTensorsPage *self = WG_TENSORS_PAGE (object);

  g_clear_handle_id (&self->refresh_source, g_source_remove);
  G_OBJECT_CLASS (wg_tensors_page_parent_class)->dispose (object);
  g_clear_weak_pointer (&self->fresh);
  g_ptr_array_set_size (self->collections, 0);
  g_clear_object (&self->current);
  g_clear_object (&self->actions);
  g_clear_object (&self->workspace);
}

static void
wg_tensors_page_finalize (GObject *object)
{
  g_ptr_array_unref (WG_TENSORS_PAGE (object)->collections);
  G_OBJECT_CLASS (wg_tensors_page_parent_class)->finalize (object);
}

static void
wg_tensors_page_class_init (WgTensorsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wg_tensors_page_dispose;
  G_OBJECT_CLASS (klass)->finalize = wg_tensors_page_finalize;
  widget_class->focus = wg_tensors_page_focus;
  widget_class->map = wg_tensors_page_map;
  widget_class->unmap = wg_tensors_page_unmap;
  widget_class->realize = wg_tensors_page_realize;
  g_type_ensure (WG_TYPE_HEALTH_TABLE);
  g_type_ensure (WG_TYPE_SIDEBAR);
  g_type_ensure (WG_TYPE_VIEWER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-tensors-page.ui");
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, sidebar);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, viewer);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, table);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, stack);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, empty_page);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, open_button);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, problem_page);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, busy_page);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, spinner);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, notice_bar);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, raw_button);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, retry_button);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, notice_button);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, notice_label);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, recent_list);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, sidebar_menu);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, console_paned);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, console_bin);
  gtk_widget_class_bind_template_child (widget_class, WgTensorsPage, console_arrow);
}

static void
wg_tensors_page_init (WgTensorsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->collections = g_ptr_array_new_with_free_func (g_object_unref);
  wg_sidebar_set_collections (self->sidebar, self->collections, G_MENU_MODEL (self->sidebar_menu));
  g_signal_connect_swapped (self->sidebar, "chosen", G_CALLBACK (wg_tensors_page_show), self);
  g_signal_connect_swapped (self->sidebar, "search-changed", G_CALLBACK (on_search_changed), self);
  g_signal_connect_swapped (self->table, "chosen", G_CALLBACK (wg_tensors_page_enter), self);
}
