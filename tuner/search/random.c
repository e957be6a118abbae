#include "tuner/search/explorer.h"

static void *start(const latune_search *search) {
  return explorer_start(search, sizeof(struct explorer));
}

const latune_strategy random_strategy = {sizeof(latune_strategy),
                                         "random",
                                         "uniform draws, with no repeats",
                                         NULL,
                                         start,
                                         explorer_fresh,
                                         explorer_tell,
                                         explorer_stop};
