/* Comparing two arrays of numbers where they are, or measuring how far one has moved from the
 * other. */
#pragma once

#include "core/portable/element.h"
#include "core/portable/pass.h"

/* One element may stay put by chance, so so many neighbours share their noise. */
enum { NEIGHBOURS = 32 };

struct compare_outcome {
  uint64_t count; /* of the numbers that are too far off, or that have moved */
  uint64_t index; /* the complement of that of an early one of those */
  uint64_t worst; /* the bits of the largest distance: over what is allowed, unless this measures */
  uint64_t
      gross; /* how many have moved by more than `relative`; or else are off by half their size */
};

/* A number may be off by `absolute + relative * max(its size, least_size)`, or else by `steps`
 * units in its last place and `noise_multiple` times its neighbours' noise. */
struct compare_arguments {
  const void *got, *expected;
  double *noise; /* for each NEIGHBOURS; may be NULL, unless this measures */
  uint64_t count;
  double absolute, relative, least_size, steps, noise_multiple;
  struct compare_outcome *outcome;
  uint32_t items, run;
  int element, measures;
  const void *opposite; /* what the opposite move gave, so that only their sum counts; or NULL */
};

SITE_FUNCTION void compare_one(const struct compare_arguments *arguments, uint64_t i, double *noise,
                               double *worst, struct compare_outcome *own) {
  const int element = arguments->element;
  const double got = element_read(arguments->got, element, i),
               expected = element_read(arguments->expected, element, i);
  double distance = element_distance(arguments->got, arguments->expected, element, i);
  if (arguments->opposite)
    distance = fabs((got - expected) + (element_read(arguments->opposite, element, i) - expected));
  if (distance == 0 || (isnan(got) && isnan(expected)) || (isinf(got) && got == expected)) return;
  const bool is_finite = !isnan(distance) && !isinf(distance);
  if (arguments->measures) {
    if (!is_finite) return;
    *noise = fmax(*noise, distance);
    own->gross += distance > arguments->relative * fabs(expected);
  } else {
    const double stated =
        arguments->absolute + arguments->relative * fmax(fabs(expected), arguments->least_size);
    const double measured =
        arguments->steps * element_step(element, expected) + arguments->noise_multiple * *noise;
    own->gross += distance > fmax(stated, fabs(expected) / 2 +
                                              arguments->steps * element_step(element, expected));
    distance = is_finite ? distance / fmax(stated, measured) : bits_double(0x7ff0000000000000ULL);
  }
  if (distance > *worst) *worst = distance, own->index = i;
  own->count += arguments->measures || distance > 1;
}

SITE_FUNCTION void compare_item(const int *fixed, const struct compare_arguments *arguments,
                                uint32_t item) {
  (void)fixed;
  const uint64_t count = arguments->count, groups = (count + NEIGHBOURS - 1) / NEIGHBOURS;
  struct compare_outcome own = {0, 0, 0, 0};
  double worst = 0;
  FOR_EACH_OF_ITEM (group, item, arguments, groups) {
    double noise = arguments->noise ? arguments->noise[group] : 0;
    for (uint64_t i = group * NEIGHBOURS; i < (group + 1) * NEIGHBOURS && i < count; i++)
      compare_one(arguments, i, &noise, &worst, &own);
    if (arguments->measures && arguments->noise) arguments->noise[group] = noise;
  }
  atomic_max(&arguments->outcome->worst, double_bits(worst));
  if (own.gross) atomic_add(&arguments->outcome->gross, own.gross);
  if (!own.count) return;
  atomic_add(&arguments->outcome->count, own.count);
  atomic_max(&arguments->outcome->index, ~own.index);
}

PASS_KERNEL(compare_numbers, struct compare_arguments, compare_item)
