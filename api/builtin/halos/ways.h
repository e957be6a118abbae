/* Choosing whether a split stencil overlaps, and how its halos travel. */
#pragma once

#include "api/builtin/halos/exchange.h"

/* Collective, with the same result on every rank. Rank 0's policy and stored tunings decide, and it
 * stores what all have tuned. */
latune_status way_choose(const struct split_call *split, struct way *way);
