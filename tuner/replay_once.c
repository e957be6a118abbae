#include "tuner/replay_once.h"

#include "tuner/replay.h"

struct retrial {
  const struct tune_settings *settings;
  struct run *recorded;
  size_t *trial_of; /* each point's */
  struct trial *asked;
  size_t count, wanted, winner;
  struct replay_progress progress;
};

static latune_status look_up(void *context, size_t point, double *score, bool *stop) {
  struct retrial *retrial = context;
  const struct tune_settings *settings = retrial->settings;
  const double best_us = retrial->winner == NO_INDEX ? NAN : retrial->progress.best_us;
  TRY(progress_report(settings->progress,
                      &(struct progress_state){(double)retrial->count / (double)retrial->wanted,
                                               retrial->count, best_us}));
  struct trial *trial = &retrial->asked[retrial->count++];
  *trial = trial_at(point);
  TRY(trial_copy(&retrial->recorded->trials[retrial->trial_of[point]], trial));
  replay_advance(&retrial->progress, trial, 1);
  if (trial_is_timed(trial) && retrial->progress.best_us != best_us)
    retrial->winner = retrial->count - 1;
  if (settings->seconds > 0 && isnan(retrial->progress.seconds))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "the recording does not say how long its trials took, so give a budget and no "
                "limit on time");
  *stop = settings->seconds > 0 && retrial->progress.seconds > settings->seconds;
  return score_trial(settings->scoring, &retrial->recorded->space, trial, score);
}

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

/* The trials change places, so that those which are not wanted are freed in either case. */
static void keep_asked(struct retrial *retrial, size_t points) {
  struct run *run = retrial->recorded;
  struct trial *all = run->trials;
  const size_t count = run->trial_count;
  run->trials = retrial->asked, run->trial_count = retrial->count;
  retrial->asked = all, retrial->count = count;
  run->winner = retrial->winner, run->default_trial = NO_INDEX, run->metric_count = 0;
  run->space_size = points, run->space.searched = 0;
  run->tuning_seconds = retrial->progress.seconds;
}

latune_status replay_once(const struct tune_settings *settings, double fraction,
                          const struct space *within, struct run *run) {
  latune_status status;
  struct retrial retrial = {settings, run, .winner = NO_INDEX};
  struct search_space search = {0};
  bool *allowed = NULL;
  CHECK(NEW(retrial.trial_of, run->space.point_count));
  CHECK(NEW(allowed, run->space.point_count));
  for (size_t i = run->trial_count; i-- > 0;)
    retrial.trial_of[run->trials[i].point] = i, allowed[run->trials[i].point] = true;
  if (within) CHECK(keep_within(&run->space, within, allowed));
  CHECK(search_space_make(&run->space, allowed, &search));
  const size_t points = search.view.point_count;
  if (!points)
    CHECK(
        FAIL(LATUNE_ERROR_ARGUMENT,
             "none of the wanted points is recorded for %.200s; check the knobs' names and values",
             run->key.kernel));
  struct search_limits limits = settings->limits;
  limits.budget = budget_within(limits.budget, fraction, points);
  retrial.wanted = MIN(limits.budget ? limits.budget : points, points);
  CHECK(NEW(retrial.asked, retrial.wanted));
  CHECK(search_run(&search, &settings->strategy, limits,
                   (struct evaluator){look_up, NULL, &retrial}));
  keep_asked(&retrial, points);
done:
  run_free(&(struct run){.trials = retrial.asked, .trial_count = retrial.count});
  search_space_free(&search);
  free(allowed);
  free(retrial.trial_of);
  return status;
}
