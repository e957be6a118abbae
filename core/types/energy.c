#include "core/types/energy.h"

#include "core/base/words.h"

#include <math.h>

#define THROTTLED_METRIC "throttled"

/* The names of each quantity's two metrics: its value, and its uncertainty. */
static const char *const quantity_metrics[QUANTITIES][2] = {
    {ENERGY_METRIC, "energy_uncertainty_j"},
    {"power_w", "power_uncertainty_w"},
    {"clock_mhz", "clock_uncertainty_mhz"},
    {"temperature_c", "temperature_uncertainty_c"}};

struct reading reading_of(const double *values, size_t count) {
  double mean = 0, squares = 0;
  for (size_t i = 0; i < count; i++) mean += values[i] / (double)count;
  for (size_t i = 0; i < count; i++) squares += pow(values[i] - mean, 2);
  return (struct reading){mean, sqrt(squares / (double)(count * (count - 1)))};
}

struct energy energy_join(const struct energy *parts, size_t count) {
  struct energy whole = {0};
  for (size_t q = 0; q < QUANTITIES; q++) {
    double values[MOST_JOINED], own = 0;
    for (size_t i = 0; i < count; i++) {
      values[i] = parts[i].readings[q].value;
      own = hypot(own, parts[i].readings[q].uncertainty / (double)count);
      whole.throttled |= parts[i].throttled;
    }
    whole.readings[q] = reading_of(values, count);
    whole.readings[q].uncertainty = fmax(whole.readings[q].uncertainty, own);
  }
  return whole;
}

static latune_status add_named(struct run *run, size_t trial, const char *name, double value) {
  struct words *names = &run->metric_names;
  const size_t index = words_find(names, name);
  if (index == names->count) TRY(words_add(names, name));
  return run_add_metric(run, trial, index, value);
}

latune_status run_add_energy(struct run *run, size_t trial, const struct energy *energy) {
  for (size_t q = 0; q < QUANTITIES; q++) {
    TRY(add_named(run, trial, quantity_metrics[q][0], energy->readings[q].value));
    TRY(add_named(run, trial, quantity_metrics[q][1], energy->readings[q].uncertainty));
  }
  return add_named(run, trial, THROTTLED_METRIC, energy->throttled);
}

struct energy run_energy(const struct run *run, size_t trial) {
  struct energy energy = {.throttled = run_metric(run, trial, THROTTLED_METRIC) > 0};
  for (size_t q = 0; q < QUANTITIES; q++)
    energy.readings[q] = (struct reading){run_metric(run, trial, quantity_metrics[q][0]),
                                          run_metric(run, trial, quantity_metrics[q][1])};
  return energy;
}
