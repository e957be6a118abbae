/* How long a worker has had for a task: a stopwatch that stands still while the worker is
 * suspended, as well as while this process is. */
#pragma once

#include "core/base/stopwatch.h"
#include "tuner/process/process.h"

/* Its owner waits at most this long between two readings. */
enum { READING_MILLISECONDS = 100 };

struct stopwatch working_time_start(void);
double working_time_read(struct stopwatch *watch, const struct worker *worker);
