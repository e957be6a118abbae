/* Simulated annealing on the logarithm of the time, cooling geometrically over the budget. */
#include "tuner/search/explorer.h"

enum { OPTION_HOT, OPTION_COLD };
static const latune_strategy_option options[] = {
    {"hot", 0.2, 1e-6, 100}, {"cold", 0.01, 1e-6, 100}, {0}};

/* A walk that has met nothing new for this long is stuck, and starts afresh. */
enum { PATIENCE = 100 };

struct walk {
  struct explorer explorer;
  size_t current, spent, idle;
};

static void *start(const latune_search *search) {
  struct walk *walk = explorer_start(search, sizeof *walk);
  if (walk) walk->idle = PATIENCE;
  return walk;
}

static size_t ask(void *state) {
  struct walk *walk = state;
  return walk->idle >= PATIENCE ? explorer_fresh(state) : explorer_step(state, walk->current);
}

static void tell(void *state, size_t point, double time_us) {
  struct walk *walk = state;
  struct explorer *explorer = &walk->explorer;
  const double *settings = explorer->search->options, *times = explorer->times;
  const bool restarted = walk->idle >= PATIENCE, is_new = times[point] == 0;
  walk->spent += is_new;
  walk->idle = is_new ? 0 : walk->idle + 1;
  explorer_tell(state, point, time_us);
  const double temperature =
      settings[OPTION_HOT] * pow(settings[OPTION_COLD] / settings[OPTION_HOT],
                                 (double)walk->spent / (double)explorer->search->budget);
  if (restarted || isinf(times[walk->current]) ||
      random_unit(&explorer->random) < pow(times[walk->current] / times[point], 1 / temperature))
    walk->current = point;
}

const latune_strategy annealing_strategy = {sizeof(latune_strategy),
                                            "annealing",
                                            "simulated annealing",
                                            options,
                                            start,
                                            ask,
                                            tell,
                                            explorer_stop};
