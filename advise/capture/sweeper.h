/* Captures hold the user's data. So a process outside this one's session deletes them, even if this
 * one is killed. */
#pragma once

#include "core/base/basics.h"

/* Starts one for a directory. `*lifeline` is -1 after a failure. */
latune_status sweeper_start(const char *directory, int *lifeline);

/* Returns when the directory is gone, and closes the lifeline. The disk gets its room back a little
 * later. */
void sweeper_finish(const char *directory, int lifeline);
