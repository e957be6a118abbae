/* Choosing the few variants of a kernel's code that are searched together with its launch. With all
 * of them the space would be up to twenty times as large, and the search no longer. */
#pragma once

#include "advise/replay.h"
#include "advise/variants.h"

/* Checks and times the variants at the present launch, in an open replay whose problem has them,
 * and starts no more after `seconds`. Adds the names of the best, and notes what came of the
 * others. */
latune_status shortlist_variants(struct replay *replay, const struct variants *variants,
                                 double seconds, struct words *names,
                                 struct code_findings *findings);

/* Gives a problem CODE_KNOB, with the program's own code and the variants of those `names`, or all
 * of them if that is NULL. With no variants it adds nothing. They must outlast the problem. */
latune_status add_code_knob(const struct variants *variants, const struct words *names,
                            struct problem *problem);

/* The point that differs from `point` in having the code of that name. */
latune_status point_with_code(struct space *space, size_t point, const char *name, size_t *other);
