/* All ranks time the ways of a split stencil together. */
#pragma once

#include "api/builtin/halos/exchange.h"
#include "core/types/run.h"

enum { MOST_WAYS = 2 * ROUTE_COUNT };

struct way_list {
  struct way items[MOST_WAYS];
  size_t count;
};

/* Collective, with the same result on every rank. It fills in a trial for each way, with the mean
 * of the ranks' times. A way that gives other bits than the first is wrong. The call's `out` is not
 * written. LATUNE_ERROR_CHECK says that some rank has no room for another field. */
latune_status race_ways(const struct split_call *split, const struct way_list *ways,
                        struct trial trials[MOST_WAYS]);
