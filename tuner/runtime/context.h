/* What stands behind the public interface. */
#pragma once

#include "core/sized.h"
#include "db/winners.h"
#include "kernels/sums.h"
#include "latune/latune.h"
#include "tuner/runtime/plans.h"

struct latune_context {
  struct device *device;
  struct sum_buffers sums;
  struct plan_table plans;
  const struct plan *last;

  latune_policy policy;
  double tuning_seconds, deadline_seconds;
  latune_ranks ranks;
  struct winner_list winners;
  struct winner_list found; /* by this context, and not yet shared */
  char *database;           /* NULL if there is none, or once it has failed */
  char *profile;

  struct owned {
    struct latune_field *field;
    struct latune_gauge *gauge;
  } * owned;
  size_t owned_count;

  latune_kernel *kernels; /* the user's own, as a list */

  size_t trials;
  double preparing_seconds;
};

/* Makes the device current for work that may wait or allocate, which a capturing stream does not
 * allow. `owner` is the device of the handle that `action` is on. If it succeeds, context_leave
 * must follow; that returns `status`. */
latune_status context_enter(latune_context *context, const struct device *owner, const char *action,
                            bool *switched);
latune_status context_leave(latune_context *context, bool switched, latune_status status);

/* Checks and launches a call, whose sum buffers it fills in. A reduction needs `sums`, to wait for,
 * or the call's device_result. */
latune_status context_launch(latune_context *context, struct kernel_call *call, double *sums);

/* All of context_launch but the launch. It fills in the scalars. */
latune_status context_prepare(latune_context *context, struct kernel_call *call);

/* Finds, borrows or tunes the launch for a case, as the policy says. While `capturing` nothing is
 * tuned. On failure the plan is as it was. */
latune_status context_plan(latune_context *context, const struct kernel_call *call, bool capturing,
                           struct plan *plan);

/* Gives a plan the untuned launch. */
latune_status context_plan_default(latune_context *context, struct plan *plan);

/* Calls plan_reconsider for the user's own kernels. */
void context_reconsider_kernels(latune_context *context);

/* Writes a run to the database, if it can be used. */
void context_store(latune_context *context, const struct run *run);
