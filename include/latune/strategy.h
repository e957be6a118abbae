/* Search strategies: what to try next in a discrete space where some points fail.
 *
 * A plugin for `latune sweep --plugin` and `latune replay --plugin` is a shared library that
 * defines `latune_plugin_strategy`. It needs this header, and links nothing. */
#ifndef LATUNE_STRATEGY_H
#define LATUNE_STRATEGY_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A knob's values: numbers in ascending order, and then words. */
typedef struct latune_knob {
  const char *name;
  size_t count;
  const char *const *labels;
  const double *numbers; /* NaN for a word */
} latune_knob;

/* All that a strategy is given. It stays valid until `stop`. */
typedef struct latune_search {
  size_t size; /* of this struct, which may grow */
  size_t knob_count, point_count;
  const latune_knob *knobs;
  /* Point p has value points[p * knob_count + k] of knob k. These are all the allowed points, in
   * lexicographic order. */
  const uint16_t *points;
  size_t budget;         /* how many distinct points may be tried, failed ones too */
  uint64_t seed;         /* the only source of randomness, if a search is to be repeatable */
  const double *options; /* in the order that the strategy declares them */
  /* With --transfer, each point's time on other devices or volumes over the best time there: 1 or
   * more, or NaN if it is not known. Otherwise NULL. */
  const double *prior;
  size_t batch; /* the most points that are asked for and not yet told; 1 unless it asks ahead */
  /* Under a limit on time, how long each point that has been told took to compile; 0 or NaN if that
   * is not known. Otherwise NULL. */
  const double *compile_seconds;
} latune_search;

/* A number that --strategy-option NAME=VALUE may set. */
typedef struct latune_strategy_option {
  const char *name;
  double standard, least, most;
} latune_strategy_option;

#define LATUNE_NO_POINT ((size_t)-1)

typedef struct latune_strategy {
  size_t size; /* sizeof(latune_strategy) */
  const char *name, *description;
  const latune_strategy_option *options; /* ends with a NULL name; may be NULL */
  /* Returns the state that the others receive, or NULL if memory ran out. */
  void *(*start)(const latune_search *search);
  /* The next point to try, or LATUNE_NO_POINT to end the search. Asking for a point again is free.
   */
  size_t (*ask)(void *state);
  /* Follows each `ask`, in their order, but as many as `batch` asks later. The time is NaN if the
   * point failed. May be NULL. */
  void (*tell)(void *state, size_t point, double time_us);
  void (*stop)(void *state);
} latune_strategy;

/* A plugin defines this. */
LATUNE_API extern const latune_strategy latune_plugin_strategy;

/* It may define this as 1, and is then asked again before it is told, so that candidates compile at
 * the same time. It is told in the order of asking. While it waits to be told, LATUNE_NO_POINT ends
 * nothing. */
LATUNE_API extern const int latune_plugin_asks_ahead;

#ifdef __cplusplus
}
#endif

#endif
