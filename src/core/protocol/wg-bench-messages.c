/* The codecs of wg-bench-messages.h. */
#include "protocol/wg-bench-messages.h"

/* A measurement travels as it is written in a file of results. */
static json_t *
encode_measurement (const void *value, GByteArray *payload)
{
  return wg_measurement_to_json (*(WgMeasurement *const *) value);
}

static gboolean
decode_measurement (void *value, const json_t *json, WgDecoding *decoding)
{
  WgMeasurement **measurement = value;

  *measurement = wg_measurement_from_json (json, NULL);
  return *measurement != NULL;
}

static void
clear_measurement (void *value)
{
  g_clear_pointer ((WgMeasurement **) value, wg_measurement_unref);
}

static const WgCodec measurement_codec = {
  .kind = WG_CODEC_CUSTOM,
  .size = sizeof (WgMeasurement *),
  .encode = encode_measurement,
  .decode = decode_measurement,
  .clear = clear_measurement,
};

static const WgField recompute_fields[] = {
  WG_FIELD (WgBenchRecomputeRequest, measurement, measurement_codec),
  WG_FIELD (WgBenchRecomputeRequest, key, wg_text_codec),
  WG_FIELD (WgBenchRecomputeRequest, wants_error, wg_bool_codec),
};
static const WgCodec recompute_codec = { WG_RECORD (WgBenchRecomputeRequest, recompute_fields) };

const WgRequestType wg_bench_recompute_request = {
  .name = "bench-recompute",
  .body = &recompute_codec,
  .part = &wg_nothing_codec,
  .reply = &wg_nothing_codec,
};

static const WgField variant_fields[] = {
  WG_FIELD (WgListedVariant, workload, wg_text_codec),
  WG_FIELD (WgListedVariant, backend, wg_text_codec),
  WG_FIELD (WgListedVariant, variant, wg_text_codec),
  WG_OPTIONAL_FIELD (WgListedVariant, idea, wg_text_codec),
};
static const WgCodec variant_codec = { WG_RECORD (WgListedVariant, variant_fields) };

static const WgCodec variants_codec = { WG_LIST (variant_codec) };

static const WgField variant_list_fields[] = {
  WG_FIELD (WgVariantList, variants, variants_codec),
};
const WgCodec wg_variant_list_codec = { WG_RECORD (WgVariantList, variant_list_fields) };
