/* Sums that have the same bits in any order.
 *
 * A double is an integer multiple of 2^-1074 with at most 2098 bits. Cut into limbs of 34 bits and
 * kept in 64-bit integers, doubles add exactly, and integer addition is associative. The 29 spare
 * bits of a limb hold the carries of 2^29 terms; a field has fewer tiles than that. */
#pragma once

#include "kernels/site/blas_arguments.h"

/* The two limbs above the range of doubles count infinities. A NaN counts as both. */
enum { LIMB_BITS = 34, TOP_LIMB = 61, PLUS_INFINITY_LIMB = 62, MINUS_INFINITY_LIMB = 63 };
#define LIMB_MASK ((1LL << LIMB_BITS) - 1)

/* Lane `lane` owns limbs `lane` and `lane + 32`. A value touches at most three limbs, in a row, so
 * at most one of the two. Returns the part for that one; `*upper` says which it is. */
SITE_FUNCTION int64_t limb_part(double value, int lane, bool *upper) {
  const uint64_t bits = double_bits(value), fraction = bits & ((1ULL << 52) - 1);
  const int exponent = (int)(bits >> 52 & 0x7ff);
  const bool negative = bits >> 63;
  if (exponent == 0x7ff) {
    *upper = true;
    return lane + LANES == PLUS_INFINITY_LIMB
               ? fraction || !negative
               : lane + LANES == MINUS_INFINITY_LIMB && (fraction || negative);
  }
  const uint64_t mantissa = exponent ? fraction | 1ULL << 52 : fraction;
  const int position = exponent ? exponent - 1 : 0, lowest = position / LIMB_BITS;
  const int step = (lane - lowest) & (LANES - 1), shift = LIMB_BITS * step - position % LIMB_BITS;
  const int64_t part = (int64_t)(step == 0    ? mantissa << -shift
                                 : shift < 64 ? mantissa >> shift
                                              : 0) &
                       LIMB_MASK;
  *upper = lowest + step >= LANES;
  return negative ? -part : part;
}

/* Leaves the limbs from `bottom` to below `top` in [0, 2^34), and the value as it was. */
SITE_FUNCTION void limbs_carry(int64_t *limbs, int bottom, int top) {
  DO_NOT_UNROLL
  for (int i = bottom; i < top; i++) {
    limbs[i + 1] += limbs[i] >> LIMB_BITS;
    limbs[i] &= LIMB_MASK;
  }
}

/* The double nearest to the value of limbs that are zero outside `span`. Overwrites them. */
SITE_FUNCTION double limbs_round_span(int64_t *limbs, int64_t span) {
  const uint64_t infinity = 0x7ffULL << 52;
  if (limbs[PLUS_INFINITY_LIMB])
    return bits_double(limbs[MINUS_INFINITY_LIMB] ? infinity | 1ULL << 51 : infinity);
  if (limbs[MINUS_INFINITY_LIMB]) return -bits_double(infinity);
  if (!span_count(span)) return 0;
  int bottom = span_first(span), top = bottom + span_count(span) - 1;
  DO_NOT_UNROLL
  while (top > bottom && !limbs[top]) top--;
  DO_NOT_UNROLL
  while (bottom < top && !limbs[bottom]) bottom++;
  limbs_carry(limbs, bottom, top);
  const bool negative = limbs[top] < 0;
  if (negative) {
    DO_NOT_UNROLL
    for (int i = bottom; i <= top; i++) limbs[i] = -limbs[i];
    limbs_carry(limbs, bottom, top);
  }
  /* The leading 64 bits, with a last bit that is set if any below them are, round correctly. */
  uint64_t leading = (uint64_t)limbs[top], rest = 0;
  int exponent = LIMB_BITS * top - 1074;
  DO_NOT_UNROLL
  for (int i = top - 1; i >= bottom; i--) {
    const int room = leading >> (64 - LIMB_BITS) ? leading_zeros(leading) : LIMB_BITS;
    leading = leading << room | (uint64_t)limbs[i] >> (LIMB_BITS - room);
    rest |= (uint64_t)(limbs[i] & LIMB_MASK >> room);
    exponent -= room;
  }
  const double magnitude = ldexp((double)(leading | (rest != 0)), exponent);
  return negative ? -magnitude : magnitude;
}

SITE_FUNCTION double limbs_round(int64_t *limbs) {
  return limbs_round_span(limbs, span_of(0, TOP_LIMB + 1));
}
