#include "tuner/tune/duel.h"

#include "tuner/tune/race.h"
#include "tuner/tune/samples.h"

/* A screening is one sample, and is more often too long than too short. So a challenger goes on if
 * it seems to gain this much, and is no further than this behind the fastest. */
static const double PROMISING_GAIN = 1.02, FAR_BEHIND = 1.3;

struct samples {
  double hot_us[MOST_RACE_SAMPLES], cold_us[MOST_RACE_SAMPLES];
};

static double both_caches_us(const struct trial *trial) {
  return trial->cold_us > 0 ? sqrt(trial->time_us * trial->cold_us) : trial->time_us;
}

bool is_clearly_faster(const struct trial *trial, const struct trial *other) {
  const double noise = trial->spread_us / trial->time_us + other->spread_us / other->time_us;
  return trial_is_timed(trial) &&
         both_caches_us(trial) * (CLEAR_GAIN + noise / sqrt(trial->samples)) <
             both_caches_us(other);
}

/* Returns whether any challenger is left. The winner's screening is long past, so its race counts.
 */
static bool keep_promising(struct trial *trials, size_t count) {
  double most_us = trials[0].time_us / PROMISING_GAIN;
  bool any = false;
  for (size_t i = 1; i < count; i++) most_us = fmin(most_us, FAR_BEHIND * trials[i].time_us);
  for (size_t i = 1; i < count; i++) {
    if (!(trials[i].time_us <= most_us)) trials[i].time_us = NAN;
    any |= trial_is_timed(&trials[i]);
  }
  return any;
}

/* A cold launch leaves the cache hot for the next. */
static latune_status take_sample(struct runner *runner, struct trial *trial, int round,
                                 struct samples *samples) {
  if (runner->tunable->weighs_cold && trial_is_timed(trial))
    TRY(runner->methods->measure(runner, STEP_SAMPLE_COLD, trial, &samples->cold_us[round]));
  return trial_is_timed(trial)
             ? runner->methods->measure(runner, STEP_SAMPLE, trial, &samples->hot_us[round])
             : LATUNE_OK;
}

static latune_status sum_up(struct samples *samples, int rounds, bool keeps, struct trial *trial) {
  if (!trial_is_timed(trial)) return LATUNE_OK;
  if (keeps) TRY(trial_keep_samples(trial, samples->hot_us, rounds));
  const struct summary hot = summarize(samples->hot_us, (size_t)rounds);
  trial->time_us = hot.median, trial->spread_us = hot.spread, trial->samples = rounds;
  trial->cold_us = summarize(samples->cold_us, (size_t)rounds).median;
  return LATUNE_OK;
}

latune_status duel(struct tuning_job *job, struct trial *trials, size_t count, int samples) {
  latune_status status = LATUNE_OK;
  const int most = job->settings->trials.most_samples,
            wanted = MIN(samples, most ? most : MOST_RACE_SAMPLES);
  struct samples *taken;
  int round = 0;
  if (!keep_promising(trials, count)) return LATUNE_OK;
  TRY(NEW(taken, count));
  for (; round < SOLID_SAMPLES || (round < wanted && clock_seconds() < time_at(job, 1)); round++) {
    CHECK(progress_poll(job->settings->progress));
    for (size_t i = 0; i < count; i++)
      CHECK(take_sample(job->runner, &trials[i], round, &taken[i]));
  }
  for (size_t i = 0; i < count; i++) CHECK(sum_up(&taken[i], round, most, &trials[i]));
done:
  free(taken);
  return status;
}
