/* What both ends know of a request: its name, and the structs that it and its answers carry. */
#pragma once

#include "protocol/wg-codec.h"
#include "protocol/wg-message.h"

typedef struct
{
  const char *name;
  const WgCodec *body;  /* what the client sends */
  const WgCodec *part;  /* a piece of the answer that comes early, with progress */
  const WgCodec *reply; /* what the result carries */
} WgRequestType;

/* Declares the WgRequestType @type. The typedefs let the compiler check the structs and functions
 * that are given to wg_connection_request() and WG_HANDLER(). */
#define WG_DECLARE_REQUEST(type, Body, Part, Reply)                                                \
  typedef Body type##_body;                                                                        \
  typedef Part type##_part;                                                                        \
  typedef Reply type##_reply;                                                                      \
  extern const WgRequestType type

/* For a request that has no body, no parts or no reply. It may be sent as NULL. */
typedef struct
{
  char unused;
} WgNothing;

extern const WgCodec wg_nothing_codec;

/* What a progress message carries. */
typedef struct
{
  double fraction; /* of the work that is done, from 0 to 1 */
  void *part;      /* or NULL */
} WgProgressBody;

WgMessage *wg_message_new_request (int64_t id, const WgRequestType *type, const void *body);
WgMessage *wg_message_new_progress (int64_t id, const WgRequestType *type,
                                    const WgProgressBody *progress);
WgMessage *wg_message_new_result (int64_t id, const WgRequestType *type, const void *reply);

/* The message's body, as a new value for wg_value_free(). Its blobs point into the message. */
void *wg_message_decode (const WgMessage *self, const WgCodec *codec, GError **error);

/* The same for progress. Free the part, which is of @type's codec, with wg_value_free(). */
gboolean wg_message_decode_progress (const WgMessage *self, const WgRequestType *type,
                                     WgProgressBody *progress, GError **error);

/* Clears and frees @value, which may be NULL. */
void wg_value_free (const WgCodec *codec, void *value);

/* The one request that `serve --command` reads: a command's name and its arguments. */
extern const WgRequestType wg_command_request;

typedef struct
{
  WgTexts words;
} WgCommandRequest;
