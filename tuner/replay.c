#include "tuner/replay.h"

#include "core/portable/random.h"

struct repeat {
  const struct run *run;
  const size_t *trial_of; /* each point's */
  size_t *next;
};

static latune_status look_up(void *context, size_t point, double *time_us, bool *stop) {
  struct repeat *repeat = context;
  const struct trial *trial = &repeat->run->trials[ *repeat->next++ = repeat->trial_of[point]];
  *time_us = trial_is_timed(trial) ? trial->time_us : NAN;
  *stop = false;
  return LATUNE_OK;
}

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A plugin may keep its state in globals, so only built-in strategies run in parallel. Those can
 * fail only for lack of memory, whose message another thread would keep to itself. */
static latune_status run_repeats(const struct run *run, const struct replay_request *request,
                                 const struct search_space *search, const size_t *trial_of,
                                 struct replay *replay) {
  int worst = LATUNE_OK;
  double seconds = 0;
#pragma omp parallel for schedule(dynamic) reduction(max : worst) reduction(+ : seconds) if (!request->strategy->from_plugin)
  for (size_t i = 0; i < request->repeats; i++) {
    struct repeat repeat = {run, trial_of, replay->trials + i * replay->steps};
    const double start = thread_seconds();
    if (worst <= LATUNE_OK)
      worst = (int)search_run(
          search, request->strategy,
          (struct search_limits){replay->steps, request->batch, random_stream(request->seed, i)},
          (struct evaluator){look_up, NULL, &repeat});
    seconds += thread_seconds() - start;
    while (repeat.next < replay->trials + (i + 1) * replay->steps) *repeat.next++ = NO_INDEX;
  }
  replay->strategy_us = 1e6 * seconds / (double)(request->repeats * replay->steps);
  return worst == LATUNE_ERROR_MEMORY ? FAIL_MEMORY() : (latune_status)worst;
}

void replay_advance(struct replay_progress *progress, const struct trial *trial,
                    double optimum_us) {
  const bool recorded =
      !isnan(trial->compile_us) || !isnan(trial->benchmark_us) || !trial_is_timed(trial);
  progress->seconds +=
      recorded ? 1e-6 * (fmax(trial->compile_us, 0) + fmax(trial->benchmark_us, 0)) : NAN;
  if (!trial_is_timed(trial) || optimum_us / trial->time_us <= progress->fraction) return;
  progress->best_us = trial->time_us;
  progress->fraction = optimum_us / trial->time_us;
}

static void average(const struct run *run, size_t repeats, struct replay *replay) {
  const double optimum_us = run_best_time(run), count = (double)repeats;
  for (size_t i = 0; i < repeats; i++) {
    struct replay_progress progress = {0};
    for (size_t step = 0; step < replay->steps; step++) {
      struct curve_point *point = &replay->curve[step];
      const size_t trial = replay->trials[i * replay->steps + step];
      if (trial != NO_INDEX) replay_advance(&progress, &run->trials[trial], optimum_us);
      /* Welford's method, with the sum of squares kept where its result will go. */
      const double deviation = progress.fraction - point->fraction;
      point->fraction += deviation / (double)(i + 1);
      point->standard_error += deviation * (progress.fraction - point->fraction);
      point->seconds += progress.seconds / count;
    }
  }
  for (size_t step = 0; step < replay->steps; step++) {
    replay->curve[step].evaluations = step + 1;
    replay->curve[step].standard_error =
        repeats > 1 ? sqrt(replay->curve[step].standard_error / (count - 1) / count) : NAN;
  }
}

latune_status replay_run(const struct run *run, const struct replay_request *request,
                         struct replay *replay) {
  latune_status status;
  struct search_space search = {0};
  size_t *trial_of = NULL;
  bool *recorded = NULL;
  *replay = (struct replay){0};
  CHECK(NEW(trial_of, run->space.point_count));
  CHECK(NEW(recorded, run->space.point_count));
  for (size_t i = run->trial_count; i-- > 0;)
    trial_of[run->trials[i].point] = i, recorded[run->trials[i].point] = true;
  CHECK(search_space_make(&run->space, recorded, &search));
  CHECK(donors_teach(request->donors, &search));
  replay->points = search.view.point_count;
  replay->steps = MIN(request->budget, replay->points);
  if (replay->steps * request->repeats > MAX_REPLAY_STEPS)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT,
               "the budget times the repeats is past the limit of %d; lower one of them",
               MAX_REPLAY_STEPS));
  CHECK(NEW(replay->trials, request->repeats * replay->steps));
  CHECK(NEW(replay->curve, replay->steps));
  CHECK(run_repeats(run, request, &search, trial_of, replay));
  average(run, request->repeats, replay);
done:
  search_space_free(&search);
  free(recorded);
  free(trial_of);
  return status;
}

void replay_free(struct replay *replay) {
  free(replay->trials);
  free(replay->curve);
  *replay = (struct replay){0};
}
