/* Putting the parts of an imported space together. */
#pragma once

#include "core/types/run.h"

/* Adds to an imported run the trials of `part` whose settings it has no trial for. Its own trials
 * keep their indices, so its winner stays. A part with other knobs adds nothing. After a failure
 * the run can only be freed. */
latune_status run_join(struct run *run, const struct run *part);
