/* A trial's single samples, for scripts that want them. */
#pragma once

#include "core/types/run.h"

/* Makes them its `extra`. */
latune_status trial_keep_samples(struct trial *trial, const double *samples_us, int count);
