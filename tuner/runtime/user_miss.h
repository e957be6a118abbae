/* The miss policy, for a call of a user's kernel. */
#pragma once

#include "tuner/check/envelope.h"
#include "tuner/code/user_kernel.h"
#include "tuner/runtime/miss.h"

struct user_miss {
  struct call call;
  bool capturing;
  bool distrusts_zeros; /* an input of zeros is taken for one that has not been filled yet */
  struct progress progress;
  bool only_looks; /* so that it fails where a candidate would have to run */
};

/* As miss_choose. `*refusal` goes with LATUNE_ERROR_CHECK. `*unmet` gets the inputs that hard ones
 * could not safely make larger or give another sign, if a check has run. */
latune_status choose_for_call(struct runtime *runtime, struct user_kernel *kernel,
                              struct user_miss request, struct choice *choice,
                              enum refusal *refusal, struct envelope *unmet);
