/* How long each launch takes on the GPU, from CUPTI's activity records. */
#pragma once

#include "core/base/basics.h"

/* Starts to write times to the journal, ten times a second so that a crash loses little. */
latune_status timing_start(void);

/* Takes the times of all launches so far, if the GPU has finished them. */
void timing_catch_up(void);

/* Writes the rest, as the process exits. */
void timing_end(void);
