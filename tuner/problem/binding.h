/* A problem as a tunable. Every way of describing a kernel ends here, in a program and in a worker.
 */
#pragma once

#include "core/problem/shape.h"
#include "tuner/measure/private_buffers.h"

/* Gives the loaded code of a point, or of REFERENCE_POINT. */
struct code_supply {
  latune_status (*function)(void *context, size_t point, const struct function **function);
  void *context;
};

/* It points into itself, so it must not move. */
struct binding {
  struct tunable tunable;
  const struct problem *problem;
  struct shape shape;
  struct code_supply supply;
  const latune_argument *arguments; /* what trials run on */
};

/* A point's launch with all that it takes to make it, whatever becomes of the space. */
struct bound_launch {
  struct launch launch;
  bool is_default;
  int knobs[MAX_KNOBS]; /* these two for a callback */
  const char *labels[MAX_KNOBS];
};

/* Gives the tunable its knobs and its default as the only point, and a key with no variant. Nothing
 * is compiled. The problem must outlive it. Whatever the result, binding_close must follow. */
latune_status binding_open(struct device *device, const struct problem *problem,
                           struct code_supply supply, struct binding *binding);
void binding_close(struct binding *binding);

/* Makes trials run on `arguments`, which are the problem's and must outlive them. With `bands` they
 * are private copies of `image`; with neither they are a program's own, and get margins. */
latune_status binding_attach(struct binding *binding, const latune_argument *arguments,
                             const char *image, const struct guarded_ranges *bands);

/* Loads a point's code, and works out its launch. */
latune_status binding_resolve(struct binding *binding, size_t point, struct bound_launch *bound);

/* Fails unless a call's arguments match a function's parameters and symbols in count and size. A
 * callback's function is NULL, and takes anything. */
latune_status binding_check_call(const struct binding *binding, const struct function *function,
                                 const latune_argument *arguments, size_t count);

/* Queues a launch on arguments like the problem's. It allocates nothing. */
latune_status binding_launch(const struct binding *binding, const struct bound_launch *bound,
                             const latune_argument *arguments, size_t count);
