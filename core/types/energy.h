/* What a meter says of a candidate that runs again and again. */
#pragma once

#include "core/types/run.h"

#define ENERGY_METRIC "energy_j"

enum quantity { QUANTITY_ENERGY, QUANTITY_POWER, QUANTITY_CLOCK, QUANTITY_TEMPERATURE, QUANTITIES };

/* The uncertainty is one standard error. Both are NaN where the meter does not tell. */
struct reading {
  double value, uncertainty;
};

struct energy {
  struct reading readings[QUANTITIES]; /* joules for one launch, watts, MHz and degrees Celsius */
  bool throttled;                      /* the card lowered its clock, for power or for heat */
};

/* The mean of at least two values, and its standard error. */
struct reading reading_of(const double *values, size_t count);

/* Joins at least two measurements of one candidate. Their scatter counts where it is more than
 * their own uncertainties explain. */
enum { MOST_JOINED = 8 };
struct energy energy_join(const struct energy *parts, size_t count);

/* Adds it to a run as metrics of a trial. */
latune_status run_add_energy(struct run *run, size_t trial, const struct energy *energy);

/* Reads it back. The readings are NaN for a trial that was not metered. */
struct energy run_energy(const struct run *run, size_t trial);
