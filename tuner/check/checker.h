/* Telling a right candidate from a wrong one, on the given data and on hard inputs.
 *
 * A candidate may differ from the reference by a few times what moving the inputs' last digits does
 * to the reference itself. A long sum gathers more rounding than that explains, so a near miss is
 * settled on inputs whose sums are exact, and on inputs whose sums are short. */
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

/* Takes the reference, from the `present` launch unless there is a `reference` kernel, and gives
 * the default's time roughly. If the reference proves nothing, or the default is wrong, this is
 * LATUNE_ERROR_CHECK. Whatever the result, checker_close must follow. */
latune_status checker_open(const struct rig *rig, bool saves_on_host, struct candidate *present,
                           struct candidate *reference, double *time_us, struct checker *checker);

/* Makes a loaded candidate the truth. After a failure nothing can be verified until this succeeds.
 */
latune_status checker_refer(struct checker *checker, const struct candidate *truth);

/* Gives a program's buffers their bits back. Zero may be closed. */
latune_status checker_close(struct checker *checker);

/* Takes an input's reference for a candidate, unless the input does not apply or the truth fails on
 * it. */
latune_status checker_prepare(struct checker *checker, struct candidate *candidate,
                              enum input input, bool *is_usable);

/* A wrong candidate is LATUNE_ERROR_CHECK, and the message says how. It passes an input that is not
 * usable. `*time_us` is that of its first launch. */
latune_status checker_verify(struct checker *checker, struct candidate *candidate, enum input input,
                             double *time_us);
