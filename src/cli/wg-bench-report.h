/* Prints a benchmark's results as a table. */
#pragma once

#include "bench/wg-schedule.h"
#include "results/wg-results.h"

/* The devices, before the run starts. */
void wg_bench_report_devices (const WgResults *run, const WgSchedule *schedule);

/* A row for each point, and what they say. */
void wg_bench_report_points (WgResults *run);
