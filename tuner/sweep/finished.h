/* What a database holds already of a sweep. The tunable needs its key, source hash and knobs. If
 * its points are not listed, which takes a compile for a built-in kernel, its knobs' values stand
 * for them. */
#pragma once

#include "tuner/sweep/sweep.h"

/* Gives the best stored run that searched as much as the settings ask for, and whose winner is
 * still true of the code. `run` may be NULL; if not, the caller frees it. */
latune_status sweep_find_finished(const struct sweep_settings *settings, struct tunable *tunable,
                                  struct db *db, bool can_count, bool *finished, struct run *run);

/* Lists the checkpoints that are still true of the code. The caller frees them, whatever the
 * result. */
latune_status sweep_list_checkpoints(struct tunable *tunable, struct db *db, struct run_list *list);
