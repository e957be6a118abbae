#include "tuner/sweep/problem_sweep.h"

#include "db/db.h"
#include "tuner/sweep/dead_knobs.h"
#include "tuner/sweep/shared_sweep.h"

#include "tuner/sweep/finished.h"
#include "tuner/tune/challenge.h"
#include <unistd.h>

struct sweeping {
  const struct problem_sweep *sweep;
  struct user_kernel *kernel;
  struct testbed testbed;
  struct sweep_result *result;
  double began_at;
};

static latune_status open_database(const struct sweeping *sweeping, enum db_mode mode,
                                   struct db **db) {
  const struct patience patience = {USUAL_PATIENCE_MS, sweeping->kernel->tunable.device->logger,
                                    sweeping->sweep->settings.tuning.progress};
  return db_open(sweeping->sweep->database, mode, &patience, db);
}

static latune_status find_finished(struct sweeping *sweeping, bool can_count) {
  latune_status status;
  const struct problem_sweep *sweep = sweeping->sweep;
  struct sweep_result *result = sweeping->result;
  struct db *db;
  if (!sweep->database || access(sweep->database, F_OK) != 0) return LATUNE_OK;
  TRY(open_database(sweeping, DB_READ, &db));
  CHECK(sweep_find_finished(&sweep->settings, &sweep->kernel->tunable, db, can_count,
                            &result->was_finished, &result->run));
  if (!result->was_finished) goto done;
  db_warn(db, &sweep->kernel->tunable.device->logger);
  CHECK(sweep_compare_with_stored(db, result));
done:
  db_close(db);
  return status;
}

static latune_status open_testbed(struct sweeping *sweeping) {
  const struct sweep_settings *settings = &sweeping->sweep->settings;
  const double known_rate = sweeping->sweep->copy_gbytes_per_s;
  struct testbed_request request = sweeping->sweep->testbed;
  request.settings.cold = settings->cold, request.settings.host_snapshot = settings->host_snapshot;
  request.settings.wants_bandwidth = !sweeping->result->was_finished && !(known_rate > 0);
  request.counters = &settings->metrics;
  request.seed = settings->tuning.limits.seed;
  testbed_close(&sweeping->testbed, LATUNE_OK);
  TRY(testbed_open(sweeping->kernel, &request, &sweeping->testbed));
  if (known_rate > 0) sweeping->testbed.copy_gbytes_per_s = known_rate;
  return LATUNE_OK;
}

static size_t batch_of(const struct sweeping *sweeping) {
  const struct tune_settings *tuning = &sweeping->sweep->settings.tuning;
  return tuning->limits.batch
             ? tuning->limits.batch
             : user_kernel_batch(sweeping->kernel, strategy_is_blind(&tuning->strategy));
}

/* Until the default has compiled, its headers may yet change every recipe, so none is queued. */
static latune_status anticipate_if_idle(void *context, size_t point) {
  struct user_kernel *kernel = context;
  return kernel->compiling.has_default || kernel->pool.running < pool_jobs(&kernel->pool)
             ? kernel->tunable.methods->anticipate(&kernel->tunable, point)
             : LATUNE_OK;
}

/* The compilers start on the first candidates while the default compiles, and again while the data
 * are made. That takes another start of the strategy, which has to be cheap and to ask for the
 * same. */
static latune_status compile_ahead(void *context) {
  const struct sweeping *sweeping = context;
  enum { MOST_POINTS = 200000 };
  const struct sweep_settings *settings = &sweeping->sweep->settings;
  const struct space *space = &sweeping->kernel->tunable.space;

  struct search_limits limits = settings->tuning.limits;
  limits.batch = batch_of(sweeping);
  if (!sweeping->kernel->tunable.methods->anticipate ||
      !device_is_gpu(sweeping->kernel->tunable.device) || space->searched > MOST_POINTS ||
      settings->tuning.strategy.from_plugin || settings->transfer || settings->tuning.donors ||
      sweeping->sweep->shard.count > 1)
    return LATUNE_OK;
  return search_preview(space, &settings->tuning.strategy, limits,
                        (struct evaluator){NULL, anticipate_if_idle, .context = sweeping->kernel});
}

/* The data may be others now, so a stored winner has to pass once more. If not, or if it is
 * outside the present space, the search is repeated. */
static latune_status check_stored(struct sweeping *sweeping, size_t index) {
  const struct run *run = &sweeping->result->run;
  struct trial trial = trial_at(0);
  TRY(run_adopt_trial(run, index, &sweeping->kernel->tunable.space, &trial.point));
  if (trial.point == NO_INDEX) return sweep_result_free(sweeping->result), LATUNE_OK;
  const latune_status status = verify_point(
      sweeping->testbed.runner, sweeping->sweep->settings.tuning.deadline_seconds, true, &trial);
  if (trial.status != TRIAL_OK) {

    log_line(&sweeping->kernel->tunable.device->logger, LATUNE_LOG_WARNING,
             "tuning %s again, since its stored winner fails: %s", run->key.kernel, trial.detail);
    sweep_result_free(sweeping->result);
  }
  free(trial.detail);
  return status;
}

static latune_status check_finished(struct sweeping *sweeping) {
  const struct scoring scoring = sweeping->sweep->settings.tuning.scoring;
  const struct sweep_result *result = sweeping->result;
  size_t best = LATUNE_NO_TRIAL;
  TRY(check_stored(sweeping, result->run.winner));
  for (size_t i = 0; scoring.offers_all && i < result->run.trial_count; i++)
    if (result->run.trials[i].status == TRIAL_OK) TRY(check_stored(sweeping, i));
  if (result->was_finished && (scoring.scorer || sweeping->kernel->tunable.offers_best))
    TRY(score_find_best(scoring, &result->run, &best));
  return best == LATUNE_NO_TRIAL || best == result->run.winner ? LATUNE_OK
                                                               : check_stored(sweeping, best);
}

/* Whether counters are to be had shows only once the testbed is open. */
static latune_status find_or_open(void *context) {
  struct sweeping *sweeping = context;
  const struct sweep_settings *settings = &sweeping->sweep->settings;
  const bool may_count = settings->metrics.count && device_is_gpu(sweeping->kernel->tunable.device);

  TRY(user_kernel_identify(sweeping->kernel, sweeping->sweep->testbed.list, settings->cold));
  TRY(find_finished(sweeping, may_count));
  if (!sweeping->result->was_finished) TRY(compile_ahead(sweeping));
  TRY(open_testbed(sweeping));
  if (!sweeping->result->was_finished && may_count && !sweeping->testbed.runner->counter_names)
    TRY(find_finished(sweeping, false));
  return sweeping->result->was_finished ? check_finished(sweeping) : LATUNE_OK;
}

/* A shard that finds all the others done races the finalists of them all. */
static latune_status race_if_last(struct sweeping *sweeping, struct sweep_settings settings,
                                  struct sweep_job job, struct db *db) {
  char id[33];
  bool is_last;
  TRY(shared_sweep_is_done(&settings, sweeping->sweep->shard, &sweeping->kernel->tunable.space,
                           job.checkpoints, &is_last, id));
  if (!is_last) return LATUNE_OK;
  TRY(open_testbed(sweeping));
  sweep_result_free(sweeping->result);
  settings.tuning.approach = APPROACH_RACE;
  job.runner = sweeping->testbed.runner, job.id = id;
  return sweep_key(&settings, job, db, sweeping->result);
}

/* The database is opened afresh for the race of shards, since a directory is read only then. */
static latune_status search(struct sweeping *sweeping, const struct sweep_settings *settings,
                            bool has_searched) {
  latune_status status;
  const struct shard shard = sweeping->sweep->shard;
  struct run_list checkpoints = {0};
  const struct sweep_job job = {sweeping->testbed.runner, sweeping->testbed.copy_gbytes_per_s,
                                &checkpoints, NULL};
  struct db *db;
  TRY(open_database(sweeping, DB_WRITE, &db));
  if (!has_searched) db_warn(db, &sweeping->kernel->tunable.device->logger);
  CHECK(sweep_list_checkpoints(&sweeping->kernel->tunable, db, &checkpoints));
  CHECK(has_searched      ? race_if_last(sweeping, *settings, job, db)
        : shard.count > 1 ? shared_sweep_search(settings, shard, job, db, sweeping->result)
                          : sweep_key(settings, job, db, sweeping->result));
done:
  run_list_free(&checkpoints);
  db_close(db);
  return status;
}

static latune_status tune_and_store(struct sweeping *sweeping) {
  struct user_kernel *kernel = sweeping->kernel;
  struct sweep_settings settings = sweeping->sweep->settings;
  const bool compiles = kernel->tunable.methods->anticipate;
  bool warned[MAX_KNOBS] = {0};
  settings.tuning.waiting = &kernel->progress;
  settings.tuning.began_at = sweeping->began_at;
  /* With no limit on time, a blind strategy's long queue keeps the compilers busy anyway. */
  settings.tuning.limits.in_any_order =
      !settings.tuning.limits.batch &&
      (settings.tuning.seconds > 0 || !strategy_is_blind(&settings.tuning.strategy));
  settings.tuning.limits.batch = batch_of(sweeping);

  if (compiles) TRY(warn_of_suspect_knobs(kernel, warned));
  TRY(search(sweeping, &settings, false));
  if (sweeping->sweep->shard.count > 1) TRY(search(sweeping, &settings, true));
  return compiles ? warn_of_dead_knobs(kernel, &sweeping->result->run, warned) : LATUNE_OK;
}

/* Only a sweep guesses, so a program is given other work than its default's only if it names the
 * knob. */
static latune_status guess_work(const struct problem_sweep *sweep) {
  struct user_kernel *kernel = sweep->kernel;
  struct tunable *tunable = &kernel->tunable;
  struct work_knobs *work = &tunable->work;
  struct objective objective;
  if (kernel->problem.work_knobs ||
      problem_states_reference(&kernel->problem, sweep->testbed.list) || tunable->only_times ||
      kernel->problem.flags & (LATUNE_PEERS | LATUNE_SAME_BITS))
    return LATUNE_OK;
  TRY(work_knobs_add(work, &tunable->space, sweep->settings.tuning.scoring.knobs));
  const latune_status status =
      objective_open(kernel->problem.objective, &tunable->space, &objective);
  for (size_t k = 0; status == LATUNE_OK && k < tunable->space.knob_count; k++) {
    const struct knob *knob = &tunable->space.knobs[k];
    work->has[k] = knob->count > 1 && (work->has[k] || objective_uses_knob(&objective, k));
    if (work->has[k]) work->kind = WORK_IS_GUESSED;
  }
  objective_close(&objective);
  return status;
}

latune_status problem_sweep_run(const struct problem_sweep *sweep, struct sweep_result *result) {
  latune_status status;
  struct user_kernel *kernel = sweep->kernel;
  struct sweeping sweeping = {sweep, kernel, .result = result, .began_at = clock_seconds()};
  *result = (struct sweep_result){0};
  if (sweep->shard.count > 1 && !sweep->database)
    return FAIL(LATUNE_ERROR_ARGUMENT, "shards meet in a database, and there is none");
  kernel->progress = sweep->settings.tuning.progress;
  if (kernel->tunable.methods->is_portable && !sweep->testbed.arguments)
    CHECK(worker_warm_up(sweep->testbed.worker, kernel->tunable.device));
  CHECK(kernel_list_points(&kernel->tunable));
  CHECK(guess_work(sweep));
  kernel->compiling.beside_default = compile_ahead, kernel->compiling.beside_context = &sweeping;
  CHECK(user_kernel_find_default(kernel, sweep->testbed.list, find_or_open, &sweeping));
  if (!result->was_finished) CHECK(tune_and_store(&sweeping));
done:
  pool_rest(&kernel->pool);
  status = testbed_close(&sweeping.testbed, status);
  if (kernel->tunable.work.kind != WORK_IS_NAMED) kernel->tunable.work = (struct work_knobs){0};
  kernel->progress = (struct progress){0}, kernel->compiling.beside_default = NULL;
  return status;
}
