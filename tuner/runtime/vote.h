/* Choosing among a list of equals, whose first may be the one that is wrong. */
#pragma once

#include "tuner/runtime/miss.h"

/* As miss_choose. The tunable's default may move for good, or it may become unchecked; a later
 * process finds that stored. With `may_differ`, right candidates need not agree. */
latune_status choose_among_peers(const struct miss *miss, bool may_differ, struct choice *choice);
