/* All ranks time the ways of a split stencil together. */
#pragma once

#include "api/builtin/halos/exchange.h"
#include "core/base/statistics.h"

enum { MOST_WAYS = 2 * ROUTE_COUNT };

struct way_list {
  struct way items[MOST_WAYS];
  size_t count;
};

struct way_result {
  struct summary time_us; /* of the means of the ranks' times */
  int samples;
  bool is_right; /* it gives the bits that the first way does */
};

/* Collective, with the same results on every rank. The call's `out` is not written.
 * LATUNE_ERROR_CHECK says that some rank has no room for another field. */
latune_status race_ways(const struct split_call *split, const struct way_list *ways,
                        struct way_result results[MOST_WAYS]);
