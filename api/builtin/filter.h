/* What a filter on stored tunings means for the built-in kernels. */
#pragma once

#include "db/filter.h"
#include "db/tunings.h"

/* Adds the operations of a group such as `blas`, and the stored spelling of a lattice such as
 * `32^4`. What was there stays, since a stored kernel or volume need not be a built-in one. */
latune_status filter_add_builtin_names(struct filter *filter);
