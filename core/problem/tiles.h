/* The boxes and swizzles of a problem's tensor maps, which its knobs may set. */
#pragma once

#include "core/problem/scope.h"

/* Zero is a valid one to close. */
struct tiles {
  struct tile_rule {
    const struct argument *argument;
    size_t number; /* the argument's, from 1 */
    struct expression *box, *swizzle;
  } rules[MAX_TENSOR_MAPS];
  size_t count;
};

/* The problem must be finished, and outlive the tiles. Whatever the result, tiles_close must
 * follow. */
latune_status tiles_open(const struct problem *problem, const struct scope *scope,
                         struct tiles *tiles);
void tiles_close(struct tiles *tiles);

bool tiles_use_knob(const struct tiles *tiles, size_t knob);

/* Gives each map's tile at the scope's values. One that cannot be is LATUNE_ERROR_LAUNCH. */
latune_status tiles_evaluate(const struct tiles *tiles, const struct scope *scope,
                             struct map_tile *each);
