/* What stands behind a latune_kernel. */
#pragma once

#include "api/context.h"
#include "api/reporter.h"
#include "tuner/runtime/user_plans.h"

struct latune_kernel {
  struct user_plans plans;
  struct reporter reporter;
  char parameter_type[40]; /* what latune_kernel_parameter gave last */
  struct latune_kernel *next;
};

/* Fills a problem from options, and reads its file if they name one. The language is set if the
 * file or the source's name tells it, and is else CUDA. The caller frees the problem, whatever the
 * result. */
latune_status problem_from_options(const latune_kernel_options *options,
                                   const struct logger *logger, struct problem *problem);

/* The rest of latune_kernel_create. It takes over the problem if it gets as far as using it. */
latune_status kernel_from_problem(latune_context *context, struct problem *problem,
                                  struct progress progress, latune_kernel **kernel);

/* Fails unless the kernel is the context's. */
latune_status kernel_check_own(const latune_context *context, const latune_kernel *kernel);
