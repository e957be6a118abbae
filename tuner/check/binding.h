/* A rig for the arguments of a user's kernel. */
#pragma once

#include "tuner/check/copies.h"

/* What the user has said of how trials are made and checked. */
struct trial_terms {
  struct launch_traits traits;
  double tolerance; /* NaN to measure it */
  struct domain domain;
  latune_comparer comparer; /* may be NULL */
  void *user_data;
  struct parameter_type result; /* known if what the function returns is compared */
  latune_resetter resetter;     /* may be NULL */
  latune_collector collector;   /* may be NULL */
  latune_voucher voucher;       /* may be NULL */
  bool owns_arguments;          /* they are the caller's private copies, values too */
};

/* It points into itself, so it must not move. */
struct binding {
  struct rig rig;
  struct call call;
  long double result; /* room for any number that the function returns */
};

/* Every argument of the call must be described, and outlive the binding. They are `copies`, or if
 * that is NULL a program's own. `image` has any expected contents. */
void binding_make(struct call call, struct trial_terms terms, const struct copies *copies,
                  const struct image *image, struct binding *binding);
