#pragma once

#include "cli/command.h"
#include "cli/progress.h"
#include "tuner/sweep.h"

extern const struct option_spec sweep_options[];

/* The caller frees the request, whatever the result. */
latune_status read_sweep_request(const struct arguments *arguments, struct sweep_request *request);
void sweep_request_free(struct sweep_request *request);

/* All of `sweep --source`, on a sweep that has no jobs of its own. */
latune_status sweep_source(const struct arguments *arguments, struct sweep *sweep,
                           struct progress_bar *bar);
