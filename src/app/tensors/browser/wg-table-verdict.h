/* The line above a table of tensors, which gives the verdict on them. */
#pragma once

#include "app/tensors/sources/wg-row.h"

/* Such as "4 tensors · 3 do not match". @tensors are the rows below @row. Free with g_free(). */
char *wg_table_describe_verdict (const WgRow *row, const GPtrArray *tensors);
