/* Judging the outputs of a launch against a reference.
 *
 * The noise is how far an output and its neighbours move when each real input moves by one unit in
 * its last place. A long sum gathers more error than that. So a near miss still passes if it agrees
 * on inputs whose sums are exact or short, or, where none are exact, if the default's own sum is
 * seen to be as rough. */
#pragma once

#include "tuner/check/reference.h"

enum rule {
  RULE_OWN,      /* all that the user has stated or expects; for the rest, the measured noise */
  RULE_HARD,     /* the measured noise, or else a stated tolerance */
  RULE_MEASURED, /* the measured noise alone */
  RULE_EXACT     /* next to no difference, since there was nothing to round */
};

/* The error message describes the worst, if that is more than 1. */
struct verdict {
  double excess;    /* the largest error, over what is allowed */
  bool needs_noise; /* the reference has none yet, so there is no verdict */
  bool is_final;    /* what is broken is no measured tolerance, so no other input can excuse it */
};

latune_status judge_outputs(struct reference *reference, enum rule rule, struct verdict *verdict);

/* How many times the measured noise a stated relative tolerance comes to; 0 if nothing is stated.
 */
double stated_leeway(const struct stage *stage);
