/* Telling a right candidate from a wrong one, on the given data and on hard inputs.
 *
 * A candidate may differ from the reference by a few times what moving the inputs' last digits does
 * to the reference itself. A long sum gathers more rounding than that explains, so a near miss is
 * settled on inputs whose sums are exact, and on inputs whose sums are short. */
#pragma once

#include "tuner/check/checker_state.h"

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
