/* Spinor fields. */
#pragma once

#include "kernels/fields/lattice.h"
#include "kernels/fields/storage.h"

struct field_shape {
  struct lattice lattice;
  latune_precision precision;
  latune_spin spin;
  latune_parity parity;
  uint32_t padding; /* unused sites after each row; a multiple of 4 */
};

/* A batch has several sources of one shape. Its storage reaches from the first to the end of the
 * last, so that of one parity's view has the other parity in its gaps. */
struct latune_field {
  struct device *device;
  struct field_shape shape;
  struct storage storage;       /* a block for each parity */
  uint32_t sources, pitch;      /* the pitch is in vectors */
  struct latune_field *halves;  /* a full field's views of its even and odd sites */
  struct latune_field *singles; /* a batch's views of its sources */
  bool is_view;
};

/* A source of a batch. Any other field is its own source 0. */
static inline struct latune_field *field_source(const struct latune_field *field, uint32_t source) {
  return field->singles ? &field->singles[source] : (struct latune_field *)field;
}

/* Complex numbers at a site, and blocks of sites. */
static inline int field_values(const struct field_shape *shape) { return 3 * (int)shape->spin; }
static inline int field_blocks(const struct field_shape *shape) {
  return shape->parity == LATUNE_FULL ? 2 : 1;
}

/* Checks each member of a shape. */
latune_status field_shape_check(const struct field_shape *shape);

/* The device memory of a field with a valid shape. */
size_t field_bytes(const struct field_shape *shape);

/* Creates a zeroed field or batch, or one over `memory` if that is not NULL. */
latune_status field_create(struct device *device, const struct field_shape *shape, uint32_t sources,
                           void *memory, struct latune_field **field);

/* Frees a field and its views. NULL and views are ignored. */
void field_destroy(struct latune_field *field);

/* Queues a fill with numbers in [-1, 1). A seed gives a site the same numbers, up to rounding, in
 * every precision, with any padding, on every device and however the lattice is split. Source s
 * gets seed + s. */
latune_status field_randomize_part(struct latune_field *field, struct place place, uint64_t seed);

static inline latune_status field_randomize(struct latune_field *field, uint64_t seed) {
  return field_randomize_part(field, (struct place){0}, seed);
}

/* The program behind field_randomize. */
struct program field_random_program(const struct field_shape *shape);

/* "double", "single" or "half"; "wilson" or "staggered". NULL for another precision. */
const char *precision_name(latune_precision precision);
const char *spin_name(latune_spin spin);
