#include "tuner/runtime/runtime.h"

#include "core/base/files.h"
#include "db/db.h"
#include "db/merge.h"
#include "tuner/tune/describe.h"

/* A lock that has outlasted PROGRAM_PATIENCE_MS must not cost every later miss as much. */
enum { RETRY_PATIENCE_MS = 250 };

static void note_failure(struct runtime *runtime) {
  if (!runtime->is_failing && !runtime->announced_wait)
    log_line(&runtime->device->logger, LATUNE_LOG_WARNING,
             "%s; tunings are kept in memory until they can be stored", error_message());
  runtime->is_failing = true;
}

/* A lock costs one warning, so the failure that may follow this one draws none. */
static void announce_wait(latune_log_level level, const char *message, void *context) {
  struct runtime *runtime = context;
  runtime->announced_wait = true;
  log_line(&runtime->device->logger, level, "%s", message);
}

static struct patience begin_wait(struct runtime *runtime, int patience_ms) {
  runtime->announced_wait = false;
  return (struct patience){patience_ms, .logger = {announce_wait, runtime}};
}

static latune_status load(struct runtime *runtime, int patience_ms) {
  const struct patience patience = begin_wait(runtime, patience_ms);
  struct winner_list *stored;
  const latune_status status = shared_db_winners(&runtime->shared, runtime->database, &patience,
                                                 &runtime->device->logger, &stored);
  if (stored) winner_list_release(runtime->winners.rest), runtime->winners.rest = stored;
  return status;
}

static latune_status choose_database(const char *path, char **database) {
  char *usual = NULL;
  if (!path) TRY(db_default_path(&usual));
  const latune_status status = absolute_path(path ? path : usual, database);
  free(usual);
  return status;
}

void runtime_use_database(struct runtime *runtime, const char *path, bool loads) {
  if (path && !*path) return;
  if (choose_database(path, &runtime->database) != LATUNE_OK) {
    log_line(&runtime->device->logger, LATUNE_LOG_WARNING, "%s; tunings are kept in memory only",
             error_message());
    return;
  }
  runtime->reads = loads;
  runtime->is_unread = loads && load(runtime, PROGRAM_PATIENCE_MS) != LATUNE_OK;
  if (runtime->is_unread) note_failure(runtime);
}

/* A file that cannot be read may be damaged, and is not written to. */
static latune_status catch_up(struct runtime *runtime) {
  latune_status status = LATUNE_OK;
  struct db *db = NULL;
  size_t added;
  if (runtime->is_unread) TRY(load(runtime, RETRY_PATIENCE_MS));
  runtime->is_unread = false;
  if (!runtime->backlog) return LATUNE_OK;
  const struct patience patience = begin_wait(runtime, RETRY_PATIENCE_MS);
  CHECK(db_open(runtime->database, DB_APPEND, &patience, &db));
  CHECK(db_merge(db, runtime->backlog, &added));
  CHECK(db_compact(db)); /* which is what writes to a directory */
  db_close(runtime->backlog);
  runtime->backlog = NULL;
done:
  db_close(db);
  return status;
}

const char *runtime_usable_database(struct runtime *runtime) {
  if (runtime->is_failing) runtime->is_failing = catch_up(runtime) != LATUNE_OK;
  return runtime->is_failing ? NULL : runtime->database;
}

/* It may follow a failure, whose message the caller has yet to read. */
void runtime_trim(struct runtime *runtime) {
  char message[ERROR_MESSAGE_BYTES];
  snprintf(message, sizeof message, "%s", error_message());
  if (runtime->backlog) catch_up(runtime);
  error_format("%s", message);
  worker_stop(&runtime->worker);
}

void runtime_close(struct runtime *runtime) {
  runtime_trim(runtime);
  db_close(runtime->backlog);
  shared_db_leave(runtime->shared);
  winner_list_free(&runtime->winners);
  winner_list_free(&runtime->found);
  free(runtime->database);
  free(runtime->objective);
  free(runtime->rejection);
}

latune_status runtime_remember(struct runtime *runtime, const struct run *run) {
  TRY(winner_list_add_run(&runtime->winners, run));
  return winner_list_add_run(&runtime->found, run);
}

static bool store(struct runtime *runtime, const struct run *run) {
  bool is_opened = false;
  if (runtime_usable_database(runtime)) {
    const struct patience patience = begin_wait(runtime, PROGRAM_PATIENCE_MS);
    if (shared_db_add_run(&runtime->shared, runtime->database, &patience, run, &is_opened) !=
        LATUNE_OK)
      note_failure(runtime);
  }
  if (!is_opened) db_rescue_run_for(runtime->database, run);
  return !runtime->is_failing;
}

latune_status runtime_record(struct runtime *runtime, const struct run *run) {
  if (runtime->database && !store(runtime, run) &&
      (runtime->backlog || db_open(NULL, DB_WRITE, NULL, &runtime->backlog) == LATUNE_OK))
    db_add_run(runtime->backlog, run); /* If this fails too, the warning has been given. */
  return runtime_remember(runtime, run);
}

latune_status runtime_record_trial(struct runtime *runtime, const struct tunable *tunable,
                                   const char *origin, const struct trial *trial) {
  struct run run;
  latune_status status = run_of_one_trial(tunable, origin, trial, &run);
  if (status == LATUNE_OK) status = runtime_record(runtime, &run);
  run_free(&run);
  return status;
}

struct winner_list *runtime_stored_now(struct runtime *runtime) {
  struct winner_list *stored = NULL;
  if (!runtime->database || !runtime->reads || runtime->is_failing) return NULL;
  const struct patience patience = begin_wait(runtime, RETRY_PATIENCE_MS);
  if (shared_db_winners(&runtime->shared, runtime->database, &patience, &runtime->device->logger,
                        &stored) != LATUNE_OK)
    note_failure(runtime);
  return stored;
}
