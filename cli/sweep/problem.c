/* `latune sweep --source` and `--problem`: a kernel of the user's, with no host code. */
#include "api/result.h"
#include "api/user_kernels.h"
#include "cli/common/json_output.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "cli/common/winners.h"
#include "cli/sweep/options.h"
#include "cli/sweep/problem_flags.h"
#include "cli/sweep/result.h"
#include "core/base/words.h"
#include "core/problem/identity.h"
#include "formats/t1/t1.h"

struct session {
  const struct sweep_command_line *line;
  latune_context *context;
  struct progress_bar bar;
  json_object *plan; /* of a dry run */
};

/* A C function's block knobs depend on its source, which is therefore read if it is there. */
static latune_status finish_without_device(struct problem *problem) {
  if (problem->code.language == LANGUAGE_C) problem_read_sources(problem);
  TRY(problem_finish(problem));
  return problem_check_objective(problem);
}

static latune_status write_problem(const struct sweep_command_line *line, struct problem *problem) {
  size_t points;
  if (strchr(option_text(line->arguments, "volume", ""), ','))
    return FAIL(LATUNE_ERROR_ARGUMENT, "a problem file holds one volume; give only one");
  TRY(output_spare_database(line->arguments, "write-problem"));
  TRY(problem_require_usable(problem));
  TRY(finish_without_device(problem));
  TRY(problem_count_points(problem, &points));
  if (problem->objective)
    print_warning("a problem file holds no objective; give it with each sweep");
  if (line->tuning.strategy) TRY(text_set(&problem->search.strategy, line->tuning.strategy));
  if (line->tuning.budget) problem->search.budget = (double)line->tuning.budget;
  if (line->tuning.seconds > 0) problem->search.seconds = line->tuning.seconds;
  return t1_write(problem, option_text(line->arguments, "write-problem", ""));
}

static latune_status print_plan(struct session *session, struct problem *problem) {
  char volume[64];
  size_t points;
  TRY(finish_without_device(problem));
  TRY(problem_count_points(problem, &points));
  if (problem_require_usable(problem) != LATUNE_OK) print_warning("%s", error_message());
  const struct key key = {"", problem->name, (char *)problem_volume(problem, volume), "unknown",
                          ""};
  const size_t bytes = arguments_bytes(&problem->arguments);
  if (session->line->as_json) return add_plan_row(session->plan, &key, points, bytes);
  print_plain(stdout, key.kernel, false);
  printf(" %s: %zu candidates on %.1f MiB\n", volume, points, (double)bytes / (1 << 20));
  return LATUNE_OK;
}

static latune_status open_context(struct session *session, const struct problem *problem) {
  const struct sweep_command_line *line = session->line;
  latune_options options = LATUNE_OPTIONS_INIT;
  char *database;
  if (session->context) return LATUNE_OK;
  TRY(database_path(line->arguments, &database));
  options.database = database;
  options.device = line->device != LATUNE_DEVICE_AUTOMATIC ? line->device
                   : problem->code.language == LANGUAGE_C  ? LATUNE_DEVICE_CPU
                                                           : shard_device(&line->shard);
  options.deadline_seconds = line->deadline_seconds;
  options.log = progress_log, options.log_data = &session->bar;
  const latune_status status = *database ? context_open_for_sweeps(&options, &session->context)
                                         : check_path(database, DB_WRITE);
  free(database);
  if (status == LATUNE_OK && session->context)
    shard_check_device(&line->shard, session->context->device);
  return status;
}

static latune_status print_winner(const latune_result *result, bool on_gpu) {
  struct tuning tuning;
  char *launch;
  TRY(tuning_of_run(&result->sweep.run, &tuning));
  const latune_status status = print_winners(&(struct tuning_list){&tuning, 1});
  free(tuning.params);
  TRY(status);
  putchar('\n');
  TRY(usage_launch(&result->usage, &launch));
  print_plain(stdout, on_gpu ? launch : "", true);
  free(launch);
  print_plain(stdout, result->compiler_flags, false);
  putchar('\n');
  return LATUNE_OK;
}

static latune_status print_result(const struct session *session, const latune_result *result) {
  const struct shard *shard = &session->line->shard;
  if (result->sweep.was_finished)
    fputs("this source is tuned already; --retune repeats it\n", stderr);
  else
    TRY(print_run_summary(session->bar.label, &result->sweep));
  if (result->sweep.run.winner == NO_INDEX) {
    fprintf(stderr, "shard %d/%d is done; the last to finish races the finalists\n", shard->index,
            shard->count);
    return LATUNE_OK;
  }
  if (result->rejection)
    fputs("rejected: ", stderr), print_plain(stderr, result->rejection, false), fputc('\n', stderr);
  TRY(print_stored_winner(&result->sweep));
  return print_winner(result, device_is_gpu(session->context->device));
}

static int show_progress(const latune_progress *progress, void *bar) {
  return !progress_update(
      bar, &(struct progress_state){progress->fraction, progress->trials, progress->best_us});
}

static latune_status tune_problem(struct session *session, struct problem *problem) {
  latune_status status;
  latune_tune_options options = session->line->tuning;
  latune_kernel *kernel = NULL;
  latune_result *result = NULL;
  char name[128];
  options.progress = show_progress, options.user_data = &session->bar;
  CHECK(open_context(session, problem));
  if (!problem->objective)
    CHECK(text_set(&problem->objective, "time")); /* or the context's would hold */
  CHECK(kernel_from_problem(session->context, problem, &kernel));
  progress_begin(&session->bar, 1);
  progress_start_job(&session->bar,
                     key_format(&kernel->plans.kernel.tunable.key, name, sizeof name), 1);
  status = latune_tune(session->context, kernel, &options, &result);
  progress_clear(&session->bar);
  if (status == LATUNE_ERROR_INTERRUPTED)
    error_format(
        "interrupted; the trials so far are stored, and the same command goes on from there");
  CHECK(status);
  CHECK(print_result(session, result));
done:
  latune_result_destroy(result);
  latune_kernel_destroy(session->context, kernel);
  return status;
}

static latune_status sweep_volume(struct session *session, const char *volume) {
  latune_status status;
  struct problem problem;
  CHECK(problem_from_flags(session->line->arguments, volume,
                           &(struct logger){progress_log, &session->bar}, &problem));
  CHECK(read_objective(session->line->arguments, &problem.objective));
  if (option_given(session->line->arguments, "write-problem"))
    CHECK(write_problem(session->line, &problem));
  else
    CHECK(session->line->dry_run ? print_plan(session, &problem) : tune_problem(session, &problem));
done:
  problem_free(&problem);
  return status;
}

latune_status sweep_problem(const struct sweep_command_line *line) {
  latune_status status;
  struct session session = {.line = line, .plan = json_object_new_array()};
  struct words volumes = {0};
  CHECK(ALLOCATED(session.plan));
  CHECK(words_split(&volumes, option_text(line->arguments, "volume", ""), ","));
  for (size_t i = 0; i < MAX(volumes.count, 1); i++)
    CHECK(sweep_volume(&session, volumes.count ? volumes.items[i] : NULL));
  if (line->as_json) CHECK(print_json(session.plan));
done:
  latune_close(session.context);
  json_object_put(session.plan);
  words_free(&volumes);
  return status;
}
