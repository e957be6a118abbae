/* What the built-in strategies share: the times so far, fresh points, and neighbours. */
#pragma once

#include "core/portable/random.h"
#include "tuner/search/search.h"

/* A strategy's state starts with one. */
struct explorer {
  const latune_search *search;
  uint64_t random;
  double *times; /* of each point: 0 until it is asked for, NaN until it is told, and infinity if it
                    failed */
  size_t *unseen, unseen_count;
  size_t *neighbours; /* the result of explorer_neighbours */
  size_t best, borrowed;
};

/* Allocates a zeroed state of `bytes` and sets up its explorer; NULL if memory ran out. */
void *explorer_start(const latune_search *search, size_t bytes);

/* These suit a latune_strategy as they are. */
void explorer_tell(void *state, size_t point, double time_us);
void explorer_stop(void *state);

/* Marks a point, unless it is LATUNE_NO_POINT or known, as asked for. Returns it. */
static inline size_t explorer_claim(struct explorer *explorer, size_t point) {
  if (point != LATUNE_NO_POINT && explorer->times[point] == 0) explorer->times[point] = NAN;
  return point;
}

/* A point that has not been asked for, or LATUNE_NO_POINT: at random, but with a prior the first
 * few are its best. */
size_t explorer_fresh(void *state);

static inline size_t explorer_below(struct explorer *explorer, size_t limit) {
  return random_next(&explorer->random) % limit;
}

static inline const uint16_t *explorer_values(const struct explorer *explorer, size_t point) {
  return explorer->search->points + point * explorer->search->knob_count;
}

/* Lists, shuffled, the points that differ from `point` in one knob. Returns how many there are. */
size_t explorer_neighbours(struct explorer *explorer, size_t point);

/* A random neighbour; `point` itself if it has none. */
size_t explorer_step(struct explorer *explorer, size_t point);
