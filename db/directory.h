/* Cluster mode, for this layer only. The database is a directory of immutable files, each a
 * database itself, and the connection is to their union in memory. Nothing relies on a lock. */
#pragma once

#include "core/types/run.h"
#include "db/mode.h"

/* As db_open. A file that cannot be read whole is skipped. */
latune_status directory_open(const char *path, enum db_mode mode, struct db **db);

/* The sum of the hashes of its files' names. Files never change, so this stands for all they hold.
 */
uint64_t directory_stamp(const char *path);

/* Deletes the files that the connection has read, once their runs are safe elsewhere. */
latune_status directory_delete_parts(struct db *db);

/* Publishes, as one new file, those of the runs that the connection lacks, and deletes the files of
 * the checkpoints that they replace. */
latune_status directory_publish(struct db *db, const struct run *runs, size_t count);

/* As db_compact. */
latune_status directory_compact(struct db *db);

/* Publishes all that a database in memory holds, as one new file. */
latune_status directory_publish_part(struct db *db, struct db *part);
