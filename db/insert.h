/* Turning runs into rows. For this layer only. */
#pragma once

#include "core/types/run.h"
#include "db/mode.h"

/* Adds a run's rows inside the caller's transaction, and deletes the checkpoints that it replaces.
 * A run whose id is known is passed over, and so is a checkpoint that has been replaced. */
latune_status db_insert_run(struct db *db, const struct run *run);

/* The same for several, as one transaction. */
latune_status db_insert_runs(struct db *db, const struct run *runs, size_t count);

/* Gives a stored run the trials of `run`, another copy of it, and keeps those that only it has. It
 * needs a transaction around it. */
latune_status db_restore_trials(struct db *db, int64_t run_id, const struct run *run);
