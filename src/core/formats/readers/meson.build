core_sources += files(
  'wg-gguf.c',
  'wg-json-members.c',
  'wg-matrix-market.c',
  'wg-raw.c',
  'wg-safetensors.c',
)
