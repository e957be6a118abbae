/* The convergence curves of replays. */
#pragma once

#include "core/base/basics.h"
#include "db/mode.h"

/* Means over the repeats. */
struct curve_point {
  size_t evaluations;
  double fraction, standard_error; /* of the optimum */
  double seconds;                  /* of simulated tuning */
};

struct curve {
  char strategy[96];
  size_t repeats;
  uint64_t seed;
  struct curve_point *points;
  size_t count;
};

/* Stores a curve in place of that run's earlier one for the strategy. Past 100 evaluations it keeps
 * points about 1 % apart, and the last. */
latune_status db_add_curve(struct db *db, int64_t run_id, const struct curve *curve);

/* Visits a run's curves, in the order of their strategies' names. */
typedef latune_status curve_visitor(void *context, const struct curve *curve);
latune_status db_each_curve(struct db *db, int64_t run_id, curve_visitor *visit, void *context);

/* Stores a curve inside the caller's transaction, in place of that run's earlier one for the
 * strategy. For this layer only. */
latune_status db_insert_curve(struct db *db, int64_t run_id, const struct curve *curve);
