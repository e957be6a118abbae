#pragma once

#include "core/types/run.h"

/* A made-up run of a synthetic device, with blocks of 32, 64 and 96: the default at twice
 * `time_us`, the winner at `time_us` with one counter, and a failure. */
struct run synthetic_run(const char *kernel, const char *measured_at, double time_us);
