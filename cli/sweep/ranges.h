/* Printing which configurations serve which sizes. */
#pragma once

#include "api/result.h"

/* Prints a line for each range of a sweep's results; nothing if it had one size, or no winners. */
latune_status print_ranges(latune_result *const *results, size_t count);
