/* A context's options: the caller's, checked, and the environment's. */
#pragma once

#include "latune/latune.h"

/* An environment variable; NULL if it is unset or empty. */
const char *setting(const char *variable);

/* Copies `given`, which may be NULL, over the defaults in `ranks`. */
latune_status read_ranks(const latune_ranks *given, latune_ranks *ranks);

/* Checks the options, and applies $LATUNE_POLICY, $LATUNE_OBJECTIVE and $LATUNE_DEVICE. */
latune_status complete_options(latune_options *options);
