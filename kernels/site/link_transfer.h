/* Converts between a piece of a caller's array, whose links include all their factors, and a gauge
 * field. */
#pragma once

#include "kernels/site/array.h"
#include "kernels/site/link.h"

#define LINK_TRANSFER_CONSTANTS(X)                                                                 \
  X(PRECISION)                                                                                     \
  X(RECON)
#ifndef __CUDACC__
enum { LINK_TRANSFER_CONSTANTS(CONSTANT_INDEX) };
#endif

/* What is learnt of the links on their way in. Each is the largest over the links, and the bits of
 * reals that are not negative rise with them. */
struct link_findings {
  uint64_t largest_number;    /* as the bits of a double */
  uint64_t finer_than_single; /* 1 if some number is no float */
  /* Each has the bits of an error as a float, above the complement of 4 * lexical site + mu. */
  uint64_t worst_round_trip, farthest_from_group;
};

enum link_action { LINKS_SURVEYED = 1, LINKS_STORED = 2, LINKS_LOADED = 4 };
enum { ALL_DIRECTIONS = 4 };

struct link_transfer_arguments {
  struct records parities[2];
  struct array_piece piece;
  struct link_findings *findings;
  double scales[4], boundary;
  uint32_t items, actions, is_long;
  uint32_t direction; /* of the array's links, or ALL_DIRECTIONS at each site */
};

/* A link over what is stored for it. */
SITE_FUNCTION double link_factor(const int *fixed, const struct link_transfer_arguments *arguments,
                                 const uint32_t *at, uint32_t mu) {
  const uint32_t crossings = (at[3] + (arguments->is_long ? 3 : 1)) / arguments->piece.extent[3];
  if (mu == 3) return arguments->scales[3] * (crossings & 1 ? arguments->boundary : 1);
  const uint32_t phase = at[3] + (mu > 0 ? at[0] : 0) + (mu > 1 ? at[1] : 0);
  return arguments->scales[mu] * (arguments->is_long && FIXED(RECON) != 18 && phase & 1 ? -1 : 1);
}

/* How far a link is from what its words give back. Only a number that is not finite is lost in 18
 * reals. */
SITE_FUNCTION double link_error(const int *fixed, const link_matrix *u, const uint32_t *words) {
  const double infinity = bits_double(0x7ffULL << 52);
  const double most =
      FIXED(PRECISION) == DOUBLE_BYTES ? 1.7976931348623157e308 : 3.4028234663852886e38;
  struct link stored = {0};
  decode_link(words, FIXED(RECON), FIXED(PRECISION), &stored);
  const link_matrix back = matrix_of(&stored, FIXED(RECON));
  double square = 0;
  UNROLL
  for (int i = 0; i < 9; i++) {
    const cplx given = u->at[i / 3][i % 3];
    const double own = FIXED(RECON) == 18 ? 0 : plus_square(0, minus(back.at[i / 3][i % 3], given));
    square = fabs(given.re) <= most && fabs(given.im) <= most && own <= most ? fmax(square, own)
                                                                             : infinity;
  }
  return sqrt(square);
}

/* How far a link is from SU(3), whose first two rows are orthonormal and give the third. */
SITE_FUNCTION double group_error(const link_matrix *u) {
  link_matrix completed = *u;
  cplx overlap = make_cplx(0, 0);
  double first = -1, second = -1, square = 0;
  complete_third_row(&completed);
  UNROLL
  for (int i = 0; i < 3; i++) {
    first = plus_square(first, u->at[0][i]), second = plus_square(second, u->at[1][i]);
    overlap = plus_product(overlap, conjugate(u->at[0][i]), u->at[1][i]);
    square = fmax(square, plus_square(0, minus(completed.at[2][i], u->at[2][i])));
  }
  return fmax(sqrt(fmax(square, plus_square(0, overlap))), fmax(fabs(first), fabs(second)) / 2);
}

SITE_FUNCTION void survey_link(const struct link_transfer_arguments *arguments, const uint32_t *at,
                               uint32_t mu, uint64_t offset, double round_trip, double from_group) {
  const struct array_piece *piece = &arguments->piece;
  struct link_findings *findings = arguments->findings;
  double largest = 0;
  bool finer = false;
  UNROLL
  for (uint32_t i = 0; i < 18; i++) {
    const double number = array_read(piece->data, piece->is_double, offset + i);
    largest = fmax(largest, fabs(number));
    finer |= number != (double)(float)number;
  }
  const uint32_t site =
      at[0] + piece->extent[0] * (at[1] + piece->extent[1] * (at[2] + piece->extent[2] * at[3]));
  const uint32_t link = 4 * site + mu;
  atomic_max(&findings->largest_number, double_bits(largest));
  atomic_max(&findings->finer_than_single, finer);
  atomic_max(&findings->worst_round_trip, (uint64_t)float_bits((float)round_trip) << 32 | ~link);
  atomic_max(&findings->farthest_from_group, (uint64_t)float_bits((float)from_group) << 32 | ~link);
}

SITE_FUNCTION void transfer_link(const int *fixed, const struct link_transfer_arguments *arguments,
                                 uint32_t item) {
  const struct array_piece *piece = &arguments->piece;
  const bool all = arguments->direction == ALL_DIRECTIONS;
  const uint32_t index = piece->first + item, mu = all ? index % 4 : arguments->direction;
  const struct array_site place = array_site_at(piece, all ? index / 4 : index);
  const struct records *records = &arguments->parities[place.parity];
  const double factor = link_factor(fixed, arguments, place.at, mu);
  uint64_t at = (uint64_t)item * 18;
  link_matrix u;
  if (arguments->actions & LINKS_LOADED) {
    struct link stored = {0};
    load_link(records, FIXED(RECON), FIXED(PRECISION), (int)mu, place.site, PATH_PLAIN, &stored);
    u = matrix_of(&stored, FIXED(RECON));
    UNROLL
    for (int i = 0; i < 9; i++, at += 2) {
      array_write(piece->data, piece->is_double, at, factor * u.at[i / 3][i % 3].re);
      array_write(piece->data, piece->is_double, at + 1, factor * u.at[i / 3][i % 3].im);
    }
    return;
  }
  uint32_t words[MAX_LINK_WORDS] = {0};
  UNROLL
  for (int i = 0; i < 9; i++, at += 2)
    u.at[i / 3][i % 3] = make_cplx(array_read(piece->data, piece->is_double, at) / factor,
                                   array_read(piece->data, piece->is_double, at + 1) / factor);
  encode_link(&u, FIXED(RECON), FIXED(PRECISION), words);
  if (arguments->actions & LINKS_SURVEYED)
    survey_link(arguments, place.at, mu, (uint64_t)item * 18, link_error(fixed, &u, words),
                FIXED(RECON) == 8 ? group_error(&u) : 0);
  if (arguments->actions & LINKS_STORED)
    store_record(records, link_words(FIXED(RECON), FIXED(PRECISION)), mu, place.site, PATH_PLAIN,
                 words);
}

ITEM_KERNEL(link_transfer, struct link_transfer_arguments, transfer_link)
