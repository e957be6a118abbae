/* Tuning one key. This runs no SQL, and knows nothing of what the kernel does. */
#pragma once

#include "tuner/tune/settings.h"

/* Searches, races and counts, and closes the runner, which may be open already.
 * Known parameters may add points to the tunable's space. The written buffers get their bits back,
 * after a failure too unless the device was lost. The caller frees `run` in either case. */
latune_status tune(struct runner *runner, const struct tune_settings *settings, struct run *run);
