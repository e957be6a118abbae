/* Simulated annealing on the logarithm of the time, cooling geometrically over the budget. */
#include "tuner/search/explorer.h"

enum { OPTION_HOT, OPTION_COLD };
static const latune_strategy_option options[] = {
    {"hot", 0.2, 1e-6, 100}, {"cold", 0.01, 1e-6, 100}, {0}};

/* A walk that has met nothing new for this long is stuck, and starts afresh. */
enum { PATIENCE = 100 };

struct walk {
  struct explorer explorer;
  size_t current, spent;
  size_t restart; /* a fresh point to move to once it is told; or LATUNE_NO_POINT */
};

static void *start(const latune_search *search) {
  struct walk *walk = explorer_start(search, sizeof *walk);
  if (walk) walk->current = walk->restart = LATUNE_NO_POINT;
  return walk;
}

static void consider_moving(struct walk *walk, size_t point) {
  struct explorer *explorer = &walk->explorer;
  const double *settings = explorer->search->options, *times = explorer->times;
  const double temperature =
      settings[OPTION_HOT] * pow(settings[OPTION_COLD] / settings[OPTION_HOT],
                                 (double)walk->spent / (double)explorer->search->budget);
  if (point == walk->restart || isinf(times[walk->current]) ||
      random_unit(&explorer->random) < pow(times[walk->current] / times[point], 1 / temperature))
    walk->current = point;
}

/* Steps onto known points cost nothing, so they are taken here. */
static size_t ask(void *state) {
  struct walk *walk = state;
  struct explorer *explorer = &walk->explorer;
  for (int idle = 0; walk->current != LATUNE_NO_POINT && idle < PATIENCE; idle++) {
    const size_t point = explorer_step(explorer, walk->current);
    if (explorer->times[point] == 0) return explorer_claim(explorer, point);
    if (explorer->times[point] > 0) consider_moving(walk, point);
  }
  const size_t fresh = explorer_claim(explorer, explorer_fresh(explorer));
  if (walk->restart == LATUNE_NO_POINT) walk->restart = fresh;
  return fresh;
}

static void tell(void *state, size_t point, double time_us) {
  struct walk *walk = state;
  walk->spent++;
  explorer_tell(state, point, time_us);
  consider_moving(walk, point);
  if (point == walk->restart) walk->restart = LATUNE_NO_POINT;
}

const latune_strategy annealing_strategy = {sizeof(latune_strategy),
                                            "annealing",
                                            "simulated annealing",
                                            options,
                                            start,
                                            ask,
                                            tell,
                                            explorer_stop};
