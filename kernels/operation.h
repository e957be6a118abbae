/* The table of built-in kernels. */
#pragma once

#include "core/device/program.h"

enum operation_flag {
  HIGHER_Y_PRECISION = 1, /* the accumulator may be more precise than the other fields */
  ANY_Y_PRECISION = 2,    /* or have any precision */
  SITE_RATIO = 4,         /* the third sum is the mean over sites of the second over the first */
  ACCUMULATES_IN_Z = 8    /* the accumulator is the third field, and not the second */
};

struct family;

/* kernels/operations.def explains the members. */
struct operation {
  const char *name;
  const struct family *family;
  const char *fields, *scalars, *steps, *results;
  int field_count, sums, flops;
  unsigned read, written, flags;
  const char *file, *macro;
  cpu_function *cpu_float, *cpu_double;
  int link_count; /* the gauge fields of a stencil, whose `flops` are for a whole site */
};

/* The field whose precision is a case's `y_precision`. */
static inline int accumulator_of(const struct operation *operation) {
  return operation->flags & ACCUMULATES_IN_Z ? 2 : 1;
}

/* The fields of a stencil. Only the fused form has the last. */
enum { STENCIL_OUT, STENCIL_IN, STENCIL_X };

static inline latune_link_kind link_kind_of(const struct operation *operation, int which) {
  return operation->link_count == 1 ? LATUNE_WILSON_LINKS
         : which                    ? LATUNE_LONG_LINKS
                                    : LATUNE_FAT_LINKS;
}

enum operation_id {
#define OPERATION(name, ...) OPERATION_##name,
#include "kernels/operations.def"
#undef OPERATION
  OPERATION_wilson_dslash,
  OPERATION_staggered_dslash,
  OPERATION_COUNT
};

extern const struct operation operations[OPERATION_COUNT];

/* Marks in `chosen` the kernel called `name`, or those of the group "all", "blas", "reduce" or
 * "dslash". */
latune_status operation_select(const char *name, bool chosen[OPERATION_COUNT]);
