/* The types of the numbers in a user's buffers, and reading any of them as a double. */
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
  ELEMENT_DOUBLE
};

/* The bits go into a float's places, and the product makes up for the other exponent bias. */
SITE_FUNCTION float half_value(uint32_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16, rest = (bits & 0x7fffU) << 13;
  if ((bits & 0x7c00U) == 0x7c00U) return bits_float(sign | 0x7f800000U | rest);
  return bits_float(sign | rest) * 5.192296858534828e33F;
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
  default: return ((const unsigned char *)array)[index];
  }
}
