#include "tuner/search/search.h"

#include <math.h>

/* A strategy that asks this often for nothing new has ended, whether it says so or not. */
enum { MOST_IDLE_ASKS = 100000 };

static int compare_rows(const uint16_t *a, const uint16_t *b, size_t length) {
  for (size_t k = 0; k < length; k++)
    if (a[k] != b[k]) return COMPARE(a[k], b[k]);
  return 0;
}

size_t search_find_point(const latune_search *view, const uint16_t *values) {
  for (size_t low = 0, high = view->point_count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    const int order =
        compare_rows(view->points + middle * view->knob_count, values, view->knob_count);
    if (order == 0) return middle;
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return LATUNE_NO_POINT;
}

/* Lists the values that the points use, in order, and gives each its place in `places`. */
static latune_status view_knob(struct search_space *search, size_t k, uint16_t *places) {
  const struct knob *knob = &search->space->knobs[k];
  uint16_t order[MAX_KNOB_VALUES];
  bool used[MAX_KNOB_VALUES] = {0};
  const char **labels;
  double *numbers;
  TRY(NEW(labels, knob->count));
  search->knobs[k] = (latune_knob){knob->name, 0, labels, NULL};
  TRY(NEW(numbers, knob->count));
  search->knobs[k].numbers = numbers;
  for (size_t i = 0; i < search->view.point_count; i++)
    used[space_point(search->space, search->points[i])[k]] = true;
  knob_order(knob, order);
  for (size_t i = 0; i < knob->count; i++) {
    if (!used[order[i]]) continue;
    const size_t place = search->knobs[k].count++;
    places[order[i]] = (uint16_t)place;
    labels[place] = knob->values[order[i]].label;
    numbers[place] = knob->values[order[i]].number;
  }
  return LATUNE_OK;
}

static int by_row(const void *a, const void *b, void *context) {
  const struct space *placed = context;
  return compare_rows(space_point(placed, *(const size_t *)a),
                      space_point(placed, *(const size_t *)b), placed->knob_count);
}

latune_status search_space_make(const struct space *space, const bool *allowed,
                                struct search_space *search) {
  latune_status status;
  const size_t knobs = space->knob_count;
  struct space placed = {.knob_count = knobs}; /* the points, with places for value indices */
  size_t count = 0;
  *search = (struct search_space){.space = space};
  CHECK(NEW(search->points, space->point_count));
  for (size_t point = 0; point < space->point_count; point++)
    if (allowed ? allowed[point] : point < space->searched) search->points[count++] = point;
  CHECK(NEW(search->rows, count * knobs));
  CHECK(NEW(placed.points, space->point_count * knobs));
  search->view = (latune_search){.size = sizeof search->view,
                                 .knob_count = knobs,
                                 .point_count = count,
                                 .knobs = search->knobs,
                                 .points = search->rows};
  for (size_t k = 0; k < knobs; k++) {
    uint16_t places[MAX_KNOB_VALUES] = {0};
    CHECK(view_knob(search, k, places));
    for (size_t point = 0; point < space->point_count; point++)
      placed.points[point * knobs + k] = places[space_point(space, point)[k]];
  }
  qsort_r(search->points, count, sizeof *search->points, by_row, &placed);
  for (size_t i = 0; i < count; i++)
    memcpy(search->rows + i * knobs, space_point(&placed, search->points[i]),
           knobs * sizeof *search->rows);
done:
  free(placed.points);
  return status;
}

void search_space_free(struct search_space *search) {
  for (size_t k = 0; k < MAX_KNOBS; k++) {
    free((void *)search->knobs[k].labels);
    free((void *)search->knobs[k].numbers);
  }
  free(search->points);
  free(search->rows);
  free(search->prior);
  free(search->prior_weight);
}

size_t budget_within(size_t budget, double fraction, size_t points) {
  if (!(fraction > 0 && fraction <= 1)) return budget;
  return MIN(budget ? budget : SIZE_MAX, (size_t)ceil(fraction * (double)points));
}

struct dialogue {
  const struct search_space *search;
  const latune_strategy *methods;
  struct evaluator evaluator;
  latune_search view;
  void *state;
  struct outcome {
    bool asked, known;
    double time_us;
  } * outcomes;
  /* The points that have not been told yet, by their indices in the view and in the space. */
  size_t *waiting, *in_space, count;
  size_t asked, most_asked, evaluated, idle;
  double *compile_seconds;
  bool in_any_order;
};

static latune_status ask_ahead(struct dialogue *d) {
  while (d->count < d->view.batch && d->asked < d->most_asked && d->idle++ < MOST_IDLE_ASKS) {
    const size_t point = d->methods->ask(d->state);
    if (point == LATUNE_NO_POINT) break;
    if (point >= d->view.point_count)
      return FAIL(LATUNE_ERROR_FILE, "the strategy %s asked for point %zu of a space that has %zu",
                  d->methods->name, point, d->view.point_count);
    d->waiting[d->count] = point, d->in_space[d->count++] = d->search->points[point];
    if (d->outcomes[point].asked) continue;
    d->outcomes[point].asked = true;
    d->asked++, d->idle = 0;
    if (d->evaluator.anticipate)
      TRY(d->evaluator.anticipate(d->evaluator.context, d->search->points[point]));
  }
  return LATUNE_OK;
}

static latune_status tell_next(struct dialogue *d, bool *stop) {
  const struct evaluator *evaluator = &d->evaluator;
  size_t place = 0;
  if (evaluator->pick)
    TRY(evaluator->pick(evaluator->context, d->in_space, d->in_any_order ? d->count : 1, &place));
  if ((*stop = place == NO_INDEX)) return LATUNE_OK;
  const size_t point = d->waiting[place], own = d->in_space[place], later = --d->count - place;
  struct outcome *outcome = &d->outcomes[point];
  memmove(d->waiting + place, d->waiting + place + 1, later * sizeof *d->waiting);
  memmove(d->in_space + place, d->in_space + place + 1, later * sizeof *d->in_space);
  if (!outcome->known) TRY(evaluator->evaluate(evaluator->context, own, &outcome->time_us, stop));
  d->evaluated += !outcome->known, outcome->known = true;
  if (d->compile_seconds)
    d->compile_seconds[point] = evaluator->compile_seconds(evaluator->context, own);
  if (d->methods->tell) d->methods->tell(d->state, point, outcome->time_us);
  *stop |= d->in_any_order && d->evaluated == d->view.budget;
  return LATUNE_OK;
}

latune_status search_run(const struct search_space *search, const struct strategy *strategy,
                         struct search_limits limits, struct evaluator evaluator) {
  latune_status status;
  const latune_strategy *methods = &strategy->methods;
  struct dialogue d = {search, methods, evaluator, .view = search->view};
  bool stop = false;
  d.view.budget = limits.budget ? MIN(limits.budget, d.view.point_count) : d.view.point_count;
  d.view.seed = limits.seed;
  d.view.options = strategy->options;
  d.view.batch = strategy->asks_ahead || !methods->tell ? MAX(limits.batch, 1) : 1;
  d.in_any_order = limits.in_any_order && evaluator.pick && !strategy->from_plugin;
  /* A strategy that learns goes on asking until the budget has been evaluated, so that the end
   * waits for no slow compile. A blind one keeps to the points that its seed gives. */
  d.most_asked =
      d.in_any_order && !strategy_is_blind(strategy) ? d.view.point_count : d.view.budget;
  CHECK(NEW(d.outcomes, d.view.point_count));
  CHECK(NEW(d.waiting, d.view.batch));
  CHECK(NEW(d.in_space, d.view.batch));
  if (evaluator.compile_seconds) CHECK(NEW(d.compile_seconds, d.view.point_count));
  d.view.compile_seconds = d.compile_seconds;
  if (d.view.budget) CHECK(ALLOCATED(d.state = methods->start(&d.view)));
  do {
    CHECK(ask_ahead(&d));
    if (!d.count) break;
    CHECK(tell_next(&d, &stop));
  } while (!stop);
done:
  if (d.state) methods->stop(d.state);
  free(d.compile_seconds);
  free(d.in_space);
  free(d.waiting);
  free(d.outcomes);
  return status;
}

static latune_status stop_at_once(void *context, size_t point, double *time_us, bool *stop) {
  (void)context, (void)point;
  *time_us = NAN, *stop = true;
  return LATUNE_OK;
}

latune_status search_preview(const struct space *space, const struct strategy *strategy,
                             struct search_limits limits, struct evaluator evaluator) {
  struct search_space search;
  latune_status status = search_space_make(space, NULL, &search);
  evaluator.evaluate = stop_at_once;
  if (status == LATUNE_OK) status = search_run(&search, strategy, limits, evaluator);
  search_space_free(&search);
  return status;
}
