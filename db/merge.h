/* Copying runs between databases. */
#pragma once

#include "core/base/basics.h"
#include "db/mode.h"

/* Adds the runs of `from` that `into` lacks, all or none. A run that it has gains the trials that
 * it has pruned, and the replay curves of strategies that it had none for. `*added` counts the runs
 * that are new or gained trials. In a directory, the result lasts only once db_compact has
 * published it. */
latune_status db_merge(struct db *into, struct db *from, size_t *added);
