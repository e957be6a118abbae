#include "tuner/tune/carry.h"

#include <math.h>

/* So many points are taken from each donor, and from their mean. What suits the sizes in between
 * may lead at neither end, so the mean gives more. */
enum { FROM_EACH = 16, FROM_MEAN = 48 };

/* The search ends when the neighbours of so many of the best points have all been tried. */
enum { CLIMBERS = 4 };

struct carrying {
  const struct space *space;
  struct evaluator evaluator;
  enum { UNSEEN, WANTED, TRIED, SURROUNDED } * states;
  double *costs;
  bool stop;
};

static latune_status want(struct carrying *carrying, size_t point) {
  if (carrying->states[point] != UNSEEN) return LATUNE_OK;
  carrying->states[point] = WANTED;
  return carrying->evaluator.anticipate(carrying->evaluator.context, point);
}

/* Lists the places of the `most` least positive values, least first, and returns their number. */
static size_t find_least(const double *values, size_t count, size_t most, size_t *places) {
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    if (!(values[i] > 0) || (found == most && values[i] >= values[places[most - 1]])) continue;
    size_t at = found < most ? found++ : most - 1;
    for (; at && values[places[at - 1]] > values[i]; at--) places[at] = places[at - 1];
    places[at] = i;
  }
  return found;
}

static latune_status borrow(struct carrying *carrying, const struct donors *donors, size_t first,
                            size_t end, size_t most) {
  latune_status status;
  struct search_space search;
  size_t places[FROM_MEAN];
  CHECK(search_space_make(carrying->space, NULL, &search));
  for (size_t i = first; i < end; i++)
    CHECK(search_space_learn(&search, &donors->runs[i], donors->weights[i]));
  const size_t count = find_least(search.prior, search.view.point_count, most, places);
  for (size_t i = 0; i < count; i++) CHECK(want(carrying, search.points[places[i]]));
done:
  search_space_free(&search);
  return status;
}

/* Tries the wanted points, and then wants the neighbours of the best. */
static latune_status take_step(struct carrying *carrying) {
  const struct space *space = carrying->space;
  size_t best[CLIMBERS];
  bool moved = false;
  for (size_t point = 0; point < space->searched && !carrying->stop; point++) {
    if (carrying->states[point] != WANTED) continue;
    carrying->states[point] = TRIED;
    TRY(carrying->evaluator.evaluate(carrying->evaluator.context, point, &carrying->costs[point],
                                     &carrying->stop));
  }
  const size_t count = find_least(carrying->costs, space->searched, CLIMBERS, best);
  for (size_t i = 0; i < count; i++) {
    if (carrying->states[best[i]] == SURROUNDED) continue;
    carrying->states[best[i]] = SURROUNDED, moved = true;
    for (size_t point = 0; point < space->searched; point++)
      if (space_distance(space, point, best[i]) == 1) TRY(want(carrying, point));
  }
  carrying->stop |= !moved;
  return LATUNE_OK;
}

latune_status carry_search(const struct space *space, const struct donors *donors,
                           struct evaluator evaluator) {
  latune_status status;
  struct carrying carrying = {space, .evaluator = evaluator};
  CHECK(NEW(carrying.states, space->searched));
  CHECK(NEW(carrying.costs, space->searched));
  for (size_t i = 0; i < donors->count; i++) CHECK(borrow(&carrying, donors, i, i + 1, FROM_EACH));
  CHECK(borrow(&carrying, donors, 0, donors->count, FROM_MEAN));
  while (!carrying.stop) CHECK(take_step(&carrying));
done:
  free(carrying.costs);
  free(carrying.states);
  return status;
}
