/* Fuzzes pickles of protocols 0 and 1, which have no signature. */
#include "fuzz/wg-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  wg_fuzz_file ("", data, size);
  return 0;
}
