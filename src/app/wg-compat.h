/* Hides the differences between the oldest GTK that we support and the newest. */
#pragma once

#include <adwaita.h>

typedef enum
{
  WG_CHOOSE_OPEN,
  WG_CHOOSE_OPEN_SEVERAL,
  WG_CHOOSE_FOLDER,
  WG_CHOOSE_SAVE,
} WgChoose;

/* Lets the user choose, and then activates @action on @widget with each local path, as a bytestring
 * ("^ay"). Nothing happens if they cancel. @suggested_name is for saving, and may be NULL. */
void wg_compat_choose_file (GtkWidget *widget, WgChoose mode, const char *title,
                            const char *suggested_name, const char *action);

/* What is saved to when @path is chosen: a name typed without an extension gets the suggested one,
 * if any, unless such a file exists. Free with g_free(). */
char *wg_compat_complete_name (const char *path, const char *extension);

void wg_compat_show_about (GtkWindow *parent);

void wg_compat_load_css (GtkCssProvider *provider, const char *css);

/* A stack gives the focus back to an entry that was hidden while its page was away. Keys would go
 * there unseen, and GTK 4.8 warns of a "blinking selection"; this moves the focus on. It
 * also makes it safe to remove the widget that has the focus. */
void wg_compat_keep_focus_in_sight (GtkWindow *window);
