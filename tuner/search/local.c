/* Iterated local search: move to the first better neighbour; at a local optimum, take a few random
 * steps from the best point so far and climb again. */
#include "tuner/search/explorer.h"

enum { OPTION_KICK };
static const latune_strategy_option options[] = {{"kick", 4, 1, 64}, {0}};

struct climb {
  struct explorer explorer;
  size_t current, left; /* `left` of the current point's neighbours are still to be tried */
  size_t kicked;        /* where the next climb starts, once it is told; or LATUNE_NO_POINT */
};

static void *start(const latune_search *search) {
  struct climb *climb = explorer_start(search, sizeof *climb);
  if (climb) climb->current = climb->kicked = LATUNE_NO_POINT;
  return climb;
}

static void move_to(struct climb *climb, size_t point) {
  climb->current = point;
  climb->left = explorer_neighbours(&climb->explorer, point);
}

/* While a kick is waited for, the points that fill the batch are further kicks. */
static size_t ask(void *state) {
  struct climb *climb = state;
  struct explorer *explorer = &climb->explorer;
  while (climb->left) {
    const size_t neighbour = explorer->neighbours[--climb->left];
    if (explorer->times[neighbour] == 0) return explorer_claim(explorer, neighbour);
    if (explorer->times[neighbour] < explorer->times[climb->current]) move_to(climb, neighbour);
  }
  size_t point = explorer->best;
  for (int i = 0; point != LATUNE_NO_POINT && i < explorer->search->options[OPTION_KICK]; i++)
    point = explorer_step(explorer, point);
  if (point == LATUNE_NO_POINT || explorer->times[point] != 0) point = explorer_fresh(explorer);
  if (climb->kicked == LATUNE_NO_POINT) climb->kicked = point;
  return explorer_claim(explorer, point);
}

static void tell(void *state, size_t point, double time_us) {
  struct climb *climb = state;
  const double *times = climb->explorer.times;
  const bool restarts = point == climb->kicked && !climb->left;
  explorer_tell(state, point, time_us);
  if (point == climb->kicked) climb->kicked = LATUNE_NO_POINT;
  if (restarts || times[point] < times[climb->current]) move_to(climb, point);
}

const latune_strategy local_strategy = {sizeof(latune_strategy),
                                        "local",
                                        "iterated local search",
                                        options,
                                        start,
                                        ask,
                                        tell,
                                        explorer_stop};
