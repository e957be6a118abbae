/* Copying runs between databases. */
#pragma once

#include "core/base/basics.h"
#include "db/mode.h"

/* Adds the runs of `from` that `into` lacks, all or none, and counts them in `*added`. A run gains
 * the replay curves of strategies that it had none for. In a directory, the result lasts only once
 * db_compact has published it. */
latune_status db_merge(struct db *into, struct db *from, size_t *added);
