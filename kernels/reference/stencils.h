/* The reference for the stencils: whole matrices in plain loops over host arrays. It shares no code
 * with the kernels. */
#pragma once

#include "kernels/fields/gauge.h"

#include <complex.h>

/* A gauge field's host array is 4 * volume of these. */
typedef double complex reference_link[3][3];

/* Fills `links` with random matrices as a user would upload them: with all the shape's factors,
 * and not unitary if they are fat. */
void reference_links(const struct gauge_shape *shape, uint64_t seed, reference_link *links);

/* Each sets `out`, of parity `parity`, to the stencil or its dagger applied to `in`. */
void reference_wilson(struct lattice lattice, int parity, bool dagger, reference_link *links,
                      const double complex *in, double complex *out);
void reference_staggered(struct lattice lattice, int parity, bool dagger, reference_link *fat_links,
                         reference_link *long_links, const double complex *in, double complex *out);
