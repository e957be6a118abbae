/* The last step of a tuning: compiling its leaders with hints. */
#pragma once

#include "tuner/tune/job.h"

/* The share of a time limit that a search should leave for this step. */
double hinting_share(const struct tuning_job *job);

/* Tries the known points with the hints that they won with, and after a search, if there is time,
 * other hints on the leaders. One becomes the winner if it is clearly faster, and if its point
 * passes the hard inputs both with and without them. The run gets no trial of the others. */
latune_status try_hints(struct tuning_job *job, int samples);
