/* The database of runs. All SQL is in this layer. */
#pragma once

#include "core/run.h"

struct db;

enum db_mode {
  DB_READ,
  DB_WRITE,
  DB_APPEND,   /* DB_WRITE for adding new runs only, which spares reading a directory */
  DB_IMMUTABLE /* DB_READ without locks, for a file that nobody changes */
};

/* `$LATUNE_DB`, or else latune/tunings.db under the XDG data directory. The caller frees it. */
latune_status db_default_path(char **path);

/* Opens a database, waiting up to `patience_ms` for any one lock. DB_WRITE creates a missing file
 * and its directories. A file that is newer, not latune's or damaged is refused and left as it was.
 * A directory, or a path that ends in '/', is opened in cluster mode.
 * A NULL path gives an empty database in memory. One thread at a time may use the result. */
latune_status db_open(const char *path, enum db_mode mode, int patience_ms, struct db **db);
void db_close(struct db *db);

/* Stores runs, all of them whole or none at all. A run whose id is known is passed over. */
latune_status db_add_runs(struct db *db, const struct run *runs, size_t count);
static inline latune_status db_add_run(struct db *db, const struct run *run) {
  return db_add_runs(db, run, 1);
}

latune_status db_has_run(struct db *db, const char *id, bool *known);

/* Reads run number `run_id`. The caller frees `run`, whatever the result. */
latune_status db_load_run(struct db *db, int64_t run_id, struct run *run);

/* Visits the measured runs of a key and source, without their trials and metrics. */
typedef latune_status run_visitor(void *context, const struct run *run);
latune_status db_each_search(struct db *db, const struct key *key, uint64_t source_hash,
                             run_visitor *visit, void *context);

/* Adds the parameters of the candidates of a key and source that have faulted. */
latune_status db_faults(struct db *db, const struct key *key, uint64_t source_hash,
                        struct words *params);

/* Adds the parameters that won this key on any device. */
latune_status db_known_winners(struct db *db, const struct key *key, struct words *params);
