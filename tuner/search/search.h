/* Running a strategy against any source of times: live trials, or recorded ones. */
#pragma once

#include "core/types/run.h"
#include "tuner/search/strategy.h"

/* Points of a space as a strategy sees them. They are sorted, so that their order says nothing of
 * how they were recorded. Searches in several threads may share one. */
struct search_space {
  latune_search view;
  const struct space *space;
  size_t *points; /* the space's index of each point in the view */
  latune_knob knobs[MAX_KNOBS];
  uint16_t *rows;
  double *prior, *prior_weight;
};

/* `allowed` has a flag for each of the space's points; NULL allows the searched ones. Whatever the
 * result, search_space_free must follow. */
latune_status search_space_make(const struct space *space, const bool *allowed,
                                struct search_space *search);
void search_space_free(struct search_space *search);

/* Adds to the prior what a run of the same kernel knows. One with other knobs adds nothing. */
latune_status search_space_learn(struct search_space *search, const struct run *source,
                                 double weight);

/* Where a search gets its times from. Points are the space's. */
struct evaluator {
  /* Gives a point's time, or NaN. Sets `*stop` to end the search after it. */
  latune_status (*evaluate)(void *context, size_t point, double *time_us, bool *stop);
  /* Hears of a point as soon as it is asked for. May be NULL. */
  latune_status (*anticipate)(void *context, size_t point);
  void *context;
  /* Waits until one of the points can be evaluated at once, and gives its place; NO_INDEX ends the
   * search. May be NULL. */
  latune_status (*pick)(void *context, const size_t *points, size_t count, size_t *place);
  /* Of a point that has been evaluated. NULL unless that counts against a limit. */
  double (*compile_seconds)(void *context, size_t point);
};

struct search_limits {
  size_t budget; /* of distinct points; 0 for none */
  size_t batch;  /* how many points may wait for their outcomes, if the strategy allows several */
  uint64_t seed;
  bool in_any_order; /* outcomes may be told as they come, so the seed need not repeat the search */
};

/* The lesser of a budget and a share of `points`; 0 is no limit for any of them. */
size_t budget_within(size_t budget, double fraction, size_t points);

/* Runs a strategy until it stops, or has had its budget. No point is evaluated twice. A plugin
 * is always told in the order of asking. */
latune_status search_run(const struct search_space *search, const struct strategy *strategy,
                         struct search_limits limits, struct evaluator evaluator);

/* Anticipates the points that such a search asks for before it is told anything, and evaluates
 * none. */
latune_status search_preview(const struct space *space, const struct strategy *strategy,
                             struct search_limits limits, struct evaluator evaluator);

/* The index in the view of the point with these value indices, or LATUNE_NO_POINT. */
size_t search_find_point(const latune_search *view, const uint16_t *values);
