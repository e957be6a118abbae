/* How the time for all tuning is shared among the kernels, where the user has set no limit. */
#pragma once

#include "core/base/basics.h"

struct schedule {
  double seconds_left; /* as planned, which may be overdrawn */
  double weight_left;  /* of the kernels that have not had their turn */
  size_t kernels_left, kernels_done;
  double fixed_seconds; /* that those done took beside their searches: for data, checks, counters */
};

/* What one kernel may spend. */
struct allowance {
  double search_seconds;
  double most_seconds; /* for everything; infinite for the first kernel, which is always tuned */
  bool is_least;       /* time is so short that it should do without counters */
};

/* The time that the program took comes off the whole. */
struct schedule schedule_after(double program_seconds);

/* Adds a kernel that took so long in the program. All are added before the first turn. */
void schedule_add(struct schedule *schedule, double kernel_seconds);

/* Starts the turn of one that was added. */
struct allowance schedule_turn(struct schedule *schedule, double kernel_seconds);

/* Notes what a turn took, in all and for its search. What it left goes to the later ones. */
void schedule_charge(struct schedule *schedule, double seconds, double search_seconds);
