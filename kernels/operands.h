/* Checks on the fields of a call. The tests are inline, since every launch makes them. */
#pragma once

#include "kernels/family.h"
#include "kernels/site/array.h"

/* Padding may differ. */
static inline bool shapes_match(const struct field_shape *a, const struct field_shape *b) {
  return lattice_equal(a->lattice, b->lattice) && a->precision == b->precision &&
         a->spin == b->spin && a->parity == b->parity;
}

static inline bool storage_overlaps(const struct storage *storage, const void *memory,
                                    size_t bytes) {
  const uintptr_t first = (uintptr_t)storage->records.data, second = (uintptr_t)memory;
  return first < second + bytes && second < first + storage->bytes;
}

/* For fields with as many sources. Batches share memory only as views of one batch, so their first
 * sources tell. */
static inline bool fields_overlap(const struct latune_field *a, const struct latune_field *b) {
  const struct storage *other = &field_source(b, 0)->storage;
  return storage_overlaps(&field_source(a, 0)->storage, other->records.data, other->bytes);
}

/* Whether each number of one field is at the address of the same number of the other. */
static inline bool fields_coincide(const struct latune_field *a, const struct latune_field *b) {
  return a->storage.records.data == b->storage.records.data &&
         a->shape.padding == b->shape.padding && shapes_match(&a->shape, &b->shape);
}

/* Stores scalars in the working precision, so that no thread has to convert them. */
static inline void pack_reals(const void *doubles, size_t count, bool as_double, void *packed,
                              size_t first) {
  for (size_t i = 0; i < count; i++)
    array_write(packed, as_double, first + i, ((const double *)doubles)[i]);
}

/* What messages call a kernel's field. The result may be `letter`. */
const char *operand_name(const struct operation *operation, int field, char letter[2]);

/* The error for field `field`, which is not as field `model` led the kernel to expect. */
latune_status operand_mismatch(const struct operation_call *call, int model, int field,
                               const struct field_shape *expected);

/* The error for field `field`, which has another number of sources than field 0. */
latune_status sources_mismatch(const struct operation_call *call, int field);
