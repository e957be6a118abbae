/* Finding out whether a callback writes through pointers of its own. */
#pragma once

#include "core/types/tunable.h"
#include "tuner/check/rig.h"

/* Launches the default once on a rig of copies. The callback pays no heed to them if that changes
 * the program's outputs, which then get their bits back, or if it leaves the copies unwritten. */
latune_status callback_ignores_copies(struct tunable *tunable, const struct rig *rig,
                                      const latune_argument *arguments, bool *ignores);
