/* Comparing two arrays of numbers within a tolerance, where they are. */
#pragma once

#include "core/portable/element.h"

struct compare_outcome {
  uint64_t count; /* of the numbers that differ */
  uint64_t index; /* of one of them */
};

struct compare_arguments {
  const void *got, *expected;
  uint64_t count;
  double absolute, relative, least_size;
  struct compare_outcome *outcome;
  uint32_t items; /* each takes every `items`-th run of `run` numbers */
  uint32_t run;
  int element;
};

SITE_FUNCTION bool numbers_agree(const struct compare_arguments *arguments, double got,
                                 double expected) {
  if (got == expected || (isnan(got) && isnan(expected))) return true;
  return !isinf(expected) &&
         fabs(got - expected) <=
             arguments->absolute +
                 arguments->relative * fmax(fabs(expected), arguments->least_size);
}

SITE_FUNCTION void compare_item(const int *fixed, const struct compare_arguments *arguments,
                                uint32_t item) {
  (void)fixed;
  const uint64_t run = arguments->run, count = arguments->count;
  uint64_t differing = 0, index = 0;
  for (uint64_t first = item * run; first < count; first += arguments->items * run)
    for (uint64_t i = first; i < first + run && i < count; i++)
      if (!numbers_agree(arguments, element_read(arguments->got, arguments->element, i),
                         element_read(arguments->expected, arguments->element, i)) &&
          !differing++)
        index = i;
  if (!differing) return;
  atomic_add(&arguments->outcome->count, differing);
  arguments->outcome->index = index;
}

ITEM_KERNEL(compare_numbers, struct compare_arguments, compare_item)
