/* The search at a size between two that have been searched. It times what did well there, and goes
 * on from the best of those for as long as changing one knob helps. */
#pragma once

#include "tuner/tune/transfer.h"

/* About how many points it tries. A space that has no more is better searched in full. */
enum { CARRIED_POINTS = 160 };

latune_status carry_search(const struct space *space, const struct donors *donors,
                           struct evaluator evaluator);
