/* A case with fields of its own, filled at random: what sweeps and checks run. A split one is
 * its own neighbour. */
#pragma once

#include "core/base/words.h"
#include "kernels/sums.h"

/* It points into itself, so it must not move. */
struct workload {
  struct device *device;
  struct operation_case c;
  struct latune_field *fields[MAX_FIELDS];
  struct latune_gauge *links[2];
  struct sum_buffers sums;
  struct operation_call call;
  /* For a case that is not plain. The terms are on the device. */
  latune_scalar scalars[MAX_SCALARS];
  latune_complex factors[MAX_SCALARS][MAX_SOURCES];
  double *terms;
};

/* The plain layout is that of sweeps. The awkward one is for checks: fields are on the odd sites,
 * each with its own padding, and links have anisotropy and an antiperiodic boundary. */
enum workload_layout { LAYOUT_PLAIN, LAYOUT_AWKWARD };

/* A workload whose creation failed may be destroyed. */
latune_status workload_create(struct device *device, const struct operation_case *c,
                              enum workload_layout layout, struct workload *workload);
void workload_destroy(struct workload *workload);

/* Gives the spinor fields the values that they were created with. */
latune_status workload_refill(struct workload *workload);

/* Launches once by `rule`, and waits for the sums of all sources if there are any. */
latune_status workload_run(struct workload *workload, struct launch_rule rule, double *sums);

/* The plain call that must give one source the same bits. */
struct operation_call workload_source_call(const struct workload *workload, uint32_t source);

/* Runs such a call as workload_run does. */
latune_status workload_run_call(struct workload *workload, const struct operation_call *call,
                                struct launch_rule rule, double *sums);
