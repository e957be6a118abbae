#include "tuner/search/explorer.h"

enum { BORROWED_STARTS = 3 };

void *explorer_start(const latune_search *search, size_t bytes) {
  struct explorer *explorer = calloc(1, bytes);
  size_t values = 0;
  if (!explorer) return NULL;
  *explorer = (struct explorer){.search = search,
                                .random = random_stream(search->seed, 0),
                                .unseen_count = search->point_count,
                                .best = LATUNE_NO_POINT};
  for (size_t k = 0; k < search->knob_count; k++) values += search->knobs[k].count;
  if (NEW(explorer->times, search->point_count) || NEW(explorer->unseen, search->point_count) ||
      NEW(explorer->neighbours, values)) {
    explorer_stop(explorer);
    return NULL;
  }
  for (size_t i = 0; i < search->point_count; i++) explorer->unseen[i] = i;
  return explorer;
}

void explorer_tell(void *state, size_t point, double time_us) {
  struct explorer *explorer = state;
  explorer->times[point] = time_us > 0 ? time_us : INFINITY;
  if (explorer->best == LATUNE_NO_POINT || explorer->times[point] < explorer->times[explorer->best])
    explorer->best = point;
}

void explorer_stop(void *state) {
  struct explorer *explorer = state;
  free(explorer->times);
  free(explorer->unseen);
  free(explorer->neighbours);
  free(explorer);
}

static size_t best_by_prior(const struct explorer *explorer) {
  const double *prior = explorer->search->prior;
  size_t best = LATUNE_NO_POINT;
  for (size_t i = 0; i < explorer->search->point_count; i++)
    if (explorer->times[i] == 0 && prior[i] < (best == LATUNE_NO_POINT ? INFINITY : prior[best]))
      best = i;
  return best;
}

size_t explorer_fresh(void *state) {
  struct explorer *explorer = state;
  size_t point = LATUNE_NO_POINT;
  if (explorer->search->prior && explorer->borrowed++ < BORROWED_STARTS)
    point = best_by_prior(explorer);
  while (point == LATUNE_NO_POINT && explorer->unseen_count) {
    size_t *drawn = &explorer->unseen[explorer_below(explorer, explorer->unseen_count)];
    if (explorer->times[*drawn] == 0) return *drawn;
    *drawn = explorer->unseen[--explorer->unseen_count];
  }
  return point;
}

size_t explorer_neighbours(struct explorer *explorer, size_t point) {
  const latune_search *search = explorer->search;
  const uint16_t *own = explorer_values(explorer, point);
  uint16_t values[MAX_KNOBS];
  size_t count = 0;
  memcpy(values, own, search->knob_count * sizeof *values);
  for (size_t k = 0; k < search->knob_count; values[k] = own[k], k++)
    for (values[k] = 0; values[k] < search->knobs[k].count; values[k]++) {
      const size_t found =
          values[k] == own[k] ? LATUNE_NO_POINT : search_find_point(search, values);
      if (found == LATUNE_NO_POINT) continue;
      const size_t place = explorer_below(explorer, count + 1);
      explorer->neighbours[count++] = explorer->neighbours[place];
      explorer->neighbours[place] = found;
    }
  return count;
}

/* The knob is drawn first, so that one with many values does not take most of the steps. */
size_t explorer_step(struct explorer *explorer, size_t point) {
  const latune_search *search = explorer->search;
  for (size_t attempt = 0; attempt < 8 * search->knob_count; attempt++) {
    uint16_t values[MAX_KNOBS];
    const size_t k = explorer_below(explorer, search->knob_count), count = search->knobs[k].count;
    if (count < 2) continue;
    memcpy(values, explorer_values(explorer, point), search->knob_count * sizeof *values);
    values[k] = (uint16_t)((values[k] + 1U + explorer_below(explorer, count - 1)) % count);
    const size_t found = search_find_point(search, values);
    if (found != LATUNE_NO_POINT) return found;
  }
  return point;
}
