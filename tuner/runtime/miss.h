/* The miss policy: choosing the launch of any kernel, from the database or by tuning. Of an
 * untrusted kernel nothing but the default is chosen unless it has been checked for that very
 * problem, and again on this call's data unless that is impossible. */
#pragma once

#include "tuner/runtime/plan.h"
#include "tuner/runtime/runtime.h"

struct miss {
  struct runtime *runtime;
  struct tunable *tunable; /* which has its key, source hash and knobs */
  bool capturing;          /* so nothing may be checked or tuned */
  /* Of these only `launches`, `least_candidates`, the batch, `progress` and `waiting` are set. */
  struct tune_settings tuning;
  /* Gives a runner in place of any earlier one, which the caller of miss_choose closes. With
   * `is_known`, it is only for a winner that has run for this problem before. */
  latune_status (*make_runner)(void *context, bool is_known, struct runner **runner);
  void *context;
  const struct call *call; /* that a candidate has to take; NULL if candidates need no loading */
  enum refusal (*refusal)(void *context); /* what the latest LATUNE_ERROR_CHECK means */
  bool tries_all;                         /* of its points, in their order */
};

/* The tunable's key may lose its objective. The kernel's memory is as it was once the runner has
 * been closed, unless the device was lost. LATUNE_ERROR_CHECK says that these arguments cannot tell
 * right from wrong, and that nothing was stored. */
latune_status miss_choose(const struct miss *miss, struct choice *choice);

/* Chooses the default, whatever the policy. */
latune_status miss_take_default(const struct miss *miss, struct choice *choice);

/* Warns that a stored winner cannot be used, for the reason in the error message. */
void warn_of_passing_over(const struct tunable *tunable);

/* Warns that a kernel cannot be tuned, likewise. */
void warn_of_running_untuned(const struct tunable *tunable);
