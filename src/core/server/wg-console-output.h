/* Carries a running script's output to the client in batches, and the client's Stop to the script.
 */
#pragma once

#include "script/wg-interpreter.h"
#include "server/wg-server.h"

typedef struct WgConsoleOutput WgConsoleOutput;

/* Sends the output as parts of @request until wg_console_output_finish(). */
WgConsoleOutput *wg_console_output_start (WgRequest *request, WgInterpreter *interpreter,
                                          GError **error);

/* Waits if the script prints faster than a window can show it. */
void wg_console_output_write (WgConsoleOutput *self, const char *text, size_t length,
                              gboolean is_notice);

/* Sends what is left, and frees. */
void wg_console_output_finish (WgConsoleOutput *self);
