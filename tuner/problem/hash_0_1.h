/* The source hash that release 0.1.0 gave a user's kernel, by which the winners that it stored are
 * found. It must never change. */
#pragma once

#include "core/problem/problem.h"

latune_status hash_as_in_0_1(const struct problem *problem, int compiler_major, uint64_t *hash);
