/* A seeded walk over whatever the window offers: no warning, and flat memory.
 * WG_WALK_SEED chooses another walk, and WG_WALK_STEPS its length. */
#include <malloc.h>

#include "app/support/wg-app-test.h"

#define STEPS 10000

/* Caches of glyphs, styles and shaders fill early; a leak of 3 KiB a step would exceed this. */
#define MAX_GROWTH (12 << 20)

/* In steps out of a thousand. */
#define CLOSE_DIALOG_CHANCE 300
#define OPEN_FILE_CHANCE 15
#define RESTART_CHANCE 2

typedef struct
{
  GRand *random;
  WgWindow *window;
} Walk;

static guint
pick (Walk *walk, guint count)
{
  return g_rand_int_range (walk->random, 0, (int) MAX (count, 1));
}

/* These end the walk, or wait on a file chooser. */
static gboolean
is_off_limits (const char *action)
{
  return action != NULL
         && g_regex_match_simple (
             "^window\\.|\\.(quit|about|open|open-folder|open-report|save-report|compare-file|export-picture|export-slice|copy-bundle)$",
             action, 0, 0);
}

static void
collect_menu_items (GMenuModel *menu, GPtrArray *items)
{
  for (int i = 0; menu != NULL && i < g_menu_model_get_n_items (menu); i++)
    {
      g_autoptr (GMenuLinkIter) links = g_menu_model_iterate_item_links (menu, i);

      g_ptr_array_add (items, g_menu_item_new_from_model (menu, i));
      while (g_menu_link_iter_next (links))
        {
          g_autoptr (GMenuModel) inner = g_menu_link_iter_get_value (links);

          collect_menu_items (inner, items);
        }
    }
}

static void
use_menu (Walk *walk, GtkMenuButton *button)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GVariant) target = NULL;
  g_autofree char *action = NULL;
  GMenuItem *item;

  collect_menu_items (gtk_menu_button_get_menu_model (button), items);
  if (items->len == 0)
    return;
  item = g_ptr_array_index (items, pick (walk, items->len));
  target = g_menu_item_get_attribute_value (item, "target", NULL);
  if (!g_menu_item_get_attribute (item, "action", "s", &action) || is_off_limits (action))
    return;
  g_test_message ("%s", action);
  gtk_widget_activate_action_variant (GTK_WIDGET (button), action, target);
}

/* Names the nearest of our own widgets around @widget. The log needs that to say what led to a
 * warning, since timing keeps a seed from repeating it. */
static const char *
name_owner (GtkWidget *widget)
{
  while (gtk_widget_get_parent (widget) != NULL
         && !g_str_has_prefix (G_OBJECT_TYPE_NAME (widget), "Wg"))
    widget = gtk_widget_get_parent (widget);
  return GTK_IS_WINDOW (widget) ? gtk_window_get_title (GTK_WINDOW (widget))
                                : G_OBJECT_TYPE_NAME (widget);
}

static void
use_widget (Walk *walk, GtkWidget *widget)
{
  static const char *const texts[] = {
    "", "1", "3, 2", "64", "-1", "1e99", "<b>&", "w", "9999999999999999999", "日本"
  };

  g_test_message ("%s in %s", G_OBJECT_TYPE_NAME (widget), name_owner (widget));
  gtk_widget_grab_focus (widget);
  if (GTK_IS_MENU_BUTTON (widget))
    use_menu (walk, GTK_MENU_BUTTON (widget));
  else if (GTK_IS_DROP_DOWN (widget))
    gtk_drop_down_set_selected (
        GTK_DROP_DOWN (widget),
        pick (walk, g_list_model_get_n_items (gtk_drop_down_get_model (GTK_DROP_DOWN (widget)))));
  else if (ADW_IS_COMBO_ROW (widget))
    adw_combo_row_set_selected (
        ADW_COMBO_ROW (widget),
        pick (walk, g_list_model_get_n_items (adw_combo_row_get_model (ADW_COMBO_ROW (widget)))));
  else if (GTK_IS_LIST_VIEW (widget))
    gtk_selection_model_select_item (
        gtk_list_view_get_model (GTK_LIST_VIEW (widget)),
        pick (walk, g_list_model_get_n_items (
                        G_LIST_MODEL (gtk_list_view_get_model (GTK_LIST_VIEW (widget))))),
        TRUE);
  else if (GTK_IS_SPIN_BUTTON (widget))
    gtk_spin_button_set_value (GTK_SPIN_BUTTON (widget), pick (walk, 300));
  else if (GTK_IS_TEXT (widget))
    gtk_editable_set_text (GTK_EDITABLE (widget), texts[pick (walk, G_N_ELEMENTS (texts))]);
  else if (GTK_IS_BUTTON (widget))
    g_signal_emit_by_name (widget, "clicked");
  else
    gtk_widget_activate (widget);
}

static gboolean
is_control (GtkWidget *widget)
{
  if (GTK_IS_BUTTON (widget))
    return !is_off_limits (gtk_actionable_get_action_name (GTK_ACTIONABLE (widget)));
  if (GTK_IS_DROP_DOWN (widget))
    return gtk_drop_down_get_model (GTK_DROP_DOWN (widget)) != NULL;
  return GTK_IS_MENU_BUTTON (widget) || GTK_IS_LIST_VIEW (widget) || GTK_IS_SPIN_BUTTON (widget)
         || GTK_IS_TEXT (widget) || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_LIST_BOX_ROW (widget);
}

static void
collect_controls (GtkWidget *widget, GPtrArray *controls)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget))
    return;
  if (is_control (widget))
    g_ptr_array_add (controls, g_object_ref (widget));
  if (GTK_IS_MENU_BUTTON (widget) || GTK_IS_DROP_DOWN (widget) || GTK_IS_SPIN_BUTTON (widget))
    return;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    collect_controls (child, controls);
}

/* Each kind is as likely as any other, or long lists would take most of the steps. */
static GtkWidget *
pick_control (Walk *walk, GPtrArray *controls)
{
  g_autoptr (GPtrArray) shuffled = g_ptr_array_new ();
  g_autoptr (GHashTable) kinds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  while (controls->len > shuffled->len)
    g_ptr_array_insert (shuffled, (int) pick (walk, shuffled->len + 1),
                        controls->pdata[shuffled->len]);
  for (guint i = 0; i < shuffled->len;)
    if (g_hash_table_add (kinds, g_strconcat (G_OBJECT_TYPE_NAME (shuffled->pdata[i]),
                                              name_owner (shuffled->pdata[i]), NULL)))
      i++;
    else
      g_ptr_array_remove_index_fast (shuffled, i);
  return shuffled->pdata[pick (walk, shuffled->len)];
}

static void
open_sample (Walk *walk)
{
  static const char *const names[] = { "dtypes.safetensors", "views.pt",      "quantised.gguf",
                                       "table_header.csv",   "truncated.npy", "mixed.npz" };
  g_autofree char *relative =
      g_build_filename ("data/samples", names[pick (walk, G_N_ELEMENTS (names))], NULL);

  g_assert_true (g_file_test (wg_test_source_path (relative), G_FILE_TEST_EXISTS));
  gtk_widget_activate_action (GTK_WIDGET (walk->window), "win.open-path", "^ay",
                              wg_test_source_path (relative));
}

static void
take_step (Walk *walk)
{
  g_autoptr (GPtrArray) controls = g_ptr_array_new_with_free_func (g_object_unref);
  GtkWindow *dialog = wg_app_test_find_dialog (walk->window);
  guint chance = pick (walk, 1000);

  collect_controls (dialog != NULL ? GTK_WIDGET (dialog) : GTK_WIDGET (walk->window), controls);
  if (dialog != NULL
      && (chance < CLOSE_DIALOG_CHANCE || !ADW_IS_WINDOW (dialog) || controls->len == 0))
    {
      g_test_message ("Closing %s", G_OBJECT_TYPE_NAME (dialog));
      gtk_window_close (dialog);
    }
  else if (dialog == NULL && chance < OPEN_FILE_CHANCE)
    open_sample (walk);
  else if (dialog == NULL && chance < OPEN_FILE_CHANCE + RESTART_CHANCE)
    wg_connection_restart (wg_host_get_connection (
        wg_workspace_get_local_host (wg_window_get_workspace (walk->window))));
  else
    use_widget (walk, pick_control (walk, controls));

  for (int i = 0; i < 3 && g_main_context_iteration (NULL, FALSE); i++)
    ;
}

static gint64
settled_heap (void)
{
  struct mallinfo2 heap;

  wg_app_test_settle (500);
  heap = mallinfo2 ();
  return (gint64) (heap.uordblks + heap.hblkhd);
}

static int
number_from_environment (const char *variable, int fallback)
{
  return g_getenv (variable) != NULL ? (int) g_ascii_strtoll (g_getenv (variable), NULL, 10)
                                     : fallback;
}

static void
test_walk (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (number_from_environment ("WG_WALK_SEED", 1));
  int steps = number_from_environment ("WG_WALK_STEPS", STEPS);
  Walk walk = { .random = random, .window = wg_app_test_open_window () };
  gint64 halfway = 0;
  gint64 growth;

  gtk_window_set_default_size (GTK_WINDOW (walk.window), 900, 600);
  for (int step = 0; step < steps; step++)
    {
      if (step == steps / 2)
        halfway = settled_heap ();
      take_step (&walk);
    }
  growth = settled_heap () - halfway;
  g_test_message ("The heap went from %" G_GINT64_FORMAT " KiB to %" G_GINT64_FORMAT " KiB",
                  halfway >> 10, (halfway + growth) >> 10);
  g_assert_cmpint (growth, <, MAX_GROWTH);
  wg_app_test_close_window (walk.window);
}

int
main (int argc, char **argv)
{
  wg_app_test_init (&argc, &argv);
  /* What the walk types into Connect to Host must reach nothing. */
  g_setenv ("WARPGLASS_SSH", "false", TRUE);
  g_setenv ("OMP_NUM_THREADS", "1", TRUE);
  wg_test_simulate_gpus ("A100,T4");
  g_test_add_func ("/window/random-walk", test_walk);
  return g_test_run ();
}
