/* A pion correlator published by the MILC collaboration, from their sample configuration
 * (github.com/milc-qcd/milc_qcd, binary_samples). $LATUNE_TEST_DATA/gauge holds the file. */
#pragma once

#include "kernels/reference/stencils.h"

enum { MILC_SITES = 4 * 4 * 4 * 8 };
extern const double MILC_KAPPA, milc_correlator[8];

/* Returns false, with an error message, if the file is not there. */
bool milc_read(reference_link links[4 * MILC_SITES]);

/* The Gaussian source on the first time slice, for one spin and colour. */
void milc_source(size_t component, double complex values[MILC_SITES][12]);
