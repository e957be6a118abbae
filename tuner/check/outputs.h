/* Finding out which buffers the truth writes, and on which input that proves something.
 *
 * A buffer that may be an input is presumed to be one while the truth leaves it as it is. It may
 * only have held the result already, so it is an output again once the truth writes it. */
#pragma once

#include "tuner/check/checker_state.h"

/* Follows the truth's first launch, and leaves its outputs on the given data. If no input proves
 * anything, this is LATUNE_ERROR_CHECK. */
latune_status outputs_find(struct checker *checker);

/* Follows a breach by the truth. If that was of presumed inputs, they become outputs, and the
 * references are of no more use. */
latune_status outputs_admit(struct checker *checker, bool *has_more);
