#include "tuner/replay/replay.h"

#include "core/portable/random.h"

static latune_status keep_within(const struct space *space, const struct space *within,
                                 bool *allowed) {
  latune_status status;
  size_t *matches;
  CHECK(NEW(matches, space->point_count));
  CHECK(space_match(space, within, matches));
  for (size_t point = 0; point < space->point_count; point++)
    allowed[point] &= matches[point] < within->searched;
done:
  free(matches);
  return status;
}

latune_status replay_begin(struct run *run, const struct tune_settings *settings, double fraction,
                           const struct space *within, struct replay *replay) {
  latune_status status;
  bool *allowed = NULL;
  *replay = (struct replay){.run = run, .settings = settings};
  CHECK(NEW(replay->trial_of, run->space.point_count));
  CHECK(NEW(allowed, run->space.point_count));
  for (size_t i = run->trial_count; i-- > 0;)
    replay->trial_of[run->trials[i].point] = i, allowed[run->trials[i].point] = true;
  if (within) CHECK(keep_within(&run->space, within, allowed));
  CHECK(search_space_make(&run->space, allowed, &replay->search));
  const size_t points = replay->search.view.point_count;
  const size_t budget = budget_within(settings->limits.budget, fraction, points);
  replay->steps = MIN(budget ? budget : points, points);
  CHECK(points ? donors_teach(settings->donors, &replay->search)
               : FAIL(LATUNE_ERROR_ARGUMENT,
                      "none of the wanted points is recorded for %.200s; check the knobs' names "
                      "and values",
                      run->key.kernel));
done:
  free(allowed);
  return status;
}

/* One search. `tried` has room for the replay's steps. */
struct walk {
  const struct replay *replay;
  size_t *tried, count;
  struct replay_progress progress; /* kept only for a callback or a limit on time */
};

static latune_status look_up(void *context, size_t point, double *score, bool *stop) {
  struct walk *walk = context;
  const struct replay *replay = walk->replay;
  const struct tune_settings *settings = replay->settings;
  const struct trial *trial = &replay->run->trials[replay->trial_of[point]];
  if (settings->progress.report || settings->seconds > 0) {
    TRY(progress_report(settings->progress,
                        &(struct progress_state){(double)walk->count / (double)replay->steps,
                                                 walk->count, walk->progress.best_us}));
    replay_advance(&walk->progress, trial, 1);
  }
  if (settings->seconds > 0 && isnan(walk->progress.seconds))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "the recording does not say how long its trials took, so give a budget and no "
                "limit on time");
  walk->tried[walk->count++] = replay->trial_of[point];
  *stop = settings->seconds > 0 && walk->progress.seconds > settings->seconds;
  *score = trial_is_timed(trial) ? trial->time_us : NAN;
  return settings->scoring.scorer
             ? score_trial(settings->scoring, &replay->run->space, trial, score)
             : LATUNE_OK;
}

/* Fills `tried` with the trials that a search asks for, and the rest of it with NO_INDEX. */
static latune_status search(const struct replay *replay, uint64_t seed, size_t *tried) {
  struct walk walk = {replay, tried, .progress.best_us = NAN};
  const latune_status status = search_run(
      &replay->search, &replay->settings->strategy,
      (struct search_limits){replay->steps, replay->settings->limits.batch, .seed = seed},
      (struct evaluator){look_up, .context = &walk});
  while (walk.count < replay->steps) tried[walk.count++] = NO_INDEX;
  return status;
}

latune_status replay_once(struct replay *replay) {
  struct run *run = replay->run;
  struct replay_progress progress = {0};
  struct trial *asked;
  size_t count = 0;
  TRY(NEW(replay->trials, replay->steps));
  TRY(search(replay, replay->settings->limits.seed, replay->trials));
  TRY(NEW(asked, replay->steps));
  run->winner = run->default_trial = NO_INDEX;
  for (; count < replay->steps && replay->trials[count] != NO_INDEX; count++) {
    struct trial *trial = &run->trials[replay->trials[count]];
    const double best_us = progress.best_us;
    replay_advance(&progress, trial, 1);
    if (progress.best_us != best_us) run->winner = count;
    asked[count] = *trial;
    *trial = trial_at(0); /* so that its texts are not freed with the rest */
  }
  run_free(&(struct run){.trials = run->trials, .trial_count = run->trial_count});
  run->trials = asked, run->trial_count = count, run->metric_count = 0;
  run->space_size = replay->search.view.point_count, run->space.searched = 0;
  run->tuning_seconds = progress.seconds;
  return LATUNE_OK;
}

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A plugin may keep its state in globals, so only built-in strategies run in parallel. Those can
 * fail only for lack of memory, whose message another thread would keep to itself. */
static latune_status run_repeats(struct replay *replay) {
  const struct tune_settings *settings = replay->settings;
  int worst = LATUNE_OK;
  double seconds = 0;
#pragma omp parallel for schedule(dynamic) reduction(max : worst) reduction(+ : seconds) if (!settings->strategy.from_plugin)
  for (size_t i = 0; i < replay->repeats; i++) {
    const double start = thread_seconds();
    if (worst <= LATUNE_OK)
      worst = (int)search(replay, random_stream(settings->limits.seed, i),
                          replay->trials + i * replay->steps);
    seconds += thread_seconds() - start;
  }
  replay->strategy_us = 1e6 * seconds / (double)(replay->repeats * replay->steps);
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

static void average(struct replay *replay) {
  const struct run *run = replay->run;
  const size_t repeats = replay->repeats;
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

latune_status replay_repeat(struct replay *replay, size_t repeats) {
  if (replay->steps * repeats > MAX_REPLAY_STEPS)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "the budget times the repeats is past the limit of %d; lower one of them",
                MAX_REPLAY_STEPS);
  replay->repeats = repeats;
  TRY(NEW(replay->trials, repeats * replay->steps));
  TRY(NEW(replay->curve, replay->steps));
  TRY(run_repeats(replay));
  average(replay);
  return LATUNE_OK;
}

void replay_free(struct replay *replay) {
  search_space_free(&replay->search);
  free(replay->trial_of);
  free(replay->trials);
  free(replay->curve);
  *replay = (struct replay){0};
}
