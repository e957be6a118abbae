#pragma once

#include "db/tunings.h"

/* Shrinks the listed keys' runs to their winners and defaults, with their counters, and to the
 * trials of configurations that won the key elsewhere. Then it gives the space back to the file
 * system. Tunings, and what a sweep skips, stay as they were. */
latune_status db_prune(struct db *db, const struct tuning_list *keys, size_t *removed_trials);
