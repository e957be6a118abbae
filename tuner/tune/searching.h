/* The search of a tuning: a strategy's dialogue with live trials, within the limit on time. */
#pragma once

#include "tuner/tune/job.h"

/* Searches as the job's approach says. Compiles that it no longer wants are ended. */
latune_status tuning_search(struct tuning_job *job);
