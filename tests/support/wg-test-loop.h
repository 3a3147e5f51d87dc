/* Waiting on the main loop, and requests that wait for their answer. */
#pragma once

#include "client/wg-connection.h"

/* Runs the main loop until @condition holds; fails after five minutes. */
#define wg_test_wait(condition)                                                                    \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gint64 since_ = g_get_monotonic_time ();                                                       \
    while (!(condition))                                                                           \
      wg_test_iterate (since_, G_STRLOC ": " #condition);                                          \
  }                                                                                                \
  G_STMT_END
void wg_test_iterate (gint64 since, const char *what);

/* All that has come back for one request. */
typedef struct
{
  const WgRequestType *type;
  gboolean done;
  GPtrArray *parts; /* their blobs are not kept */
  void *reply;
  GError *error;
} WgTestAnswer;

/* Sends a request, whose @answer is filled in as the main loop runs. */
void wg_test_send (WgTestAnswer *answer, WgConnection *connection, const WgRequestType *type,
                   const void *body, GCancellable *cancellable);

/* Sends a request and waits for its end. */
WgTestAnswer wg_test_ask (WgConnection *connection, const WgRequestType *type, const void *body);

void wg_test_answer_clear (WgTestAnswer *answer);

/* Encodes @value and decodes it into @copy, as if it had crossed a connection. */
void wg_test_copy_through (const WgCodec *codec, const void *value, void *copy);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgTestAnswer, wg_test_answer_clear)
