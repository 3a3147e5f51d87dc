/* The codecs of wg-file-messages.h. */
#include "protocol/wg-file-messages.h"

static const WgField open_fields[] = {
  WG_FIELD (WgFileOpenRequest, file, wg_natural_codec),
  WG_FIELD (WgFileOpenRequest, path, wg_path_codec),
  WG_OPTIONAL_FIELD (WgFileOpenRequest, raw, wg_text_codec),
  WG_FIELD (WgFileOpenRequest, offset, wg_int64_codec),
};
static const WgCodec open_codec = { WG_RECORD (WgFileOpenRequest, open_fields) };

static const WgField problem_fields[] = {
  WG_FIELD (WgEntryProblem, message, wg_text_codec),
  WG_FIELD (WgEntryProblem, is_text, wg_bool_codec),
};
static const WgCodec problem_codec = { WG_RECORD (WgEntryProblem, problem_fields) };

static const WgCodec problem_pointer_codec = { WG_POINTER (problem_codec) };

static const WgField entry_fields[] = {
  WG_FIELD (WgListedEntry, name, wg_text_codec),
  WG_FIELD (WgListedEntry, entry, wg_natural_codec),
  WG_FIELD (WgListedEntry, dtype, wg_text_codec),
  WG_FIELD (WgListedEntry, shape, wg_per_axis_codec),
  WG_OPTIONAL_FIELD (WgListedEntry, problem, problem_pointer_codec),
};
static const WgCodec entry_codec = { WG_RECORD (WgListedEntry, entry_fields) };

static const WgCodec entries_codec = { WG_LIST (entry_codec) };

static const WgField open_part_fields[] = {
  WG_FIELD (WgFileOpenPart, entries, entries_codec),
};
static const WgCodec open_part_codec = { WG_RECORD (WgFileOpenPart, open_part_fields) };

static const WgField metadatum_fields[] = {
  WG_FIELD (WgMetadatum, key, wg_text_codec),
  WG_FIELD (WgMetadatum, value, wg_text_codec),
};
static const WgCodec metadatum_codec = { WG_RECORD (WgMetadatum, metadatum_fields) };

const WgCodec wg_metadata_codec = { WG_LIST (metadatum_codec) };

static const WgField open_reply_fields[] = {
  WG_FIELD (WgFileOpenReply, format, wg_text_codec),
  WG_FIELD (WgFileOpenReply, metadata, wg_metadata_codec),
  WG_FIELD (WgFileOpenReply, notice, wg_text_codec),
};
static const WgCodec open_reply_codec = { WG_RECORD (WgFileOpenReply, open_reply_fields) };

const WgRequestType wg_file_open_request = {
  .name = "file-open",
  .body = &open_codec,
  .part = &open_part_codec,
  .reply = &open_reply_codec,
};

static const WgField file_fields[] = {
  WG_FIELD (WgFileRequest, file, wg_natural_codec),
};
static const WgCodec file_codec = { WG_RECORD (WgFileRequest, file_fields) };

const WgRequestType wg_file_close_request = {
  .name = "file-close",
  .body = &file_codec,
  .part = &wg_nothing_codec,
  .reply = &wg_nothing_codec,
};

static const WgField check_fields[] = {
  WG_FIELD (WgFileCheckRequest, file, wg_natural_codec),
  WG_FIELD (WgFileCheckRequest, path, wg_path_codec),
};
static const WgCodec check_codec = { WG_RECORD (WgFileCheckRequest, check_fields) };

static const WgField check_reply_fields[] = {
  WG_FIELD (WgFileCheckReply, changed, wg_bool_codec),
  WG_FIELD (WgFileCheckReply, stamp, wg_int64_codec),
};
static const WgCodec check_reply_codec = { WG_RECORD (WgFileCheckReply, check_reply_fields) };

const WgRequestType wg_file_check_request = {
  .name = "file-check",
  .body = &check_codec,
  .part = &wg_nothing_codec,
  .reply = &check_reply_codec,
};

static const char *const outcome_names[] = {
  [WG_SCAN_DONE] = "done",
  [WG_SCAN_FAILED] = "failed",
  [WG_SCAN_SKIPPED] = "skipped",
};
static const WgCodec outcome_codec = { WG_ENUM (outcome_names) };

static const WgField scanned_fields[] = {
  WG_FIELD (WgScannedEntry, outcome, outcome_codec),
  WG_FIELD_FOR (WG_SCAN_DONE, WgScannedEntry, stats, wg_stats_codec),
  WG_FIELD_FOR (WG_SCAN_FAILED, WgScannedEntry, problem, wg_text_codec),
};
static const WgCodec scanned_codec = { WG_RECORD (WgScannedEntry, scanned_fields) };

static const WgCodec scanned_list_codec = { WG_LIST (scanned_codec) };

static const WgField scan_part_fields[] = {
  WG_FIELD (WgFileScanPart, first, wg_natural_codec),
  WG_FIELD (WgFileScanPart, entries, scanned_list_codec),
};
static const WgCodec scan_part_codec = { WG_RECORD (WgFileScanPart, scan_part_fields) };

const WgRequestType wg_file_scan_request = {
  .name = "file-scan",
  .body = &file_codec,
  .part = &scan_part_codec,
  .reply = &wg_nothing_codec,
};
