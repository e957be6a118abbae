/* A default that nobody has vouched for counts only while the other candidates bear it out. */
#pragma once

#include "tuner/tune/job.h"

/* Follows the search. Too little support is LATUNE_ERROR_CHECK, and fills the tunable's ballot. */
latune_status require_support(struct tuning_job *job);

/* Follows the race. Where the hard inputs have cast doubt on the default, all candidates meet them
 * and are counted again. A brief race has too few to count. */
latune_status require_support_on_hard_inputs(struct tuning_job *job);
