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
  GPtrArray *collections;
  WgServerTensors *variables; /* one of the collections, or NULL */
  WgRow *current;             /* or NULL */
  WgTensorCollection *fresh;  /* just opened: if it has one tensor, that is shown; weak */
  guint refresh_source;
  guint watch_source;
  gboolean is_narrow;
};

/* Takes over @collection. */
void wg_tensors_page_add_collection (WgTensorsPage *self, WgTensorCollection *collection);
void wg_tensors_page_remove_collection (WgTensorsPage *self, WgTensorCollection *collection);

/* Shows @row, which may be NULL, and selects it in the sidebar. */
void wg_tensors_page_show (WgTensorsPage *self, WgRow *row);

/* The same, and moves the focus there. */
void wg_tensors_page_enter (WgTensorsPage *self, WgRow *row);

/* Shows the collection's table, or its one tensor once it is known to have no other. */
void wg_tensors_page_show_collection (WgTensorsPage *self, WgTensorCollection *collection);

/* Opens the file, or reads it again if it is open. @raw may be NULL. */
WgOpenFile *wg_tensors_page_load (WgTensorsPage *self, WgHost *host, const char *path,
                                  const char *raw, int64_t offset);

/* In wg-tensors-page-actions.c. */
void wg_tensors_page_add_actions (WgTensorsPage *self);
void wg_tensors_page_update_actions (WgTensorsPage *self);

/* In wg-tensors-page-console.c. */
void wg_tensors_page_add_console (WgTensorsPage *self);
void wg_tensors_page_update_console (WgTensorsPage *self);
