/* A rig for the arguments of a user's kernel: which memory its trials write, and which they must
 * leave alone. */
#pragma once

#include "tuner/check/private_buffers.h"

/* What the user has said of how trials are made and checked. */
struct trial_terms {
  struct launch_traits traits;
  double tolerance;
  latune_comparer comparer; /* may be NULL */
  void *user_data;
  bool has_margins; /* the memory beside a program's own buffers may be watched */
};

/* It points into itself, so it must not move. Zero is a valid one to close. */
struct binding {
  struct rig rig;
  struct call call;
  struct trial_terms terms;
};

/* Every argument of the call must be described, and outlive the binding. With `bands` they are
 * private copies of `image`; with neither they are a program's own. Whatever the result,
 * binding_close must follow. */
latune_status binding_open(struct call call, struct trial_terms terms, const char *image,
                           const struct guarded_ranges *bands, struct binding *binding);
void binding_close(struct binding *binding);
