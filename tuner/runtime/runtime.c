#include "tuner/runtime/runtime.h"

#include "db/db.h"

#include <unistd.h>

enum { LEADERS_IN_A_MISS = 4 };

static void abandon_database(struct runtime *runtime) {
  log_line(&runtime->device->logger, LATUNE_LOG_WARNING, "%s; tunings are kept in memory only",
           error_message());
  free(runtime->database);
  runtime->database = NULL;
}

/* The file is open only while it is read or written, so a long job holds no lock. */
static latune_status load(struct runtime *runtime, const char *path, bool loads) {
  struct db *db;
  if (path && !*path) return LATUNE_OK;
  TRY(path ? text_set(&runtime->database, path) : db_default_path(&runtime->database));
  if (!loads || access(runtime->database, F_OK) != 0) return LATUNE_OK;
  TRY(db_open(runtime->database, DB_READ, PROGRAM_PATIENCE_MS, &db));
  const latune_status status = db_winners(db, &runtime->winners);
  db_close(db);
  return status;
}

void runtime_use_database(struct runtime *runtime, const char *path, bool loads) {
  if (load(runtime, path, loads) != LATUNE_OK) abandon_database(runtime);
}

void runtime_close(struct runtime *runtime) {
  worker_stop(&runtime->worker);
  winner_list_free(&runtime->winners);
  winner_list_free(&runtime->found);
  free(runtime->database);
}

latune_status runtime_remember(struct runtime *runtime, const struct run *run) {
  TRY(winner_list_add_run(&runtime->winners, run));
  return winner_list_add_run(&runtime->found, run);
}

latune_status runtime_record(struct runtime *runtime, const struct run *run) {
  struct db *db = NULL;
  if (runtime->database &&
      (db_open(runtime->database, DB_APPEND, PROGRAM_PATIENCE_MS, &db) != LATUNE_OK ||
       db_add_run(db, run) != LATUNE_OK))
    abandon_database(runtime);
  db_close(db);
  return runtime_remember(runtime, run);
}

static latune_status record_fault(void *runtime, const struct run *fault) {
  return runtime_record(runtime, fault);
}

latune_status runtime_miss_settings(struct runtime *runtime, const struct tunable *tunable,
                                    struct words *faults, struct tune_settings *settings) {
  *settings = (struct tune_settings){.limits = {.budget = MOST_CANDIDATES_IN_A_MISS, .seed = 1},
                                     .leaders = LEADERS_IN_A_MISS,
                                     .seconds = runtime->tuning_seconds,
                                     .deadline_seconds = runtime->deadline_seconds,
                                     .trials = {.faults = faults},
                                     .on_fault = {record_fault, runtime}};
  TRY(strategy_find("auto", NULL, &settings->strategy));
  return winners_faults(&runtime->winners, &tunable->key, tunable->source_hash, faults);
}
