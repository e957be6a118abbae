/* The table of built-in kernels. */
#pragma once

#include "core/program.h"

enum kernel_flag {
  HIGHER_Y_PRECISION = 1, /* the second field may be more precise than the others */
  ANY_Y_PRECISION = 2,    /* or have any precision */
  SITE_RATIO = 4          /* the third sum is the mean over sites of the second over the first */
};

struct family;

/* kernels/operations.def explains the members. */
struct kernel {
  const char *name;
  const struct family *family;
  const char *fields, *scalars, *steps, *results;
  int field_count, sums, flops;
  unsigned read, written, flags;
  const char *file, *macro;
  cpu_kernel *cpu_float, *cpu_double;
  int link_count; /* the gauge fields of a stencil, whose `flops` are for a whole site */
};

/* The fields of a stencil. Only the fused form has the last. */
enum { STENCIL_OUT, STENCIL_IN, STENCIL_X };

static inline latune_link_kind link_kind_of(const struct kernel *kernel, int which) {
  return kernel->link_count == 1 ? LATUNE_WILSON_LINKS
         : which                 ? LATUNE_LONG_LINKS
                                 : LATUNE_FAT_LINKS;
}

enum kernel_id {
#define OPERATION(name, ...) KERNEL_##name,
#include "kernels/operations.def"
#undef OPERATION
  KERNEL_wilson_dslash,
  KERNEL_staggered_dslash,
  KERNEL_COUNT
};

extern const struct kernel kernels[KERNEL_COUNT];

/* Marks in `chosen` the kernel called `name`, or those of the group "all", "blas", "reduce" or
 * "dslash". */
latune_status kernel_select(const char *name, bool chosen[KERNEL_COUNT]);
