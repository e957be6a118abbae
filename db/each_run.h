/* Reading the runs of many tunings. */
#pragma once

#include "db/tunings.h"

/* Shows `visit` each tuning's run, as db_load_run gives it, and stops at a failure. The database is
 * not locked during a visit, which may wait for a pipe. */
latune_status db_each_run(struct db *db, const struct tuning_list *list, run_visitor *visit,
                          void *context);
