/* What kinds of number an array of reals holds. */
#pragma once

#include "core/portable/element.h"
#include "core/portable/pass.h"

struct survey {
  uint64_t largest; /* the bits of the largest finite size */
  uint64_t positive, negative, not_finite;
  uint64_t fractional; /* they are no multiples of the quantum */
  uint64_t strange;    /* they have sizes that only integers or addresses, read as reals, come to */
};

struct survey_arguments {
  const void *numbers;
  uint64_t count;
  double per_quantum;
  struct survey *survey;
  uint32_t items, run;
  int element;
};

SITE_FUNCTION void survey_item(const int *fixed, const struct survey_arguments *arguments,
                               uint32_t item) {
  (void)fixed;
  struct survey *all = arguments->survey, own = {0, 0, 0, 0, 0, 0};
  double largest = 0;
  FOR_EACH_OF_ITEM (i, item, arguments, arguments->count) {
    const double number = element_read(arguments->numbers, arguments->element, i),
                 size = fabs(number);
    const bool is_finite = !isnan(number) && !isinf(number);
    own.not_finite += !is_finite;
    own.strange += isnan(number) || (is_finite && size != 0 && (size < 1e-30 || size > 1e30));
    if (!is_finite) continue;
    own.positive += number > 0, own.negative += number < 0;
    own.fractional += size * arguments->per_quantum != floor(size * arguments->per_quantum);
    if (size > largest) largest = size;
  }
  atomic_max(&all->largest, double_bits(largest));
  if (own.positive) atomic_add(&all->positive, own.positive);
  if (own.negative) atomic_add(&all->negative, own.negative);
  if (own.not_finite) atomic_add(&all->not_finite, own.not_finite);
  if (own.fractional) atomic_add(&all->fractional, own.fractional);
  if (own.strange) atomic_add(&all->strange, own.strange);
}

PASS_KERNEL(survey_numbers, struct survey_arguments, survey_item)
