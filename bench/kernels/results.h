/* What the benchmark found, and its formats. */
#pragma once

#include "core/base/text.h"
#include "kernels/case.h"

struct result {
  struct operation_case c;
  double call_us, cublas_us;
  double tuning_seconds; /* NaN if the database had the case */
  char params[128];
};

struct results {
  struct result *items;
  size_t count;
  double copy_gbytes_per_s;
};

struct result_format {
  const char *name;
  latune_status (*print)(const struct results *);
};

extern const struct result_format result_formats[3];
