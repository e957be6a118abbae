/* What stands behind a latune_result. */
#pragma once

#include "core/base/words.h"
#include "latune/latune.h"
#include "tuner/sweep/problem_sweep.h"

struct latune_result {
  struct sweep_result sweep;
  struct words params; /* of each trial */
  struct usage usage;  /* of the winner */
  char *compiler_flags, *rejection;
  struct {
    size_t index, trial;
    char *first, *last; /* volumes; NULL if there is no range */
  } range;
};

/* Fills in all that follows from `sweep`; with no `kernel`, all but the winner's launch. */
latune_status result_describe(struct user_kernel *kernel, latune_result *result);
