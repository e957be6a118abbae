#include "tuner/tune/race.h"

#include "core/base/statistics.h"
#include "core/portable/random.h"
#include "tuner/tune/preference.h"

#include <math.h>

/* Each heat keeps half of the field. `margin` is how far behind a candidate may be, after the
 * samples so far, and still go on because the rule for ties prefers it. */
static const struct heat {
  int samples;
  double margin;
} heats[] = {{2, 0.1}, {3, 0.04}, {4, 0.0225}, {8, 0.0175}};
/* On a noisy device the finalists go on, up to this many samples each. */
enum { MAX_SAMPLES = 49 };

/* The samples of a second race; the entrants that always go on; and the launch above which a race
 * takes long enough to be worth shortening. */
enum { SAMPLES_AGAIN = 9, LEAST_ENTRANTS = 3, LONG_LAUNCH_US = 200 };

/* One launch's time can differ this much between two processes, even on a quiet card. */
static const double LEAST_DIFFERENCE = 0.0125;

/* Noise moves a finalist across that line unless it is well below it. */
static const double WANTED_UNCERTAINTY = 0.002;

struct entrant {
  struct trial *trial;
  double cost;
  int preference;
  bool verified;
  int count;
  double samples[MAX_SAMPLES];
};

static int by_cost(const void *a, const void *b) {
  const struct entrant *first = a, *second = b;
  return first->cost != second->cost ? COMPARE(first->cost, second->cost)
                                     : COMPARE(first->trial->point, second->trial->point);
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
  qsort(entrants, count, sizeof *entrants, by_cost);
  size_t close = fastest;
  while (close < count && entrants[close].cost <= entrants[0].cost * (1 + margin)) close++;
  if (close > keep) qsort(entrants + fastest, close - fastest, sizeof *entrants, by_preference);
}

/* The default comes first, and then `count` others. */
struct contest {
  struct runner *runner;
  struct race_rules rules;
  struct entrant *entrants;
  size_t count;
  int rounds;
  bool has_cuts;
};

/* A user's candidates differ by factors, and may take long. Those this many margins behind the
 * fastest cannot win, so no time goes to them. But a busy CPU can stretch both of a screening's
 * times several fold, so more is needed of a candidate that has only those. */
static const double HOPELESS_MARGINS = 3, HOPELESS_IF_STRETCHED = 5;

static bool is_hopeless(const struct contest *contest, const struct entrant *entrant,
                        double margin) {
  const struct tunable *tunable = contest->runner->tunable;
  const double factor =
      entrant->trial->samples < 2 && may_hold_pause(tunable->device, entrant->trial->time_us)
          ? HOPELESS_IF_STRETCHED
          : 1 + HOPELESS_MARGINS * margin;
  double least = contest->entrants->cost;
  for (size_t i = 1; i <= contest->count; i++) least = fmin(least, contest->entrants[i].cost);
  return tunable->untrusted && contest->runner->pacing.default_us > LONG_LAUNCH_US &&
         entrant->cost > least * factor;
}

/* Ranks and verifies until the first `keep` are all right. */
static latune_status admit(struct contest *contest, size_t keep, double margin) {
  struct entrant *others = contest->entrants + 1;
  double unused;
  for (size_t before = 0; before != contest->count;) {
    before = contest->count;
    rank(others, contest->count, keep, margin);
    for (size_t i = 0; i < MIN(keep, contest->count); i++) {
      if (!others[i].verified)
        TRY(contest->runner->methods->measure(contest->runner, STEP_VERIFY, others[i].trial,
                                              &unused));
      others[i].verified = true;
    }
    contest->count = drop_failed(others, contest->count);
  }
  contest->count = MIN(keep, contest->count);
  while (contest->count > LEAST_ENTRANTS &&
         is_hopeless(contest, &others[contest->count - 1], margin))
    contest->count--;
  return LATUNE_OK;
}

static latune_status take_sample(struct contest *contest, struct entrant *entrant) {
  struct runner *runner = contest->runner;
  struct trial *trial = entrant->trial;
  double scratch[MAX_SAMPLES];
  if (trial->status == TRIAL_OK)
    TRY(runner->methods->measure(runner, STEP_SAMPLE, trial, &entrant->samples[entrant->count]));
  if (trial->status != TRIAL_OK) return LATUNE_OK;
  trial->samples = ++entrant->count;
  memcpy(scratch, entrant->samples, sizeof scratch);
  /* The median leaves out the screening sample, which was chosen for being low. But it needs three
   * samples to withstand a pause by another process, so an earlier cut goes by the least time. */
  struct summary summary = summarize(scratch, (size_t)entrant->count);
  if (contest->has_cuts && entrant->count < 3)
    summary = (struct summary){fmin(trial->time_us, entrant->samples[entrant->count - 1]), 0};
  trial->time_us = summary.median;
  trial->spread_us = summary.spread;
  return contest->rules.cost_of(contest->rules.context, trial, &entrant->cost);
}

/* A default that is far behind is needed only for the gain, so it runs in one round of four. */
static latune_status take_round(struct contest *contest) {
  struct entrant *entrants = contest->entrants;
  const bool rests =
      contest->has_cuts && contest->rounds % 4 && is_hopeless(contest, entrants, heats->margin);
  TRY(progress_poll(contest->rules.progress));
  /* What one launch leaves in the caches favours or hinders the next, so the order varies. */
  uint64_t state = (uint64_t)contest->rounds++;
  for (size_t i = contest->count; i > 1; i--) {
    struct entrant *drawn = &entrants[1 + random_next(&state) % i], last = entrants[i];
    entrants[i] = *drawn, *drawn = last;
  }
  for (size_t i = rests; i <= contest->count; i++) TRY(take_sample(contest, &entrants[i]));
  contest->count = drop_failed(entrants + 1, contest->count);
  return require_default(entrants->trial);
}

static latune_status take_rounds(struct contest *contest, int most) {
  for (int round = 0; round < most && (round == 0 || clock_seconds() < contest->rules.deadline);
       round++)
    TRY(take_round(contest));
  return LATUNE_OK;
}

/* Two standard errors of the difference between two finalists' medians, as a fraction. A few
 * samples estimate a spread poorly, so the finalists' spreads are pooled. */
static double uncertainty(const struct entrant *finalists, size_t count) {
  double variance = 0;
  for (size_t i = 0; i < count; i++)
    variance += pow(finalists[i].trial->spread_us / finalists[i].trial->time_us, 2) / (double)count;
  return 2 * 1.2533 * sqrt(2 * variance / finalists[count - 1].trial->samples);
}

static void crown(struct entrant *finalists, size_t count, struct run *run) {
  const double noise = uncertainty(finalists, count), tie = 1 + fmax(noise, LEAST_DIFFERENCE);
  qsort(finalists, count, sizeof *finalists, by_cost);
  const double least = finalists[0].cost;
  qsort(finalists, count, sizeof *finalists, by_preference);
  for (size_t i = count; i-- > 0;) {
    struct trial *trial = finalists[i].trial;
    trial->finalist = true;
    trial->tied = finalists[i].cost <= tie * least;
    /* The default comes first in this order. Any other must beat it beyond the noise. */
    if (trial->tied && (i == 0 || finalists->cost > (1 + noise) * finalists[i].cost))
      run->winner = (size_t)(trial - run->trials);
  }
}

static latune_status enter(struct runner *runner, struct race_rules rules, struct run *run,
                           bool finalists_only, struct contest *contest) {
  struct trial *standard = &run->trials[run->default_trial];
  *contest = (struct contest){.runner = runner, .rules = rules, .has_cuts = !finalists_only};
  TRY(NEW(contest->entrants, run->trial_count));
  contest->entrants[0].trial = standard;
  for (size_t i = 0; i < run->trial_count; i++) {
    struct trial *trial = &run->trials[i];
    if (trial != standard && trial->status == TRIAL_OK && !rules.twins[i] &&
        (trial->finalist || !finalists_only))
      contest->entrants[++contest->count] =
          (struct entrant){.trial = trial,
                           .verified = !run->raced || runner->tunable->untrusted,
                           .preference = preference_of(&run->space, trial->point, standard->point)};
    trial->finalist = trial->tied = false;
  }
  for (struct entrant *each = contest->entrants; each <= contest->entrants + contest->count; each++)
    TRY(rules.cost_of(rules.context, each->trial, &each->cost));
  return LATUNE_OK;
}

latune_status race(struct runner *runner, struct race_rules rules, struct run *run) {
  latune_status status;
  struct contest contest;
  CHECK(enter(runner, rules, run, false, &contest));
  for (size_t heat = 0; heat < COUNT_OF(heats); heat++) {
    CHECK(admit(&contest, MAX(rules.leaders >> heat, 1), heats[heat].margin));
    CHECK(take_rounds(&contest, run->raced ? heats[heat].samples : 0));
  }
  while (run->raced && contest.rounds < MAX_SAMPLES && clock_seconds() < rules.deadline &&
         uncertainty(contest.entrants, contest.count + 1) > WANTED_UNCERTAINTY)
    CHECK(take_round(&contest));
  crown(contest.entrants, contest.count + 1, run);
done:
  free(contest.entrants);
  return status;
}

latune_status race_again(struct runner *runner, struct race_rules rules, struct run *run) {
  latune_status status;
  struct contest contest;
  CHECK(enter(runner, rules, run, true, &contest));
  CHECK(take_rounds(&contest, run->raced ? SAMPLES_AGAIN : MIN(run->samples, MAX_SAMPLES)));
  crown(contest.entrants, contest.count + 1, run);
done:
  free(contest.entrants);
  return status;
}
