/* `latune sweep --source` and `--problem`: a kernel of the user's, with no host code. */
#include "api/result.h"
#include "api/tune.h"
#include "api/user_kernels.h"
#include "cli/common/json_output.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "cli/common/winners.h"
#include "cli/sweep/options.h"
#include "cli/sweep/problem_flags.h"
#include "cli/sweep/ranges.h"
#include "cli/sweep/result.h"
#include "cli/sweep/saved.h"
#include "core/base/words.h"
#include "core/problem/identity.h"
#include "core/types/objective.h"
#include "formats/t1/t1.h"

struct volume {
  struct session *session;
  latune_tune_options options;
  char label[128];
};

struct session {
  const struct sweep_command_line *line;
  latune_context *context;
  struct progress_bar bar;
  json_object *plan; /* of a dry run */
  size_t count;      /* of the sizes to tune, each of which has an item in these arrays */
  struct volume *volumes;
  latune_kernel **kernels;
  const latune_tune_options **options;
  latune_result **results;
  const struct volume *shown; /* by the bar */
  struct saved_launch saved;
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
  if (run_hints(&result->sweep.run, result->sweep.run.winner).restricts)
    fputs("These flags are right only for calls whose buffers do not overlap.\n", stderr);
  return LATUNE_OK;
}

static latune_status print_result(const struct session *session, const char *label,
                                  const latune_result *result) {
  const struct shard *shard = &session->line->shard;
  if (result->sweep.was_finished)
    fputs("this source is tuned already; --retune repeats it\n", stderr);
  else
    TRY(print_run_summary(label, &result->sweep));
  if (result->sweep.run.winner == NO_INDEX) {
    fprintf(stderr, "shard %d/%d is done; the last to finish races the finalists\n", shard->index,
            shard->count);
    return LATUNE_OK;
  }
  if (result->rejection)
    fputs("rejected: ", stderr), print_plain(stderr, result->rejection, false), fputc('\n', stderr);
  warn_if_unlike_program(&session->saved, &result->sweep.run);
  TRY(print_stored_winner(&result->sweep));
  return print_winner(result, device_is_gpu(session->context->device));
}

static int show_progress(const latune_progress *progress, void *context) {
  const struct volume *volume = context;
  struct session *session = volume->session;
  if (session->shown != volume) {
    progress_end_job(&session->bar);
    progress_start_job(&session->bar, volume->label, 1);
  }
  session->shown = volume;
  return !progress_update(
      &session->bar,
      &(struct progress_state){progress->fraction, progress->trials, progress->best_us});
}

static latune_status add_kernel(struct session *session, struct problem *problem) {
  const size_t at = session->count++;
  struct volume *volume = &session->volumes[at];
  *volume = (struct volume){session, .options = session->line->tuning};
  volume->options.progress = show_progress, volume->options.user_data = volume;
  session->options[at] = &volume->options;
  session->saved = problem->saved;
  TRY(open_context(session, problem));
  if (!problem->objective)
    TRY(text_set(&problem->objective, "time")); /* or the context's would hold */
  TRY(kernel_from_problem(session->context, problem, (struct progress){0}, &session->kernels[at]));
  key_format(&session->kernels[at]->plans.kernel.tunable.key, volume->label, sizeof volume->label);
  return LATUNE_OK;
}

/* The sizes that were finished are printed after a failure too. */
static latune_status tune_kernels(struct session *session) {
  const struct size_sweep sizes = {
      session->count, .spares_counters = !option_given(session->line->arguments, "metrics") &&
                                         !option_given(session->line->arguments, "metrics-for")};
  char cause[ERROR_MESSAGE_BYTES];
  progress_begin(&session->bar, (double)session->count);
  const latune_status status =
      tune_sizes(session->context, session->kernels, session->options, sizes, session->results);
  progress_clear(&session->bar);
  snprintf(
      cause, sizeof cause, "%s",
      status == LATUNE_ERROR_INTERRUPTED
          ? "interrupted; the trials so far are stored, and the same command goes on from there"
          : error_message());
  for (size_t i = 0; i < session->count; i++)
    if (session->results[i])
      TRY(print_result(session, session->volumes[i].label, session->results[i]));
  hint_at_programs_flags(&session->saved, status);
  return status == LATUNE_OK ? print_ranges(session->results, session->count)
                             : FAIL(status, "%s", cause);
}

/* The flags go before the file's objective, and that before the environment's. */
static latune_status choose_objective(const struct arguments *arguments, struct problem *problem) {
  char *stated = problem->objective;
  const bool has_flag = option_given(arguments, "objective") || option_given(arguments, "within");
  problem->objective = NULL;
  const latune_status status = has_flag || !(stated || option_given(arguments, "write-problem"))
                                   ? read_objective(arguments, &problem->objective)
                                   : objective_normalize(stated, &problem->objective);
  free(stated);
  return status;
}

static latune_status take_volume(struct session *session, const char *volume) {
  latune_status status;
  struct problem problem;
  CHECK(problem_from_flags(session->line->arguments, volume,
                           &(struct logger){progress_log, &session->bar}, &problem));
  CHECK(choose_objective(session->line->arguments, &problem));
  if (option_given(session->line->arguments, "write-problem"))
    CHECK(write_problem(session->line, &problem));
  else
    CHECK(session->line->dry_run ? print_plan(session, &problem) : add_kernel(session, &problem));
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
  const size_t count = MAX(volumes.count, 1);
  CHECK(NEW(session.volumes, count));
  CHECK(ALLOCATED(session.kernels = calloc(count, sizeof(latune_kernel *))));
  CHECK(ALLOCATED(session.options = calloc(count, sizeof(latune_tune_options *))));
  CHECK(ALLOCATED(session.results = calloc(count, sizeof(latune_result *))));
  for (size_t i = 0; i < count; i++)
    CHECK(take_volume(&session, volumes.count ? volumes.items[i] : NULL));
  if (session.count) CHECK(tune_kernels(&session));
  if (line->as_json) CHECK(print_json(session.plan));
done:
  for (size_t i = 0; i < session.count; i++) {
    latune_result_destroy(session.results[i]);
    latune_kernel_destroy(session.context, session.kernels[i]);
  }
  latune_close(session.context);
  free(session.results);
  free(session.options);
  free(session.kernels);
  free(session.volumes);
  json_object_put(session.plan);
  words_free(&volumes);
  return status;
}
