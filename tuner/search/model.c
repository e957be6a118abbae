#include "tuner/search/model.h"

#include <math.h>

/* The distance between two values of a knob: for differing at all, for lying at its two ends, and
 * for only one being a power of two. */
static const double UNEQUAL = 0.1, APART = 0.25, MISALIGNED = 0.2;

/* The share of a score that each knob adds on its own. What a value does there holds across the
 * whole space, so it is learnt from few points; the rest comes from the knobs' interplay. */
static const float ADDITIVE_SHARE = 0.35F;

/* The score that a unit of hint is expected to bring, and the variance of that guess. */
static const float HINT_SLOPE = 0.5F, HINT_VARIANCE = 0.1F;

static const double NOISE = 0.002;

struct model {
  const latune_search *search;
  size_t knobs[MAX_KNOBS], knob_count; /* those with more than one value */
  double weights[MAX_KNOBS];
  float *likeness[MAX_KNOBS]; /* scratch: of each value to one point's */

  size_t observed[MAX_OBSERVATIONS], count;
  double factor[MAX_OBSERVATIONS]
               [MAX_OBSERVATIONS]; /* Cholesky's, of the observations' covariance */

  /* Row i is the candidates' covariance with observation i, less what earlier ones explain. An
   * observation adds one row, so a step costs candidates times observations and no more. */
  float rows[MAX_OBSERVATIONS][MAX_CANDIDATES], variances[MAX_CANDIDATES], means[MAX_CANDIDATES];
  struct prediction predictions[MAX_CANDIDATES];
  size_t candidate_count, solved_count; /* the rows cover the first `solved_count` */
  bool *is_candidate;
  float *hints; /* of each point */
  float focus_hint, mean_hint;
};

static bool is_odd_size(double number) {
  int exponent;
  return number > 2 && frexp(number, &exponent) != 0.5;
}

/* What is expected of a point before any result: the speed that it had elsewhere, or else a mark
 * against each size that is not a power of two. Results can overrule either. */
static float hint_of(const latune_search *search, size_t point) {
  if (search->prior)
    return isnan(search->prior[point]) ? -3 : (float)(4 / pow(search->prior[point], 2) - 4);
  float hint = 0;
  for (size_t k = 0; k < search->knob_count; k++)
    hint -= is_odd_size(search->knobs[k].numbers[search->points[point * search->knob_count + k]])
                ? 1.0F
                : 0.0F;
  return hint;
}

float model_hint(const struct model *model, size_t point) { return model->hints[point]; }

struct model *model_create(const latune_search *search) {
  struct model *model = calloc(1, sizeof *model);
  if (!model) return NULL;
  bool failed =
      NEW(model->is_candidate, search->point_count) || NEW(model->hints, search->point_count);
  for (size_t i = 0; !failed && i < search->point_count; i++) model->hints[i] = hint_of(search, i);
  model->search = search;
  for (size_t k = 0; k < search->knob_count; k++) {
    if (search->knobs[k].count < 2) continue;
    failed |= NEW(model->likeness[model->knob_count], search->knobs[k].count);
    model->knobs[model->knob_count++] = k;
  }
  for (size_t j = 0; j < model->knob_count; j++) model->weights[j] = 1;
  if (failed) model_destroy(model);
  return failed ? NULL : model;
}

void model_destroy(struct model *model) {
  if (!model) return;
  for (size_t j = 0; j < model->knob_count; j++) free(model->likeness[j]);
  free(model->is_candidate);
  free(model->hints);
  free(model);
}

/* Sizes matter by their ratio: 16 is further from 32 than 992 is from 1024. */
static double share_of_range(const latune_knob *knob, size_t a, size_t b) {
  const double *numbers = knob->numbers, range = numbers[knob->count - 1] / numbers[0];
  return numbers[0] > 0 && range > 1 && isfinite(range)
             ? fabs(log(numbers[a] / numbers[b])) / log(range)
             : fabs((double)a - (double)b) / (double)(knob->count - 1);
}

static double value_distance(const latune_knob *knob, size_t a, size_t b) {
  if (a == b) return 0;
  if (isnan(knob->numbers[0]) || knob->count == 2)
    return UNEQUAL + APART / 2; /* they have no order */
  return UNEQUAL + APART * share_of_range(knob, a, b) +
         MISALIGNED * (is_odd_size(knob->numbers[a]) != is_odd_size(knob->numbers[b]));
}

/* Sets the scratch tables, so that covariance() is with `point`. */
static void focus(struct model *model, size_t point) {
  const latune_search *search = model->search;
  model->focus_hint = HINT_VARIANCE * model->hints[point];
  for (size_t j = 0; j < model->knob_count; j++) {
    const latune_knob *knob = &search->knobs[model->knobs[j]];
    const size_t own = search->points[point * search->knob_count + model->knobs[j]];
    for (size_t v = 0; v < knob->count; v++)
      model->likeness[j][v] = expf((float)(-model->weights[j] * value_distance(knob, own, v)));
  }
}

static float covariance(const struct model *model, size_t point) {
  const uint16_t *values = model->search->points + point * model->search->knob_count;
  float product = 1, sum = 0;
  for (size_t j = 0; j < model->knob_count; j++) {
    const float likeness = model->likeness[j][values[model->knobs[j]]];
    product *= likeness, sum += likeness;
  }
  return (1 - ADDITIVE_SHARE) * product + ADDITIVE_SHARE * sum / (float)MAX(model->knob_count, 1) +
         model->focus_hint * model->hints[point];
}

static double dot(const double *a, const double *b, size_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

/* Solves factor x = values in place, for the first `count` observations. */
static void solve(const struct model *model, double *values, size_t count) {
  for (size_t i = 0; i < count; i++)
    values[i] = (values[i] - dot(model->factor[i], values, i)) / model->factor[i][i];
}

static void extend_factor(struct model *model, size_t i) {
  double *row = model->factor[i];
  focus(model, model->observed[i]);
  for (size_t j = 0; j < i; j++) row[j] = covariance(model, model->observed[j]);
  solve(model, row, i);
  row[i] = sqrt(fmax(
      1 + model->focus_hint * model->hints[model->observed[i]] + NOISE - dot(row, row, i), NOISE));
}

static void add_scaled(float *restrict sum, float scale, const float *restrict terms, size_t first,
                       size_t end) {
  for (size_t c = first; c < end; c++) sum[c] += scale * terms[c];
}

/* Fills row i for some candidates, with the focus on observation i. */
static void fill_row(struct model *model, size_t i, size_t first, size_t end) {
  float *row = model->rows[i];
  const float inverse = (float)(1 / model->factor[i][i]);
  for (size_t c = first; c < end; c++) row[c] = covariance(model, model->predictions[c].point);
  for (size_t j = 0; j < i; j++)
    add_scaled(row, (float)-model->factor[i][j], model->rows[j], first, end);
  for (size_t c = first; c < end; c++) {
    row[c] *= inverse;
    model->variances[c] -= row[c] * row[c];
  }
}

/* What the scores say beyond the hints, with the observations' correlations taken out. */
static void whiten(struct model *model, const double *scores, size_t count, double *whitened) {
  model->mean_hint = 0;
  for (size_t i = 0; i < count; i++)
    model->mean_hint += model->hints[model->observed[i]] / (float)count;
  for (size_t i = 0; i < count; i++)
    whitened[i] = scores[i] - HINT_SLOPE * (model->hints[model->observed[i]] - model->mean_hint);
  solve(model, whitened, count);
}

/* The logarithm of the weights' probability given the scores, up to a constant. */
static double plausibility(struct model *model, const double *scores) {
  double whitened[MAX_OBSERVATIONS], total = 0;
  for (size_t i = 0; i < model->count; i++) {
    extend_factor(model, i);
    total -= log(model->factor[i][i]);
  }
  whiten(model, scores, model->count, whitened);
  for (size_t j = 0; j < model->knob_count; j++) total -= pow(log(model->weights[j]), 2) / 2;
  return total - (double)model->count / 2 * log(dot(whitened, whitened, model->count) + 1e-9);
}

/* One step in each weight. They carry over, so over a search they go as far as they need to. */
static void learn_weights(struct model *model, const double *scores) {
  double best = plausibility(model, scores);
  for (size_t j = 0; j < model->knob_count; j++)
    for (int direction = 0; direction < 2; direction++) {
      const double before = model->weights[j];
      model->weights[j] *= direction ? 0.5 : 2;
      const double tried = plausibility(model, scores);
      if (tried > best) {
        best = tried;
        break;
      }
      model->weights[j] = before;
    }
}

void model_reset(struct model *model, const size_t *points, size_t count, const double *scores) {
  for (size_t c = 0; c < model->candidate_count; c++)
    model->is_candidate[model->predictions[c].point] = false;
  model->candidate_count = model->solved_count = 0;
  model->count = count;
  memcpy(model->observed, points, count * sizeof *points);
  learn_weights(model, scores);
  for (size_t i = 0; i < count; i++) extend_factor(model, i);
}

void model_observe(struct model *model, size_t point) {
  model->observed[model->count] = point;
  extend_factor(model, model->count);
  fill_row(model, model->count++, 0, model->solved_count);
}

void model_retract(struct model *model, size_t count) {
  while (model->count > count) {
    const float *row = model->rows[--model->count];
    for (size_t c = 0; c < model->solved_count; c++) model->variances[c] += row[c] * row[c];
  }
}

void model_consider(struct model *model, size_t point) {
  if (model->is_candidate[point] || model->candidate_count == MAX_CANDIDATES) return;
  model->is_candidate[point] = true;
  model->variances[model->candidate_count] =
      1 + HINT_VARIANCE * model->hints[point] * model->hints[point];
  model->predictions[model->candidate_count++].point = point;
}

size_t model_predict(struct model *model, const double *scores, size_t told,
                     const struct prediction **predictions) {
  const size_t candidates = model->candidate_count;
  double whitened[MAX_OBSERVATIONS];
  for (size_t i = 0; i < model->count && model->solved_count < candidates; i++) {
    focus(model, model->observed[i]);
    fill_row(model, i, model->solved_count, candidates);
  }
  model->solved_count = candidates;
  whiten(model, scores, told, whitened);
  const float amplitude = (float)(dot(whitened, whitened, told) / (double)told);
  memset(model->means, 0, sizeof model->means);
  for (size_t i = 0; i < told; i++)
    add_scaled(model->means, (float)whitened[i], model->rows[i], 0, candidates);
  for (size_t c = 0; c < candidates; c++) {
    model->predictions[c].mean =
        model->means[c] +
        HINT_SLOPE * (model->hints[model->predictions[c].point] - model->mean_hint);
    model->predictions[c].deviation = sqrtf(amplitude * MAX(model->variances[c], 1e-6F));
  }
  *predictions = model->predictions;
  return candidates;
}
