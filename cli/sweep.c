#include "cli/options.h"
#include "cli/progress.h"
#include "cli/shard.h"
#include "cli/sweep_options.h"
#include "cli/table.h"
#include "cli/winners.h"

#include <errno.h>
#include <unistd.h>

/* Only a new process gets a working GPU context again. It skips the keys that are finished. */
static latune_status restart(void *argv, const struct run *fault) {
  (void)fault;
  fputc('\n', stderr);
  print_warning("%s; starting again without it", error_message());
  fflush(stdout);
  execv("/proc/self/exe", argv);
  return FAIL(LATUNE_ERROR_DEVICE, "cannot start again: %s; repeat the command", strerror(errno));
}

static double seconds_left(const struct sweep *sweep, size_t *jobs) {
  double seconds = 0;
  *jobs = 0;
  for (const struct sweep_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++)
    if (!job->finished) seconds += job->seconds, ++*jobs;
  return seconds;
}

static latune_status print_plan(const struct sweep *sweep) {
  struct table table = {.alignment = "llllrr"};
  char duration[24];
  size_t jobs;
  table_headings(&table, "kernel,volume,precision,variant,memory,time");
  for (const struct sweep_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++) {
    table_cell(&table, "%s", job->key.kernel);
    table_cell(&table, "%s", job->key.volume);
    table_cell(&table, "%s", job->key.precision);
    table_cell(&table, "%s", job->key.variant);
    table_number(&table, 1, (double)job->memory_bytes / (1 << 20), " MiB");
    table_cell(&table, "%s", job->finished ? "finished" : format_duration(job->seconds, duration));
  }
  TRY(table_print(&table));
  format_duration(seconds_left(sweep, &jobs), duration);
  printf("%zu of %zu keys to tune on %s: roughly %s\n", jobs, sweep->job_count,
         sweep->device->model.name, duration);
  return LATUNE_OK;
}

static latune_status tune_job(struct sweep *sweep, const struct sweep_job *job, struct db *db,
                              struct progress_bar *bar) {
  struct run run;
  char text[256], name[128];
  snprintf(text, sizeof text, "[%zu/%zu] %s", (size_t)(job - sweep->jobs) + 1, sweep->job_count,
           key_format(&job->key, name, sizeof name));
  progress_start_job(bar, text, job->seconds);
  const latune_status status =
      sweep_tune(sweep, job, db, (struct progress){progress_update, bar}, &run);
  if (status == LATUNE_OK) progress_end_run(bar, &run);
  progress_clear(bar);
  run_free(&run);
  if (status == LATUNE_OK || status == LATUNE_ERROR_INTERRUPTED) return status;
  return FAIL(status, "%s: %s", name, error_message());
}

static latune_status tune_jobs(struct sweep *sweep, struct db *db, struct progress_bar *bar) {
  size_t jobs, stored = 0;
  progress_begin(bar, seconds_left(sweep, &jobs));
  fprintf(stderr, "%s, copy bandwidth %.0f GB/s: %zu of %zu keys to tune%s\n",
          sweep->device->model.name, sweep->copy_gbytes_per_s, jobs, sweep->job_count,
          jobs < sweep->job_count ? " (skipping finished ones; --retune repeats them)" : "");
  TRY(sweep_compile(sweep));
  for (const struct sweep_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++) {
    if (job->finished) continue;
    const latune_status status = tune_job(sweep, job, db, bar);
    if (status == LATUNE_ERROR_INTERRUPTED)
      return FAIL(status,
                  "interrupted with %zu of %zu keys stored; the same command goes on from there",
                  stored, jobs);
    TRY(status);
    stored++;
  }
  return LATUNE_OK;
}

static bool is_job(const struct sweep *sweep, const struct key *key) {
  for (size_t i = 0; i < sweep->job_count; i++)
    if (key_equal(&sweep->jobs[i].key, key)) return true;
  return false;
}

static latune_status print_results(const struct sweep *sweep, struct db *db) {
  latune_status status;
  struct tuning_list all, own = {0};
  CHECK(db_tunings(db, &(struct filter){0}, &all));
  CHECK(NEW(own.items, all.count));
  for (size_t i = 0; i < all.count; i++)
    if (is_job(sweep, &all.items[i].key)) own.items[own.count++] = all.items[i];
  CHECK(print_winners(&own));
done:
  free(own.items);
  tuning_list_free(&all);
  return status;
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  const bool dry = option_given(arguments, "dry-run");
  struct sweep_request request;
  struct progress_bar bar = {0};
  struct device *device = NULL;
  struct sweep sweep = {0};
  struct db *db = NULL;
  struct shard shard;
  CHECK(read_sweep_request(arguments, &request));
  CHECK(shard_read(arguments, &shard));
  CHECK(shard_select(&shard, &request.cases));
  if (shard.index && !request.cases.count) { /* which leaves the one key of --source to shard 0 */
    fprintf(stderr, "shard %lld/%lld has no keys\n", shard.index, shard.count);
    goto done;
  }
  CHECK(shard_open_device(&shard, arguments, &(struct logger){progress_log, &bar}, &device));
  CHECK(sweep_open(device, &request, &sweep));
  sweep.after_fault = (struct fault_handler){restart, arguments->argv};
  if (option_given(arguments, "source")) {
    status = sweep_source(arguments, &sweep, &bar);
    goto done;
  }
  if (!dry) CHECK(sweep_check_memory(&sweep));
  CHECK(dry ? open_database_if_present(arguments, &db) : open_database(arguments, DB_WRITE, &db));
  if (db) CHECK(sweep_find_finished(&sweep, db));
  if (dry) {
    CHECK(print_plan(&sweep));
    if (sweep_check_memory(&sweep) != LATUNE_OK)
      progress_log(LATUNE_LOG_WARNING, error_message(), &bar);
  } else {
    CHECK(tune_jobs(&sweep, db, &bar));
    CHECK(print_results(&sweep, db));
  }
done:
  db_close(db);
  sweep_close(&sweep);
  device_close(device);
  sweep_request_free(&request);
  return status;
}

const struct command sweep_command = {
    "latune sweep", "", "Tune kernels and store the results", 0, 0, sweep_options, run};
