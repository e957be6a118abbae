#include "tuner/problem/problem_sweep.h"

#include "db/db.h"
#include "tuner/problem/dead_knobs.h"
#include "tuner/problem/shared_sweep.h"

#include <unistd.h>

struct sweeping {
  const struct problem_sweep *sweep;
  struct user_kernel *kernel;
  struct testbed testbed;
  struct sweep_result *result;
};

/* A candidate may include a header that the default does not, so the winner is compiled again, and
 * one trial for each different set of inputs. */
static latune_status is_current(struct user_kernel *kernel, const struct run *run,
                                const size_t *matches, bool *current) {
  latune_status status = LATUNE_OK;
  uint64_t *seen = NULL;
  size_t count = 0;
  *current = true;
  for (const struct trial *trial = run->trials; *current && trial < run->trials + run->trial_count;
       trial++) {
    size_t at = 0;
    while (at < count && seen[at] != trial->code.source_hash) at++;
    const bool is_winner = (size_t)(trial - run->trials) == run->winner;
    if ((at < count && !is_winner) || !trial->code.source_hash || matches[trial->point] == NO_INDEX)
      continue;
    CHECK(GROW(seen, count));
    seen[count++] = trial->code.source_hash;
    CHECK(user_kernel_reads_same(kernel, matches[trial->point], trial->code.source_hash, current));
  }
done:
  free(seen);
  return status;
}

/* A stored run will do only if its winner is among the points that are wanted now. */
static latune_status will_do(const struct sweeping *sweeping, const struct run *run, bool can_count,
                             bool *good) {
  latune_status status;
  const struct tunable *tunable = &sweeping->kernel->binding.tunable;
  const struct space *wanted = &tunable->space;
  size_t *matches, tried = 0;
  CHECK(NEW(matches, run->space.point_count));
  CHECK(space_match(&run->space, wanted, matches));
  for (size_t point = 0; point < run->space.point_count; point++)
    tried += matches[point] < wanted->searched;
  const bool same_space = MAX(run->space_size, run->space.searched) == wanted->searched &&
                          space_includes(wanted, &run->space) &&
                          space_includes(&run->space, wanted);
  *good = run->winner == NO_INDEX ||
          (matches[run->trials[run->winner].point] != NO_INDEX &&
           sweep_is_satisfied(&sweeping->sweep->settings, run, tried == wanted->searched,
                              same_space, can_count));
  if (*good) CHECK(is_current(sweeping->kernel, run, matches, good));
done:
  free(matches);
  return status;
}

/* Lists the stored runs that will do, or the checkpoints that are still true. */
static latune_status list_good(const struct sweeping *sweeping, struct db *db,
                               enum run_choice choice, bool can_count, struct run_list *list) {
  const struct tunable *tunable = &sweeping->kernel->binding.tunable;
  TRY(db_list_runs(db, &tunable->key, tunable->source_hash, choice, list));
  for (size_t i = list->count; i-- > 0;) {
    bool good;
    TRY(will_do(sweeping, &list->items[i], can_count, &good));
    if (good) continue;
    run_free(&list->items[i]);
    memmove(&list->items[i], &list->items[i + 1], (--list->count - i) * sizeof *list->items);
  }
  return LATUNE_OK;
}

/* After an edit has been undone, the source has a finished run, but `show` and the header still
 * give the edit's winner, which may be wrong for it. Only a new run can take that one's place. */
static latune_status is_outranked_by_other_code(struct user_kernel *kernel, struct db *db,
                                                bool *outranked) {
  latune_status status;
  const struct tunable *tunable = &kernel->binding.tunable;
  struct run_list runs;
  size_t point = NO_INDEX;
  bool same = true;
  TRY(db_has_later_source(db, &tunable->key, tunable->source_hash, outranked));
  if (*outranked) return LATUNE_OK;
  CHECK(db_list_runs(db, &tunable->key, tunable->source_hash, RUNS_STANDING, &runs));
  const struct run *best = runs.items;
  if (best && best->trials[best->winner].code.source_hash)
    CHECK(run_find_trial(best, best->winner, &tunable->space, &point));
  if (point != NO_INDEX)
    CHECK(
        user_kernel_reads_same(kernel, point, best->trials[best->winner].code.source_hash, &same));
  *outranked = !same;
done:
  run_list_free(&runs);
  return status;
}

static latune_status find_finished(struct sweeping *sweeping, bool can_count) {
  latune_status status;
  const char *path = sweeping->sweep->database;
  struct sweep_result *result = sweeping->result;
  struct run_list runs = {0};
  struct db *db;
  bool outranked = false;
  if (sweeping->sweep->settings.retune || !path || access(path, F_OK) != 0) return LATUNE_OK;
  TRY(db_open(path, DB_READ, SWEEP_PATIENCE_MS, &db));
  CHECK(list_good(sweeping, db, RUNS_STANDING, can_count, &runs));
  if (runs.count) CHECK(is_outranked_by_other_code(sweeping->kernel, db, &outranked));
  if (!runs.count || outranked) goto done;
  db_warn(db, &sweeping->kernel->pool.device->logger);
  *result = (struct sweep_result){.run = runs.items[0], .was_finished = true};
  runs.items[0] = (struct run){0};
  CHECK(sweep_compare_with_stored(db, result));
done:
  run_list_free(&runs);
  db_close(db);
  return status;
}

static latune_status open_testbed(struct sweeping *sweeping) {
  const struct sweep_settings *settings = &sweeping->sweep->settings;
  struct testbed_request request = sweeping->sweep->testbed;
  request.settings = (struct session_settings){settings->cold, settings->host_snapshot, true,
                                               request.settings.deadline_seconds};
  request.counters = &settings->metrics;
  request.seed = settings->tuning.limits.seed;
  testbed_close(&sweeping->testbed, LATUNE_OK);
  return testbed_open(sweeping->kernel, &request, &sweeping->testbed);
}

static size_t batch_of(const struct sweeping *sweeping) {
  const struct tune_settings *tuning = &sweeping->sweep->settings.tuning;
  return tuning->limits.batch ? tuning->limits.batch
                              : user_kernel_batch(sweeping->kernel, &tuning->strategy);
}

/* Until the default has compiled, its headers may yet change every recipe, so none is queued. */
static latune_status anticipate_if_idle(void *context, size_t point) {
  struct user_kernel *kernel = context;
  return kernel->compiled || kernel->pool.running < pool_jobs(&kernel->pool)
             ? user_kernel_preparer(kernel).anticipate(kernel, point)
             : LATUNE_OK;
}

/* The compilers start on the first candidates while the default compiles, and again while the data
 * are made. That takes another start of the strategy, which has to be cheap and to ask for the
 * same. */
static latune_status compile_ahead(void *context) {
  const struct sweeping *sweeping = context;
  enum { MOST_POINTS = 200000 };
  const struct sweep_settings *settings = &sweeping->sweep->settings;
  const struct space *space = &sweeping->kernel->binding.tunable.space;
  const struct preparer preparer = user_kernel_preparer(sweeping->kernel);
  struct search_limits limits = settings->tuning.limits;
  limits.batch = batch_of(sweeping);
  if (!preparer.anticipate || !device_is_gpu(sweeping->kernel->pool.device) ||
      space->searched > MOST_POINTS || settings->tuning.strategy.from_plugin ||
      settings->transfer || sweeping->sweep->shard.count > 1)
    return LATUNE_OK;
  return search_preview(space, &settings->tuning.strategy, limits,
                        (struct evaluator){NULL, anticipate_if_idle, sweeping->kernel});
}

/* Whether counters are to be had shows only once the testbed is open. */
static latune_status find_or_open(void *context) {
  struct sweeping *sweeping = context;
  const struct sweep_settings *settings = &sweeping->sweep->settings;
  const bool may_count = settings->metrics.count && device_is_gpu(sweeping->kernel->pool.device);
  TRY(user_kernel_require_constants(sweeping->kernel));
  TRY(user_kernel_identify(sweeping->kernel, settings->cold));
  TRY(find_finished(sweeping, may_count));
  if (sweeping->result->was_finished) return LATUNE_OK;
  TRY(compile_ahead(sweeping));
  TRY(open_testbed(sweeping));
  return may_count && !sweeping->testbed.runner->counter_names ? find_finished(sweeping, false)
                                                               : LATUNE_OK;
}

/* A capture has no --arg to mend, and its advice says what was left unproven. */
static void warn_if_nothing_is_compared(const struct user_kernel *kernel) {
  const struct problem *problem = &kernel->problem;
  if (problem->binary) return;
  for (size_t i = 0; i < problem->argument_count; i++)
    if (problem->arguments[i].role & LATUNE_OUT &&
        problem->arguments[i].comparison != COMPARE_NOTHING)
      return;
  log_line(&kernel->pool.device->logger, LATUNE_LOG_WARNING,
           "no argument is out, inout, append or sum, so no candidate's result is checked");
}

static struct sweep_job job_of(struct sweeping *sweeping, const struct run_list *checkpoints,
                               const char *id) {
  return (struct sweep_job){&sweeping->kernel->binding.tunable,
                            testbed_take_runner(&sweeping->testbed),
                            true,
                            sweeping->testbed.copy_gbytes_per_s,
                            checkpoints,
                            id};
}

static latune_status search(struct sweeping *sweeping, const struct sweep_settings *settings) {
  latune_status status;
  const struct shard shard = sweeping->sweep->shard;
  struct run_list checkpoints = {0};
  struct db *db;
  TRY(db_open(sweeping->sweep->database, DB_WRITE, SWEEP_PATIENCE_MS, &db));
  db_warn(db, &sweeping->kernel->pool.device->logger);
  CHECK(list_good(sweeping, db, RUNS_CHECKPOINTS, false, &checkpoints));
  const struct sweep_job job = job_of(sweeping, &checkpoints, NULL);
  CHECK(shard.count > 1 ? shared_sweep_search(settings, shard, job, db, sweeping->result)
                        : sweep_key(settings, job, db, sweeping->result));
done:
  run_list_free(&checkpoints);
  db_close(db);
  return status;
}

/* The database is opened afresh, since a directory is read only then. */
static latune_status race_if_last(struct sweeping *sweeping, struct sweep_settings settings) {
  latune_status status;
  struct run_list checkpoints = {0};
  struct db *db;
  char id[33];
  bool is_last;
  TRY(db_open(sweeping->sweep->database, DB_WRITE, SWEEP_PATIENCE_MS, &db));
  CHECK(list_good(sweeping, db, RUNS_CHECKPOINTS, false, &checkpoints));
  CHECK(shared_sweep_is_done(&settings, sweeping->sweep->shard,
                             &sweeping->kernel->binding.tunable.space, &checkpoints, &is_last, id));
  if (!is_last) goto done;
  CHECK(open_testbed(sweeping));
  sweep_result_free(sweeping->result);
  settings.tuning.skips_search = true;
  CHECK(sweep_key(&settings, job_of(sweeping, &checkpoints, id), db, sweeping->result));
done:
  run_list_free(&checkpoints);
  db_close(db);
  return status;
}

static latune_status tune_and_store(struct sweeping *sweeping) {
  struct user_kernel *kernel = sweeping->kernel;
  struct sweep_settings settings = sweeping->sweep->settings;
  bool warned[MAX_KNOBS] = {0};
  settings.tuning.waiting = &kernel->progress;
  settings.tuning.trials.preparer = user_kernel_preparer(kernel);
  settings.tuning.limits.batch = batch_of(sweeping);
  warn_if_nothing_is_compared(kernel);
  TRY(warn_of_suspect_knobs(kernel, warned));
  TRY(search(sweeping, &settings));
  if (sweeping->sweep->shard.count > 1) TRY(race_if_last(sweeping, settings));
  return warn_of_dead_knobs(kernel, &sweeping->result->run, warned);
}

latune_status problem_sweep_run(const struct problem_sweep *sweep, struct sweep_result *result) {
  latune_status status;
  struct user_kernel *kernel = sweep->kernel;
  struct sweeping sweeping = {sweep, kernel, .result = result};
  *result = (struct sweep_result){0};
  if (sweep->shard.count > 1 && !sweep->database)
    return FAIL(LATUNE_ERROR_ARGUMENT, "shards meet in a database, and there is none");
  kernel->progress = sweep->settings.tuning.progress;
  if (!kernel->problem.launcher && !sweep->testbed.arguments)
    CHECK(worker_warm_up(sweep->testbed.worker, kernel->pool.device));
  CHECK(user_kernel_enumerate(kernel));
  kernel->beside_default = compile_ahead, kernel->beside_context = &sweeping;
  CHECK(user_kernel_find_default(kernel, find_or_open, &sweeping));
  if (!result->was_finished) CHECK(tune_and_store(&sweeping));
done:
  pool_rest(&kernel->pool);
  status = testbed_close(&sweeping.testbed, status);
  kernel->progress = (struct progress){0}, kernel->beside_default = NULL;
  return status;
}
