/* The scalars of a call that differ between its sources, or come from device memory. */
#pragma once

#include "kernels/family.h"

/* The first three are for a call whose scalars are `given`. */

/* Whether some scalar reads device memory. */
bool scalars_have_terms(const struct operation_call *call);

/* Refuses a term that is malformed, or that shares memory with the sums. */
latune_status scalars_check(const struct operation_call *call);

/* Fails if the device can tell that a term is not in its memory. This asks the driver. */
latune_status scalars_check_memory(struct device *device, const struct operation_call *call);

/* Fills in the factors and the terms, from `given` or else from the plain scalars. */
void scalars_pack(const struct operation_call *call, struct batch_arguments *packed);
