#define REAL_BYTES 8
#include "kernels/fields/field.h"

#include "core/base/text.h"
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

static latune_status create_halves(struct latune_field *field) {
  const size_t bytes = field->storage.bytes / 2;
  TRY(NEW(field->halves, 2));
  for (size_t parity = 0; parity < 2; parity++) {
    struct latune_field *half = &field->halves[parity];
    *half = (struct latune_field){.device = field->device, .shape = field->shape, .is_view = true};
    half->shape.parity = (latune_parity)parity;
    TRY(storage_create(field->device, stride_of(&field->shape), bytes,
                       (char *)field->storage.records.data + parity * bytes, &half->storage));
  }
  return LATUNE_OK;
}

latune_status field_create(struct device *device, const struct field_shape *shape, void *memory,
                           struct latune_field **field) {
  latune_status status;
  *field = NULL;
  TRY(field_shape_check(shape));
  TRY(NEW(*field, 1));
  **field = (struct latune_field){.device = device, .shape = *shape};
  CHECK(storage_create(device, stride_of(shape), field_bytes(shape), memory, &(*field)->storage));
  if (shape->parity == LATUNE_FULL) CHECK(create_halves(*field));
done:
  if (status != LATUNE_OK) field_destroy(*field), *field = NULL;
  return status;
}

void field_destroy(struct latune_field *field) {
  if (!field || field->is_view) return;
  for (int parity = 0; field->halves && parity < 2; parity++)
    storage_destroy(field->device, &field->halves[parity].storage);
  storage_destroy(field->device, &field->storage);
  free(field->halves);
  free(field);
}

/* Where a site's first real number is in a host array. */
static size_t host_offset(const struct field_shape *shape, int block, uint32_t site) {
  int coordinate[4];
  const size_t index =
      shape->parity == LATUNE_FULL ? lattice_locate(shape->lattice, block, site, coordinate) : site;
  return index * 2 * (size_t)field_values(shape);
}

static void pack_site(const struct field_shape *shape, const void *host, latune_precision precision,
                      int block, uint32_t site, const struct records *to) {
  cplx values[MAX_SITE_VALUES];
  uint32_t words[MAX_RECORD_WORDS];
  size_t at = host_offset(shape, block, site);
  for (int i = 0; i < field_values(shape); i++, at += 2)
    values[i] = make_cplx(host_read(host, precision, at), host_read(host, precision, at + 1));
  encode_spinor(values, (int)shape->precision, field_values(shape), words);
  store_record(to, record_words(shape), (uint32_t)block, site, PATH_PLAIN, words);
}

static void unpack_site(const struct field_shape *shape, const struct records *from, int block,
                        uint32_t site, void *host, latune_precision precision) {
  uint32_t words[MAX_RECORD_WORDS] = {0};
  size_t at = host_offset(shape, block, site);
  load_record(from, record_words(shape), (uint32_t)block, site, PATH_PLAIN, words);
  for (int i = 0; i < field_values(shape); i++, at += 2) {
    const cplx value = decode_spinor(words, (int)shape->precision, field_values(shape), i);
    host_write(host, precision, at, value.re);
    host_write(host, precision, at + 1, value.im);
  }
}

latune_status field_upload(struct latune_field *field, const void *host,
                           latune_precision precision) {
  latune_status status = LATUNE_OK;
  const struct storage *storage = &field->storage;
  const uint32_t sites = lattice_half_volume(field->shape.lattice);
  struct records mirror;
  TRY(host_array_check(host, precision));
  TRY(storage_mirror(storage, &mirror));
  /* Padding may be in use by the owner of the memory, so it goes back as it was. */
  if (field->shape.padding)
    CHECK(device_copy_now(field->device, mirror.data, storage->records.data, storage->bytes));
#pragma omp parallel for
  for (uint32_t site = 0; site < sites; site++)
    for (int block = 0; block < field_blocks(&field->shape); block++)
      pack_site(&field->shape, host, precision, block, site, &mirror);
  CHECK(device_copy_now(field->device, storage->records.data, mirror.data, storage->bytes));
done:
  free(mirror.data);
  return status;
}

latune_status field_download(const struct latune_field *field, void *host,
                             latune_precision precision) {
  latune_status status;
  const uint32_t sites = lattice_half_volume(field->shape.lattice);
  struct records mirror;
  TRY(host_array_check(host, precision));
  TRY(storage_mirror(&field->storage, &mirror));
  CHECK(device_copy_now(field->device, mirror.data, field->storage.records.data,
                        field->storage.bytes));
#pragma omp parallel for
  for (uint32_t site = 0; site < sites; site++)
    for (int block = 0; block < field_blocks(&field->shape); block++)
      unpack_site(&field->shape, &mirror, block, site, host, precision);
done:
  free(mirror.data);
  return status;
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

latune_status field_randomize(struct latune_field *field, uint64_t seed) {
  const struct program program = field_random_program(&field->shape);
  const uint32_t sites = lattice_half_volume(field->shape.lattice);
  const struct random_spinor_arguments arguments = {
      .field = field->storage.records,
      .seed = seed,
      .items = sites * (uint32_t)field_blocks(&field->shape),
      .sites = sites,
      .first_parity = field->shape.parity == LATUNE_ODD};
  return device_run(field->device, &program, arguments.items, &arguments);
}
