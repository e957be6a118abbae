/* A steady-state genetic algorithm: two parents chosen by tournament give a child by uniform
 * crossover, which replaces the slowest member if it is faster. */
#include "tuner/search/explorer.h"

enum { MOST_MEMBERS = 256, ATTEMPTS = 50 };
enum { OPTION_POPULATION, OPTION_MUTATION };
static const latune_strategy_option options[] = {
    {"population", 12, 2, MOST_MEMBERS}, {"mutation", 0.5, 0, 1}, {0}};

struct population {
  struct explorer explorer;
  size_t members[MOST_MEMBERS], count;
};

static void *start(const latune_search *search) {
  return explorer_start(search, sizeof(struct population));
}

static bool is_full(const struct population *population) {
  return population->count >= (size_t)population->explorer.search->options[OPTION_POPULATION];
}

static size_t parent(struct population *population) {
  struct explorer *explorer = &population->explorer;
  const size_t a = population->members[explorer_below(explorer, population->count)];
  const size_t b = population->members[explorer_below(explorer, population->count)];
  return explorer->times[a] < explorer->times[b] ? a : b;
}

static size_t ask(void *state) {
  struct population *population = state;
  struct explorer *explorer = &population->explorer;
  for (int attempt = 0; is_full(population) && attempt < ATTEMPTS; attempt++) {
    const size_t first = parent(population), second = parent(population);
    uint16_t values[MAX_KNOBS];
    for (size_t k = 0; k < explorer->search->knob_count; k++)
      values[k] = explorer_values(explorer, explorer_below(explorer, 2) ? first : second)[k];
    size_t child = search_find_point(explorer->search, values);
    if (child == LATUNE_NO_POINT) continue;
    if (random_unit(&explorer->random) < explorer->search->options[OPTION_MUTATION])
      child = explorer_step(explorer, child);
    if (explorer->times[child] == 0) return explorer_claim(explorer, child);
  }
  return explorer_claim(explorer, explorer_fresh(explorer));
}

static void tell(void *state, size_t point, double time_us) {
  struct population *population = state;
  const double *times = population->explorer.times;
  size_t *slowest = population->members;
  explorer_tell(state, point, time_us);
  for (size_t *member = population->members; member < population->members + population->count;
       member++)
    if (times[*member] > times[*slowest]) slowest = member;
  if (!is_full(population))
    population->members[population->count++] = point;
  else if (times[point] < times[*slowest])
    *slowest = point;
}

const latune_strategy genetic_strategy = {sizeof(latune_strategy),
                                          "genetic",
                                          "a steady-state genetic algorithm",
                                          options,
                                          start,
                                          ask,
                                          tell,
                                          explorer_stop};
