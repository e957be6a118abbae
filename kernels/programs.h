/* The device code that cases need. */
#pragma once

#include "kernels/family.h"

/* Adds the programs that a workload needs: those that fill its fields, its default code variant,
 * and the others that `codes` names; all if it is empty. */
latune_status case_add_programs(const struct device *device, const struct operation_case *c,
                                const struct words *codes, struct program_set *set);

/* Compiles those of all these cases, in parallel. */
latune_status cases_precompile(struct device *device, const struct operation_case *cases,
                               size_t count, const struct words *codes);
