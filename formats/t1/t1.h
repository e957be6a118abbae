/* Problem files in T1, the open format that Kernel Tuner and KTT read. docs/problem-files.md lists
 * the fields, with those that latune adds. */
#pragma once

#include "core/base/log.h"
#include "core/problem/problem.h"

enum { MAX_T1_BYTES = 16 << 20 };

/* Fills a problem that has only been begun. An error names the file and the field. Fields that
 * are passed over cost a warning. */
latune_status t1_read(const char *path, const struct logger *logger, struct problem *problem);

/* Saves a finished problem. Its files are named relative to `path`. */
latune_status t1_write(const struct problem *problem, const char *path);
