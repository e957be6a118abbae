/* What the contexts of a process share of one database: its winners, and a connection that holds no
 * lock between calls. Both are kept for as long as nothing else changes the database. */
#pragma once

#include "db/patience.h"
#include "db/winners.h"

/* Each user has a pointer of its own, which starts as NULL. The functions set it, and may be called
 * from any thread and after a fork. `path` is absolute. */
struct shared_db;

/* Gives the winners that are stored now, or NULL if there are none. After a failure they are those
 * that were read before it. The caller releases them with winner_list_release. A directory's
 * warnings go to `logger`. */
latune_status shared_db_winners(struct shared_db **shared, const char *path,
                                const struct patience *patience, const struct logger *logger,
                                struct winner_list **winners);

/* As db_add_run. `*is_opened` is false if it failed before that. */
latune_status shared_db_add_run(struct shared_db **shared, const char *path,
                                const struct patience *patience, const struct run *run,
                                bool *is_opened);

/* The last to leave frees it. NULL is allowed. */
void shared_db_leave(struct shared_db *shared);
