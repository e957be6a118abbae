/* Which cases a user means: lists of kernels, volumes, precisions and variants, multiplied out. */
#pragma once

#include "kernels/case.h"

enum case_axis {
  AXIS_PRECISION,
  AXIS_Y_PRECISION,
  AXIS_SPIN,
  AXIS_PARITY,
  AXIS_RECON,
  AXIS_DAGGER,
  AXIS_FUSED,
  AXIS_SCALARS,
  AXIS_SOURCES,
  AXIS_SPLIT,
  AXIS_PART,
  AXIS_COUNT
};

/* Zero selects nothing. */
struct selection {
  bool operations[OPERATION_COUNT];
  struct lattice *lattices;
  size_t lattice_count;
  uint64_t chosen[AXIS_COUNT]; /* a mask of each axis's values; 0 means its default */
};

struct case_list {
  struct operation_case *items;
  size_t count;
};

/* Each adds a comma-separated list. A variant is `name=value`, or a bare `dagger` or `fused`. */
latune_status selection_add_operations(struct selection *selection, const char *list);
latune_status selection_add_volumes(struct selection *selection, const char *list);
latune_status selection_add_values(struct selection *selection, enum case_axis axis,
                                   const char *list);
latune_status selection_add_variants(struct selection *selection, const char *list);

/* Chooses every value on the axes for which none was given, up to that of the scalars. */
void selection_widen(struct selection *selection);

/* Appends the cases that are not in the list yet. A kernel ignores axes that it does not have;
 * mixes of precisions that it does not offer are left out. */
latune_status selection_expand(const struct selection *selection, struct case_list *list);

/* Appends each kernel's other forms, on those two axes where no value was given: with scalars on
 * the device, and for a batch. They wrap the same formulas, so they take fewer variants. */
latune_status selection_expand_forms(const struct selection *selection, struct case_list *list);

void selection_free(struct selection *selection);
