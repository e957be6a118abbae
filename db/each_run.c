/* Locking the file costs more than reading a small run, so one transaction reads many. */
#include "db/each_run.h"

#include "db/connection.h"
#include "db/runs.h"

/* These keep the memory small, and the lock brief. */
enum { MOST_RUNS = 256, MOST_TRIALS = 10000 };

static latune_status load_some(struct db *db, const struct tuning *tunings, size_t count,
                               struct run_list *runs) {
  for (size_t trials = 0; runs->count < MIN(count, MOST_RUNS) && trials < MOST_TRIALS;) {
    TRY(GROW(runs->items, runs->count));
    struct run *run = &runs->items[runs->count];
    TRY(db_load_run(db, tunings[runs->count++].run_id, run));
    trials += run->trial_count;
  }
  return LATUNE_OK;
}

latune_status db_each_run(struct db *db, const struct tuning_list *list, run_visitor *visit,
                          void *context) {
  latune_status status = LATUNE_OK;
  for (size_t first = 0; first < list->count && status == LATUNE_OK;) {
    struct run_list runs = {0};
    TRY(db_execute(db, "BEGIN"));
    status = db_finish(db, load_some(db, list->items + first, list->count - first, &runs));
    for (size_t i = 0; i < runs.count && status == LATUNE_OK; i++)
      status = visit(context, &runs.items[i]);
    first += runs.count;
    run_list_free(&runs);
  }
  return status;
}
