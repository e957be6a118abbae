/* From screened trials to a winner that has met the hard inputs. */
#pragma once

#include "tuner/tune/job.h"

/* `first_us` is the default's time before the search. */
latune_status pick_winner(struct tuning_job *job, double first_us);
