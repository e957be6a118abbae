/* How the time for one kernel is shared among the steps of its tuning. */
#pragma once

#include "advise/schedule.h"

struct budget {
  double search_seconds;    /* with the race and the hard inputs */
  double assembly_seconds;  /* 0 if there is no time to try other code */
  double shortlist_seconds; /* for timing that code */
  double limit_seconds;     /* for all three */
  bool reads_counters;
};

/* Plans for the user's limit. `launch_seconds` is 0 if it is not known. If even the least tuning
 * would take over twice the limit, that is LATUNE_ERROR_ARGUMENT. */
latune_status budget_of_limit(double given_seconds, double launch_seconds, struct budget *budget);

/* The same with no such limit. It fails if the least tuning would take more than is left. */
latune_status budget_of_allowance(struct allowance allowance, double launch_seconds,
                                  struct budget *budget);

/* Notes the time that other code has taken. */
void budget_spend(struct budget *budget, double seconds);
