#include "tuner/measure/race.h"

#include "core/site/random.h"
#include "core/statistics.h"
#include "tuner/measure/preference.h"

#include <math.h>

/* Each stage keeps half of the field. `margin` is how far behind a candidate may be, after the
 * samples so far, and still go on because the rule for ties prefers it. */
static const struct stage {
  int samples;
  double margin;
} stages[] = {{2, 0.1}, {3, 0.04}, {4, 0.0225}, {8, 0.0175}};
/* On a noisy device the finalists go on, up to this many samples each. */
enum { MAX_SAMPLES = 49 };

/* One launch's time can differ this much between two processes, even on a quiet card. */
static const double LEAST_DIFFERENCE = 0.0125;

/* Noise moves a finalist across that line unless it is well below it. */
static const double WANTED_UNCERTAINTY = 0.002;

struct entrant {
  struct trial *trial;
  int preference;
  bool verified;
  int count;
  double samples[MAX_SAMPLES];
};

static int by_time(const void *a, const void *b) {
  const struct trial *first = ((const struct entrant *)a)->trial,
                     *second = ((const struct entrant *)b)->trial;
  return first->time_us != second->time_us ? COMPARE(first->time_us, second->time_us)
                                           : COMPARE(first->point, second->point);
}

static int by_preference(const void *a, const void *b) {
  const struct entrant *first = a, *second = b;
  return first->preference != second->preference
             ? COMPARE(first->preference, second->preference)
             : COMPARE(first->trial->point, second->trial->point);
}

/* Removes failures, keeping the order. */
static size_t drop_failed(struct entrant *entrants, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (entrants[i].trial->status == TRIAL_OK) entrants[kept++] = entrants[i];
  return kept;
}

/* Moves to the front the `keep` who go on: the fastest half, then the preferred among those close
 * behind. Without the latter, which of a hundred equals wins would be left to noise. */
static void rank(struct entrant *entrants, size_t count, size_t keep, double margin) {
  const size_t fastest = (keep + 1) / 2;
  qsort(entrants, count, sizeof *entrants, by_time);
  size_t close = fastest;
  while (close < count &&
         entrants[close].trial->time_us <= entrants[0].trial->time_us * (1 + margin))
    close++;
  if (close > keep) qsort(entrants + fastest, close - fastest, sizeof *entrants, by_preference);
}

/* Ranks and verifies until the first `keep` are all right. */
static latune_status admit(struct rig *rig, struct entrant *entrants, size_t *count, size_t keep,
                           double margin) {
  for (size_t before = 0; before != *count;) {
    before = *count;
    rank(entrants, *count, keep, margin);
    for (size_t i = 0; i < MIN(keep, *count); i++) {
      if (!entrants[i].verified) TRY(rig_verify(rig, entrants[i].trial));
      entrants[i].verified = true;
    }
    *count = drop_failed(entrants, *count);
  }
  *count = MIN(keep, *count);
  return LATUNE_OK;
}

static latune_status take_sample(struct rig *rig, struct entrant *entrant) {
  struct trial *trial = entrant->trial;
  double scratch[MAX_SAMPLES];
  if (trial->status == TRIAL_OK) TRY(rig_sample(rig, trial, &entrant->samples[entrant->count]));
  if (trial->status != TRIAL_OK) return LATUNE_OK;
  /* The screening sample is left out: it was chosen for being low. */
  trial->samples = ++entrant->count;
  memcpy(scratch, entrant->samples, sizeof scratch);
  const struct summary summary = summarize(scratch, (size_t)entrant->count);
  trial->time_us = summary.median;
  trial->spread_us = summary.spread;
  return LATUNE_OK;
}

static latune_status take_round(struct rig *rig, struct progress progress, struct entrant *entrants,
                                size_t *others) {
  TRY(progress_report(progress, 1));
  /* What one launch leaves in the caches favours or hinders the next, so the order varies. */
  uint64_t state = (uint64_t)entrants->count;
  for (size_t i = *others; i > 1; i--) {
    struct entrant *drawn = &entrants[1 + random_next(&state) % i], last = entrants[i];
    entrants[i] = *drawn, *drawn = last;
  }
  for (size_t i = 0; i <= *others; i++) TRY(take_sample(rig, &entrants[i]));
  *others = drop_failed(entrants + 1, *others);
  if (entrants->trial->status == TRIAL_OK) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_LAUNCH, "the default launch failed: %s", entrants->trial->detail);
}

/* Two standard errors of the difference between two finalists' medians, as a fraction. A few
 * samples estimate a spread poorly, so the finalists' spreads are pooled. */
static double uncertainty(const struct entrant *finalists, size_t count) {
  double variance = 0;
  for (size_t i = 0; i < count; i++)
    variance += pow(finalists[i].trial->spread_us / finalists[i].trial->time_us, 2) / (double)count;
  return 2 * 1.2533 * sqrt(2 * variance / finalists->trial->samples);
}

static void crown(struct entrant *finalists, size_t count, struct run *run) {
  const double noise = uncertainty(finalists, count), tie = 1 + fmax(noise, LEAST_DIFFERENCE);
  qsort(finalists, count, sizeof *finalists, by_time);
  const struct trial *fastest = finalists[0].trial;
  qsort(finalists, count, sizeof *finalists, by_preference);
  for (size_t i = count; i-- > 0;) {
    struct trial *trial = finalists[i].trial;
    trial->finalist = true;
    trial->tied = trial->time_us <= tie * fastest->time_us;
    /* The default comes first in this order. Any other must beat it beyond the noise. */
    if (trial->tied && (i == 0 || finalists->trial->time_us > (1 + noise) * trial->time_us))
      run->winner = (size_t)(trial - run->trials);
  }
}

latune_status race(struct rig *rig, size_t leaders, double deadline, struct progress progress,
                   struct run *run) {
  latune_status status = LATUNE_OK;
  struct trial *standard = &run->trials[run->default_trial];
  struct entrant *entrants; /* the default, and then `count` others */
  size_t count = 0;
  TRY(NEW(entrants, run->trial_count));
  entrants[0].trial = standard;
  for (struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    if (trial != standard && trial->status == TRIAL_OK)
      entrants[++count] = (struct entrant){
          .trial = trial,
          .verified = !run->raced || rig->tunable->check_all,
          .preference = preference_of(&rig->tunable->space, trial->point, standard->point)};
  for (size_t stage = 0; stage < COUNT_OF(stages); stage++) {
    CHECK(admit(rig, entrants + 1, &count, MAX(leaders >> stage, 1), stages[stage].margin));
    for (int round = 0;
         run->raced && round < stages[stage].samples && (round == 0 || clock_seconds() < deadline);
         round++)
      CHECK(take_round(rig, progress, entrants, &count));
  }
  while (run->raced && entrants->count < MAX_SAMPLES && clock_seconds() < deadline &&
         uncertainty(entrants, count + 1) > WANTED_UNCERTAINTY)
    CHECK(take_round(rig, progress, entrants, &count));
  crown(entrants, count + 1, run);

done:
  free(entrants);
  return status;
}
