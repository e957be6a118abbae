/* Local search guided by a model. The candidates are the points a few steps from the best ones, and
 * a random sample of the rest; each step tries the one whose expected improvement is largest.
 * It reads neither registers, spills nor counters, since those gain next to nothing on the example
 * problems, and counters cost time. */
#include "core/base/statistics.h"
#include "tuner/search/effort.h"
#include "tuner/search/explorer.h"
#include "tuner/search/model.h"

enum { OPTION_FIRST, OPTION_LOCAL, OPTION_EXPLORATION };
static const latune_strategy_option options[] = {
    {"first", 8, 1, 100}, {"local", 0.1, 0, 1}, {"exploration", 1.5, 0.01, 100}, {0}};

/* The candidates: all neighbours of the elite, then walks from them, then points from anywhere. */
enum { ELITE = 8, WALKS = 600, SAMPLES = 900, DRAWS_FOR_A_FIRST_POINT = 12 };

/* Asking further ahead than this would crowd the results out of the model. */
enum { MOST_WAITING = 48, LEAST_TOLD = 3 };

/* Scores below this quantile count as equal: how bad a bad point is says little about the best. */
static const double FLOOR_QUANTILE = 0.4;

/* The points that wait already cover what the model expects most of, so each adds this share to the
 * weight of uncertainty. */
static const double BOLDNESS = 0.08;

/* Under a limit on time, a gain is divided by this power of the time that its point may take to
 * compile. */
static const double THRIFT = 0.5;

struct guide {
  struct explorer explorer;
  struct model *model;
  struct effort *effort;                             /* NULL unless compiling counts */
  size_t observed[MAX_OBSERVATIONS], count, waiting; /* those that are told, and then the rest */
  size_t refit_at; /* the count at which the model is rebuilt; 0 until it first is */
  size_t centre;   /* the best point, once its neighbours are candidates */
};

static void stop(void *state) {
  model_destroy(((struct guide *)state)->model);
  free(((struct guide *)state)->effort);
  explorer_stop(state);
}

static void *start(const latune_search *search) {
  struct guide *guide = explorer_start(search, sizeof *guide);
  if (!guide) return NULL;
  guide->model = model_create(search);
  if (search->compile_seconds) guide->effort = effort_create(search);
  if (guide->model && (guide->effort || !search->compile_seconds)) return guide;
  stop(guide);
  return NULL;
}

/* Scores the observations by their squared speed, standardised. Returns the best score. */
static double score(const struct guide *guide, double *scores) {
  const double *times = guide->explorer.times, count = (double)guide->count;
  double working[MAX_OBSERVATIONS] = {0}, mean = 0, variance = 0, top = -INFINITY;
  size_t worked = 0;
  for (size_t i = 0; i < guide->count; i++) {
    scores[i] = pow(times[guide->explorer.best] / times[guide->observed[i]], 2);
    if (scores[i] > 0) working[worked++] = scores[i];
  }
  sort_ascending(working, worked);
  const double lowest = working[(size_t)(FLOOR_QUANTILE * (double)worked)];
  for (size_t i = 0; i < guide->count; i++) mean += (scores[i] = fmax(scores[i], lowest)) / count;
  for (size_t i = 0; i < guide->count; i++) variance += pow(scores[i] -= mean, 2) / count;
  for (size_t i = 0; i < guide->count; i++) top = fmax(top, scores[i] /= sqrt(variance) + 1e-12);
  return top;
}

static int fastest_first(const void *a, const void *b, void *times) {
  const size_t first = *(const size_t *)a, second = *(const size_t *)b;
  const int order = COMPARE(((double *)times)[first], ((double *)times)[second]);
  return order ? order : COMPARE(first, second);
}

static void consider(struct guide *guide, size_t point) {
  if (point != LATUNE_NO_POINT && guide->explorer.times[point] == 0)
    model_consider(guide->model, point);
}

static void consider_neighbours(struct guide *guide, size_t point) {
  for (size_t i = explorer_neighbours(&guide->explorer, point); i-- > 0;)
    consider(guide, guide->explorer.neighbours[i]);
}

/* Rebuilding costs the square of the observations, so it comes at growing intervals; and a full
 * model forgets its slowest half, which bounds a step's cost in a search of any length. */
static void refit(struct guide *guide) {
  struct explorer *explorer = &guide->explorer;
  double scores[MAX_OBSERVATIONS];
  qsort_r(guide->observed, guide->count, sizeof *guide->observed, fastest_first, explorer->times);
  if (guide->count + guide->waiting == MAX_OBSERVATIONS) {
    memmove(guide->observed + guide->count / 2, guide->observed + guide->count,
            guide->waiting * sizeof *guide->observed);
    guide->count /= 2;
  }
  score(guide, scores);
  model_reset(guide->model, guide->observed, guide->count, scores);
  for (size_t i = 0; i < guide->waiting; i++)
    model_observe(guide->model, guide->observed[guide->count + i]);
  const size_t elite = MIN(guide->count, ELITE), points = explorer->search->point_count;
  for (size_t i = 0; i < elite; i++) consider_neighbours(guide, guide->observed[i]);
  for (size_t i = 0; elite && points > SAMPLES && i < WALKS; i++) {
    size_t point = guide->observed[i % elite];
    for (size_t steps = 2 + i / elite % 2; steps > 0; steps--)
      point = explorer_step(explorer, point);
    consider(guide, point);
  }
  for (size_t i = 0; i < MIN(points, SAMPLES); i++)
    consider(guide, points > SAMPLES ? explorer_fresh(explorer) : i);
  guide->refit_at = guide->count + guide->count / 4 + 2;
}

static size_t first_point(struct guide *guide) {
  size_t best = explorer_fresh(guide);
  for (int i = 1; i < DRAWS_FOR_A_FIRST_POINT && best != LATUNE_NO_POINT; i++) {
    /* Drawing must not use up the prior's own first points. */
    const size_t other = explorer_below(&guide->explorer, guide->explorer.search->point_count);
    if (guide->explorer.times[other] == 0 &&
        model_hint(guide->model, other) > model_hint(guide->model, best))
      best = other;
  }
  return best;
}

static bool are_neighbours(const struct explorer *explorer, size_t a, size_t b) {
  size_t knobs = 0;
  for (size_t k = 0; k < explorer->search->knob_count; k++)
    knobs += explorer_values(explorer, a)[k] != explorer_values(explorer, b)[k];
  return knobs == 1;
}

static double expected_improvement(double shortfall, double deviation) {
  const double z = -shortfall / deviation;
  return deviation * (z * erfc(-z * M_SQRT1_2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

static size_t most_promising(struct guide *guide, bool beside_best) {
  const struct explorer *explorer = &guide->explorer;
  const struct prediction *predictions;
  double scores[MAX_OBSERVATIONS], most = -INFINITY;
  const double top = score(guide, scores),
               exploration = explorer->search->options[OPTION_EXPLORATION] *
                             (1 + BOLDNESS * (double)guide->waiting);
  size_t chosen = LATUNE_NO_POINT;
  for (size_t c = model_predict(guide->model, scores, guide->count, &predictions); c-- > 0;) {
    const struct prediction *p = &predictions[c];
    if (explorer->times[p->point] != 0 ||
        (beside_best && !are_neighbours(explorer, p->point, explorer->best)))
      continue;
    const double gain = expected_improvement(top - p->mean, exploration * p->deviation) /
                        (guide->effort ? pow(effort_of(guide->effort, p->point), THRIFT) : 1);
    if (gain > most) most = gain, chosen = p->point;
  }
  return chosen;
}

static size_t choose(struct guide *guide) {
  struct explorer *explorer = &guide->explorer;
  const double *settings = explorer->search->options;
  const size_t first = (size_t)settings[OPTION_FIRST], asked = guide->count + guide->waiting;
  if (!guide->refit_at && (asked < first || guide->count < MIN(first, LEAST_TOLD) ||
                           isinf(explorer->times[explorer->best]))) {
    if (asked == MAX_OBSERVATIONS) /* all so far have failed */
      memmove(guide->observed, guide->observed + 1,
              (--guide->count + guide->waiting) * sizeof *guide->observed);
    return first_point(guide);
  }
  if (guide->count >= guide->refit_at || asked == MAX_OBSERVATIONS) refit(guide);
  if (guide->centre != explorer->best) consider_neighbours(guide, guide->centre = explorer->best);
  size_t point = random_unit(&explorer->random) < settings[OPTION_LOCAL]
                     ? most_promising(guide, true)
                     : LATUNE_NO_POINT;
  if (point == LATUNE_NO_POINT) point = most_promising(guide, false);
  return point != LATUNE_NO_POINT ? point : explorer_fresh(explorer);
}

/* A point joins the model as soon as it is asked for. Until it is told, that makes its neighbours
 * less uncertain and changes no expectation, which spreads a batch out. */
static size_t ask(void *state) {
  struct guide *guide = state;
  const size_t point = guide->waiting < MOST_WAITING ? choose(guide) : LATUNE_NO_POINT;
  if (point == LATUNE_NO_POINT) return point;
  guide->observed[guide->count + guide->waiting++] = point;
  if (guide->refit_at) model_observe(guide->model, point);
  return explorer_claim(&guide->explorer, point);
}

/* The model wants the observations that are told before those that wait. */
static void move_to_front(struct guide *guide, size_t point) {
  size_t *waiting = guide->observed + guide->count, place = 0;
  while (waiting[place] != point) place++;
  if (!place) return;
  waiting[place] = waiting[0], waiting[0] = point;
  if (!guide->refit_at) return;
  model_retract(guide->model, guide->count);
  for (size_t i = 0; i < guide->waiting; i++) model_observe(guide->model, waiting[i]);
}

static void tell(void *state, size_t point, double time_us) {
  struct guide *guide = state;
  move_to_front(guide, point);
  if (guide->effort) effort_note(guide->effort, point);
  explorer_tell(state, point, time_us);
  guide->count++, guide->waiting--;
}

const latune_strategy auto_strategy = {sizeof(latune_strategy),
                                       "auto",
                                       "local search guided by a Gaussian process",
                                       options,
                                       start,
                                       ask,
                                       tell,
                                       stop};
