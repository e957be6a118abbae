#include "tuner/tune/energy_race.h"

#include "core/base/statistics.h"

#include "tuner/tune/challenge.h"
#include <math.h>

/* Lengths in steps of the counter. The last rounds take turns, so that a card that is still warming
 * up favours nobody. */
enum { WARMING_STEPS = 20, FIRST_STEPS = 4, LAST_STEPS = 7, LAST_ROUNDS = 3, LAST_ENTRANTS = 4 };
enum { RETIMING_SAMPLES = 5 };

/* A candidate can still win if it would at this share of the least power that has been measured.
 * The first bound is looser, since only the default's power is known then. */
static const double LEAST_POWER_SHARE = 0.5, FIRST_POWER_SHARE = 0.25;

struct contender {
  struct trial *trial;
  double cost; /* at the usual power until it is metered */
  int rank;    /* the default, then the finalists, then the others */
  bool is_metered;
  struct energy energy;
};

enum { RANK_DEFAULT, RANK_FINALIST, RANK_OTHER };

struct contest {
  struct trials *trials;
  struct costs *costs;
  struct progress progress;
  struct contender *contenders;
  size_t count;
};

static int by_rank(const void *a, const void *b) {
  const struct contender *first = a, *second = b;
  if (first->rank != second->rank) return COMPARE(first->rank, second->rank);
  return first->cost != second->cost ? COMPARE(first->cost, second->cost)
                                     : COMPARE(first->trial, second->trial);
}

static bool is_in_play(const struct contender *contender) {
  return contender->is_metered && contender->trial->status == TRIAL_OK;
}

static bool is_fast_enough(const struct contest *contest, const struct trial *trial) {
  const struct objective *objective = &contest->costs->objective;
  for (size_t i = 0; objective->is_bounded && i < contest->count; i++)
    if (is_in_play(&contest->contenders[i]) &&
        trial->time_us > objective->most_slowdown * contest->contenders[i].trial->time_us)
      return false;
  return true;
}

/* INFINITY for one that may not win. */
static double standing(const struct contest *contest, const struct contender *contender) {
  return is_in_play(contender) && is_fast_enough(contest, contender->trial) ? contender->cost
                                                                            : INFINITY;
}

static latune_status can_win(const struct contest *contest, const struct trial *trial, bool *can) {
  double least_watts = INFINITY, best = INFINITY, hope;
  for (const struct contender *c = contest->contenders; c < contest->contenders + contest->count;
       c++) {
    if (!is_in_play(c)) continue;
    least_watts = fmin(least_watts, c->energy.readings[QUANTITY_POWER].value);
    best = fmin(best, standing(contest, c));
  }
  TRY(cost_at_power(contest->costs, trial, LEAST_POWER_SHARE * least_watts, &hope));
  *can = hope < best && is_fast_enough(contest, trial);
  return LATUNE_OK;
}

static latune_status enter(struct contest *contest) {
  struct run *run = &contest->trials->run;
  double best, hope;
  TRY(NEW(contest->contenders, run->trial_count));
  TRY(cost_of(contest->costs, &run->trials[run->winner], &best));
  for (size_t i = 0; i < run->trial_count; i++) {
    struct trial *trial = &run->trials[i];
    struct contender contender = {trial, .rank = i == run->default_trial ? RANK_DEFAULT
                                                 : trial->finalist       ? RANK_FINALIST
                                                                         : RANK_OTHER};
    trial->finalist = trial->tied = false;
    if (trial->status != TRIAL_OK || contest->trials->twins[i]) continue;
    TRY(cost_of(contest->costs, trial, &contender.cost));
    TRY(cost_at_power(contest->costs, trial, FIRST_POWER_SHARE * contest->costs->usual_watts,
                      &hope));
    if (contender.rank != RANK_OTHER || hope < best)
      contest->contenders[contest->count++] = contender;
  }
  qsort(contest->contenders, contest->count, sizeof *contest->contenders, by_rank);
  return LATUNE_OK;
}

/* One that left the race early has a rough time, and may be unchecked. It is timed again before any
 * metering, which can leave the card throttled. */
static latune_status prepare(struct contest *contest, struct trial *trial) {
  struct runner *runner = contest->trials->runner;
  struct summary summary;
  double unused;
  TRY(progress_poll(contest->progress));
  TRY(challenge(runner, trial));
  if (!contest->trials->run.raced) return LATUNE_OK;
  if (!runner->tunable->untrusted)
    TRY(runner->methods->measure(runner, STEP_VERIFY, trial, &unused));
  if (trial->samples >= RETIMING_SAMPLES) return LATUNE_OK;
  TRY(trials_sample(contest->trials, trial, RETIMING_SAMPLES, &summary));
  trial->time_us = summary.median, trial->spread_us = summary.spread;
  trial->samples = RETIMING_SAMPLES;
  return LATUNE_OK;
}

static latune_status meter(struct contest *contest, struct trial *trial, int steps,
                           struct energy *energy) {
  TRY(progress_poll(contest->progress));
  return trial->status == TRIAL_OK ? costs_meter(contest->costs, trial, steps, energy) : LATUNE_OK;
}

static latune_status settle(struct contest *contest, struct contender *contender) {
  contender->is_metered = true;
  return cost_with_energy(contest->costs, contender->trial,
                          contender->energy.readings[QUANTITY_ENERGY].value, &contender->cost);
}

static latune_status meter_all(struct contest *contest, size_t most_others) {
  struct contender *contenders = contest->contenders;
  const struct tunable *tunable = contest->trials->runner->tunable;
  size_t end = 0, left_out = 0;
  for (size_t others = 0; end < contest->count && others < most_others; end++) {
    others += contenders[end].rank == RANK_OTHER;
    if (contenders[end].rank == RANK_OTHER) TRY(prepare(contest, contenders[end].trial));
  }
  TRY(meter(contest, contenders->trial, WARMING_STEPS, &contenders->energy));
  for (size_t i = 0; i < contest->count; i++) {
    bool wanted = true;
    if (contenders[i].rank == RANK_OTHER) TRY(can_win(contest, contenders[i].trial, &wanted));
    left_out += wanted && i >= end;
    if (!wanted || i >= end) continue;
    TRY(meter(contest, contenders[i].trial, FIRST_STEPS, &contenders[i].energy));
    TRY(settle(contest, &contenders[i]));
  }
  if (left_out)
    log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
             "%zu slower candidates of %s were not metered, and might use less energy; narrow the "
             "space to reach them",
             left_out, tunable->key.kernel);
  return LATUNE_OK;
}

/* The default comes first, and then the best of the others. */
static size_t choose_last(const struct contest *contest, struct contender *last[LAST_ENTRANTS]) {
  size_t count = 0;
  for (struct contender *next = contest->contenders; next && count < LAST_ENTRANTS;) {
    next->trial->finalist = true;
    last[count++] = next;
    next = NULL;
    for (struct contender *c = contest->contenders; c < contest->contenders + contest->count; c++)
      if (!c->trial->finalist && standing(contest, c) < (next ? next->cost : INFINITY)) next = c;
  }
  return count;
}

/* Their first readings are left out: they were chosen for being low. */
static latune_status meter_again(struct contest *contest, struct contender **last, size_t count) {
  struct energy rounds[LAST_ENTRANTS][LAST_ROUNDS] = {0};
  for (size_t round = 0; round < LAST_ROUNDS; round++)
    for (size_t i = 0; i < count; i++)
      TRY(meter(contest, last[i]->trial, LAST_STEPS, &rounds[i][round]));
  for (size_t i = 0; i < count; i++) {
    last[i]->energy = energy_join(rounds[i], LAST_ROUNDS);
    TRY(settle(contest, last[i]));
  }
  return LATUNE_OK;
}

static double relative_uncertainty(const struct contender *contender) {
  const struct reading *joules = &contender->energy.readings[QUANTITY_ENERGY];
  return joules->uncertainty / joules->value;
}

static void crown(struct contest *contest, struct contender **last, size_t count) {
  struct run *run = &contest->trials->run;
  const struct contender *best = last[0];
  for (size_t i = 1; i < count; i++)
    if (standing(contest, last[i]) < standing(contest, best)) best = last[i];
  for (size_t i = 0; i < count; i++) {
    const double noise = 2 * hypot(relative_uncertainty(best), relative_uncertainty(last[i]));
    last[i]->trial->tied = standing(contest, last[i]) <= best->cost * (1 + noise);
  }
  run->winner = (size_t)((last[0]->trial->tied ? last[0] : best)->trial - run->trials);
}

static latune_status store(const struct contest *contest) {
  struct run *run = &contest->trials->run;
  for (const struct contender *c = contest->contenders; c < contest->contenders + contest->count;
       c++) {
    if (!is_in_play(c)) continue;
    c->trial->objective = isfinite(c->cost) ? c->cost : NAN;
    TRY(run_add_energy(run, (size_t)(c->trial - run->trials), &c->energy));
  }
  return LATUNE_OK;
}

latune_status energy_race(struct trials *trials, struct costs *costs, size_t most_others,
                          struct progress progress) {
  latune_status status;
  struct contest contest = {trials, costs, progress, NULL, 0};
  struct contender *last[LAST_ENTRANTS];
  CHECK(enter(&contest));
  CHECK(meter_all(&contest, most_others));
  const size_t count = choose_last(&contest, last);
  CHECK(meter_again(&contest, last, count));
  crown(&contest, last, count);
  CHECK(store(&contest));
done:
  free(contest.contenders);
  return status;
}
