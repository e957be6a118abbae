#include "tuner/search/strategy.h"

static latune_status start(const struct search_problem *problem, void **state) {
  (void)problem;
  return ALLOCATED(*state = calloc(1, sizeof(size_t)));
}

static size_t ask(void *state) {
  size_t *next = state;
  return (*next)++;
}

const struct strategy exhaustive_strategy = {"exhaustive", "every point, in order", start, ask,
                                             NULL};
