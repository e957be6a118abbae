/* Ending a worker whose launch on the CPU has passed its deadline. The system's own timers would go
 * on counting while the job is suspended. */
#pragma once

#include "core/base/basics.h"

/* Has SIGALRM end this process once it has run for `seconds` more; 0 calls that off. One thread
 * only may use it. */
latune_status alarm_set(double seconds);
