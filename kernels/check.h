/* A kernel against its reference, and every way of launching it against the first. */
#pragma once

#include "kernels/workload.h"

struct check_result {
  double error, tolerance; /* of the output that comes closest to its tolerance; relative */
  size_t launches;
  bool same_bits; /* over all code variants and launch shapes */
  bool padding_intact;
  uint64_t checksum; /* of the fields and sums, for comparing devices */
};

static inline bool check_passed(const struct check_result *result) {
  return result->error <= result->tolerance && result->same_bits && result->padding_intact;
}

/* Checks a case on random fields. The status says only whether the check could be made. */
latune_status operation_check(struct device *device, const struct operation_case *c,
                              enum workload_layout layout, struct check_result *result);
