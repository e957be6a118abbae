/* The database of runs. All SQL is in this layer. */
#pragma once

#include "core/base/log.h"
#include "db/mode.h"
#include "db/paths.h"
#include "db/patience.h"
#include "db/runs.h"

/* Opens a database, which waits for locks as `patience` says, or with NULL not at all. A file that
 * is newer, not latune's or damaged is refused and left as it was. One of an older format is
 * migrated: in place if it is to be written, and else in memory. A directory, or a path that ends
 * in '/', is opened in cluster mode. A NULL path gives an empty database in memory. One thread at a
 * time may use the result. */
latune_status db_open(const char *path, enum db_mode mode, const struct patience *patience,
                      struct db **db);

/* Warns of the files of a directory that db_open skipped. */
void db_warn_of_damage(const struct db *db, const struct logger *logger);

/* The same, and of a directory with so many files that it is slow to open. */
void db_warn(const struct db *db, const struct logger *logger);

/* NULL is allowed. */
void db_close(struct db *db);

/* Stores runs, all of them whole or none at all. A run whose id is known is passed over. Runs that
 * a lock keeps out wait beside the file, and join it when it is next opened. */
latune_status db_add_runs(struct db *db, const struct run *runs, size_t count);
static inline latune_status db_add_run(struct db *db, const struct run *run) {
  return db_add_runs(db, run, 1);
}

/* After a failure that came before db_add_run, these set the run aside likewise if the connection
 * gave up on a lock, or if the file at `path` is locked. */
void db_rescue_run(const struct db *db, const struct run *run);
void db_rescue_run_for(const char *path, const struct run *run);

/* Shows runs to `store`, one at a time, and stops at a failure. */
typedef latune_status run_source(void *context, run_visitor *store, void *store_context);

/* Stores runs like db_add_runs, without all being in memory at once. They must replace no
 * checkpoints. In a directory, only a connection that is opened afterwards sees them. */
latune_status db_add_from(struct db *db, run_source *source, void *context);

/* In a directory, publishes all that `db` holds as one file and then deletes the files that it
 * read; those that it skipped stay. A single file needs nothing. */
latune_status db_compact(struct db *db);
