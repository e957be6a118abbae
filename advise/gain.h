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
