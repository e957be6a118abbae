#include "tuner/tune/costs.h"

#include "core/base/words.h"

#include <math.h>

latune_status costs_meter(struct costs *costs, struct trial *trial, int steps,
                          struct energy *energy) {
  struct runner *runner = costs->runner;
  double unused;
  runner->pacing.meter_steps = steps;
  TRY(runner->methods->measure(runner, STEP_METER, trial, &unused));
  *energy = runner->energy;
  return trial->point == runner->tunable->default_point ? require_default(trial) : LATUNE_OK;
}

static latune_status refuse_counters(const struct costs *costs) {
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "the objective reads %.200s, and no counters are to be had",
              costs->objective.counters.items[0]);
}

latune_status costs_open(struct runner *runner, struct costs *costs) {
  const struct tunable *tunable = runner->tunable;
  struct trial trial = trial_at(tunable->default_point);
  struct energy energy = {0};
  *costs = (struct costs){.runner = runner};
  TRY(objective_open(tunable->objective, &tunable->space, &costs->objective));
  if (costs->objective.counters.count && !runner->counter_names) return refuse_counters(costs);
  if (!costs->objective.uses_energy) return LATUNE_OK;
  const latune_status status = costs_meter(costs, &trial, 2, &energy);
  costs->usual_watts = energy.readings[QUANTITY_POWER].value;
  free(trial.detail);
  return status;
}

void costs_close(struct costs *costs) {
  while (costs->counted_count) free(costs->counted[--costs->counted_count].values);
  free(costs->counted);
  objective_close(&costs->objective);
}

static latune_status read_counters(struct costs *costs, size_t point, double *values) {
  latune_status status;
  const struct words *read = costs->runner->counter_names, *wanted = &costs->objective.counters;
  double *all;
  if (!read) return refuse_counters(costs);
  TRY(NEW(all, read->count));
  status = costs->runner->methods->count(costs->runner, &point, 1, all);
  CHECK(status == LATUNE_ERROR_UNAVAILABLE ? refuse_counters(costs) : status);
  for (size_t i = 0; i < wanted->count; i++) {
    const size_t at = words_find(read, wanted->items[i]);
    values[i] = at < read->count ? all[at] : NAN;
  }
done:
  free(all);
  return status;
}

static latune_status find_counters(struct costs *costs, size_t point, const double **values) {
  for (size_t i = costs->counted_count; i-- > 0;)
    if (costs->counted[i].point == point) return *values = costs->counted[i].values, LATUNE_OK;
  TRY(GROW(costs->counted, costs->counted_count));
  struct counted *counted = &costs->counted[costs->counted_count++];
  counted->point = point;
  TRY(NEW(counted->values, costs->objective.counters.count));
  *values = counted->values;
  return read_counters(costs, point, counted->values);
}

/* An objective cannot weigh launches that do different work unless it reads what sets that. */
static bool is_comparable(const struct costs *costs, const struct trial *trial) {
  const struct tunable *tunable = costs->runner->tunable;
  struct work_knobs unread = tunable->work;
  for (size_t k = 0; k < tunable->space.knob_count; k++)
    unread.has[k] &= !objective_uses_knob(&costs->objective, k);
  return work_is_equal(&unread, &tunable->space, trial->point, tunable->default_point);
}

latune_status cost_with_energy(struct costs *costs, const struct trial *trial, double energy_j,
                               double *cost) {
  struct measures measures = {
      trial->cold_us > 0 ? sqrt(trial->time_us * trial->cold_us) : trial->time_us, energy_j, NULL};
  *cost = INFINITY;
  if (trial->status != TRIAL_OK || (trial->reference && !is_comparable(costs, trial)))
    return LATUNE_OK;
  if (costs->objective.counters.count) TRY(find_counters(costs, trial->point, &measures.counters));
  TRY(objective_evaluate(&costs->objective, trial->point, measures, cost));
  if (isnan(*cost)) *cost = INFINITY;
  return LATUNE_OK;
}

latune_status cost_at_power(struct costs *costs, const struct trial *trial, double watts,
                            double *cost) {
  return cost_with_energy(costs, trial, 1e-6 * trial->time_us * watts, cost);
}

latune_status cost_of(void *costs, const struct trial *trial, double *cost) {
  return cost_at_power(costs, trial, ((struct costs *)costs)->usual_watts, cost);
}
