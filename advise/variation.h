/* How much a launch's reals differ from one replay to the next, as sums by atomics do. */
#pragma once

#include "advise/replay.h"

/* Takes over a problem as replay_take does, replays it, and gives each region that varies a
 * tolerance. This is LATUNE_ERROR_CHECK if an output differs from the program's in any other
 * way. */
latune_status variation_measure(struct replay *replay, struct problem *problem);
