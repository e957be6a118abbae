/* What a checker knows between two launches. */
#pragma once

#include "tuner/check/envelope.h"
#include "tuner/check/guards.h"
#include "tuner/check/inputs.h"
#include "tuner/check/reference.h"

/* Set the first two members, and leave the rest zero. It must not move. */
struct checker {
  /* Launches a loaded candidate once, and waits. */
  latune_status (*launch)(void *context, const struct candidate *, double *time_us);
  void *context;
  struct stage stage;
  struct guards guards;
  struct candidate truth; /* the default, or the reference kernel */
  struct reference references[INPUTS];
  bool is_skipped[INPUTS]; /* the truth itself fails on it */
  enum input proving;      /* met along with the given data, where those prove nothing */
  bool default_is_truth;   /* nothing else says what the right output is */
  bool default_is_refuted; /* by expected values */
  bool default_is_fickle;  /* it does not repeat its own output */
  enum breach breach;      /* of the latest launch */
  double truth_us;         /* roughly */
  uint64_t
      probed; /* stands for the latest candidate that was tried in a fork; 0 before the first */
  bool cannot_fork;
  struct envelope unbounded; /* an empty one, of the real inputs that have no stated domain */
};
