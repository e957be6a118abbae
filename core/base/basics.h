/* Small helpers that every layer uses. */
#pragma once

#include "core/base/error.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Points `pointer` at `count` zeroed elements, and evaluates to a status. */
#define NEW(pointer, count)                                                                        \
  ALLOCATED((pointer) = calloc(MAX((size_t)(count), 1), sizeof *(pointer)))

/* Makes room for element `count` of an array that only this macro has allocated, and zeroes it. */
#define GROW(array, count) array_grow(&(array), count, sizeof *(array))

static inline latune_status array_grow(void *array_address, size_t count, size_t element_bytes) {
  char *array;
  memcpy(&array, array_address, sizeof array);
  if ((count & (count - 1)) == 0) { /* the capacity is the next power of two */
    TRY(ALLOCATED(array = reallocarray(array, MAX(2 * count, 1), element_bytes)));
    memcpy(array_address, &array, sizeof array);
  }
  memset(array + count * element_bytes, 0, element_bytes);
  return LATUNE_OK;
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

/* Seconds on a clock that never steps. */
static inline double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* FNV-1a. These hashes are stored in databases, so the function must not change. */
#define HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t bytes) {
  const unsigned char *byte = (const unsigned char *)data;
  /* The analyzer takes all bytes of a number but its first for unset. */
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult) */
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ byte[i]) * UINT64_C(0x100000001b3);
  return hash;
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
  return hash_bytes(hash, text, strlen(text) + 1);
}
