/* The miss policy: choosing the launch of any kernel, from the database or by tuning. Of an
 * untrusted kernel nothing but the default is chosen unless it has been checked for that very
 * problem: when it was tuned, by an earlier check, or now. */
#pragma once

#include "tuner/runtime/plan.h"
#include "tuner/runtime/runtime.h"

struct miss {
  struct runtime *runtime;
  struct tunable *tunable; /* which has its key, source hash and knobs */
  bool capturing;          /* so nothing may be checked or tuned */
  /* Of these only `launches`, `least_candidates`, the batch, `progress` and `waiting` are set. */
  struct tune_settings tuning;
  /* Is asked once at most, and only if something has to run. Whoever gives the runner closes it. */
  latune_status (*make_runner)(void *context, struct runner **runner);
  void *context;
  const struct call *call; /* that a candidate has to take; NULL if candidates need no loading */
};

/* The tunable's key may lose its objective. The kernel's memory is as it was once the runner has
 * been closed, unless the device was lost. LATUNE_ERROR_CHECK says that these arguments cannot tell
 * right from wrong, and that nothing was stored. */
latune_status miss_choose(const struct miss *miss, struct choice *choice);

/* Chooses the default, whatever the policy. */
latune_status miss_take_default(const struct miss *miss, struct choice *choice);

/* Warns that a stored winner cannot be used, for the reason in the error message. */
void warn_of_passing_over(const struct tunable *tunable);
