/* Cluster mode, for this layer only. The database is a directory of immutable files, each a
 * database itself, and the connection is to their union in memory. Nothing relies on a lock. */
#pragma once

#include "db/db.h"

/* Merges the directory's files into the connection. */
latune_status directory_gather(struct db *db);

/* Publishes, as one new file, those of the runs that the connection lacks. */
latune_status directory_publish(struct db *db, const struct run *runs, size_t count);

/* Fails in a directory, whose files never change. */
latune_status directory_forbid_change(const struct db *db);
