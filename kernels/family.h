/* What kernels of one kind share: how they are compiled, checked and given their arguments. */
#pragma once

#include "core/types/launch_space.h"
#include "kernels/case.h"
#include "kernels/site/batch_arguments.h"
#include "kernels/site/stencil_arguments.h"

struct sum_buffers;

/* One use of a kernel. */
struct operation_call {
  enum operation_id operation;
  const struct latune_field *fields[MAX_FIELDS];
  const struct latune_gauge *links[2];
  double scalars[MAX_SCALARS][2];
  const latune_scalar *given; /* in place of those, for a case that is not plain; or NULL */
  bool dagger;
  const struct sum_buffers *sums; /* for a reduction, */
  double *device_result;          /* whose rounded sums go here unless this is NULL */
  /* For a stencil whose links are split: which part, and the halos that it writes or reads. */
  enum stencil_part part;
  char *halos;
};

union packed_arguments {
  uint32_t backwards; /* the first member of each */
  struct batch_arguments blas;
  struct stencil_arguments stencil;
};

/* One way to compile a kernel. All give the same bits. */
struct code_variant {
  const char *name;
  enum access_path path;
  bool unrolled, tiled, capped, fixed_extents;
  int thread_sources, run; /* of a stencil on a batch; else 0 */
};

/* The first is the default; those with textures come last. */
struct code_table {
  const struct code_variant *items;
  size_t count;
};

struct family {
  const char *group;
  struct code_table (*codes)(const struct operation_case *);
  /* Zeroes or corrects the members of a case that do not apply. */
  void (*normalize)(struct operation_case *);
  /* Checks a call's fields against each other, and says which case it is. */
  latune_status (*classify)(const struct operation_call *, struct operation_case *);
  void (*pack)(const struct operation_call *, const struct operation_case *,
               union packed_arguments *);
  struct program (*program)(const struct operation_case *, const struct code_variant *);
  /* Sets the threads and the rows that cover the work. */
  void (*cover)(const struct operation_case *, const struct code_variant *, struct launch_target *);
};

extern const struct family elementwise_family, reduce_family, stencil_family;

/* What one launch costs. `bytes` is the least traffic: each input read once and each output
 * written once. */
struct case_cost {
  double flops, bytes;
  size_t footprint_bytes, written_bytes, largest_bytes;
};

struct case_cost case_cost(const struct operation_case *c);

/* Whether a case's fields are too large to stay in the L2 cache from one launch to the next. */
bool case_outgrows_cache(const struct device *device, const struct operation_case *c);

/* Queues a launch of packed arguments. One that `outgrows_cache` goes through its fields the other
 * way from the launch before it, so that it starts with what that one left in the cache. */
static inline latune_status operation_enqueue(struct device *device, const struct launch *launch,
                                              bool outgrows_cache,
                                              union packed_arguments *arguments) {
  device->went_backwards = outgrows_cache && !device->went_backwards;
  arguments->backwards = device->went_backwards;
  return device->backend->launch(device, launch, arguments);
}

/* The code variants on offer: no texture for fields past the device's limit. */
struct code_list case_codes(const struct device *device, const struct operation_case *c);

/* Fails, suggesting the nearest, unless some kernel has a code variant of this name. */
latune_status code_name_check(const char *name);

static inline struct code_table case_code_table(const struct operation_case *c) {
  return case_operation(c)->family->codes(c);
}

static inline struct program case_program(const struct operation_case *c, int code) {
  return case_operation(c)->family->program(c, &case_code_table(c).items[code]);
}

/* Compiles and loads a code variant, if need be. */
latune_status case_target(struct device *device, const struct operation_case *c, int code,
                          struct launch_target *target);

/* Changes when this kernel's source or the compiler's major version does, and only then. */
uint64_t case_source_hash(const struct device *device, const struct operation_case *c);
