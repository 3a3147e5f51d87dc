/* What the dialogs of the Tensors page share. A form is the GtkBuilder of data/ui/wg-NAME-form.ui.
 * It checks what was typed, and then activates an action on the widget that opened it.
 *
 * Each form has a label called "hint", which must lie outside any GtkGrid. A grid reports its
 * minimum height for its minimum width, so a wrapping label in one would claim too much room. */
#pragma once

#include "app/wg-dialog.h"

/* Shows a dialog. @accept gets the form, which lives as long as the dialog, as its user data. */
GtkBuilder *wg_form_present (GtkWidget *parent, const char *name, const char *title,
                             const char *accept_label, WgAcceptFunc accept);

void *wg_form_get_field (GtkBuilder *form, const char *id);

/* The value of a spin button, including what has been typed but not yet confirmed. */
int64_t wg_form_get_integer (GtkBuilder *form, const char *id);

/* Activates @action on the form's parent. Returns TRUE, so that a WgAcceptFunc can end with it. */
gboolean wg_form_submit (GtkBuilder *form, const char *action, GVariant *parameter);

/* Shows @message as an error, and focuses the field @id. Returns FALSE, to keep the dialog open. */
gboolean wg_form_reject (GtkBuilder *form, const char *id, const char *message);

/* The finite number that is typed in @entry, with a decimal point or comma; otherwise NaN. */
double wg_entry_get_number (GtkEditable *entry);
