/* Where a hop's spinor and link are: in this rank's fields, or in the halos of a split lattice. The
 * choice is one of addresses, since the assembler moves no load across a branch. */
#pragma once

#include "kernels/site/face.h"
#include "kernels/site/link.h"
#include "kernels/site/position.h"

SITE_FUNCTION bool is_split(const int *fixed, int mu) { return FIXED(SPLIT) >> mu & 1; }

SITE_FUNCTION bool reads_halo(const int *fixed, int mu) {
  return is_split(fixed, mu) && FIXED(PART) != PART_INTERIOR;
}

struct neighbour {
  int mu;
  bool forwards;
  bool across;  /* an odd number of boundaries away */
  bool in_halo; /* at `halo_site`. Then `site` is the thread's own, which is in the cache. */
  uint32_t site, halo_site;
};

/* The site `hop` steps along mu, where `hop` is 1 or 3, forwards or backwards. */
SITE_FUNCTION struct neighbour neighbour_of(const int *fixed,
                                            const struct stencil_arguments *arguments,
                                            struct position from, int mu, int hop) {
  const int extent = (int)extent_of(fixed, arguments, mu) * (mu == 0 ? 2 : 1),
            start = (int)from.at[mu];
  const bool is_long = hop == 3 || hop == -3, laps = is_long && extent == 2;
  int end = start + (laps ? hop / 3 : hop);
  const bool wraps = hop > 0 ? end >= extent : end < 0;
  if (wraps) end += hop > 0 ? -extent : extent;
  const uint32_t site =
      from.site + (mu == 0 ? (uint32_t)((end >> 1) - (start >> 1))
                           : (uint32_t)(end - start) * step_of(fixed, arguments, mu));
  struct neighbour neighbour = {mu,   hop > 0, wraps != laps, reads_halo(fixed, mu) && wraps,
                                site, 0};
  if (!reads_halo(fixed, mu)) return neighbour;
  const uint32_t plane = !is_long ? 0 : (uint32_t)(hop > 0 ? end : extent - 1 - end);
  neighbour.halo_site = plane * halo_of(arguments, mu)->plane_sites.value +
                        index_in_plane(&arguments->geometry, mu, from.at);
  if (wraps) neighbour.site = from.site;
  return neighbour;
}

SITE_FUNCTION real factor(const struct stencil_arguments *arguments, int index) {
  return arguments->factors.WITH_REAL(as)[index];
}

/* For a link across the time boundary. Going backwards it is that of the rank behind. */
SITE_FUNCTION real boundary_factor(const int *fixed, const struct stencil_arguments *arguments,
                                   bool forwards) {
  return is_split(fixed, 3) && !forwards ? (real)halo_of(arguments, 3)->boundary
                                         : factor(arguments, FACTOR_BOUNDARY);
}

/* A link is read once and a spinor many times, so only links and the output stream past the caches.
 */
SITE_FUNCTION int spinor_path(const int *fixed) {
  return FIXED(STENCIL_PATH) == PATH_STREAMING ? PATH_READONLY : FIXED(STENCIL_PATH);
}

/* A thread that has more sources than are left works on the last one again, which keeps branches
 * from between its loads. */
SITE_FUNCTION uint32_t own_source(const struct stencil_arguments *arguments, uint32_t first,
                                  int own) {
  const uint32_t source = first + (uint32_t)own;
  return own && source >= arguments->sources ? arguments->sources - 1 : source;
}

/* What one side of a direction sends of a source, for a stencil whose sites have `count` numbers.
 */
SITE_FUNCTION struct records halo_spinors(const int *fixed, const struct halo *halo, uint32_t side,
                                          uint32_t source, int count) {
  const struct records first = {side ? halo->spinors[1] : halo->spinors[0], 0, 0,
                                (uint32_t)halo_depth(count) * halo->plane_sites.value};
  return source_records(
      first, first.stride / 4 * (uint32_t)halo_words(count, FIXED(STENCIL_PRECISION)), source);
}

/* The neighbour's spinor in a thread's source number `own`. Of one in the halo, only the first
 * halo_words count. */
SITE_FUNCTION void load_hop_spinor(const int *fixed, const struct stencil_arguments *arguments,
                                   struct position position, int own, struct neighbour neighbour,
                                   int count, uint32_t *words) {
  const uint32_t source = own_source(arguments, position.source, own);
  const int length = spinor_words(count, FIXED(STENCIL_PRECISION)),
            sent = halo_words(count, FIXED(STENCIL_PRECISION));
  struct records in = source_records(arguments->in, arguments->in_pitch, source), first = in;
  if (!reads_halo(fixed, neighbour.mu)) {
    load_record(&in, length, 0, neighbour.site, spinor_path(fixed), words);
    return;
  }
  if (neighbour.in_halo)
    first =
        halo_spinors(fixed, halo_of(arguments, neighbour.mu), !neighbour.forwards, source, count);
  load_record(&first, sent, 0, neighbour.in_halo ? neighbour.halo_site : neighbour.site,
              spinor_path(fixed), words);
  in.data += (uint64_t)in.stride * (uint32_t)sent;
  load_record(&in, length - sent, 0, neighbour.site, spinor_path(fixed), words + sent);
}

/* The link for a hop: the site's own going forwards, and going backwards the neighbour's, whose
 * adjoint is then applied. Gauge field 1 has the long links. */
SITE_FUNCTION void load_hop_link(const int *fixed, const struct stencil_arguments *arguments,
                                 int which, int recon, struct position position,
                                 struct neighbour neighbour, struct link *u) {
  if (neighbour.forwards || !reads_halo(fixed, neighbour.mu)) {
    load_link(neighbour.forwards ? &arguments->links[which].here : &arguments->links[which].there,
              recon, FIXED(STENCIL_PRECISION), neighbour.mu,
              neighbour.forwards ? position.site : neighbour.site, FIXED(STENCIL_PATH), u);
    return;
  }
  const struct halo *halo = halo_of(arguments, neighbour.mu);
  struct records from = arguments->links[which].there;
  if (neighbour.in_halo)
    from.data = halo->links[which], from.stride = (which ? 3 : 1) * halo->plane_sites.value;
  load_link(&from, recon, FIXED(STENCIL_PRECISION), neighbour.in_halo ? 0 : neighbour.mu,
            neighbour.in_halo ? neighbour.halo_site : neighbour.site, FIXED(STENCIL_PATH), u);
}
