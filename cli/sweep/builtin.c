/* `latune sweep` of the built-in kernels. */
#include "api/builtin/sweep.h"
#include "api/tune.h"
#include "cli/common/json_output.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/progress.h"
#include "cli/common/table.h"
#include "cli/common/winners.h"
#include "cli/sweep/options.h"
#include "cli/sweep/result.h"
#include "core/types/objective.h"
#include "core/types/space_json.h"
#include "db/filter.h"
#include "kernels/family.h"
#include "kernels/profile.h"

static latune_status read_cases(const struct arguments *arguments, struct case_list *cases) {
  static const char *const selectors[] = {"kernel", "volume",  "precision", "spin",
                                          "recon",  "variant", NULL};
  latune_status status;
  struct selection selection;
  if (option_given(arguments, "keys")) {
    TRY(forbid_options(arguments, selectors,
                       "cannot go with --keys, which says exactly what to tune; leave it out"));
    return profile_read_cases(option_text(arguments, "keys", ""), cases);
  }
  CHECK(read_selection(arguments, "all", "16^4", &selection));
  CHECK(selection_expand(&selection, cases));
  if (!cases->count)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT,
               "those kernels do not offer that mix of precisions; y must be the more precise"));
done:
  selection_free(&selection);
  return status;
}

static latune_status read_request(const struct sweep_command_line *line,
                                  struct builtin_request *request) {
  const struct arguments *arguments = line->arguments;
  struct launch_choices *choices = &request->choices;
  latune_tune_options tuning = line->tuning;
  if (!tuning.strategy && !tuning.plugin) tuning.strategy = "exhaustive";
  TRY(read_cases(arguments, &request->cases));
  for (enum knob_role role = KNOB_BLOCK; role <= KNOB_CODE; role++)
    if (option_given(arguments, knob_role_name(role)))
      TRY(launch_choices_parse(choices, role, option_text(arguments, knob_role_name(role), "")));
  for (size_t i = 0; i < choices->codes.count; i++) TRY(code_name_check(choices->codes.items[i]));
  TRY(settings_from_options(&tuning, line->deadline_seconds, &request->settings));
  TRY(read_objective(arguments, &request->objective));
  TRY(objective_add_counters(request->objective, &request->settings.metrics));
  return builtin_request_shard(request, &line->shard);
}

static double seconds_left(const struct builtin_sweep *sweep, size_t *jobs) {
  double seconds = 0;
  *jobs = 0;
  for (const struct case_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++)
    if (!job->finished) seconds += job->seconds, ++*jobs;
  return seconds;
}

static latune_status print_plan(const struct builtin_sweep *sweep) {
  struct table table = {.alignment = "llllrr"};
  char duration[24];
  size_t jobs;
  table_headings(&table, "kernel,volume,precision,variant,memory,time");
  for (const struct case_job *job = sweep->jobs; job < sweep->jobs + sweep->job_count; job++) {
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

static latune_status print_plan_as_json(const struct builtin_sweep *sweep) {
  latune_status status;
  json_object *rows = json_object_new_array();
  CHECK(ALLOCATED(rows));
  for (size_t i = 0; i < sweep->job_count; i++)
    CHECK(add_plan_row(rows, &sweep->jobs[i].key, sweep->jobs[i].points,
                       sweep->jobs[i].memory_bytes));
  CHECK(print_json(rows));
done:
  json_object_put(rows);
  return status;
}

/* Puts the run's own result in place of the stored one among the rows to print. */
static latune_status tune_job(struct builtin_sweep *sweep, const struct case_job *job,
                              struct db *db, struct progress_bar *bar, struct tuning *row) {
  latune_status status;
  struct sweep_result result;
  char text[256], name[128];
  snprintf(text, sizeof text, "[%zu/%zu] %s", (size_t)(job - sweep->jobs) + 1, sweep->job_count,
           key_format(&job->key, name, sizeof name));
  progress_start_job(bar, text, job->seconds);
  status = builtin_sweep_tune(sweep, job, db, (struct progress){progress_update, bar}, &result);
  progress_end_job(bar);
  CHECK(status);
  CHECK(print_run_summary(text, &result));
  CHECK(print_stored_winner(&result));
  CHECK(tuning_of_run(&result.run, row));
  row->key = job->key;
done:
  sweep_result_free(&result);
  if (status == LATUNE_OK || status == LATUNE_ERROR_INTERRUPTED) return status;
  return FAIL(status, "%s: %s", name, error_message());
}

static latune_status tune_jobs(struct builtin_sweep *sweep, struct db *db, struct progress_bar *bar,
                               struct tuning *rows) {
  size_t jobs, stored = 0;
  progress_begin(bar, seconds_left(sweep, &jobs));
  fprintf(stderr, "%s, copy bandwidth %.0f GB/s: %zu of %zu keys to tune%s\n",
          sweep->device->model.name, sweep->copy_gbytes_per_s, jobs, sweep->job_count,
          jobs < sweep->job_count ? " (skipping finished ones; --retune repeats them)" : "");
  TRY(builtin_sweep_compile(sweep));
  for (size_t i = 0; i < sweep->job_count; i++) {
    if (sweep->jobs[i].finished) continue;
    const latune_status status = tune_job(sweep, &sweep->jobs[i], db, bar, &rows[i]);
    if (status == LATUNE_ERROR_INTERRUPTED)
      return FAIL(status,
                  "interrupted with %zu of %zu keys stored; the same command goes on from there",
                  stored, jobs);
    TRY(status);
    stored++;
  }
  return LATUNE_OK;
}

/* A key that was tuned now shows this sweep's result, and a finished one its stored result. */
static latune_status tune_and_print(struct builtin_sweep *sweep, struct db *db,
                                    struct progress_bar *bar) {
  latune_status status;
  struct tuning_list stored = {0}, shown = {0};
  struct tuning *own;
  TRY(NEW(own, sweep->job_count));
  CHECK(tune_jobs(sweep, db, bar, own));
  CHECK(db_tunings(db, &(struct filter){0}, &stored));
  CHECK(NEW(shown.items, stored.count));
  for (size_t i = 0; i < stored.count; i++)
    for (size_t j = 0; j < sweep->job_count; j++) {
      if (!key_equal(&sweep->jobs[j].key, &stored.items[i].key)) continue;
      shown.items[shown.count++] = own[j].params ? own[j] : stored.items[i];
      break;
    }
  CHECK(print_winners(&shown));
done:
  for (size_t j = 0; j < sweep->job_count; j++) free(own[j].params);
  free(own);
  free(shown.items);
  tuning_list_free(&stored);
  return status;
}

static latune_status plan_only(const struct sweep_command_line *line, struct builtin_sweep *sweep) {
  struct db *db;
  TRY(open_database_if_present(line->arguments, &db));
  const latune_status status = db ? builtin_sweep_find_finished(sweep, db) : LATUNE_OK;
  db_close(db);
  TRY(status);
  TRY(line->as_json ? print_plan_as_json(sweep) : print_plan(sweep));
  if (builtin_sweep_check_memory(sweep) != LATUNE_OK) print_warning("%s", error_message());
  return LATUNE_OK;
}

latune_status sweep_builtin(const struct sweep_command_line *line) {
  latune_status status;
  struct builtin_request request = {0};
  struct progress_bar bar = {0};
  struct device *device = NULL;
  struct builtin_sweep sweep = {0};
  struct db *db = NULL;
  CHECK(read_request(line, &request));
  if (!request.cases.count) {
    fprintf(stderr, "shard %d/%d has no keys\n", line->shard.index, line->shard.count);
    if (line->as_json) puts("[]");
    goto done;
  }
  CHECK(open_device_or(line->arguments, shard_device(&line->shard),
                       &(struct logger){progress_log, &bar}, &device));
  shard_check_device(&line->shard, device);
  CHECK(builtin_sweep_open(device, &request, &sweep));
  if (line->dry_run) {
    status = plan_only(line, &sweep);
    goto done;
  }
  CHECK(builtin_sweep_check_memory(&sweep));
  CHECK(open_database(line->arguments, DB_WRITE, &db));
  CHECK(builtin_sweep_find_finished(&sweep, db));
  CHECK(tune_and_print(&sweep, db, &bar));
done:
  db_close(db);
  builtin_sweep_close(&sweep);
  device_close(device);
  builtin_request_free(&request);
  return status;
}
