/* The messages about benchmarks. */
#pragma once

#include "protocol/wg-request-type.h"
#include "results/wg-measurement.h"

typedef struct
{
  WgMeasurement *measurement;
  const char *key;      /* to publish the tensor under */
  gboolean wants_error; /* the error of each element, in place of the result */
} WgBenchRecomputeRequest;

/* Computes a benchmark's point again, so that it can be looked at. */
WG_DECLARE_REQUEST (wg_bench_recompute_request, WgBenchRecomputeRequest, WgNothing, WgNothing);

typedef struct
{
  const char *workload;
  const char *backend;
  const char *variant;
  const char *idea; /* not translated; may be NULL */
} WgListedVariant;

/* What `bench --list --json` writes. */
typedef struct
{
  WG_LIST_OF (WgListedVariant) variants;
} WgVariantList;

extern const WgCodec wg_variant_list_codec;
