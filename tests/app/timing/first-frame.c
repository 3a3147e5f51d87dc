/* Starts Warpglass, and exits as soon as its first frame has been painted. scripts/peers times the
 * whole process.
 *
 * Built with WITH_PAGE, it waits for the first frame that has a page in it. Built with
 * EMPTY_WINDOW, it starts a bare libadwaita window of the same size instead, for comparison. */
#include <adwaita.h>
#include <unistd.h>

#ifndef EMPTY_WINDOW
#include "app/wg-application.h"
#include "base/wg-paths.h"
#endif

static void
on_painted (GdkFrameClock *clock, GtkWidget *window)
{
#ifdef WITH_PAGE
  GObject *stack = gtk_widget_get_template_child (window, G_OBJECT_TYPE (window), "page_stack");

  if (adw_bin_get_child (ADW_BIN (adw_view_stack_get_visible_child (ADW_VIEW_STACK (stack))))
      == NULL)
    return;
#endif
  _exit (0);
}

static void
on_realize (GtkWidget *window)
{
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (on_painted),
                    window);
}

static void
on_window_added (GtkApplication *application, GtkWindow *window)
{
  g_signal_connect_after (window, "realize", G_CALLBACK (on_realize), NULL);
}

#ifdef EMPTY_WINDOW
static void
show_empty_window (GtkApplication *application)
{
  gtk_window_present (
      g_object_new (ADW_TYPE_APPLICATION_WINDOW, "application", application, "default-width", 1280,
                    "default-height", 800, "content",
                    g_object_new (ADW_TYPE_HEADER_BAR, "valign", GTK_ALIGN_START, NULL), NULL));
}
#endif

int
main (int argc, char **argv)
{
#ifdef EMPTY_WINDOW
  g_autoptr (AdwApplication) application = adw_application_new (NULL, G_APPLICATION_NON_UNIQUE);

  g_signal_connect (application, "activate", G_CALLBACK (show_empty_window), NULL);
#else
  g_autoptr (WgApplication) application = wg_application_new (G_APPLICATION_NON_UNIQUE);

  wg_paths_init_locale ();
#endif
  g_signal_connect (application, "window-added", G_CALLBACK (on_window_added), NULL);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
