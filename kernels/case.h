/* A case is a kernel with all that decides its speed: a key, less the device, as plain bytes. */
#pragma once

#include "core/gauge.h"
#include "core/key.h"
#include "kernels/kernel.h"

/* There is no padding, and what does not apply is 0, so cases compare and hash as memory. */
struct kernel_case {
  struct lattice lattice;
  uint8_t kernel, precision, y_precision, spin, full, recon, dagger, fused;
};

/* Writes a case as two words. Every launch reads it back as those, and a processor stalls on a load
 * that spans several recent stores. */
static inline void case_assign(struct kernel_case *to, struct kernel_case c) {
  const uint64_t traits = (uint64_t)c.kernel | (uint64_t)c.precision << 8 |
                          (uint64_t)c.y_precision << 16 | (uint64_t)c.spin << 24 |
                          (uint64_t)c.full << 32 | (uint64_t)c.recon << 40 |
                          (uint64_t)c.dagger << 48 | (uint64_t)c.fused << 56;
  to->lattice = c.lattice;
  memcpy((char *)to + sizeof to->lattice, &traits, sizeof traits);
}

static inline const struct kernel *case_kernel(const struct kernel_case *c) {
  return &kernels[c->kernel];
}

static inline uint32_t case_sites(const struct kernel_case *c) {
  return lattice_half_volume(c->lattice) << c->full;
}

static inline int case_field_count(const struct kernel_case *c) {
  return case_kernel(c)->field_count - (case_kernel(c)->link_count && !c->fused);
}

/* Fat links always have 18 reals. */
static inline int case_link_reals(const struct kernel_case *c, int which) {
  return link_kind_of(case_kernel(c), which) == LATUNE_FAT_LINKS ? 18 : c->recon;
}

/* The shape of field number `field`, with no padding, on the even sites unless it is full. */
struct field_shape case_field_shape(const struct kernel_case *c, int field);

/* Whether a kernel takes its second field in `y_precision` and the others in `precision`. */
static inline bool kernel_mixes(const struct kernel *kernel, int precision, int y_precision) {
  return y_precision == precision || kernel->flags & ANY_Y_PRECISION ||
         (kernel->flags & HIGHER_Y_PRECISION && y_precision > precision);
}

/* The key of a case on a device, timed with a hot cache or a cold one. */
latune_status case_key(const struct kernel_case *c, const char *device, bool cold, struct key *key);
