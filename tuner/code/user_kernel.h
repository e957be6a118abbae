/* A user's kernel in the process that tunes it, whatever its kind. */
#pragma once

#include "tuner/code/kernel.h"

/* Takes over a finished problem, and checks that its default is allowed unless that may move. The
 * tunable gets its knobs, and the default as its only point. Nothing is compiled. `progress` is
 * polled if the points have to be counted. Whatever the result, user_kernel_close must follow. */
latune_status user_kernel_open(struct device *device, struct problem *problem,
                               struct progress progress, struct user_kernel *kernel);
void user_kernel_close(struct user_kernel *kernel);

/* A call of the kernel. */
static inline struct call user_kernel_call(const struct user_kernel *kernel,
                                           const latune_argument *arguments, size_t count) {
  return (struct call){kernel->tunable.device,
                       kernel->problem.name,
                       &kernel->problem.arguments,
                       arguments,
                       .count = count,
                       .trusts_memory = kernel->problem.flags & LATUNE_OWN_COPIES};
}

/* Gives the tunable the objective, description, key and allowed hints of the problem on these
 * arguments. The default must have been found. */
latune_status user_kernel_identify(struct user_kernel *kernel, const struct argument_list *list,
                                   bool cold);

/* Compiles the default, sees that it can launch with those types, and applies `test` to it unless
 * that is NULL. If the default may move, then after a failure that is the point's own the nearest
 * points are tried in its place. */
typedef latune_status default_test(void *context);
latune_status user_kernel_find_default(struct user_kernel *kernel, const struct argument_list *list,
                                       default_test *test, void *context);

/* Compiles the default, and gives the type of one of its parameters. Nothing is known of a default
 * that cannot be compiled or launched, since another point may yet stand in for it. */
latune_status user_kernel_parameter(struct user_kernel *kernel, size_t index,
                                    struct parameter_type *type);

/* Fills in a zeroed usage for a point. The caller frees it, whatever the result. */
latune_status user_kernel_usage(struct user_kernel *kernel, size_t point, struct usage *usage);

/* How many points a strategy should be asked for ahead, to keep the compilers busy. */
size_t user_kernel_batch(struct user_kernel *kernel, bool is_blind);
