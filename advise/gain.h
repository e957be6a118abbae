/* What one launch gains over another, in the time that each takes in a stream. */
#pragma once

#include "core/types/run.h"

struct gain {
  double present_us, best_us;
  double overhead_us;        /* that was taken off both */
  double ratio, uncertainty; /* two standard errors */
  bool is_worthwhile;
};

/* Each trial timed single launches, between events that add `overhead_us`. */
struct gain gain_between(const struct trial *present, const struct trial *best, double overhead_us);

/* Takes the time of a plainer launch as the best, if that loses next to nothing and leaves a gain
 * that is worthwhile. Gives whether it did. */
bool gain_settle_for(struct gain *gain, double plainer_us);
