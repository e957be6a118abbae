/* Fields to and from a caller's arrays, which the device reorders and converts. All of these wait.
 */
#pragma once

#include "kernels/fields/gauge.h"
#include "kernels/site/array.h"

/* In host or device memory, and laid out as docs/kernels.md says. */
struct caller_array {
  void *data;
  latune_precision precision;
  latune_order order;
};

static inline struct caller_array lexical_doubles(const void *data) {
  return (struct caller_array){(void *)data, LATUNE_DOUBLE, LATUNE_ORDER_LEXICAL};
}

/* Checks an array's members, and describes its pieces but for where they are. */
latune_status array_describe(struct caller_array array, struct lattice lattice,
                             struct array_piece *piece);

/* The array of a batch has one source after another. */
latune_status field_upload(struct latune_field *field, struct caller_array array);
latune_status field_download(const struct latune_field *field, struct caller_array array);

latune_status gauge_download(const struct latune_gauge *gauge, struct caller_array array);

/* Links on their way into a field. They are judged before it changes, and the ranks of a split
 * lattice agree in between. Start one with its first three members. */
struct link_intake {
  struct latune_gauge *gauge;
  struct caller_array array;
  const struct latune_gauge *from; /* in place of the array: as if it were downloaded */
  uint64_t largest_number;         /* as the bits of a double */
  struct latune_gauge *beside;     /* where the links wait, if there is room */
};

/* A link that the format cannot hold, to the lower of the data's and the field's precision, is an
 * error that names it. Whatever the result, intake_finish must follow. */
latune_status intake_survey(struct link_intake *intake);

/* Stores the links if `status` is LATUNE_OK, and else returns it. */
latune_status intake_finish(struct link_intake *intake, latune_status status);

static inline latune_status gauge_upload(struct latune_gauge *gauge, struct caller_array array) {
  struct link_intake intake = {.gauge = gauge, .array = array};
  return intake_finish(&intake, intake_survey(&intake));
}

/* The programs behind these. */
struct program field_transfer_program(const struct field_shape *shape);
struct program gauge_transfer_program(int precision, int recon);
