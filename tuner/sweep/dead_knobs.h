/* Warning of a knob that changes no code, as when the source defines its macro again. */
#pragma once

#include "tuner/code/user_kernel.h"

/* Before a search: compiles a few neighbours of the default, for each knob that the source seems to
 * override or not to mention. `warned` has a flag for each knob. */
latune_status warn_of_suspect_knobs(struct user_kernel *kernel, bool *warned);

/* After one: compares the code of the trials that differ in one knob. */
latune_status warn_of_dead_knobs(struct user_kernel *kernel, const struct run *run, bool *warned);
