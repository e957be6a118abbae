#include "tuner/search/strategy.h"

#include "core/text.h"

extern const struct strategy exhaustive_strategy, random_strategy;

const struct strategy *const strategies[] = {&exhaustive_strategy, &random_strategy, NULL};

latune_status strategy_find(const char *name, const struct strategy **strategy) {
  const char *names[COUNT_OF(strategies) - 1];
  size_t row;
  for (size_t i = 0; i < COUNT_OF(names); i++) names[i] = strategies[i]->name;
  TRY(name_find(NAME_TABLE(names), "strategy", name, &row));
  *strategy = strategies[row];
  return LATUNE_OK;
}

latune_status search_run(const struct strategy *strategy, const struct search_problem *problem,
                         evaluator *evaluate, void *context) {
  latune_status status;
  const size_t points = problem->space->searched,
               budget = problem->budget ? MIN(problem->budget, points) : points;
  struct {
    bool known;
    double time_us;
  } * outcomes;
  void *state = NULL;
  bool stop = false;
  CHECK(NEW(outcomes, points));
  CHECK(strategy->start(problem, &state));
  for (size_t spent = 0; spent < budget && !stop;) {
    const size_t point = strategy->ask(state);
    if (point >= points) break;
    if (!outcomes[point].known) {
      CHECK(evaluate(context, point, &outcomes[point].time_us, &stop));
      outcomes[point].known = true;
      spent++;
    }
    if (strategy->tell) strategy->tell(state, point, outcomes[point].time_us);
  }
done:
  free(state);
  free(outcomes);
  return status;
}
