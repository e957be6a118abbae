/* Iterated local search: move to the first better neighbour; at a local optimum, take a few random
 * steps from the best point so far and climb again. */
#include "tuner/search/explorer.h"

enum { OPTION_KICK };
static const latune_strategy_option options[] = {{"kick", 4, 1, 64}, {0}};

struct climb {
  struct explorer explorer;
  bool started;
  size_t current, left; /* `left` of the current point's neighbours are still to be tried */
};

static void *start(const latune_search *search) {
  return explorer_start(search, sizeof(struct climb));
}

static size_t ask(void *state) {
  struct climb *climb = state;
  struct explorer *explorer = &climb->explorer;
  if (climb->left) return explorer->neighbours[--climb->left];
  size_t point = explorer->best;
  for (int i = 0; point != LATUNE_NO_POINT && i < explorer->search->options[OPTION_KICK]; i++)
    point = explorer_step(explorer, point);
  climb->started = false;
  return point == LATUNE_NO_POINT || explorer->times[point] != 0 ? explorer_fresh(explorer) : point;
}

static void tell(void *state, size_t point, double time_us) {
  struct climb *climb = state;
  const double *times = climb->explorer.times;
  explorer_tell(state, point, time_us);
  if (climb->started && times[point] >= times[climb->current]) return;
  climb->started = true;
  climb->current = point;
  climb->left = explorer_neighbours(&climb->explorer, point);
}

const latune_strategy local_strategy = {sizeof(latune_strategy),
                                        "local",
                                        "iterated local search",
                                        options,
                                        start,
                                        ask,
                                        tell,
                                        explorer_stop};
