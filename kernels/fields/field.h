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

struct latune_field {
  struct device *device;
  struct field_shape shape;
  struct storage storage;      /* a block for each parity */
  struct latune_field *halves; /* a full field's views of its even and odd sites */
  bool is_view;
};

/* Complex numbers at a site, and blocks of sites. */
static inline int field_values(const struct field_shape *shape) { return 3 * (int)shape->spin; }
static inline int field_blocks(const struct field_shape *shape) {
  return shape->parity == LATUNE_FULL ? 2 : 1;
}

/* Checks each member of a shape. */
latune_status field_shape_check(const struct field_shape *shape);

/* The device memory of a field with a valid shape. */
size_t field_bytes(const struct field_shape *shape);

/* Creates a zeroed field, or one over `memory` if that is not NULL. */
latune_status field_create(struct device *device, const struct field_shape *shape, void *memory,
                           struct latune_field **field);

/* Frees a field and its views. NULL and views are ignored. */
void field_destroy(struct latune_field *field);

/* Host arrays are [t][z][y][x][spin][colour][re, im] over the sites that the field covers, so for
 * one parity the x index is x / 2. Both calls wait. */
latune_status field_upload(struct latune_field *field, const void *host,
                           latune_precision precision);
latune_status field_download(const struct latune_field *field, void *host,
                             latune_precision precision);

/* Queues a fill with numbers in [-1, 1). A seed gives a site the same numbers, up to rounding, in
 * every precision, with any padding and on every device. */
latune_status field_randomize(struct latune_field *field, uint64_t seed);

/* The program behind field_randomize. */
struct program field_random_program(const struct field_shape *shape);

/* "double", "single" or "half"; "wilson" or "staggered". NULL for another precision. */
const char *precision_name(latune_precision precision);
const char *spin_name(latune_spin spin);
