/* Between stored words and complex numbers in the working precision. */
#pragma once

#include "kernels/site/complex.h"
#include "kernels/site/record.h"

/* A GPU converts integers at an eighth of the rate at which it multiplies, which would bound the
 * half-precision kernels. So 16-bit values pass through the mantissa of a float instead. */

/* The bits of 1.5 * 2^23. Floats near it are one apart, so adding to the bits adds to the value. */
enum { FIXED_ORIGIN = 0x4b400000 };

/* (bits - FIXED_ORIGIN) / 32767. The origin times `unit` is exact, so there is one rounding, and
 * 32767 gives exactly 1: a site comes back with its norm unchanged. */
SITE_FUNCTION float from_offset(int32_t bits) {
  const float unit = 1.0F / 32767.0F;
  return fmaf(bits_float((uint32_t)bits), unit, -bits_float(FIXED_ORIGIN) * unit);
}

SITE_FUNCTION float from_fixed(uint32_t word, int which) {
  return from_offset(plus_half(FIXED_ORIGIN, 1, word, which));
}

/* Two values in [-1, 1] as one word. Adding the origin rounds to the nearest integer. */
SITE_FUNCTION uint32_t to_fixed(float low, float high) {
  const float rounder = bits_float(FIXED_ORIGIN);
  return lower_halves(float_bits(fmaf(low, 32767.0F, rounder)),
                      float_bits(fmaf(high, 32767.0F, rounder)));
}

/* Complex number `index` of a record. In half precision it lies in [-1, 1]. */
SITE_FUNCTION cplx decode_value(const uint32_t *words, int precision, int index) {
  const uint32_t *at = &words[index * precision / 2];
  if (precision == DOUBLE_BYTES)
    return make_cplx((real)words_double(at[0], at[1]), (real)words_double(at[2], at[3]));
  if (precision == SINGLE_BYTES) return make_cplx(bits_float(at[0]), bits_float(at[1]));
  return make_cplx(from_fixed(at[0], 0), from_fixed(at[0], 1));
}

SITE_FUNCTION void encode_value(cplx value, int precision, int index, uint32_t *words) {
  uint32_t *at = &words[index * precision / 2];
  if (precision == DOUBLE_BYTES) {
    const uint64_t re = double_bits(value.re), im = double_bits(value.im);
    at[0] = (uint32_t)re, at[1] = (uint32_t)(re >> 32);
    at[2] = (uint32_t)im, at[3] = (uint32_t)(im >> 32);
  } else if (precision == SINGLE_BYTES) {
    at[0] = float_bits((float)value.re), at[1] = float_bits((float)value.im);
  } else {
    at[0] = to_fixed((float)value.re, (float)value.im);
  }
}

/* What the decoded values of a spinor with `count` of them must be multiplied by. */
SITE_FUNCTION real spinor_norm(const uint32_t *words, int precision, int count) {
  return precision == HALF_BYTES ? bits_float(words[count]) : 1;
}

SITE_FUNCTION cplx decode_spinor(const uint32_t *words, int precision, int count, int index) {
  const cplx value = decode_value(words, precision, index);
  return precision == HALF_BYTES ? scaled(spinor_norm(words, precision, count), value) : value;
}

/* In half precision a NaN or infinity becomes the site's norm, where it stays visible, and a site
 * below the smallest normal float becomes zero. */
SITE_FUNCTION void encode_spinor(const cplx *values, int precision, int count, uint32_t *words) {
  if (precision != HALF_BYTES) {
    UNROLL
    for (int i = 0; i < count; i++) encode_value(values[i], precision, i, words);
    return;
  }
  float norm = 0;
  UNROLL
  for (int i = 0; i < count; i++)
    norm = larger_magnitude(larger_magnitude(norm, (float)values[i].re), (float)values[i].im);
  const bool negligible = norm < 1.17549435e-38F;
  const float inverse = negligible ? 0.0F : 1.0F / norm;
  UNROLL
  for (int i = 0; i < count; i++)
    words[i] = to_fixed((float)values[i].re * inverse, (float)values[i].im * inverse);
  words[count] = float_bits(negligible ? 0.0F : norm);
}
