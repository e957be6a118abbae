/* The table of winners that `show` prints and `sweep` ends with. */
#pragma once

#include "db/tunings.h"

latune_status print_winners(const struct tuning_list *list);
