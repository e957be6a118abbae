/* The part of latune_tune that replays and sweeps of built-in kernels share. */
#pragma once

#include "latune/latune.h"
#include "tuner/sweep/sweep.h"

/* Checks the options, and turns all but the arguments, jobs and progress into settings. The caller
 * frees their `metrics`, whatever the result. */
latune_status settings_from_options(const latune_tune_options *options, double deadline_seconds,
                                    struct sweep_settings *settings);
