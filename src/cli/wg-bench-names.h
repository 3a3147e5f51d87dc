/* The names of a benchmark's output files. Free each with g_free(). */
#pragma once

#include "results/wg-results.h"

/* Fills in {host} and {rank}, and checks that the file can be written, without touching it. */
char *wg_bench_name_output (const WgResults *run, const char *pattern, GError **error);

/* Where an unfinished run goes while @path holds an older one: "a.jsonl" gives "a.partial.jsonl".
 */
char *wg_bench_name_partial (const char *path);
