/* The most that a file may ask of the readers. docs/limits.md explains each. */
#pragma once

#include <stdint.h>

#define WG_MIB ((int64_t) 1 << 20)

#define WG_MAX_ENTRIES 500000
#define WG_MAX_NUMBERS 1000000
#define WG_MAX_NAME_BYTES (64 * WG_MIB) /* of all names and metadata together */
#define WG_MAX_SHARDS 1000
#define WG_MAX_NESTING 64 /* in JSON, .npy headers and GGUF arrays */
#define WG_MAX_METADATA 100000

#define WG_MAX_NPY_HEADER WG_MIB
#define WG_MAX_NPY_ARRAYS 200000 /* one after another */
#define WG_MAX_JSON_VALUE (32 * WG_MIB)
#define WG_MAX_JSON_HEADER ((int64_t) 100000000)
#define WG_MAX_GGUF_VALUES 20000000 /* strings and arrays within metadata arrays */

#define WG_MAX_ZIP_DIRECTORY (32 * WG_MIB)
#define WG_MAX_EXPANSION 2000 /* deflate reaches 1032 */

#define WG_MAX_PICKLE_MEMORY (128 * WG_MIB)
#define WG_MAX_PICKLE_STEPS 30000000
#define WG_MAX_PICKLE_SLOTS 4000000 /* of its stack, and of its memo */
#define WG_MAX_PICKLE_NESTING 1000
#define WG_MAX_PICKLE_ITEMS 1000000

/* Of a view that repeats its elements, which would otherwise make a tiny file take years. */
#define WG_MAX_REPEATED ((int64_t) 1 << 32)
