#define REAL_BYTES 8
#include "kernels/fields/transfer.h"

#include "core/device/staging.h"
#include "kernels/site/spinor_transfer.h"

latune_status array_describe(struct caller_array array, struct lattice lattice,
                             struct array_piece *piece) {
  if (!array.data) return FAIL(LATUNE_ERROR_ARGUMENT, "the host array is NULL");
  if (array.precision != LATUNE_DOUBLE && array.precision != LATUNE_SINGLE)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a host array holds doubles or floats; give LATUNE_DOUBLE or LATUNE_SINGLE");
  if ((unsigned)array.order > LATUNE_ORDER_QDP)
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "an array's order must be LATUNE_ORDER_LEXICAL, LATUNE_ORDER_MILC or LATUNE_ORDER_QDP");
  *piece = (struct array_piece){.is_double = array.precision == LATUNE_DOUBLE,
                                .is_lexical = array.order == LATUNE_ORDER_LEXICAL,
                                .half_volume = lattice_half_volume(lattice)};
  for (int mu = 0; mu < 4; mu++) piece->extent[mu] = lattice.extent[mu];
  return LATUNE_OK;
}

struct program field_transfer_program(const struct field_shape *shape) {
  static const char *const names[] = {SPINOR_TRANSFER_CONSTANTS(CONSTANT_NAME) NULL};
  return (struct program){
      .entry = "spinor_transfer",
      .library = site_files,
      .files = {"kernels/site/spinor_transfer.h"},
      .constant_names = names,
      .constants =
          {[FIXED_PRECISION] = (int)shape->precision, [FIXED_VALUES] = field_values(shape)},
      .real_bytes = REAL_BYTES,
      .cpu_entry = spinor_transfer};
}

struct conversion {
  struct device *device;
  const struct function *function;
  struct spinor_transfer_arguments arguments;
};

static latune_status convert_piece(void *state, void *piece, size_t first, size_t count) {
  struct conversion *conversion = state;
  struct spinor_transfer_arguments *arguments = &conversion->arguments;
  arguments->piece.data = piece;
  arguments->piece.first = (uint32_t)first;
  arguments->items = (uint32_t)count;
  return device_run_function(conversion->device, conversion->function, arguments->items, arguments);
}

static latune_status transfer(const struct latune_field *field, struct caller_array array,
                              bool uploads) {
  const struct field_shape *shape = &field->shape;
  const struct program program = field_transfer_program(shape);
  struct conversion conversion = {.device = field->device, .arguments.uploads = uploads};
  struct staged_array staged = {.count = lattice_half_volume(shape->lattice) *
                                         (size_t)field_blocks(shape),
                                .element_bytes = 2 * (size_t)field_values(shape) * array.precision,
                                .work = convert_piece,
                                .state = &conversion};
  TRY(array_describe(array, shape->lattice, &conversion.arguments.piece));
  if (shape->parity != LATUNE_FULL) conversion.arguments.piece.is_lexical = false;
  const size_t source_bytes = staged.count * staged.element_bytes;
  TRY(staging_check(field->device, array.data, field->sources * source_bytes));
  TRY(device_function(field->device, &program, &conversion.function));
  for (uint32_t source = 0; source < field->sources; source++) {
    conversion.arguments.field = field_source(field, source)->storage.records;
    staged.data = (char *)array.data + source * source_bytes;
    TRY((uploads ? staging_send : staging_receive)(field->device, &staged));
  }
  return LATUNE_OK;
}

latune_status field_upload(struct latune_field *field, struct caller_array array) {
  return transfer(field, array, true);
}

latune_status field_download(const struct latune_field *field, struct caller_array array) {
  return transfer(field, array, false);
}
