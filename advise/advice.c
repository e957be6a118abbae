#include "advise/advice.h"

#include "advise/budget.h"
#include "advise/capture/event.h"
#include "advise/deviation.h"
#include "advise/save.h"
#include "advise/shortlist.h"
#include "advise/space.h"
#include "core/types/rejection.h"
#include "core/types/space_json.h"
#include "tuner/sweep/problem_sweep.h"

/* A launch hangs if it takes this many times as long as in the program, and a second at least. */
static const double DEADLINE_LAUNCHES = 300, UNTIMED_DEADLINE_SECONDS = 30;

enum { MOST_GUESSED_OUTPUTS = 4 };

/* The tuning of one capture. It must not move. */
struct job {
  struct replay replay;
  struct budget budget;
  struct variants variants;
  struct words shortlist; /* the names of those that are searched */
  struct advice *advice;
};

bool is_chosen(const struct recorded_kernel *kernel, const struct words *names) {
  for (size_t i = 0; i < names->count; i++)
    if (strstr(kernel->signature.name, names->items[i]) ||
        strcmp(kernel->symbol, names->items[i]) == 0)
      return true;
  const bool lost_its_time = kernel->launches == 0; /* to a fault of its own or of the program */
  return !names->count && (lost_its_time || kernel->is_main);
}

static bool is_the_kernels_fault(latune_status status) {
  return status != LATUNE_OK && status != LATUNE_ERROR_INTERRUPTED &&
         status != LATUNE_ERROR_DATABASE;
}

/* Closes the replay, and makes its next problem: with the knobs that `may` allows, or if that is
 * NULL with those for probing; and with `codes` as add_code_knob takes them. The caller frees the
 * problem, whatever the result. */
static latune_status next_problem(struct job *job, const struct latitude *may,
                                  const struct words *codes, struct problem *problem) {
  struct replay *replay = &job->replay;
  replay_close(replay);
  TRY(problem_begin(problem));
  TRY(capture_fill_problem(replay->capture, problem));
  TRY(add_code_knob(&job->variants, codes, problem));
  return may ? add_advice_space(replay->capture, replay->device, may, problem)
             : freedom_add_probes(replay->capture, replay->device->model.processors, problem);
}

static latune_status open_for_probes(struct job *job) {
  latune_status status;
  struct problem problem;
  CHECK(next_problem(job, NULL, NULL, &problem));
  CHECK(replay_take(&job->replay, &problem));
  CHECK(replay_open(&job->replay));
done:
  problem_free(&problem);
  return status;
}

/* A launch may write only what its output holds already. That is an output if the launch brings it
 * back from a pattern. */
static latune_status guess_output(struct job *job) {
  const struct capture *capture = job->replay.capture;
  size_t guesses = 0;
  for (struct captured_region *region = capture->regions;
       region < capture->regions + capture->region_count && guesses < MOST_GUESSED_OUTPUTS;
       region++) {
    if (region->symbol || region->is_const) continue;
    region->is_overwritten = true, guesses++;
    const latune_status status = open_for_probes(job);
    if (!is_the_kernels_fault(status)) return status;
    region->is_overwritten = false;
  }
  return open_for_probes(job);
}

static latune_status weigh_parts(void *context, size_t winner) {
  struct job *job = context;
  return parts_weigh(&job->replay, &job->variants, winner, &job->advice->gain, &job->advice->parts);
}

/* With no `run` it is that of the present launch. Else it is that of the run's winner too, whose
 * parts are weighed while the data are on the device. */
static latune_status find_deviation(struct job *job, const struct latitude *may,
                                    const struct run *run, struct deviation *deviation) {
  latune_status status;
  struct problem problem;
  char *params = NULL;
  CHECK(next_problem(job, may, NULL, &problem));
  if (run) CHECK(space_params(&run->space, run->trials[run->winner].point, &params));
  status =
      deviation_measure(&job->replay, &problem,
                        run ? &(struct other_launch){params, weigh_parts, job} : NULL, deviation);
  if (status == LATUNE_ERROR_CHECK)
    error_format("its rerun changes memory that it left alone in the program");
done:
  problem_free(&problem);
  free(params);
  return status;
}

static latune_status fail_to_reproduce(const struct capture *capture, struct deviation deviation) {
  if (!deviation.varies)
    return FAIL(LATUNE_ERROR_CHECK, "its reruns agree, but not with what it gave in the program");
  return FAIL(LATUNE_ERROR_CHECK, "its output varies from one rerun to the next%s",
              capture->terms.needs_same_bits ? ", so no launch has the same bits"
                                             : " by more than rounding");
}

/* Leaves the replay open. */
static latune_status reproduce(struct job *job, struct deviation *deviation) {
  const struct capture *capture = job->replay.capture;
  TRY(find_deviation(job, NULL, NULL, deviation));
  if (!capture_has_output(capture)) return guess_output(job);
  if (deviation->is_gross || (deviation->varies && capture->terms.needs_same_bits))
    return fail_to_reproduce(capture, *deviation);
  job->replay.is_steady = !deviation->varies && deviation->relative == 0;
  const latune_status status = open_for_probes(job);
  return status == LATUNE_ERROR_CHECK ? fail_to_reproduce(capture, *deviation) : status;
}

/* Data of no known type may only look like pointers, and then they must not be moved. If that
 * fails too, they were pointers, and the first failure is the one that tells. */
static latune_status reproduce_either_way(struct job *job, struct deviation *deviation) {
  char cause[ERROR_MESSAGE_BYTES];
  const latune_status status = reproduce(job, deviation);
  if (!is_the_kernels_fault(status) || !job->replay.capture->link_count) return status;
  snprintf(cause, sizeof cause, "%s", error_message());
  job->replay.capture->link_count = 0, job->replay.is_steady = false;
  const latune_status unmoved = reproduce(job, deviation);
  return is_the_kernels_fault(unmoved) ? FAIL(status, "%s", cause) : unmoved;
}

static latune_status explain_replay(const struct capture *capture, latune_status status) {
  bool holds_addresses = false;
  for (size_t i = 0; i < capture->region_count; i++)
    holds_addresses |= capture->regions[i].holds_addresses;
  if (status != LATUNE_ERROR_LAUNCH && status != LATUNE_ERROR_CHECK) return status;
  return FAIL(status, "%s%s%s", error_message(),
              holds_addresses ? "; its memory holds pointers, which a capture cannot always follow"
                              : "",
              capture->may_use_textures
                  ? "; a parameter equals the handle of a texture, which a capture does not hold"
                  : "");
}

static double launch_seconds(const struct recorded_kernel *kernel, json_object *capture) {
  unsigned grid[3], block[3];
  event_extents(capture, "grid", grid);
  event_extents(capture, "block", block);
  const struct timed_shape same = recorded_total(kernel, grid, block);
  return same.launches > 0 ? same.seconds / same.launches : 0;
}

static latune_status make_variants(const struct adviser *adviser, const char *code_file,
                                   struct job *job) {
  const struct variant_request request = {job->replay.capture,
                                          adviser->recording->directory,
                                          code_file,
                                          adviser->device->model.arch,
                                          job->budget.assembly_seconds,
                                          adviser->settings.tuning.progress};
  if (job->budget.assembly_seconds == 0)
    return text_set(&job->advice->code.untried, "there was no time for that; raise --seconds");
  return variants_make(&request, &job->variants, &job->advice->code);
}

/* The search starts from each listed code at the present launch. */
static latune_status list_starts(struct job *job, struct words *starts) {
  struct tunable *tunable = &job->replay.kernel.tunable;
  size_t point;
  for (size_t i = 0; i < job->shortlist.count; i++) {
    TRY(point_with_code(&tunable->space, tunable->default_point, job->shortlist.items[i], &point));
    TRY(GROW(starts->items, starts->count));
    TRY(space_params(&tunable->space, point, &starts->items[starts->count++]));
  }
  return LATUNE_OK;
}

static latune_status sweep(const struct adviser *adviser, struct job *job) {
  latune_status status;
  struct replay *replay = &job->replay;
  struct advice *advice = job->advice;
  struct words starts = {0};
  struct problem problem;
  struct sweep_result result = {0};
  struct problem_sweep sweep = {&replay->kernel,
                                adviser->settings,
                                {replay->worker, .list = &replay->kernel.problem.arguments,
                                 .settings.deadline_seconds = replay->deadline_seconds},
                                adviser->database,
                                .shard = {.count = 1}};
  struct tune_settings *tuning = &sweep.settings.tuning;
  tuning->seconds = job->budget.search_seconds, tuning->known = &starts;
  if (!job->budget.reads_counters) sweep.settings.metrics = (struct words){0};
  sweep.settings.is_fleeting = true;
  tuning->deadline_seconds = replay->deadline_seconds;
  CHECK(next_problem(job, &advice->freedom.may, &job->shortlist, &problem));
  CHECK(replay_take(replay, &problem));
  CHECK(list_starts(job, &starts));
  CHECK(problem_sweep_run(&sweep, &result));
  advice->run = result.run, result.run = (struct run){0};
  CHECK(user_kernel_usage(&replay->kernel, replay->kernel.tunable.default_point, &advice->present));
  CHECK(usage_of_run(&advice->run, &advice->best));
  CHECK(rejection_explain(&advice->run, &advice->rejection));
done:
  words_free(&starts);
  sweep_result_free(&result);
  problem_free(&problem);
  return status;
}

/* Launches that overlap may fill the GPU already, so that a faster one saves nothing. */
static void weigh_in_program(const struct recording *recording, const struct capture *capture,
                             struct advice *advice) {
  advice->alike = recorded_total(advice->kernel, NULL, capture->launch.block);
  const double alone_seconds = advice->alike.seconds - advice->alike.overlapped_seconds;
  advice->saved_seconds =
      advice->gain.is_worthwhile ? alone_seconds * (1 - 1 / advice->gain.ratio) : 0;
  advice->program_gain = advice->saved_seconds > 0
                             ? recording->seconds / (recording->seconds - advice->saved_seconds)
                             : 1;
}

static latune_status save(const char *directory, const struct capture *capture,
                          struct advice *advice) {
  const latune_status status = capture_save(capture, &advice->run, directory, &advice->saved);
  return status == LATUNE_OK ? status : text_set(&advice->unsaved, error_message());
}

static latune_status run_job(const struct adviser *adviser, const char *code_file,
                             struct job *job) {
  struct replay *replay = &job->replay;
  struct advice *advice = job->advice;
  struct deviation deviation = {0};
  double overhead_us, code_seconds = -clock_seconds();
  TRY(make_variants(adviser, code_file, job));
  code_seconds += clock_seconds();
  TRY(explain_replay(replay->capture, reproduce_either_way(job, &deviation)));
  TRY(replay_overhead(replay, &overhead_us));
  TRY(freedom_find(replay, &advice->freedom));
  code_seconds -= clock_seconds();
  TRY(shortlist_variants(replay, &job->variants, job->budget.shortlist_seconds, &job->shortlist,
                         &advice->code));
  const double sweep_start = clock_seconds();
  budget_spend(&job->budget, code_seconds += sweep_start);
  TRY(sweep(adviser, job));
  advice->search_seconds =
      fmin(code_seconds + fmin(clock_seconds() - sweep_start, job->budget.search_seconds),
           job->budget.limit_seconds);
  const struct run *run = &advice->run;
  advice->gain =
      gain_between(&run->trials[run->default_trial], &run->trials[run->winner], overhead_us);
  advice->bottleneck = bottleneck_of(run, advice->gain.present_us);
  advice->deviation = deviation.relative;
  if (!advice->gain.is_worthwhile) return LATUNE_OK;
  parts_find(run, &job->variants, &advice->parts);
  TRY(find_deviation(job, &advice->freedom.may, run, &deviation));
  advice->deviation = fmax(advice->deviation, deviation.relative);
  return LATUNE_OK;
}

static latune_status tune_capture(struct adviser *adviser, struct budget budget,
                                  struct capture *capture, json_object *event,
                                  struct advice *advice) {
  latune_status status;
  struct job *job;
  if (device_is_gpu(adviser->device) && strcmp(capture->device, adviser->device->model.name) != 0)
    return FAIL(LATUNE_ERROR_UNAVAILABLE,
                "it ran on another kind of GPU, the %s; choose that with --device",
                capture->device);
  const double seconds = launch_seconds(advice->kernel, event);
  code_findings_free(&advice->code); /* those of a capture that failed */
  TRY(NEW(job, 1));
  adviser->image.layout = 0;
  advice->usual_us = 1e6 * seconds;
  job->advice = advice, job->budget = budget;
  job->replay =
      (struct replay){capture, adviser->device, &adviser->worker, &adviser->image,
                      .deadline_seconds = seconds > 0 ? fmax(DEADLINE_LAUNCHES * seconds, 1)
                                                      : UNTIMED_DEADLINE_SECONDS};
  CHECK(run_job(adviser, event_text(event, "code"), job));
  weigh_in_program(adviser->recording, capture, advice);
  if (adviser->save_directory) CHECK(save(adviser->save_directory, capture, advice));
done:
  replay_close(&job->replay);
  variants_free(&job->variants);
  words_free(&job->shortlist);
  free(job);
  return status;
}

/* A capture with no output is taken only if it is the last. */
static latune_status try_capture(struct adviser *adviser, struct allowance allowance, size_t index,
                                 struct advice *advice, bool *is_passed_over) {
  json_object *event = advice->kernel->captures[index];
  const double given_seconds = adviser->settings.tuning.seconds,
               seconds = launch_seconds(advice->kernel, event);
  struct budget budget;
  struct capture capture;
  TRY(given_seconds > 0 ? budget_of_limit(given_seconds, seconds, &budget)
                        : budget_of_allowance(allowance, seconds, &budget));
  latune_status status = capture_open(adviser->recording, advice->kernel, index, &capture);
  capture.terms = adviser->terms;
  *is_passed_over = status == LATUNE_OK && !capture_has_output(&capture) &&
                    index + 1 < advice->kernel->capture_count;
  if (status == LATUNE_OK && !*is_passed_over)
    status = tune_capture(adviser, budget, &capture, event, advice);
  capture_close(&capture);
  return status;
}

static const char *why_uncaptured(const struct recorded_kernel *kernel) {
  return kernel->refusal ? kernel->refusal
         : kernel->graph_launches > 0
             ? "it runs in a graph"
             : "no launch of it was captured: the GPU launched it, or a graph was being recorded";
}

static latune_status try_captures(struct adviser *adviser, struct allowance allowance,
                                  struct advice *advice) {
  enum { MOST_FAILED_CAPTURES = 2 };
  const struct recorded_kernel *kernel = advice->kernel;
  for (size_t i = 0, failures = 0; i < kernel->capture_count && failures < MOST_FAILED_CAPTURES;
       i++) {
    bool is_passed_over = false;
    TRY(progress_poll(adviser->settings.tuning.progress));
    const latune_status status = try_capture(adviser, allowance, i, advice, &is_passed_over);
    if (is_passed_over) continue;
    if (!is_the_kernels_fault(status)) return text_set(&advice->refusal, NULL), status;
    if (!failures++) TRY(text_set(&advice->refusal, error_message()));
  }
  return LATUNE_OK;
}

latune_status advise(struct adviser *adviser, const struct recorded_kernel *kernel,
                     struct advice *advice) {
  const double start = clock_seconds();
  *advice = (struct advice){.kernel = kernel};
  if (!kernel->capture_count) return text_set(&advice->refusal, why_uncaptured(kernel));
  TRY(try_captures(adviser, schedule_turn(&adviser->schedule, kernel->seconds), advice));
  advice->seconds = clock_seconds() - start;
  schedule_charge(&adviser->schedule, advice->seconds, advice->search_seconds);
  return LATUNE_OK;
}

void advice_free(struct advice *advice) {
  free(advice->refusal);
  free(advice->rejection);
  free(advice->saved);
  free(advice->unsaved);
  code_findings_free(&advice->code);
  run_free(&advice->run);
  usage_free(&advice->present);
  usage_free(&advice->best);
  *advice = (struct advice){0};
}
