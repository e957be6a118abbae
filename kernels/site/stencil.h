/* The loops around the stencils' formulas: over a whole lattice, or over a part of a split one. */
#pragma once

#include "kernels/site/hop.h"

SITE_FUNCTION void store_result(const int *fixed, const struct stencil_arguments *arguments,
                                struct position position, int own, int count, cplx *values) {
  const uint32_t site = position.site, source = position.source + (uint32_t)own;
  if (own && source >= arguments->sources) return;
  const int precision = FIXED(STENCIL_PRECISION), length = spinor_words(count, precision);
  const int path =
      FIXED(STENCIL_PATH) == PATH_STREAMING ? PATH_STREAMING : PATH_PLAIN; /* x may be out */
  uint32_t words[MAX_RECORD_WORDS] = {0};
  if (arguments->x.data) {
    const struct records x = source_records(arguments->x, arguments->x_pitch, source);
    load_record(&x, length, 0, site, path, words);
    UNROLL
    for (int i = 0; i < count; i++)
      values[i] = plus_scaled(decode_spinor(words, precision, count, i),
                              factor(arguments, FACTOR_K), values[i]);
  }
  encode_spinor(values, precision, count, words);
  const struct records out = source_records(arguments->out, arguments->out_pitch, source);
  store_record(&out, length, 0, site, path, words);
}

/* Adds hop number `index` to the sums of a thread's sources, which follow one another. */
typedef void stencil_hop(const int *fixed, const struct stencil_arguments *arguments,
                         struct position position, int index, cplx *sums);

/* Turns a site's words into the halo_words that a hop along mu needs of it. */
typedef void stencil_packing(const int *fixed, const struct stencil_arguments *arguments, int mu,
                             bool forwards, uint32_t *words);

SITE_FUNCTION void travel_whole(const int *fixed, const struct stencil_arguments *arguments, int mu,
                                bool forwards,
                                uint32_t *words) { /* NOLINT(readability-non-const-parameter) */
  (void)fixed, (void)arguments, (void)mu, (void)forwards, (void)words;
}

/* A site of a face. The items of the faces go by direction, side, plane and number in the plane. */
struct face_item {
  int mu;
  uint32_t side, halo_site, coordinate, site;
};

SITE_FUNCTION struct face_item face_item_of(const int *fixed,
                                            const struct stencil_arguments *arguments,
                                            uint32_t item, int count, uint32_t parity) {
  struct face_item found = {-1, 0, 0, 0, 0};
  UNROLL
  for (int mu = 0; mu < 4; mu++) {
    if (!is_split(fixed, mu)) continue;
    const struct divisor plane_sites = halo_of(arguments, mu)->plane_sites;
    const uint32_t side_items = (uint32_t)halo_depth(count) * plane_sites.value;
    if (found.mu < 0 && (item < 2 * side_items || FIXED(SPLIT) >> mu == 1)) {
      found.mu = mu, found.side = item >= side_items;
      found.halo_site = item - found.side * side_items;
      const uint32_t plane = halo_depth(count) > 1 ? quotient(found.halo_site, plane_sites) : 0;
      found.coordinate = plane_coordinate(&arguments->geometry, mu, found.side, plane);
      found.site = site_in_plane(&arguments->geometry, mu, found.coordinate,
                                 found.halo_site - plane * plane_sites.value, parity);
    }
    item -= 2 * side_items;
  }
  return found;
}

/* The low side's planes are what the rank behind reaches by hopping forwards. */
SITE_FUNCTION void pack_item(const int *fixed, const struct stencil_arguments *arguments,
                             uint32_t item, uint32_t first_source, int count,
                             stencil_packing *pack) {
  const int precision = FIXED(STENCIL_PRECISION);
  const struct face_item found = face_item_of(fixed, arguments, item, count, !arguments->parity);
  UNROLL
  for (int own = 0; own < FIXED(THREAD_SOURCES); own++) {
    const uint32_t source = own_source(arguments, first_source, own);
    const struct records in = source_records(arguments->in, arguments->in_pitch, source),
                         sent = halo_spinors(fixed, halo_of(arguments, found.mu), found.side,
                                             source, count);
    uint32_t words[MAX_RECORD_WORDS] = {0};
    load_record(&in, spinor_words(count, precision), 0, found.site, spinor_path(fixed), words);
    UNROLL
    for (int mu = 0; mu < 4; mu++) /* the formulas need a constant direction */
      if (is_split(fixed, mu) && found.mu == mu) pack(fixed, arguments, mu, !found.side, words);
    store_record(&sent, halo_words(count, precision), 0, found.halo_site, PATH_PLAIN, words);
  }
}

/* Whether a site has a hop into the halo of a direction from `first` on. */
SITE_FUNCTION bool touches_halo(const int *fixed, const struct stencil_arguments *arguments,
                                struct position position, int first, int count) {
  const uint32_t depth = (uint32_t)halo_depth(count);
  bool touches = false;
  UNROLL
  for (int mu = 0; mu < 4; mu++)
    touches |= is_split(fixed, mu) && mu >= first &&
               (position.at[mu] < depth ||
                position.at[mu] + depth >= true_extent(&arguments->geometry, mu));
  return touches;
}

/* Returns false if the item's site is another item's, or another part's. One in several faces
 * belongs to the last direction's, whose loads coalesce best, and there to the low side. */
SITE_FUNCTION bool find_position(const int *fixed, const struct stencil_arguments *arguments,
                                 uint32_t item, uint32_t source, int count,
                                 struct position *position) {
  if (FIXED(PART) != PART_BOUNDARY) {
    *position = position_of(fixed, arguments, item, source);
    return FIXED(PART) != PART_INTERIOR || !touches_halo(fixed, arguments, *position, 0, count);
  }
  const struct face_item found = face_item_of(fixed, arguments, item, count, arguments->parity);
  *position = position_of(fixed, arguments, found.site, source);
  return !(found.side && found.coordinate < (uint32_t)halo_depth(count)) &&
         !touches_halo(fixed, arguments, *position, found.mu + 1, count);
}

/* The one body of the stencils, for a site of `count` numbers that has `hops` hops. One thread adds
 * all hops of a site in one order, so a split changes no bit. */
SITE_FUNCTION void stencil_item(const int *fixed, const struct stencil_arguments *arguments,
                                uint32_t item, int count, int hops, stencil_hop *hop,
                                stencil_packing *pack) {
  uint32_t source;
  struct position position;
  if (!deal_item(fixed, arguments, &item, &source)) return;
  if (FIXED(PART) == PART_PACK) {
    pack_item(fixed, arguments, item, source, count, pack);
    return;
  }
  if (!find_position(fixed, arguments, item, source, count, &position)) return;
  cplx sums[FIXED_BOUND(THREAD_SOURCES, MAX_THREAD_SOURCES) * MAX_SITE_VALUES] = {{0, 0}},
                                                              *sum = sums;
  UNROLL
  for (int index = 0; index < hops; index++) hop(fixed, arguments, position, index, sums);
  UNROLL
  for (int own = 0; own < FIXED(THREAD_SOURCES); own++, sum += count)
    store_result(fixed, arguments, position, own, count, sum);
}
