/* Whole solves, called in the ways that QUDA was timed in. */
#pragma once

#include "kernels/selection.h"
#include "latune/latune.h"

/* Prints a row for each way of calling and each lattice, as a "table", "tsv" or "csv".
 * A solve whose true residual is too large is an error. */
latune_status time_solves(latune_context *context, const struct selection *selection,
                          const char *format);
