/* The keyboard's focus, when the widget that has it goes. */
#include "app/support/wg-app-test.h"
#include "app/wg-compat.h"

static void
test_removed_widget (void)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *button = gtk_button_new ();
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", "text", "selectable", TRUE, NULL);
  GtkWindow *window = g_object_new (GTK_TYPE_WINDOW, "child", box, NULL);

  wg_compat_keep_focus_in_sight (window);
  gtk_box_append (GTK_BOX (box), button);
  gtk_box_append (GTK_BOX (box), label);
  gtk_window_present (window);
  wg_test_wait (gtk_widget_get_width (button) > 0);
  gtk_widget_grab_focus (button);
  g_object_add_weak_pointer (G_OBJECT (button), (void **) &button);
  gtk_box_remove (GTK_BOX (box), button);
  gtk_widget_grab_focus (label);
  g_assert_true (gtk_window_get_focus (window) == label);
  wg_test_wait (button == NULL);

  g_object_add_weak_pointer (G_OBJECT (label), (void **) &label);
  gtk_window_destroy (window);
  wg_test_wait (label == NULL);
}

int
main (int argc, char **argv)
{
  wg_app_test_init (&argc, &argv);
  g_test_add_func ("/focus/removed-widget", test_removed_widget);
  return g_test_run ();
}
