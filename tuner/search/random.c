#include "core/site/random.h"
#include "tuner/search/strategy.h"

struct shuffle {
  uint64_t random;
  size_t left, points[];
};

static latune_status start(const struct search_problem *problem, void **state) {
  const size_t count = problem->space->searched;
  struct shuffle *shuffle = malloc(sizeof *shuffle + count * sizeof *shuffle->points);
  TRY(ALLOCATED(*state = shuffle));
  shuffle->random = problem->seed;
  shuffle->left = count;
  for (size_t i = 0; i < count; i++) shuffle->points[i] = i;
  return LATUNE_OK;
}

static size_t ask(void *state) {
  struct shuffle *shuffle = state;
  size_t *drawn = &shuffle->points[random_next(&shuffle->random) % shuffle->left];
  const size_t point = *drawn;
  *drawn = shuffle->points[--shuffle->left];
  return point;
}

const struct strategy random_strategy = {"random", "uniform draws, with no repeats", start, ask,
                                         NULL};
