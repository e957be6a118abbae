/* What other runs know of a space: a weighted geometric mean of time over the best time. */
#include "tuner/search/search.h"

#include <math.h>

/* What a failure elsewhere counts as. */
static const double FAILED_SLOWDOWN = 10;

/* For each knob of the view: the source's knob, and the place in the view of each of its values. */
struct translation {
  size_t knob;
  uint16_t places[MAX_KNOB_VALUES];
};

static bool translate(const latune_search *view, const struct space *source,
                      struct translation *translations) {
  for (size_t k = 0; k < view->knob_count; k++) {
    const latune_knob *knob = &view->knobs[k];
    translations[k].knob = space_find_knob(source, knob->name);
    if (translations[k].knob == NO_INDEX) return false;
    const struct knob *theirs = &source->knobs[translations[k].knob];
    for (size_t v = 0; v < theirs->count; v++) {
      uint16_t place = 0; /* a value that the view lacks gets a place that no point has */
      while (place < knob->count && strcmp(knob->labels[place], theirs->values[v].label) != 0)
        place++;
      translations[k].places[v] = place;
    }
  }
  return source->knob_count == view->knob_count;
}

static void learn_trial(struct search_space *search, const struct translation *translations,
                        const uint16_t *theirs, double slowdown, double weight) {
  uint16_t values[MAX_KNOBS];
  for (size_t k = 0; k < search->view.knob_count; k++)
    values[k] = translations[k].places[theirs[translations[k].knob]];
  const size_t point = search_find_point(&search->view, values);
  if (point == LATUNE_NO_POINT) return;
  const double share = weight / (search->prior_weight[point] += weight);
  search->prior[point] =
      pow(slowdown, share) * (share < 1 ? pow(search->prior[point], 1 - share) : 1);
  search->view.prior = search->prior;
}

latune_status search_space_learn(struct search_space *search, const struct run *source,
                                 double weight) {
  const size_t count = search->view.point_count;
  struct translation *translations;
  if (!search->prior) {
    TRY(NEW(search->prior_weight, count));
    TRY(NEW(search->prior, count));
    for (size_t i = 0; i < count; i++) search->prior[i] = NAN;
  }
  TRY(NEW(translations, search->view.knob_count));
  const double best = run_best_time(source);
  if (translate(&search->view, &source->space, translations) && best > 0)
    for (const struct trial *trial = source->trials; trial < source->trials + source->trial_count;
         trial++)
      learn_trial(search, translations, space_point(&source->space, trial->point),
                  trial_is_timed(trial) ? trial->time_us / best : FAILED_SLOWDOWN, weight);
  free(translations);
  return LATUNE_OK;
}
