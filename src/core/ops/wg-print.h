/* Tensors as text, exactly as PyTorch prints them. */
#pragma once

#include "ops/wg-scope.h"

#define WG_PRINT_MAX_PRECISION 400

typedef struct
{
  int precision;
  double threshold; /* more elements than this are summarised */
  int edge_items;
  int line_width;
  int sci_mode; /* 1, 0, or -1 to choose by the values */
} WgPrintOptions;

#define WG_PRINT_OPTIONS_INIT                                                                      \
  {                                                                                                \
    .precision = 4, .threshold = 1000, .edge_items = 3, .line_width = 80, .sci_mode = -1           \
  }

/* Appends to @text. @options may be NULL. */
gboolean wg_print (WgScope *s, WgTensor *x, const WgPrintOptions *options, GString *text);
