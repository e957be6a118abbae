#include "reports/analysis/effects.h"

enum { LEAST_TRIALS = 16, MOST_TRIALS = 8192, MOST_CELLS = 1 << 16, MOST_ROUNDS = 20 };

struct fit {
  const struct space *space;
  size_t count;
  const uint16_t **points;
  double *residuals;
  double squares, total_squares; /* of the residuals, now and at the start */
  double freedom;                /* that the residuals have left */
  struct cell {
    double sum, count;
  } * cells;
  size_t *places; /* each trial's cell */
  size_t joined[MAX_KNOBS], joined_count;
};

struct gain {
  double squares, freedom;
};

/* Sorts the residuals into cells by one knob, or with a `second` by two, and gives what taking out
 * the cells' means would gain. With `applies` it takes them out. */
static struct gain group(struct fit *fit, size_t first, size_t second, bool applies) {
  struct gain gain = {0, -1};
  for (size_t i = 0; i < fit->count; i++) {
    fit->places[i] = fit->points[i][first];
    if (second != NO_INDEX)
      fit->places[i] += fit->points[i][second] * fit->space->knobs[first].count;
    fit->cells[fit->places[i]] = (struct cell){0};
  }
  for (size_t i = 0; i < fit->count; i++) {
    struct cell *cell = &fit->cells[fit->places[i]];
    gain.freedom += cell->count == 0;
    cell->sum += fit->residuals[i], cell->count++;
  }
  for (size_t i = 0; i < fit->count; i++) {
    const double mean = fit->cells[fit->places[i]].sum / fit->cells[fit->places[i]].count;
    gain.squares += mean * mean;
    if (applies) fit->residuals[i] -= mean;
  }
  if (applies) fit->squares -= gain.squares;
  return gain;
}

/* Takes off what so many parameters would gain from noise. The bar is about the 99.9th percentile
 * of that, and is higher where few trials are left to tell how large the noise is. */
static double share_of(const struct fit *fit, struct gain gain) {
  const double left = fit->freedom - gain.freedom;
  if (gain.freedom < 1 || left < 4) return 0;
  const double noise = fmax(fit->squares - gain.squares, 0) / left;
  const double bar = (gain.freedom + 4 * sqrt(2 * gain.freedom) + 4) * (1 + 8 / left);
  const double share = (gain.squares - gain.freedom * noise) / fit->total_squares;
  return gain.squares > bar * noise && share >= 1e-3 ? share : 0;
}

/* Terms of knobs that go together have to be fitted in turns. */
static void refit(struct fit *fit) {
  for (int round = 0; round < MOST_ROUNDS; round++) {
    const double before = fit->squares;
    for (size_t i = 0; i < fit->joined_count; i++) group(fit, fit->joined[i], NO_INDEX, true);
    if (before - fit->squares < 1e-5 * fit->total_squares) break;
  }
}

static void join_knobs(struct fit *fit, struct effects *effects) {
  for (;;) {
    size_t best = NO_INDEX;
    double most = 0;
    for (size_t k = 0; k < fit->space->knob_count; k++) {
      const double share =
          effects->shares[k] > 0 ? 0 : share_of(fit, group(fit, k, NO_INDEX, false));
      if (share > most) most = share, best = k;
    }
    if (best == NO_INDEX) return;
    fit->joined[fit->joined_count++] = best;
    fit->freedom -= group(fit, best, NO_INDEX, true).freedom;
    const double before = fit->squares;
    refit(fit);
    effects->shares[best] = most + (before - fit->squares) / fit->total_squares;
  }
}

/* A knob that is not in the fit has its own small effect in a pair's cells, which is no
 * interaction. */
static void find_pairs(struct fit *fit, struct effects *effects) {
  const struct knob *knobs = fit->space->knobs;
  struct gain alone[MAX_KNOBS];
  for (size_t a = 0; a < fit->space->knob_count; a++) {
    alone[a] = group(fit, a, NO_INDEX, false);
    for (size_t b = 0; b < a; b++) {
      if (alone[a].freedom < 1 || alone[b].freedom < 1 ||
          knobs[a].count * knobs[b].count > MOST_CELLS)
        continue;
      struct gain gain = group(fit, a, b, false);
      gain.squares -= alone[a].squares + alone[b].squares;
      gain.freedom -= alone[a].freedom + alone[b].freedom;
      struct knob_pair pair = {{b, a}, share_of(fit, gain)};
      for (struct knob_pair *at = effects->pairs; at < effects->pairs + MOST_PAIRS; at++) {
        const struct knob_pair displaced = *at;
        if (pair.share > at->share) *at = pair, pair = displaced;
      }
    }
  }
}

/* A strong pair passes for noise until it is taken out, and can hide a knob that matters less. */
static void join_hidden_knobs(struct fit *fit, struct effects *effects) {
  for (const struct knob_pair *pair = effects->pairs; pair < effects->pairs + MOST_PAIRS; pair++)
    if (pair->share > 0) fit->freedom -= group(fit, pair->knobs[0], pair->knobs[1], true).freedom;
  join_knobs(fit, effects);
}

/* A large run is sampled by a hash, since a stride could keep step with a knob. */
static void take_trials(const struct run *run, struct fit *fit) {
  const uint64_t one_in = divide_up(run->trial_count, MOST_TRIALS);
  double sum = 0;
  for (size_t i = 0; i < run->trial_count; i++) {
    if (!trial_is_timed(&run->trials[i]) || has_hints(run_hints(run, i)) ||
        (hash_bytes(HASH_START, &i, sizeof i) >> 32) % one_in)
      continue;
    fit->points[fit->count] = space_point(&run->space, run->trials[i].point);
    sum += fit->residuals[fit->count++] = log(run->trials[i].time_us);
  }
  for (size_t i = 0; i < fit->count; i++) {
    fit->residuals[i] -= sum / (double)fit->count;
    fit->squares += fit->residuals[i] * fit->residuals[i];
  }
  fit->total_squares = fit->squares;
  fit->freedom = (double)fit->count - 1;
}

static double factor_of(const struct run *run, size_t knob) {
  double best_us[MAX_KNOB_VALUES], least_us = NAN, most_us = NAN;
  const size_t count = run->space.knobs[knob].count;
  for (size_t value = 0; value < count; value++) best_us[value] = NAN;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    double *best = &best_us[space_point(&run->space, trial->point)[knob]];
    if (trial_is_timed(trial)) *best = fmin(*best, trial->time_us);
  }
  for (size_t value = 0; value < count; value++)
    least_us = fmin(least_us, best_us[value]), most_us = fmax(most_us, best_us[value]);
  return most_us / least_us;
}

latune_status effects_of(const struct run *run, struct effects *effects) {
  latune_status status;
  struct fit fit = {.space = &run->space};
  *effects = (struct effects){0};
  if (run->trial_count < LEAST_TRIALS || run_is_pruned(run)) return LATUNE_OK;
  CHECK(NEW(fit.points, run->trial_count));
  CHECK(NEW(fit.residuals, run->trial_count));
  CHECK(NEW(fit.places, run->trial_count));
  CHECK(NEW(fit.cells, MOST_CELLS));
  take_trials(run, &fit);
  if (fit.count < LEAST_TRIALS || !(fit.total_squares > 1e-12)) goto done;
  effects->trials = fit.count;
  for (size_t k = 0; k < run->space.knob_count; k++) effects->factors[k] = factor_of(run, k);
  join_knobs(&fit, effects);
  find_pairs(&fit, effects);
  join_hidden_knobs(&fit, effects);
done:
  free(fit.points);
  free(fit.residuals);
  free(fit.places);
  free(fit.cells);
  return status;
}

static double whole_share(const struct effects *effects, size_t knob) {
  double share = effects->shares[knob];
  for (const struct knob_pair *pair = effects->pairs; pair < effects->pairs + MOST_PAIRS; pair++)
    if (pair->knobs[0] == knob || pair->knobs[1] == knob) share += pair->share / 2;
  return share;
}

static int most_telling_first(const void *first, const void *second) {
  const struct ranked_knob *a = first, *b = second;
  return a->share != b->share     ? COMPARE(b->share, a->share)
         : a->factor != b->factor ? COMPARE(b->factor, a->factor)
         : a->run != b->run       ? COMPARE(a->run, b->run)
                                  : COMPARE(a->knob, b->knob);
}

latune_status effects_rank(const struct run *runs, const struct effects *effects, size_t count,
                           struct ranked_knob **ranked, size_t *ranked_count) {
  *ranked_count = 0;
  TRY(NEW(*ranked, count * MAX_KNOBS));
  for (size_t r = 0; r < count; r++)
    for (size_t k = 0; k < runs[r].space.knob_count; k++) {
      const struct knob *knob = &runs[r].space.knobs[k];
      size_t at = 0;
      if (knob->count < 2) continue;
      while (at < *ranked_count && strcmp((*ranked)[at].knob->name, knob->name) != 0) at++;
      if (at == *ranked_count)
        (*ranked)[(*ranked_count)++] = (struct ranked_knob){&runs[r], knob, 0, 0};
      (*ranked)[at].share += whole_share(&effects[r], k);
      (*ranked)[at].factor = fmax((*ranked)[at].factor, effects[r].factors[k]);
    }
  qsort(*ranked, *ranked_count, sizeof **ranked, most_telling_first);
  return LATUNE_OK;
}
