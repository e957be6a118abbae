/* Counter-based random numbers: the same on every device, for every launch shape. */
#pragma once

#include "core/portable/platform.h"

/* The finaliser of SplitMix64: a bijection in which each input bit reaches every output bit. */
SITE_FUNCTION uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
  return bits ^ bits >> 31;
}

SITE_FUNCTION uint64_t random_next(uint64_t *state) {
  return scramble(*state += 0x9e3779b97f4a7c15ULL);
}

/* The state that starts stream number `stream` of a seed. */
SITE_FUNCTION uint64_t random_stream(uint64_t seed, uint64_t stream) {
  return scramble(random_next(&seed) + stream);
}

/* Uniform in [0, 1), and in [-1, 1). */
SITE_FUNCTION double random_unit(uint64_t *state) {
  return (double)(random_next(state) >> 11) / 9007199254740992.0;
}
SITE_FUNCTION double random_signed(uint64_t *state) { return 2 * random_unit(state) - 1; }
