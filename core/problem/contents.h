/* Making the data that arguments describe. */
#pragma once

#include "core/data/image.h"
#include "core/problem/problem.h"

/* The list is the problem's own or a copy of it, and has been laid out. */
latune_status image_generate(const struct problem *problem, const struct argument_list *list,
                             uint64_t seed, struct image *image);
