/* Reals of 16 and 8 bits, for compilers that have none. All round to nearest, and ties to even. */
#pragma once

#include "candidates.h"

typedef uint16_t half, bfloat16;
typedef uint8_t e4m3;

static inline uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t shift_rounding(uint32_t bits, int by) {
  return (bits + (1U << (by - 1)) - 1 + (bits >> by & 1)) >> by;
}

/* The bits of a finite magnitude in a type with that exponent bias and that many fraction bits. */
static inline uint32_t narrowed(float magnitude, int bias, int fraction) {
  if (magnitude < float_of((128U - bias) << 23))
    return (uint32_t)rintf(magnitude * float_of((126U + bias + fraction) << 23));
  return shift_rounding(bits_of(magnitude) - ((127U - bias) << 23), 23 - fraction);
}

static inline float widened(uint32_t magnitude, int bias, int fraction) {
  if (!(magnitude >> fraction)) return magnitude * float_of((128U - bias - fraction) << 23);
  return float_of((magnitude << (23 - fraction)) + ((127U - bias) << 23));
}

static inline half to_half(float value) {
  if (isnan(value)) return 0x7fff;
  return (bits_of(value) >> 16 & 0x8000) | narrowed(MIN(fabsf(value), 65536), 15, 10);
}

static inline float from_half(half bits) {
  const uint32_t rest = bits & 0x7fffU;
  const float magnitude = rest < 0x7c00 ? widened(rest, 15, 10) : rest == 0x7c00 ? INFINITY : NAN;
  return float_of(bits_of(magnitude) | (bits & 0x8000U) << 16);
}

static inline bfloat16 to_bfloat16(float value) {
  return isnan(value) ? 0x7fff : shift_rounding(bits_of(value), 16);
}

static inline float from_bfloat16(bfloat16 bits) { return float_of((uint32_t)bits << 16); }

/* It has no infinity, so what is too large becomes NaN. */
static inline e4m3 to_e4m3(float value) {
  if (isnan(value)) return 0x7f;
  return (bits_of(value) >> 24 & 0x80) | narrowed(MIN(fabsf(value), 480), 7, 3);
}

static inline float from_e4m3(e4m3 bits) {
  const float magnitude = (bits & 0x7f) == 0x7f ? NAN : widened(bits & 0x7fU, 7, 3);
  return float_of(bits_of(magnitude) | (bits & 0x80U) << 24);
}

static inline float as_half(float value) { return from_half(to_half(value)); }
static inline float as_bfloat16(float value) { return from_bfloat16(to_bfloat16(value)); }
static inline float as_tf32(float value) {
  return float_of(shift_rounding(bits_of(value), 13) << 13);
}
