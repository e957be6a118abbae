/* The benchmark's kernels, each called through the public interface on fields of its own. */
#pragma once

#include "kernels/case.h"
#include "latune/latune.h"

struct operands {
  latune_context *context;
  latune_field *x, *y, *z;
  latune_gauge *links[2];
};

/* One call of something that is timed. */
typedef latune_status timed_call(const struct operands *operands);

/* NULL for a kernel that the benchmark does not have. */
timed_call *call_of(const struct operation_case *c);

/* Fills the operands at random. Whatever the result, operands_destroy must follow. */
latune_status operands_create(latune_context *context, const struct operation_case *c,
                              struct operands *operands);
void operands_destroy(struct operands *operands);

/* The wall-clock time of a call: the median of five loops of about `loop_seconds`, each of which
 * ends by waiting for the device. */
latune_status time_call(timed_call *call, const struct operands *operands, double loop_seconds,
                        double *call_us);
