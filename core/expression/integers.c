/* Arithmetic on integers: C's wraps at 64 bits, and Python's is exact or fails. */
#include "core/expression/tree.h"

enum { WIDE_BITS = 128 };

/* Each of these returns whether the result overflows. */
static bool multiply(wide_integer a, wide_integer b, wide_integer *product) {
  if (!fits_64_bits(a) || !fits_64_bits(b)) {
    /* Some compilers lack the library function behind the signed check. */
    const bool is_negative = (a < 0) != (b < 0);
    unsigned __int128 size;
    if (__builtin_mul_overflow(a < 0 ? -(unsigned __int128)a : (unsigned __int128)a,
                               b < 0 ? -(unsigned __int128)b : (unsigned __int128)b, &size) ||
        size >> (WIDE_BITS - 1))
      return true;
    *product = is_negative ? -(wide_integer)size : (wide_integer)size;
    return false;
  }
  *product = a * b;
  return false;
}

static bool power(wide_integer base, wide_integer exponent, wide_integer *product) {
  for (*product = 1; exponent; exponent >>= 1)
    if ((exponent & 1 && multiply(*product, base, product)) ||
        (exponent > 1 && multiply(base, base, &base)))
      return true;
  return false;
}

/* Python rounds a quotient down, and C towards zero. */
static bool divide(wide_integer a, wide_integer b, bool rounds_down, bool for_remainder,
                   wide_integer *result) {
  *result = 0;
  if (b == 0 || b == -1) return !for_remainder && multiply(a, b, result);
  const wide_integer quotient =
                         fits_64_bits(a) && fits_64_bits(b) ? (int64_t)a / (int64_t)b : a / b,
                     remainder = a - quotient * b;
  const bool lower = rounds_down && remainder && (a < 0) != (b < 0);
  *result = for_remainder ? remainder + (lower ? b : 0) : quotient - lower;
  return false;
}

static bool calculate(enum operator_kind operation, wide_integer a, wide_integer b,
                      bool rounds_down, wide_integer *result) {
  __int128 value;
  bool overflows = false;
  switch (operation) {
  case OP_BIT_OR: value = a | b; break;
  case OP_BIT_XOR: value = a ^ b; break;
  case OP_BIT_AND: value = a & b; break;
  case OP_SHIFT_RIGHT: value = a >> MIN(b, WIDE_BITS - 1); break;
  case OP_ADD: overflows = __builtin_add_overflow(a, b, &value); break;
  case OP_SUBTRACT: overflows = __builtin_sub_overflow(a, b, &value); break;
  case OP_SHIFT_LEFT: return power(2, a ? b : 0, result) || multiply(a, *result, result);
  case OP_MULTIPLY: return multiply(a, b, result);
  case OP_POWER: return power(a, b, result);
  default: return divide(a, b, rounds_down, operation == OP_REMAINDER, result);
  }
  *result = value;
  return overflows;
}

static int64_t wrapping_power(uint64_t base, uint64_t exponent) {
  uint64_t product = 1;
  for (; exponent; exponent >>= 1, base *= base)
    if (exponent & 1) product *= base;
  return (int64_t)product;
}

latune_status integers_apply(enum dialect dialect, enum operator_kind operation, wide_integer a,
                             wide_integer b, wide_integer *result) {
  const bool shifts = operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT;
  if (dialect == DIALECT_C) {
    /* Only a power of two such integers can outgrow 128 bits. */
    if (operation == OP_POWER)
      *result = wrapping_power((uint64_t)a, (uint64_t)b);
    else
      calculate(operation, (int64_t)a, (int64_t)(shifts ? b & 63 : b), operation == OP_FLOOR_DIVIDE,
                result);
    *result = (int64_t)*result;
    return LATUNE_OK;
  }
  if (shifts && b < 0) return FAIL(LATUNE_ERROR_ARGUMENT, "it shifts by a negative count");
  if (!calculate(operation, a, b, true, result)) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "an integer needs more than %d bits, which is the limit; use a real, as in 2.0**N",
              WIDE_BITS);
}
