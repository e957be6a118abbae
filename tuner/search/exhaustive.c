#include "tuner/search/strategy.h"

static void *start(const latune_search *search) {
  (void)search;
  return calloc(1, sizeof(size_t));
}

static size_t ask(void *state) {
  size_t *next = state;
  return (*next)++;
}

const latune_strategy exhaustive_strategy = {
    sizeof(latune_strategy), "exhaustive", "every point, in order", NULL, start, ask, NULL, free};
