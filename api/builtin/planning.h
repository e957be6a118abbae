/* The first call of a built-in kernel: from its case to a plan. */
#pragma once

#include "api/builtin/plans.h"
#include "kernels/family.h"
#include "tuner/runtime/runtime.h"

/* Finds, borrows or tunes the launch for a case, as the policy says. While `capturing` nothing is
 * tuned. With no `call` it takes the default. On failure the plan is as it was. */
latune_status plan_case(struct runtime *runtime, const struct operation_call *call, bool capturing,
                        struct case_plan *plan);

/* Gives a plan the untuned launch. */
static inline latune_status plan_default(struct runtime *runtime, struct case_plan *plan) {
  return plan_case(runtime, NULL, false, plan);
}
