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

latune_status search_run(const struct search_space *search, const struct strategy *strategy,
                         size_t budget, uint64_t seed, evaluator *evaluate, void *context) {
  latune_status status;
  const latune_strategy *methods = &strategy->methods;
  latune_search view = search->view;
  struct {
    bool known;
    double time_us;
  } * outcomes;
  void *state = NULL;
  bool stop = false;
  view.budget = budget ? MIN(budget, view.point_count) : view.point_count;
  view.seed = seed;
  view.options = strategy->options;
  CHECK(NEW(outcomes, view.point_count));
  if (view.budget) CHECK(ALLOCATED(state = methods->start(&view)));
  for (size_t spent = 0, idle = 0; spent < view.budget && !stop && idle < MOST_IDLE_ASKS; idle++) {
    const size_t point = methods->ask(state);
    if (point == LATUNE_NO_POINT) break;
    if (point >= view.point_count)
      CHECK(FAIL(LATUNE_ERROR_FILE, "the strategy %s asked for point %zu of a space that has %zu",
                 methods->name, point, view.point_count));
    if (!outcomes[point].known) {
      CHECK(evaluate(context, search->points[point], &outcomes[point].time_us, &stop));
      outcomes[point].known = true;
      spent++, idle = 0;
    }
    if (methods->tell) methods->tell(state, point, outcomes[point].time_us);
  }
done:
  if (state) methods->stop(state);
  free(outcomes);
  return status;
}
