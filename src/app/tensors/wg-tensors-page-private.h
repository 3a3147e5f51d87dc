/* What the Tensors page's files share. */
#pragma once

#include "app/tensors/browser/wg-health-table.h"
#include "app/tensors/browser/wg-sidebar.h"
#include "app/tensors/sources/wg-open-file.h"
#include "app/tensors/sources/wg-server-tensors.h"
#include "app/tensors/viewer/wg-viewer.h"
#include "app/tensors/wg-tensors-page.h"

struct _WgTensorsPage
{
  AdwBin parent_instance;

  WgSidebar *sidebar;
  WgViewer *viewer;
  WgHealthTable *table;
  GtkStack *stack;
  AdwStatusPage *empty_page;
  AdwStatusPage *problem_page;
  AdwStatusPage *busy_page;
  GtkSpinner *spinner;
  GtkWidget *open_button;
  GtkWidget *notice_bar;
  GtkWidget *raw_button;
  GtkWidget *retry_button;
  GtkWidget *notice_button;
  GtkLabel *notice_label;
  GtkListBox *recent_list;
  GMenu *sidebar_menu;
  GMenu *recent_menu;
  GtkPaned *console_paned;
  AdwBin *console_bin;
  GtkImage *console_arrow;

  WgWorkspace *workspace;
  GSimpleActionGroup *actions;
  GListStore *collections;    /* of WgTensorCollection, in the sidebar's order */
  WgServerTensors *variables; /* the console's; one of the collections, or NULL */

  WgRow *current;                   /* what is shown, or NULL */
  GSignalGroup *collection_signals; /* of the current row's collection */

  /* The collection that the user is waiting for. If it turns out to have a single tensor, that is
   * shown in place of its table. This is a weak pointer. */
  WgTensorCollection *awaited;

  guint check_source;
  gboolean is_narrow;
};

guint wg_tensors_page_count_collections (WgTensorsPage *self);

/* The page keeps its reference. */
WgTensorCollection *wg_tensors_page_get_collection (WgTensorsPage *self, guint position);

/* The collection of the row that is shown, or NULL. */
WgTensorCollection *wg_tensors_page_get_current_collection (WgTensorsPage *self);

/* Takes over @collection. */
void wg_tensors_page_add_collection (WgTensorsPage *self, WgTensorCollection *collection);

/* Also removes the comparisons that depend on it. */
void wg_tensors_page_remove_collection (WgTensorsPage *self, WgTensorCollection *collection);

/* Shows @row, which may be NULL, and selects it in the sidebar. */
void wg_tensors_page_show (WgTensorsPage *self, WgRow *row);

/* The same, and moves the focus to it. */
void wg_tensors_page_show_and_focus (WgTensorsPage *self, WgRow *row);

/* Shows the collection's table, or its tensor once it is known to have only one. */
void wg_tensors_page_show_collection (WgTensorsPage *self, WgTensorCollection *collection);

/* Opens the file, or reads it again if it is open. @raw may be NULL. */
WgTensorCollection *wg_tensors_page_load (WgTensorsPage *self, WgHost *host, const char *path,
                                          const char *raw, int64_t offset);

/* In wg-tensors-page-content.c. Chooses what stands beside the sidebar for the current row. */
void wg_tensors_page_show_content (WgTensorsPage *self);

/* In wg-tensors-page-actions.c. */
void wg_tensors_page_add_actions (WgTensorsPage *self);
void wg_tensors_page_update_actions (WgTensorsPage *self);

/* In wg-tensors-page-console.c. */
void wg_tensors_page_add_console (WgTensorsPage *self);
void wg_tensors_page_update_console (WgTensorsPage *self);
