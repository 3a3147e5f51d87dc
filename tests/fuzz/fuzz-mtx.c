/* Fuzzes Matrix Market. */
#include "fuzz/wg-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  wg_fuzz_file ("%%MatrixMarket", data, size);
  return 0;
}
