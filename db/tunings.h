/* The current winners, filtered. */
#pragma once

#include "core/base/words.h"
#include "core/types/run.h"
#include "db/filter.h"
#include "db/mode.h"

/* A row of the `tunings` view. What is unknown is NaN. */
struct tuning {
  struct key key;
  int64_t run_id;
  char *params;
  char arch[32], origin[16], measured_at[32], driver[48], compiler[48];
  double time_us, spread_us, default_time_us, gbytes_per_s, gflops, copy_gbytes_per_s;
  double cold_us, default_cold_us; /* if they raced on both caches */
  double footprint_bytes, l2_bytes, processors, clock_khz;
  double objective;      /* the winner's, unless that is the time */
  double objective_gain; /* the default's objective over the winner's, unless that is the time */
  int ties;
  bool disturbed, partial, with_host, sustained;
};

struct tuning_list {
  struct tuning *items;
  size_t count;
};

/* The default's objective over the winner's, on both caches if they raced on both; and the winner's
 * bandwidth as a percentage of a copy's. */
static inline double tuning_gain(const struct tuning *tuning) {
  const double hot = tuning->default_time_us / tuning->time_us,
               cold = tuning->default_cold_us / tuning->cold_us;
  return tuning->objective_gain > 0 ? tuning->objective_gain : cold > 0 ? sqrt(hot * cold) : hot;
}
static inline double tuning_copy_percent(const struct tuning *tuning) {
  return 100 * tuning->gbytes_per_s / tuning->copy_gbytes_per_s;
}

/* What a measured tuning minimised; for an import, its time. */
static inline double tuning_cost(const struct tuning *tuning) {
  return tuning->objective_gain > 0 ? tuning->objective : tuning->time_us;
}

static inline bool tuning_fits_in_l2(const struct tuning *tuning) {
  return tuning->footprint_bytes <= tuning->l2_bytes &&
         variant_has(tuning->key.variant, COMMON_DEFAULTS, "cache", "hot");
}

/* Lists tunings by kernel, variant, precision, size, problem, architecture and device, so that
 * equal keys of different devices are neighbours. The caller frees the list, whatever the result.
 */
latune_status db_tunings(struct db *db, const struct filter *filter, struct tuning_list *list);

/* The same, but an empty result is an error that says what the database does hold. */
latune_status db_require_tunings(struct db *db, const struct filter *filter,
                                 struct tuning_list *list);

/* Adds to the error message the kernels, volumes, precisions, variants and devices in a list. */
void tuning_list_explain(const struct tuning_list *list);

/* The key, settings and figures of the row that a run with a winner would have. It borrows the
 * run's key, and the caller frees only its `params`. */
latune_status tuning_of_run(const struct run *run, struct tuning *tuning);

void tuning_list_free(struct tuning_list *list);
