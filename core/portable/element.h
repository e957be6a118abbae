/* The types of the numbers in a user's buffers, and reading and writing any of them as a double. */
#pragma once

#include "core/portable/platform.h"

enum element_type {
  ELEMENT_BYTE, /* stands for data of unknown type too */
  ELEMENT_BOOL,
  ELEMENT_CHAR,
  ELEMENT_SHORT,
  ELEMENT_USHORT,
  ELEMENT_INT,
  ELEMENT_UINT,
  ELEMENT_LONG,
  ELEMENT_ULONG,
  ELEMENT_HALF, /* the reals start here; this one is IEEE's */
  ELEMENT_BFLOAT16,
  ELEMENT_FLOAT,
  ELEMENT_DOUBLE,
  ELEMENT_E4M3, /* with no infinity */
  ELEMENT_E5M2,
  ELEMENT_LONG_DOUBLE /* x87's, in 16 bytes; on the CPU only */
};

/* The bits go into a float's places, and the product makes up for the other exponent bias. */
SITE_FUNCTION float half_value(uint32_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16, rest = (bits & 0x7fffU) << 13;
  if ((bits & 0x7c00U) == 0x7c00U) return bits_float(sign | 0x7f800000U | rest);
  return bits_float(sign | rest) * 5.192296858534828e33F;
}

/* The significant bits of a real type. */
SITE_FUNCTION int element_digits(int element) {
  switch (element) {
  case ELEMENT_E5M2: return 3;
  case ELEMENT_E4M3: return 4;
  case ELEMENT_BFLOAT16: return 8;
  case ELEMENT_HALF: return 11;
  case ELEMENT_FLOAT: return 24;
  case ELEMENT_DOUBLE: return 53;
  default: return 64;
  }
}

/* The exponent of its least normal number. */
SITE_FUNCTION int element_least_exponent(int element) {
  if (element == ELEMENT_E4M3) return -6;
  if (element == ELEMENT_HALF || element == ELEMENT_E5M2) return -14;
  return element == ELEMENT_FLOAT || element == ELEMENT_BFLOAT16 ? -126 : -1022;
}

/* On a CPU ldexp is a call, which costs more than all else that is done to a number. */
SITE_FUNCTION double power_of_two(int exponent) {
  return exponent < -1022 ? ldexp(1.0, exponent) : bits_double((uint64_t)(exponent + 1023) << 52);
}

/* A number near its largest. */
SITE_FUNCTION double element_largest(int element) {
  return element == ELEMENT_E4M3 ? 448 : 1.75 * power_of_two(1 - element_least_exponent(element));
}

SITE_FUNCTION int exponent_in(int element, double value) {
  const int own = (int)(double_bits(value) >> 52 & 0x7ff) - 1023,
            least = element_least_exponent(element);
  return own > least ? own : least;
}

/* One unit in the last place of a real. */
SITE_FUNCTION double element_step(int element, double value) {
  return power_of_two(exponent_in(element, value) + 1 - element_digits(element));
}

SITE_FUNCTION float e4m3_value(uint32_t bits) {
  return (bits & 0x7fU) == 0x7fU ? bits_float(0x7fc00000U)
                                 : 256 * half_value((bits & 0x80U) << 8 | (bits & 0x7fU) << 7);
}

SITE_FUNCTION double element_read(const void *array, int element, uint64_t index) {
  switch (element) {
  case ELEMENT_CHAR: return ((const signed char *)array)[index];
  case ELEMENT_SHORT: return ((const short *)array)[index];
  case ELEMENT_USHORT: return ((const unsigned short *)array)[index];
  case ELEMENT_INT: return ((const int32_t *)array)[index];
  case ELEMENT_UINT: return ((const uint32_t *)array)[index];
  case ELEMENT_LONG: return (double)((const int64_t *)array)[index];
  case ELEMENT_ULONG: return (double)((const uint64_t *)array)[index];
  case ELEMENT_HALF: return half_value(((const unsigned short *)array)[index]);
  case ELEMENT_BFLOAT16: return bits_float((uint32_t)((const unsigned short *)array)[index] << 16);
  case ELEMENT_FLOAT: return ((const float *)array)[index];
  case ELEMENT_DOUBLE: return ((const double *)array)[index];
  case ELEMENT_E4M3: return e4m3_value(((const unsigned char *)array)[index]);
  case ELEMENT_E5M2: return half_value((uint32_t)((const unsigned char *)array)[index] << 8);
#ifndef __CUDACC__
  case ELEMENT_LONG_DOUBLE: return (double)((const long double *)array)[index];
#endif
  default: return ((const unsigned char *)array)[index];
  }
}

/* How far apart two arrays are at an index, also where a double cannot hold their numbers. */
SITE_FUNCTION double element_distance(const void *a, const void *b, int element, uint64_t index) {
#ifndef __CUDACC__
  if (element == ELEMENT_LONG_DOUBLE)
    return (double)fabsl(((const long double *)a)[index] - ((const long double *)b)[index]);
#endif
  const double distance = fabs(element_read(a, element, index) - element_read(b, element, index));
  const bool is_long = element == ELEMENT_LONG || element == ELEMENT_ULONG;
  return is_long && ((const uint64_t *)a)[index] != ((const uint64_t *)b)[index]
             ? fmax(distance, 1.0)
             : distance;
}

/* Rounds to a real of 8 or 16 bits, ties to even. What is too large becomes infinite, or else NaN.
 */
SITE_FUNCTION uint32_t narrow_bits(int element, double value, int bits) {
  const int fraction_bits = element_digits(element) - 1, exponent = exponent_in(element, value);
  const uint32_t sign = (uint32_t)(double_bits(value) >> 63) << (bits - 1),
                 not_a_number = (1U << (bits - 1)) - 1;
  const uint32_t beyond =
      element == ELEMENT_E4M3 ? not_a_number : not_a_number >> fraction_bits << fraction_bits;
  if (isnan(value)) return not_a_number;
  if (exponent > 127) return sign | beyond;
  const uint32_t size = ((uint32_t)(exponent - element_least_exponent(element)) << fraction_bits) +
                        (uint32_t)rint(ldexp(fabs(value), fraction_bits - exponent));
  return sign | (size < beyond ? size : beyond);
}

/* Stores a number, rounded to nearest if the type is real, and else cut to a whole one. */
SITE_FUNCTION void element_write(void *array, int element, uint64_t index, double value) {
  const int64_t whole = fabs(value) < 9.2e18 ? (int64_t)value : 0;
  switch (element) {
  case ELEMENT_DOUBLE: ((double *)array)[index] = value; break;
  case ELEMENT_FLOAT: ((float *)array)[index] = (float)value; break;
  case ELEMENT_HALF:
  case ELEMENT_BFLOAT16:
    ((unsigned short *)array)[index] = (unsigned short)narrow_bits(element, value, 16);
    break;
  case ELEMENT_E4M3:
  case ELEMENT_E5M2:
    ((unsigned char *)array)[index] = (unsigned char)narrow_bits(element, value, 8);
    break;
#ifndef __CUDACC__
  case ELEMENT_LONG_DOUBLE: ((long double *)array)[index] = value; break;
#endif
  case ELEMENT_LONG:
  case ELEMENT_ULONG: ((int64_t *)array)[index] = whole; break;
  case ELEMENT_INT:
  case ELEMENT_UINT: ((uint32_t *)array)[index] = (uint32_t)whole; break;
  case ELEMENT_SHORT:
  case ELEMENT_USHORT: ((unsigned short *)array)[index] = (unsigned short)whole; break;
  default:
    ((unsigned char *)array)[index] = (unsigned char)(element == ELEMENT_BOOL ? whole & 1 : whole);
  }
}
