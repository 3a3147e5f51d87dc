/* Publishes the console's tensors as sources, so that the viewer can look at them. */
#pragma once

#include "protocol/wg-console-messages.h"
#include "script/wg-interpreter.h"
#include "server/wg-server.h"

typedef struct WgConsoleVariables WgConsoleVariables;

WgConsoleVariables *wg_console_variables_new (WgServer *server);
void wg_console_variables_free (WgConsoleVariables *self);

/* Withdraws the tensors that are on GPUs. Call it before a script runs, so that deleting one of
 * them really frees its memory. */
void wg_console_variables_release_gpus (WgConsoleVariables *self);

/* Publishes the interpreter's variables, and describes them for a reply, which then owns the
 * description. A variable's id gets a new version whenever its values may have changed. */
WgConsoleState wg_console_variables_publish (WgConsoleVariables *self, WgInterpreter *interpreter);
