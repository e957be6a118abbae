#include "tuner/search/explorer.h"

static void *start(const latune_search *search) {
  return explorer_start(search, sizeof(struct explorer));
}

static size_t ask(void *state) { return explorer_claim(state, explorer_fresh(state)); }

const latune_strategy random_strategy = {
    sizeof(latune_strategy), "random",     "uniform draws, with no repeats", NULL, start, ask,
    explorer_tell,           explorer_stop};
