#define REAL_BYTES 8
#include "kernels/fields/field.h"

#include "kernels/site/random_spinor.h"

const char *precision_name(latune_precision precision) {
  switch (precision) {
  case LATUNE_DOUBLE: return "double";
  case LATUNE_SINGLE: return "single";
  case LATUNE_HALF: return "half";
  default: return NULL;
  }
}

const char *spin_name(latune_spin spin) { return spin == LATUNE_WILSON ? "wilson" : "staggered"; }

static int record_words(const struct field_shape *shape) {
  return spinor_words(field_values(shape), (int)shape->precision);
}

static uint32_t stride_of(const struct field_shape *shape) {
  return lattice_half_volume(shape->lattice) + shape->padding;
}

size_t field_bytes(const struct field_shape *shape) {
  return storage_bytes(stride_of(shape), record_words(shape), field_blocks(shape));
}

latune_status field_shape_check(const struct field_shape *shape) {
  if (!precision_name(shape->precision))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a field's precision must be LATUNE_DOUBLE, LATUNE_SINGLE or LATUNE_HALF");
  if (shape->spin != LATUNE_WILSON && shape->spin != LATUNE_STAGGERED)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a field's spin must be LATUNE_WILSON or LATUNE_STAGGERED");
  if ((unsigned)shape->parity > LATUNE_FULL)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a field's parity must be LATUNE_EVEN, LATUNE_ODD or LATUNE_FULL");
  if (shape->padding % 4 || shape->padding > MAX_SITES)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a field's padding must be a multiple of 4 sites, from 0 to %d", MAX_SITES);
  return LATUNE_OK;
}

static latune_status lay_out(struct latune_field *field, void *memory);

static latune_status make_view(const struct latune_field *field, latune_parity parity,
                               uint32_t sources, size_t offset_bytes, struct latune_field *view) {
  *view = (struct latune_field){.device = field->device,
                                .shape = field->shape,
                                .sources = sources,
                                .pitch = field->pitch,
                                .is_view = true};
  view->shape.parity = parity;
  return lay_out(view, (char *)field->storage.records.data + offset_bytes);
}

/* Gives a field its storage and its views, which have views of their own. */
static latune_status lay_out(struct latune_field *field, void *memory) {
  const size_t bytes = field_bytes(&field->shape), pitch_bytes = (size_t)16 * field->pitch;
  TRY(storage_create(field->device, stride_of(&field->shape),
                     (field->sources - 1) * pitch_bytes + bytes, memory, &field->storage));
  if (field->shape.parity == LATUNE_FULL) TRY(NEW(field->halves, 2));
  for (size_t parity = 0; field->halves && parity < 2; parity++)
    TRY(make_view(field, (latune_parity)parity, field->sources, parity * bytes / 2,
                  &field->halves[parity]));
  if (field->sources > 1) TRY(NEW(field->singles, field->sources));
  for (size_t source = 0; field->singles && source < field->sources; source++)
    TRY(make_view(field, field->shape.parity, 1, source * pitch_bytes, &field->singles[source]));
  return LATUNE_OK;
}

latune_status field_create(struct device *device, const struct field_shape *shape, uint32_t sources,
                           void *memory, struct latune_field **field) {
  *field = NULL;
  TRY(field_shape_check(shape));
  TRY(NEW(*field, 1));
  **field = (struct latune_field){.device = device,
                                  .shape = *shape,
                                  .sources = sources,
                                  .pitch = (uint32_t)(field_bytes(shape) / 16)};
  const latune_status status = lay_out(*field, memory);
  if (status != LATUNE_OK) field_destroy(*field), *field = NULL;
  return status;
}

static void release(struct latune_field *field) {
  for (int parity = 0; field->halves && parity < 2; parity++) release(&field->halves[parity]);
  for (uint32_t source = 0; field->singles && source < field->sources; source++)
    release(&field->singles[source]);
  storage_destroy(field->device, &field->storage);
  free(field->halves);
  free(field->singles);
}

void field_destroy(struct latune_field *field) {
  if (!field || field->is_view) return;
  release(field);
  free(field);
}

struct program field_random_program(const struct field_shape *shape) {
  static const char *const names[] = {RANDOM_SPINOR_CONSTANTS(CONSTANT_NAME) NULL};
  return (struct program){
      .entry = "random_spinor",
      .library = site_files,
      .files = {"kernels/site/random_spinor.h"},
      .constant_names = names,
      .constants =
          {[FIXED_PRECISION] = (int)shape->precision, [FIXED_VALUES] = field_values(shape)},
      .real_bytes = REAL_BYTES,
      .cpu_entry = random_spinor};
}

latune_status field_randomize_part(struct latune_field *field, struct place place, uint64_t seed) {
  const struct program program = field_random_program(&field->shape);
  const uint32_t sites = lattice_half_volume(field->shape.lattice);
  for (uint32_t source = 0; source < field->sources; source++) {
    const struct random_spinor_arguments arguments = {
        .field = field_source(field, source)->storage.records,
        .seed = seed + source,
        .items = sites * (uint32_t)field_blocks(&field->shape),
        .sites = sites,
        .first_parity = field->shape.parity == LATUNE_ODD,
        .part = lattice_placed(field->shape.lattice, place)};
    TRY(device_run(field->device, &program, arguments.items, &arguments));
  }
  return LATUNE_OK;
}
