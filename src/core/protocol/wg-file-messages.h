/* The requests about whole files. Long lists arrive in parts, each small enough for the window to
 * parse between two frames. */
#pragma once

#include "protocol/wg-request-type.h"
#include "protocol/wg-view-codecs.h"

typedef struct
{
  int file; /* a number of the client's choosing, by which later requests name the file */
  const char *path;
  const char *raw; /* the layout of a file with no header, as in "float32:1024x768"; or NULL */
  int64_t offset;  /* of the raw data */
} WgFileOpenRequest;

typedef struct
{
  const char *message;
  gboolean is_text; /* the entry holds no numbers, so this is no fault */
} WgEntryProblem;

typedef struct
{
  const char *name;
  int entry; /* for a WgTensorId */
  const char *dtype;
  WgIntegers shape;        /* empty if there is a problem */
  WgEntryProblem *problem; /* why it cannot be read, or NULL */
} WgListedEntry;

typedef struct
{
  WG_LIST_OF (WgListedEntry) entries;
} WgFileOpenPart;

typedef struct
{
  const char *key;
  const char *value;
} WgMetadatum;

typedef WG_LIST_OF (WgMetadatum) WgMetadata;

extern const WgCodec wg_metadata_codec;

typedef struct
{
  const char *format;
  WgMetadata metadata; /* abridged */
  const char *notice;  /* something that the user should know; usually empty */
} WgFileOpenReply;

/* Opens a file, and lists its entries. */
WG_DECLARE_REQUEST (wg_file_open_request, WgFileOpenRequest, WgFileOpenPart, WgFileOpenReply);

typedef struct
{
  int file;
} WgFileRequest;

WG_DECLARE_REQUEST (wg_file_close_request, WgFileRequest, WgNothing, WgNothing);

typedef struct
{
  int file; /* 0 if it could not be opened */
  const char *path;
} WgFileCheckRequest;

typedef struct
{
  gboolean changed; /* since it was opened */
  int64_t stamp;    /* stays the same once the writing has stopped */
} WgFileCheckReply;

/* Whether a file has been rewritten. The client must ask, because network file systems send no
 * notifications. */
WG_DECLARE_REQUEST (wg_file_check_request, WgFileCheckRequest, WgNothing, WgFileCheckReply);

typedef enum
{
  WG_SCAN_DONE,
  WG_SCAN_FAILED,
  WG_SCAN_SKIPPED, /* the listing has already said why it cannot be read */
} WgScanOutcome;

typedef struct
{
  WgScanOutcome outcome;
  WgStats stats;       /* if it is done */
  const char *problem; /* if it failed */
} WgScannedEntry;

typedef struct
{
  int first; /* the place of the first of these entries in the listing */
  WG_LIST_OF (WgScannedEntry) entries;
} WgFileScanPart;

/* The statistics of every entry, in the order of the listing. */
WG_DECLARE_REQUEST (wg_file_scan_request, WgFileRequest, WgFileScanPart, WgNothing);
