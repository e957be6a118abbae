/* What identifies a problem: all that decides which candidates are right, or what is being timed.
 * Its space is no part of that, and its code has a hash of its own. */
#pragma once

#include "core/problem/problem.h"

/* Pointers are told apart by their alignment up to this, which is the widest load's. */
enum { WIDEST_ACCESS_BYTES = 16 };

/* Describes the problem on the arguments in `list`, whose default has the parameters
 * `default_params`, as a JSON object with no code and no path in it. The caller frees the text. */
latune_status problem_describe(const struct problem *problem, const struct argument_list *list,
                               const char *default_params, char **description);

/* Extends a hash of the code by what says how a point is compiled. The rules for the launch are
 * only in the description, so a winner found under another spelling of them is a neighbour's, and
 * is used once it has been checked. */
latune_status problem_hash_settings(const struct problem *problem, uint64_t *hash);

/* The volume of the problem's key, such as "4096x4096". Returns `text`. */
const char *problem_volume(const struct problem *problem, char text[64]);
