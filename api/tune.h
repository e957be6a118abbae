/* The parts of latune_tune that replays, sweeps and the command share. */
#pragma once

#include "latune/latune.h"
#include "tuner/sweep/sizes.h"

/* Checks the options, and turns all but the arguments, jobs and progress into settings. The caller
 * frees their `metrics`, whatever the result. */
latune_status settings_from_options(const latune_tune_options *options, double deadline_seconds,
                                    struct sweep_settings *settings);

/* latune_tune, as the next of some sizes. */
latune_status tune_size(latune_context *context, latune_kernel *kernel,
                        const latune_tune_options *options, struct size_sweep *sizes,
                        latune_result **result);

/* latune_tune_sizes, for a sweep that has not begun. */
latune_status tune_sizes(latune_context *context, latune_kernel *const *kernels,
                         const latune_tune_options *const *options, struct size_sweep sizes,
                         latune_result **results);
