/* C's integer expressions, on named values. */
#pragma once

#include "core/basics.h"

struct variable {
  const char *name;
  int64_t value;
};

/* Evaluates up to `most` comma-separated expressions, and says how many there were. Division by
 * zero gives 0, so that `N && 8 % N == 0` needs no special care, and overflow wraps. */
latune_status expression_evaluate(const char *text, const struct variable *variables,
                                  size_t variable_count, int64_t *results, size_t most,
                                  size_t *count);
