/* Choosing the launch of a user's kernel for one call. Nothing but the default is chosen unless it
 * has been checked for that very problem: when it was tuned, by an earlier check, or now. */
#pragma once

#include "tuner/problem/user_kernel.h"
#include "tuner/runtime/plan.h"
#include "tuner/runtime/runtime.h"

struct vetting_request {
  const latune_argument *arguments;
  size_t count;
  bool capturing;       /* so nothing may be checked or tuned */
  bool distrusts_zeros; /* an input of zeros is taken for one that has not been filled yet */
  struct progress progress;
};

/* Chooses a point, but leaves the choice's launch unset. The arguments' memory is as it was, unless
 * the device was lost. LATUNE_ERROR_CHECK says that these arguments cannot tell right from
 * wrong, and that nothing was stored. */
latune_status choose_for_call(struct runtime *runtime, struct user_kernel *kernel,
                              struct vetting_request request, struct choice *choice);
