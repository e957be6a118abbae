/* A described problem at an awkward size, where a candidate with no remainder loop shows. It runs
 * the problem's own binaries, and takes turns with it in its worker. */
#pragma once

#include "core/problem/resize.h"
#include "tuner/code/kernel.h"
#include "tuner/worker/runner.h"

/* It must not move. Set `kernel` and `usual`, and leave the rest zero. Zero may be closed. */
struct awkward {
  struct tunable tunable; /* first, so that its method can find the rest */
  struct user_kernel *kernel;
  struct worker_runner *usual; /* of the problem at its own size */
  enum { AWKWARD_UNTRIED, AWKWARD_OPEN, AWKWARD_UNUSABLE } state;
  bool checks_default; /* like any other candidate */
  struct resized_problem resized;
  struct shape shape;
  struct image image;
  struct worker_runner remote;
};

/* Gives the runner for that size, or NULL if there is no such size, if the default fails there, or
 * if the point is not allowed there. */
latune_status awkward_runner_for(struct awkward *awkward, size_t point, struct runner **runner);

/* Whether the default gives its own output again there. If not, the size proves nothing, and is
 * used no more. */
latune_status awkward_confirm(struct awkward *awkward, bool *is_sound);

/* Returns `status`, whose message it keeps. */
latune_status awkward_close(struct awkward *awkward, latune_status status);
