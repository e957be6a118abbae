#include "tuner/tune/race.h"

#include "core/base/statistics.h"
#include "core/portable/random.h"
#include "tuner/tune/preference.h"
#include "tuner/tune/samples.h"

#include <math.h>

/* One launch's time can differ this much between two processes, even on a quiet card. */
static const double LEAST_DIFFERENCE = 0.0125;

/* A race may end with a few noisy samples. Even then, one that took this much longer is likelier to
 * be slower than not. */
static const double WIDEST_TIE = 0.1;

/* In standard deviations of one sample: 2.5 standard errors of a median. */
static const double CONFIDENCE = 2.5 * 1.2533;

/* One leader in so many is a finalist, and the others stop at so many samples. */
enum { LEADERS_FOR_A_FINALIST = 8, LEAST_FINALISTS = 3, MOST_HEAT_SAMPLES = 5 };

struct entrant {
  struct trial *trial;
  double cost, screened_us, cold_spread_us;
  int preference, count;
  bool verified;
  double samples[MOST_RACE_SAMPLES], cold_samples[MOST_RACE_SAMPLES];
};

/* The entrants are in the order of their costs, and include the default. */
struct contest {
  struct runner *runner;
  struct race_rules rules;
  struct run *run;
  struct entrant *all, **entrants;
  size_t count;
  int rounds;
  double noise;   /* the relative spread of one sample, pooled since a few tell it poorly */
  double stretch; /* how much too long a screening has been seen to be */
  struct entrant *winner;
  bool is_aside;
};

static int by_cost(const void *a, const void *b) {
  const struct entrant *first = *(struct entrant *const *)a, *second = *(struct entrant *const *)b;
  return first->cost != second->cost ? COMPARE(first->cost, second->cost)
                                     : COMPARE(first->trial->point, second->trial->point);
}

static bool is_preferred(const struct entrant *a, const struct entrant *b) {
  return a->preference != b->preference ? a->preference < b->preference
                                        : a->trial->point < b->trial->point;
}

static bool is_default(const struct entrant *entrant) { return !entrant->preference; }

/* By what fraction an entrant's true cost may be lower. */
static double doubt(const struct contest *contest, const struct entrant *entrant) {
  const double time_us = entrant->trial->time_us;
  if (entrant->count) return CONFIDENCE * contest->noise / sqrt(entrant->count);
  const double paused = longest_pause_us(contest->runner->tunable->device, time_us) / time_us;
  return 1 - (1 - paused) / (1 + CONFIDENCE * contest->noise + contest->stretch);
}

/* Two standard errors of the difference between two medians, as a fraction. */
static double uncertainty(const struct contest *contest, const struct entrant *entrant) {
  return 2 * 1.2533 * contest->noise * sqrt(2.0 / MAX(entrant->trial->samples, 1));
}

static bool ties(const struct contest *contest, const struct entrant *entrant) {
  const struct entrant *fastest = contest->entrants[0];
  return entrant->cost <=
         fastest->cost *
             (1 + fmin(fmax(uncertainty(contest, fastest), LEAST_DIFFERENCE), WIDEST_TIE));
}

/* A geometric mean has half of the relative error of each of its two times. */
static double relative_spread(const struct entrant *entrant) {
  const struct trial *trial = entrant->trial;
  const double hot = trial->spread_us / trial->time_us;
  return trial->cold_us > 0 ? hypot(hot, entrant->cold_spread_us / trial->cold_us) / 2 : hot;
}

static void learn_noise(struct contest *contest) {
  double variance = 0, samples = 0;
  contest->stretch = 0;
  for (size_t i = 0; i < contest->count; i++) {
    const struct entrant *entrant = contest->entrants[i];
    const struct trial *trial = entrant->trial;
    if (entrant->count)
      contest->stretch = fmax(contest->stretch, 1 - trial->time_us / entrant->screened_us);
    if (trial->samples < SOLID_SAMPLES || !(trial->spread_us >= 0)) continue;
    variance += trial->samples * pow(relative_spread(entrant), 2), samples += trial->samples;
  }
  contest->noise = samples > 0 ? sqrt(variance / samples) : LEAST_DIFFERENCE;
}

/* Drops the failures, sorts the rest, and sees who would win now. */
static void take_stock(struct contest *contest) {
  struct entrant **entrants = contest->entrants, *present = contest->all;
  size_t kept = 0;
  for (size_t i = 0; i < contest->count; i++)
    if (entrants[i]->trial->status == TRIAL_OK) entrants[kept++] = entrants[i];
  qsort(entrants, contest->count = kept, sizeof(struct entrant *), by_cost);
  learn_noise(contest);
  contest->winner = entrants[0];
  for (size_t i = 1; i < kept && ties(contest, entrants[i]); i++)
    if (is_preferred(entrants[i], contest->winner) &&
        (is_default(entrants[i]) ||
         present->cost > (1 + uncertainty(contest, entrants[i])) * entrants[i]->cost))
      contest->winner = entrants[i];
}

/* One that is preferred to the winner would win by tying. Any other has to break the winner's tie.
 */
static bool could_change_winner(const struct contest *contest, const struct entrant *entrant) {
  const struct entrant *winner = contest->winner, *fastest = contest->entrants[0];
  const double least = entrant->cost * (1 - doubt(contest, entrant));
  if (entrant == winner) return false;
  return is_preferred(entrant, winner)
             ? least < fastest->cost * (1 + LEAST_DIFFERENCE)
             : least * (1 + LEAST_DIFFERENCE) < winner->cost * (1 + doubt(contest, winner));
}

/* Samples of those that are far behind would take the longest, and tell the least. */
static bool is_among_finalists(const struct contest *contest, size_t place) {
  static const double FAR_BEHIND = 1.3;
  const struct entrant *entrant = contest->entrants[place];
  const bool is_close =
      place < LEAST_FINALISTS || entrant->cost < FAR_BEHIND * contest->entrants[0]->cost;
  return entrant == contest->winner || is_default(entrant) ||
         (is_close && place < MAX(contest->rules.leaders / LEADERS_FOR_A_FINALIST, 1));
}

static bool has_room(const struct contest *contest, const struct entrant *entrant) {
  return entrant->count < MOST_RACE_SAMPLES &&
         (!contest->rules.most_samples || entrant->count < contest->rules.most_samples);
}

/* A first hot sample has the screening beside it, but a first cold one stands alone. */
static bool may_have_been_unlucky(const struct contest *contest, const struct entrant *entrant) {
  return entrant->count == 1 && entrant->trial->cold_us > 0 &&
         entrant->trial->time_us * (1 + LEAST_DIFFERENCE) < contest->winner->trial->time_us;
}

/* A noisy device leaves a doubt about all, so only the finalists go on for long. After the
 * deadline, only those that have no sample yet still get one. */
static bool wants_sample(const struct contest *contest, size_t place) {
  const struct entrant *entrant = contest->entrants[place];
  const struct race_rules *rules = &contest->rules;
  const bool is_reported = entrant == contest->winner || is_default(entrant);
  const int least = is_reported                          ? rules->least_samples
                    : is_among_finalists(contest, place) ? MIN(rules->least_samples, SOLID_SAMPLES)
                                                         : 0;
  if (!has_room(contest, entrant) || (entrant->count && clock_seconds() > rules->deadline))
    return false;
  if (entrant->count < least || may_have_been_unlucky(contest, entrant)) return true;
  if (entrant->count >= MOST_HEAT_SAMPLES && !is_among_finalists(contest, place)) return false;
  return could_change_winner(contest, entrant) &&
         (entrant->count < SOLID_SAMPLES || doubt(contest, entrant) > rules->precision);
}

/* The median leaves out the screening, which was chosen for being low. Until it is solid, the least
 * time counts. */
static struct summary estimate(const double *samples, int count, double least_us) {
  double scratch[MOST_RACE_SAMPLES];
  memcpy(scratch, samples, (size_t)count * sizeof *samples);
  if (count >= SOLID_SAMPLES) return summarize(scratch, (size_t)count);
  return (struct summary){fmin(least_us, fmin(samples[0], samples[count - 1])), 0};
}

/* A cold launch leaves the cache hot for the next. */
static latune_status take_sample(struct contest *contest, struct entrant *entrant) {
  struct runner *runner = contest->runner;
  struct trial *trial = entrant->trial;
  if (runner->tunable->weighs_cold && trial->status == TRIAL_OK)
    TRY(runner->methods->measure(runner, STEP_SAMPLE_COLD, trial,
                                 &entrant->cold_samples[entrant->count]));
  if (trial->status == TRIAL_OK)
    TRY(runner->methods->measure(runner, STEP_SAMPLE, trial, &entrant->samples[entrant->count]));
  if (trial->status != TRIAL_OK) return is_default(entrant) ? require_default(trial) : LATUNE_OK;
  trial->samples = ++entrant->count;
  const struct summary summary = estimate(entrant->samples, entrant->count, entrant->screened_us);
  trial->time_us = summary.median, trial->spread_us = summary.spread;
  if (contest->rules.most_samples) TRY(trial_keep_samples(trial, entrant->samples, entrant->count));
  const struct summary cold = estimate(entrant->cold_samples, entrant->count, INFINITY);
  trial->cold_us = fmax(cold.median, 0), entrant->cold_spread_us = cold.spread;
  return contest->rules.cost_of(contest->rules.context, trial, &entrant->cost);
}

/* A built-in kernel's candidate is checked only once it matters. */
static latune_status verify(struct contest *contest, struct entrant *entrant) {
  double unused;
  if (!entrant->verified)
    TRY(contest->runner->methods->measure(contest->runner, STEP_VERIFY, entrant->trial, &unused));
  entrant->verified = true;
  return LATUNE_OK;
}

/* The winner and the fastest run in every round, so that all meet the same conditions as they do.
 * What one launch leaves in the caches favours or hinders the next, so the order varies. */
static latune_status take_round(struct contest *contest, bool of_all, bool *is_over) {
  struct entrant **called = contest->entrants + contest->run->trial_count;
  size_t count = 0;
  *is_over = true;
  for (size_t i = 0; i < contest->count; i++) {
    struct entrant *entrant = contest->entrants[i];
    const bool wants = of_all ? has_room(contest, entrant) : wants_sample(contest, i);
    *is_over &= !wants;
    if (wants || ((i == 0 || entrant == contest->winner) && has_room(contest, entrant)))
      called[count++] = entrant;
  }
  if (*is_over) return LATUNE_OK;
  TRY(progress_poll(contest->rules.progress));
  for (uint64_t state = (uint64_t)contest->rounds++; count; count--) {
    struct entrant **drawn = &called[random_next(&state) % count];
    TRY(verify(contest, *drawn));
    TRY(take_sample(contest, *drawn));
    *drawn = called[count - 1];
  }
  take_stock(contest);
  return LATUNE_OK;
}

static void crown(const struct contest *contest, bool keeps_all) {
  for (size_t i = 0; i < contest->count; i++) {
    const struct entrant *entrant = contest->entrants[i];
    entrant->trial->finalist = keeps_all || is_among_finalists(contest, i);
    entrant->trial->tied = entrant->trial->finalist && ties(contest, entrant);
  }
  contest->run->winner = (size_t)(contest->winner->trial - contest->run->trials);
}

static latune_status enter(struct contest *contest, struct trial *trial, bool forgets_times) {
  const struct run *run = contest->run;
  const size_t default_point = run->trials[run->default_trial].point;
  struct entrant *entrant = contest->entrants[contest->count] = &contest->all[contest->count];
  contest->count++;
  entrant->trial = trial, entrant->screened_us = forgets_times ? INFINITY : trial->time_us;
  entrant->preference = preference_of(&run->space, trial->point, default_point);
  entrant->verified =
      !run->raced || contest->runner->tunable->untrusted || is_default(entrant) || forgets_times;
  return contest->rules.cost_of(contest->rules.context, trial, &entrant->cost);
}

/* Beside the fastest, those stay that could win by a tie. Without them, which of a hundred equals
 * wins would be left to noise. */
static void keep_leaders(struct contest *contest) {
  size_t kept = MIN(contest->rules.leaders, contest->count);
  for (size_t i = kept; i < contest->count; i++) {
    struct entrant *entrant = contest->entrants[i];
    if (is_default(entrant) || entrant == contest->winner ||
        (is_preferred(entrant, contest->winner) && kept < 2 * contest->rules.leaders &&
         could_change_winner(contest, entrant)))
      contest->entrants[kept++] = entrant;
  }
  contest->count = kept;
}

/* The second half of `entrants` is room for those that a round calls. */
static latune_status begin(struct contest *contest, bool finalists_only) {
  struct run *run = contest->run;
  TRY(NEW(contest->all, run->trial_count));
  TRY(ALLOCATED(contest->entrants = calloc(2 * run->trial_count, sizeof(struct entrant *))));
  TRY(enter(contest, &run->trials[run->default_trial], finalists_only));
  for (size_t i = 0; i < run->trial_count; i++) {
    struct trial *trial = &run->trials[i];
    if (contest->is_aside && trial->finalist) continue;
    if (i != run->default_trial && trial->status == TRIAL_OK && !contest->rules.twins[i] &&
        (trial->finalist || !finalists_only))
      TRY(enter(contest, trial, finalists_only));
    trial->finalist = trial->tied = false;
  }
  take_stock(contest);
  if (!finalists_only) keep_leaders(contest);
  return LATUNE_OK;
}

static latune_status hold(struct contest contest, bool is_again) {
  latune_status status;
  const struct run *run = contest.run;
  const int rounds =
      run->raced ? contest.rules.least_samples : MIN(run->samples, MOST_RACE_SAMPLES);
  CHECK(begin(&contest, is_again));
  for (bool is_over = !run->raced && !is_again; !is_over;) {
    CHECK(take_round(&contest, is_again, &is_over));
    is_over |= is_again && (contest.rounds >= rounds || clock_seconds() > contest.rules.deadline);
  }
  if (!contest.is_aside) crown(&contest, is_again);
done:
  free(contest.entrants);
  free(contest.all);
  return status;
}

latune_status race(struct runner *runner, struct race_rules rules, struct run *run) {
  return hold((struct contest){runner, rules, .run = run}, false);
}

latune_status race_again(struct runner *runner, struct race_rules rules, struct run *run) {
  return hold((struct contest){runner, rules, .run = run}, true);
}

latune_status race_aside(struct runner *runner, struct race_rules rules, struct run *run) {
  return hold((struct contest){runner, rules, .run = run, .is_aside = true}, false);
}
