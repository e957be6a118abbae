/* Runs that a lock kept out of a database file. They wait beside it, in a directory such as a
 * cluster's, until the file is next opened. For this layer only. */
#pragma once

#include "core/types/run.h"
#include "db/mode.h"

/* Sets runs aside for the file at `path`. */
latune_status waiting_add(const char *path, const struct run *runs, size_t count);

/* Moves what waits into the file, if that can be done at once. */
void waiting_take_in(struct db *db);

/* Whether runs may be waiting beside the file. */
bool waiting_exists(const char *path);
