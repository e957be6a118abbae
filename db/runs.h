/* Reading runs back. */
#pragma once

#include "core/base/words.h"
#include "core/types/run.h"
#include "db/mode.h"

latune_status db_has_run(struct db *db, const char *id, bool *known);

/* Reads run number `run_id`. An imported space comes with the trials that only other files of its
 * key had. The caller frees `run`, whatever the result. */
latune_status db_load_run(struct db *db, int64_t run_id, struct run *run);

/* The same for the run that has this `id`; LATUNE_ERROR_DATABASE if there is none. */
latune_status db_load_run_by_id(struct db *db, const char *id, struct run *run);

/* The same, with only the run's own trials. */
latune_status db_load_stored_run(struct db *db, int64_t run_id, struct run *run);

enum run_choice {
  RUNS_STANDING,          /* the measured ones whose winners stand, best first */
  RUNS_STANDING_HEADINGS, /* the same without their trials and metrics */
  RUNS_CHECKPOINTS        /* latest first */
};

/* Reads some runs of a key and source. The caller frees the list, whatever the result. */
latune_status db_list_runs(struct db *db, const struct key *key, uint64_t source_hash,
                           enum run_choice choice, struct run_list *list);

/* Whether the key's current run is of another source than this. */
latune_status db_has_later_source(struct db *db, const struct key *key, uint64_t source_hash,
                                  bool *later);

/* The winner of the best standing run of a key and source, or NULL. The caller frees it. */
latune_status db_best_params(struct db *db, const struct key *key, uint64_t source_hash,
                             char **params);

/* Adds the parameters of the candidates of a key and source that cost a process its device. */
latune_status db_faults(struct db *db, const struct key *key, uint64_t source_hash,
                        struct words *params);

/* Adds the parameters that won this key, and then some that won it on other devices or for other
 * problems. */
latune_status db_known_winners(struct db *db, const struct key *key, struct words *params);
