/* A case is a kernel with all that decides its speed: a key, less the device, as plain bytes. */
#pragma once

#include "core/types/key.h"
#include "kernels/fields/gauge.h"
#include "kernels/operation.h"
#include "kernels/site/stencil_arguments.h"

#define CASE_DEFAULTS                                                                              \
  COMMON_DEFAULTS ",dagger=0,fused=0,parity=one,part=whole,recon=12,scalars=host,sources=1,"       \
                  "spin=wilson,split=none"

/* There is no padding, and what does not apply is 0, so cases compare and hash as memory. */
struct operation_case {
  struct lattice lattice;
  uint8_t operation, precision, y_precision, spin, full, recon, dagger, fused;
  uint8_t later_sources; /* those of a batch, less one */
  uint8_t device_scalars;
  uint8_t split, part; /* as a stencil's constants */
  uint8_t unused[4];
};

/* Writes a case as three words. Every launch reads it back as those, and a processor stalls on a
 * load that spans several recent stores. */
static inline void case_assign(struct operation_case *to, struct operation_case c) {
  const uint64_t traits = (uint64_t)c.operation | (uint64_t)c.precision << 8 |
                          (uint64_t)c.y_precision << 16 | (uint64_t)c.spin << 24 |
                          (uint64_t)c.full << 32 | (uint64_t)c.recon << 40 |
                          (uint64_t)c.dagger << 48 | (uint64_t)c.fused << 56;
  const uint64_t form = (uint64_t)c.later_sources | (uint64_t)c.device_scalars << 8 |
                        (uint64_t)c.split << 16 | (uint64_t)c.part << 24;
  to->lattice = c.lattice;
  memcpy((char *)to + sizeof to->lattice, &traits, sizeof traits);
  memcpy((char *)to + sizeof to->lattice + sizeof traits, &form, sizeof form);
}

static inline uint32_t case_sources(const struct operation_case *c) {
  return c->later_sources + 1U;
}

/* Whether it has one source, with its scalars on the host. */
static inline bool case_is_plain(const struct operation_case *c) {
  return !c->later_sources && !c->device_scalars;
}

static inline const struct operation *case_operation(const struct operation_case *c) {
  return &operations[c->operation];
}

/* Of all sources together. */
static inline size_t case_sum_count(const struct operation_case *c) {
  return case_sources(c) * (size_t)case_operation(c)->sums;
}

/* Of one source. */
static inline uint32_t case_sites(const struct operation_case *c) {
  return lattice_half_volume(c->lattice) << c->full;
}

static inline int case_field_count(const struct operation_case *c) {
  return case_operation(c)->field_count - (case_operation(c)->link_count && !c->fused);
}

/* Fat links always have 18 reals. */
static inline int case_link_reals(const struct operation_case *c, int which) {
  return link_kind_of(case_operation(c), which) == LATUNE_FAT_LINKS ? 18 : c->recon;
}

extern const char *const part_names[STENCIL_PARTS];

/* The parts of a split stencil in their order, if it `overlaps` its work with the exchange or not.
 */
static inline int part_count(bool overlaps) { return 2 + overlaps; }
static inline enum stencil_part part_at(bool overlaps, int step) {
  return step && !overlaps ? PART_WHOLE : (enum stencil_part)(PART_PACK + step);
}

/* The sites that one side of direction mu sends of a source, and its bytes for all sources. Both
 * are 0 unless that direction is split. */
static inline uint32_t case_face_sites(const struct operation_case *c, int mu) {
  return (uint32_t)(c->split >> mu & 1) * (uint32_t)halo_depth(3 * c->spin) *
         lattice_plane_sites(c->lattice, mu);
}

static inline size_t case_face_bytes(const struct operation_case *c, int mu) {
  return storage_bytes(case_face_sites(c, mu), halo_words(3 * c->spin, c->precision),
                       (int)case_sources(c));
}

/* A buffer of halos has the two sides of each direction in turn. This is where one starts, or for
 * direction 4 and side 0 where they end. */
static inline size_t case_halo_offset(const struct operation_case *c, int mu, int side) {
  size_t offset = side ? case_face_bytes(c, mu) : 0;
  for (int nu = 0; nu < mu; nu++) offset += 2 * case_face_bytes(c, nu);
  return offset;
}

static inline size_t case_halo_bytes(const struct operation_case *c) {
  return case_halo_offset(c, 4, 0);
}

/* The shape of field number `field`, with no padding, on the even sites unless it is full. */
struct field_shape case_field_shape(const struct operation_case *c, int field);

/* Whether a kernel takes its accumulator in `y_precision` and the others in `precision`. */
static inline bool operation_mixes(const struct operation *operation, int precision,
                                   int y_precision) {
  return y_precision == precision || operation->flags & ANY_Y_PRECISION ||
         (operation->flags & HIGHER_Y_PRECISION && y_precision > precision);
}

/* The key of a case on a device, timed with a hot cache or a cold one, for an objective. */
latune_status case_key(const struct operation_case *c, const char *device, bool cold,
                       const char *objective, struct key *key);
