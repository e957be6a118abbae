/* One problem's sweep, split among processes that meet only in the database. Each leaves its trials
 * in a checkpoint that is marked as done. The one that finds them all races the finalists. */
#pragma once

#include "tuner/sweep/shard.h"
#include "tuner/sweep/sweep.h"

/* Searches this shard's points, unless a checkpoint says that this is done.
 */
latune_status shared_sweep_search(const struct sweep_settings *settings, struct shard shard,
                                  struct sweep_job job, struct db *db, struct sweep_result *result);

/* Whether every shard is done. If so it gives the id of their common run, so that two processes
 * which both race store it once. */
latune_status shared_sweep_is_done(const struct sweep_settings *settings, struct shard shard,
                                   const struct space *space, const struct run_list *checkpoints,
                                   bool *done, char id[33]);
