/* A lattice as stencils walk it. */
#pragma once

#include "core/portable/platform.h"

/* Divides numbers below 2^28 with a multiplication: a GPU has no instruction for division. */
struct divisor {
  uint32_t value, multiplier, shift;
};

SITE_FUNCTION struct divisor divisor_of(uint32_t value) {
  const uint32_t shift = 28 + 64 - (uint32_t)leading_zeros(value);
  const struct divisor divisor = {value, (uint32_t)((1ULL << shift) / value + 1), shift};
  return divisor;
}

SITE_FUNCTION uint32_t quotient(uint32_t number, struct divisor divisor) {
  return (uint32_t)((uint64_t)number * divisor.multiplier >> divisor.shift);
}

struct geometry {
  struct divisor extent[4]; /* of one parity, so x is halved */
  struct divisor slab;      /* the sites of a few whole xy planes, whose number divides z */
};
