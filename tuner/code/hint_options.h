/* Which hints a user's source may be given, and how its compiler is told of them. */
#pragma once

#include "core/problem/problem.h"

/* The kinds that are sound for these arguments, and that the problem leaves to latune. `binary` is
 * the default's. */
struct hint_kinds hints_allowed(const struct problem *problem, const struct binary *binary,
                                const struct argument_list *list);

/* Appends the compiler's options for them. */
latune_status hints_add_options(struct hints hints, enum language language, struct words *options);
