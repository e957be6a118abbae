/* Bringing a database from an older format to the present one. For this layer only. */
#pragma once

#include "db/db.h"

/* Applies the steps that the database lacks, up to a NULL, and sets its version; all of it or
 * none. Step i is the SQL that turns format i + 1 into i + 2. Unless `in_place`, the file stays as
 * it is and the connection moves to a migrated copy in memory. */
latune_status db_migrate(struct db *db, const char *const *steps, bool in_place);
