/* Processes that share a database may tune one key at the same time. The first to store its run
 * decides for them all. None waits for another's trials, which may themselves wait for it. */
#pragma once

#include "tuner/runtime/runtime.h"

/* Adds to what is known the winners of the tunable's key and source that others have stored since.
 */
latune_status rivals_take_in(struct runtime *runtime, const struct tunable *tunable,
                             bool *has_rival);

/* The same, and if there is none, as runtime_record. */
latune_status record_unless_rivalled(struct runtime *runtime, const struct tunable *tunable,
                                     const struct run *run, bool *has_rival);
