/* Fuzzes files that are compressed as a whole. */
#include "fuzz/wg-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  wg_fuzz_file ("", data, size);
  return 0;
}
