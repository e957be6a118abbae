/* Opening one file: creating it, making sure that it is ours, and migrating it. For this layer
 * only. */
#pragma once

#include "core/base/basics.h"
#include "db/mode.h"
#include "db/patience.h"

/* As db_open, for a single file or for NULL. */
latune_status format_open(const char *path, enum db_mode mode, const struct patience *patience,
                          struct db **db);

/* Applies the steps that the database lacks, up to a NULL, and sets its version; all of it or none.
 * Step i is the SQL that turns format i into i + 1, where format 0 is an empty file. */
latune_status format_migrate(struct db *db, const char *const *steps);
