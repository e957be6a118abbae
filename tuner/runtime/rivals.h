/* Processes that share a database may tune one key at the same time. The first to store its run
 * decides for them all. None waits for another's trials, which may themselves wait for it. */
#pragma once

#include "tuner/runtime/runtime.h"

/* Stands for the stored runs of the tunable's key and source that the runtime knows; 0 for none. */
uint64_t rivals_known(const struct runtime *runtime, const struct tunable *tunable);

/* As runtime_record, unless other runs than the `known` ones have been stored. */
latune_status record_unless_rivalled(struct runtime *runtime, const struct tunable *tunable,
                                     uint64_t known, const struct run *run, bool *is_rivalled);
