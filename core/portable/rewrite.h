/* Making other data for a buffer from its own: a hard input, or one whose last digits have moved.
 */
#pragma once

#include "core/portable/element.h"
#include "core/portable/pass.h"
#include "core/portable/random.h"

enum manner {
  MANNER_OWN,
  MANNER_SIGNED,
  MANNER_NEGATIVE,
  MANNER_POSITIVE,
  MANNER_WIDE,
  MANNER_SPIKES,
  MANNER_SMALL,
  MANNER_OFFSET, /* far below zero, and close together */
  MANNER_GAPS,   /* with a long run of zeros */
  MANNER_FEW,    /* three of its own values, again and again */
  MANNER_WHOLE,  /* small multiples of a power of two, whose sums are exact in any order */
  MANNER_THIN,   /* mostly zeros, so that sums are short */
  MANNER_LARGE_INTEGERS,
  MANNER_BAND, /* words that are ordinary numbers in every format, and all different */
  MANNER_HUGE_BAND
};

struct rewrite_arguments {
  void *to;
  const void *own;
  uint64_t count, seed;
  uint64_t move_seed;     /* 0 to move nothing */
  double move_steps;      /* the most, in units in the last place; negative for the opposite move */
  double scale;           /* the largest size in its own data, or the bound on integers */
  double unit, multiples; /* of MANNER_WHOLE */
  double density;         /* the share of it, or of MANNER_THIN, that is not zero */
  double least, most;     /* its domain */
  uint32_t items, run;
  int element, manner;
  int is_gentle;    /* no number may grow or change its sign */
  int spares_whole; /* whole numbers are not moved */
};

/* Faults gather at the ends of an array, so some elements there are always kept. The others are the
 * same in every buffer, or their products would all be zero. */
SITE_FUNCTION bool is_kept(const struct rewrite_arguments *arguments, uint64_t index) {
  uint64_t state = index;
  return index < 64 || index + 64 >= arguments->count || random_unit(&state) < arguments->density;
}

/* 1 or -1 by the top bit. A branch on a random bit would be mispredicted every other time. */
SITE_FUNCTION double sign_from(uint64_t draw) { return 2 * (int)(draw >> 63) - 1; }

SITE_FUNCTION double hard_number(const struct rewrite_arguments *arguments, uint64_t index,
                                 double own, uint64_t *state) {
  const bool gentle = arguments->is_gentle;
  const double unit = 1 - random_unit(state), other = random_unit(state);
  const double size = gentle ? own : arguments->scale;
  const double signed_size = gentle ? size : size * sign_from(random_next(state));
  const int octaves = element_least_exponent(arguments->element) > -20 ? 4 : 10;
  const int digits = element_digits(arguments->element);
  const bool is_spike = index == 0 || index + 1 == arguments->count || other < 1.0 / 512;
  switch (arguments->manner) {
  case MANNER_SIGNED: return signed_size * unit;
  case MANNER_NEGATIVE: return -size * unit;
  case MANNER_POSITIVE: return size * unit;
  case MANNER_WIDE:
    return signed_size * (1 + unit) / 2 *
           power_of_two((int)(2 * octaves * other) - octaves * (gentle ? 2 : 1));
  case MANNER_SPIKES: return signed_size * (is_spike ? 64 + 64 * unit : unit) / (gentle ? 128 : 1);
  case MANNER_OFFSET:
    return -fmax(size, 1) * ((digits > 24 ? 2e6 : digits > 11 ? 2000 : 200) + unit);
  case MANNER_GAPS: return index * 3 / arguments->count == 1 ? 0 : size * unit;
  case MANNER_SMALL: return size * unit / 256;
  case MANNER_THIN: return is_kept(arguments, index) ? signed_size * unit : 0;
  default:
    if (!is_kept(arguments, index)) return 0;
    const double whole = ceil(unit * arguments->multiples) * arguments->unit;
    return gentle ? copysign(fmin(whole, floor(fabs(own) / arguments->unit) * arguments->unit), own)
                  : whole;
  }
}

SITE_FUNCTION double within_domain(const struct rewrite_arguments *arguments, double number,
                                   uint64_t *state) {
  if (number >= arguments->least && number <= arguments->most) return number;
  const double least =
      fmax(arguments->least, fmin(-arguments->scale, arguments->most - arguments->scale));
  const double most =
      fmin(arguments->most, fmax(arguments->scale, arguments->least + arguments->scale));
  const double inside = least + (most - least) * (1 + 14 * random_unit(state)) / 16;
  const double whole = rint(inside / arguments->unit) * arguments->unit;
  return arguments->manner == MANNER_WHOLE && whole >= least && whole <= most ? whole : inside;
}

/* Nothing moves past the largest size in the data, which may be the edge of what the kernel takes.
 */
SITE_FUNCTION bool leaves_range(const struct rewrite_arguments *arguments, double number,
                                double step) {
  return number + step < arguments->least || number + step > arguments->most ||
         (fabs(number) <= arguments->scale && fabs(number + step) > arguments->scale);
}

/* A wide move has an opposite, so a number takes both or neither. */
SITE_FUNCTION void move_last_digit(const struct rewrite_arguments *arguments, uint64_t index) {
  const int element = arguments->element;
  const double number = element_read(arguments->to, element, index);
  if (number == 0 || isnan(number) || isinf(number) ||
      (arguments->spares_whole && number == floor(number)))
    return;
  const uint64_t lot =
      arguments->manner == MANNER_FEW ? double_bits(number) : index; /* ties stay */
  const uint64_t draw = scramble(arguments->move_seed + lot);
  const double steps =
      copysign((double)(1 + draw % (uint64_t)fabs(arguments->move_steps)), arguments->move_steps);
  const double step = sign_from(draw) * steps * element_step(element, number);
  if (leaves_range(arguments, number, step) ||
      (fabs(arguments->move_steps) > 1 && leaves_range(arguments, number, -step)))
    return;
#ifndef __CUDACC__
  if (element == ELEMENT_LONG_DOUBLE) {
    ((long double *)arguments->to)[index] += step;
    return;
  }
#endif
  element_write(arguments->to, element, index, number + step);
}

/* For MANNER_OWN the buffer holds its own data already. Infinities, as in a mask, always stay. */
SITE_FUNCTION void rewrite_item(const int *fixed, const struct rewrite_arguments *arguments,
                                uint32_t item) {
  (void)fixed;
  const int manner = arguments->manner, element = arguments->element;
  FOR_EACH_OF_ITEM (i, item, arguments, arguments->count) {
    uint64_t state = arguments->seed + i * 0x9e3779b97f4a7c15ULL * 4;
    if (manner == MANNER_BAND || manner == MANNER_HUGE_BAND) {
      const uint32_t bits = (uint32_t)random_next(&state);
      ((uint32_t *)arguments->to)[i] =
          manner == MANNER_BAND ? 0x3f000000U | bits >> 9 : 0x7b7b7b7bU ^ (bits & 0x80008000U);
    } else if (manner == MANNER_LARGE_INTEGERS) {
      element_write(arguments->to, element, i, random_unit(&state) * arguments->scale);
    } else if (manner == MANNER_FEW) {
      const uint64_t from = scramble(arguments->seed + random_next(&state) % 3) % arguments->count;
      const double own = element_read(arguments->own, element, i),
                   other = element_read(arguments->own, element, from);
      element_write(arguments->to, element, i,
                    isinf(own + other) || isnan(own + other) ? own : other);
    } else if (manner != MANNER_OWN) {
      const double own = element_read(arguments->own, element, i),
                   largest = element_largest(element);
      const double hard = within_domain(arguments, hard_number(arguments, i, own, &state), &state);
      const double stored = fabs(hard) <= largest ? hard : fmax(fmin(hard, largest), -largest);
      element_write(arguments->to, element, i, isinf(own) || isnan(own) ? own : stored);
    }
    if (arguments->move_seed) move_last_digit(arguments, i);
  }
}

PASS_KERNEL(rewrite_numbers, struct rewrite_arguments, rewrite_item)
