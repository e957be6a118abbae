/* Solves the Wilson equation (1 - kappa D) x = b on a random gauge field, for a batch of sources.
 */
#pragma once

#include <latune/latune.h>

#include <stdbool.h>

struct full_field {
  latune_field *all, *even, *odd;
};

/* The even-odd matrix M in one precision, and fields to apply it with. */
struct matrix {
  latune_gauge *links;
  latune_field *odd, *image, *normal;
};

struct solver {
  latune_context *context;
  latune_lattice lattice; /* this rank's part */
  int sources;
  bool prints; /* a line for each reliable update */
  struct full_field b, x, check;
  struct matrix exact, rough;
  latune_field *right_side, *r, *p;
  double *sums;   /* on the device */
  int iterations; /* of the latest solve */
};

/* The first four members must be set, and the rest be zero. This fills `b` at random. Most of the
 * work will be in the precision `low`. Whatever the result, solver_destroy must follow. */
latune_status solver_create(struct solver *solver, latune_precision low);
void solver_destroy(struct solver *solver);

/* Solves for `x`, and waits. */
latune_status solver_solve(struct solver *solver);

/* Gives the largest |b - (1 - kappa D) x| / |b| of the sources, on the whole lattice. A right solve
 * leaves less than SOLVER_LARGEST_RESIDUAL. */
latune_status solver_residual(struct solver *solver, double *residual);
#define SOLVER_LARGEST_RESIDUAL 1e-9
