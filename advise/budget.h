/* How the time for one kernel is shared among the steps of its tuning. */
#pragma once

#include "core/base/basics.h"

struct budget {
  double search_seconds;    /* with the race and the hard inputs */
  double assembly_seconds;  /* 0 if there is no time to try other code */
  double shortlist_seconds; /* for timing that code */
  bool is_limit;            /* so what those two steps take comes off the search */
  bool reads_counters;
};

/* `given_seconds` is the user's limit, or 0 for none. `launch_seconds` is 0 if it is not known. If
 * even the least tuning would take over twice the limit, that is LATUNE_ERROR_ARGUMENT. */
latune_status budget_plan(double given_seconds, double launch_seconds, struct budget *budget);

/* Notes the time that other code has taken. */
void budget_spend(struct budget *budget, double seconds);
