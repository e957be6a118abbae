#define REAL_BYTES 8
#include "kernels/fields/gauge.h"

#include "kernels/site/link_face.h"
#include "kernels/site/random_link.h"

const char *link_kind_name(latune_link_kind kind) {
  return kind == LATUNE_WILSON_LINKS ? "Wilson" : kind == LATUNE_FAT_LINKS ? "fat" : "long";
}

size_t gauge_parity_bytes(struct lattice lattice, int precision, int recon) {
  return storage_bytes(lattice_half_volume(lattice), link_words(recon, precision), 4);
}

static latune_status check_shape(const struct gauge_shape *shape) {
  if (!precision_name(shape->precision))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a gauge field's precision must be LATUNE_DOUBLE, LATUNE_SINGLE or LATUNE_HALF");
  if ((unsigned)shape->kind > LATUNE_LONG_LINKS)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "links must be LATUNE_WILSON_LINKS, LATUNE_FAT_LINKS or LATUNE_LONG_LINKS");
  if (shape->recon != 18 && shape->recon != 12 && shape->recon != 8)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a link has 18, 12 or 8 reals, not %d", shape->recon);
  if (shape->kind == LATUNE_FAT_LINKS && shape->recon != 18)
    return FAIL(LATUNE_ERROR_ARGUMENT, "fat links are not unitary, so they need 18 reals");
  if (shape->recon != 18 && !(isnormal(shape->anisotropy) && shape->anisotropy > 0))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the anisotropy must be a positive number, not %g",
                shape->anisotropy);
  if (shape->recon != 18 && shape->kind == LATUNE_LONG_LINKS && !isnormal(shape->naik))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "compressed long links need their Naik coefficient, such as -1/24");
  for (int mu = 0; mu < 4 && shape->kind != LATUNE_WILSON_LINKS; mu++)
    if (shape->place.split >> mu & 1 && shape->lattice.extent[mu] < 4)
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "long links reach three sites, so each rank needs a %c extent of at least 4; "
                  "split that direction over fewer ranks",
                  "xyzt"[mu]);
  return LATUNE_OK;
}

/* A stencil reads a spinor again one or three time slices later. Slabs are as thick as leaves the
 * spinors between those reads a small part of L2, through which the links stream as well. */
struct geometry gauge_geometry(const struct gauge_shape *shape, size_t l2_bytes) {
  const uint16_t *extent = shape->lattice.extent;
  const uint32_t plane = extent[0] / 2U * extent[1];
  const bool wilson = shape->kind == LATUNE_WILSON_LINKS;
  const size_t site_bytes =
      (size_t)(wilson ? 4 : 12) * (size_t)spinor_words(wilson ? 12 : 3, (int)shape->precision);
  uint32_t planes = extent[2];
  while (planes > 2 && (extent[2] % planes || (size_t)planes * plane * site_bytes > l2_bytes / 20))
    planes--;
  struct geometry geometry = {.slab = divisor_of(planes * plane)};
  for (int mu = 0; mu < 4; mu++) geometry.extent[mu] = divisor_of(mu ? extent[mu] : extent[0] / 2U);
  return geometry;
}

static void set_factors(struct latune_gauge *gauge) {
  const struct gauge_shape *shape = &gauge->shape;
  const bool compressed = shape->recon != 18;
  const double naik = shape->kind == LATUNE_LONG_LINKS ? shape->naik : 1;
  for (int mu = 0; mu < 4; mu++)
    gauge->scales[mu] = !compressed ? 1 : mu < 3 ? naik / shape->anisotropy : naik;
  const bool flips = compressed && shape->antiperiodic;
  gauge->boundary = flips && !shape->place.after[3] ? -1 : 1;
  gauge->boundary_behind = flips && !shape->place.before[3] ? -1 : 1;
}

static latune_status add_halo(struct latune_gauge *gauge, int mu) {
  const struct gauge_shape *shape = &gauge->shape;
  struct link_halo *halo = &gauge->halos[mu];
  halo->parity_bytes = storage_bytes(gauge_halo_sites(shape, mu),
                                     link_words(shape->recon, (int)shape->precision), 1);
  return device_allocate_zeroed(gauge->device, 2 * halo->parity_bytes, (void **)&halo->memory);
}

latune_status gauge_create(struct device *device, const struct gauge_shape *shape,
                           struct latune_gauge **gauge) {
  latune_status status;
  *gauge = NULL;
  TRY(check_shape(shape));
  TRY(NEW(*gauge, 1));
  **gauge = (struct latune_gauge){
      .device = device, .shape = *shape, .geometry = gauge_geometry(shape, device->model.l2_bytes)};
  set_factors(*gauge);
  for (int parity = 0; parity < 2; parity++)
    CHECK(storage_create(device, lattice_half_volume(shape->lattice),
                         gauge_parity_bytes(shape->lattice, (int)shape->precision, shape->recon),
                         NULL, &(*gauge)->parities[parity]));
  for (int mu = 0; mu < 4; mu++)
    if (shape->place.split >> mu & 1) CHECK(add_halo(*gauge, mu));
done:
  if (status != LATUNE_OK) gauge_destroy(*gauge), *gauge = NULL;
  return status;
}

void gauge_destroy(struct latune_gauge *gauge) {
  for (int parity = 0; gauge && parity < 2; parity++)
    storage_destroy(gauge->device, &gauge->parities[parity]);
  for (int mu = 0; gauge && mu < 4; mu++)
    gauge->device->backend->release(gauge->device, gauge->halos[mu].memory);
  free(gauge);
}

struct program gauge_random_program(int precision, int recon) {
  static const char *const names[] = {RANDOM_LINK_CONSTANTS(CONSTANT_NAME) NULL};
  return (struct program){.entry = "random_link",
                          .library = site_files,
                          .files = {"kernels/site/random_link.h"},
                          .constant_names = names,
                          .constants = {[FIXED_PRECISION] = precision, [FIXED_RECON] = recon},
                          .real_bytes = REAL_BYTES,
                          .cpu_entry = random_link};
}

struct program gauge_face_program(int precision, int recon) {
  static const char *const names[] = {LINK_FACE_CONSTANTS(CONSTANT_NAME) NULL};
  return (struct program){.entry = "link_face",
                          .library = site_files,
                          .files = {"kernels/site/link_face.h"},
                          .constant_names = names,
                          .constants = {[FIXED_WORDS] = link_words(recon, precision)},
                          .cpu_entry = link_face};
}

latune_status gauge_gather_faces(const struct latune_gauge *gauge) {
  const struct gauge_shape *shape = &gauge->shape;
  const struct program program = gauge_face_program((int)shape->precision, shape->recon);
  for (int mu = 0; mu < 4; mu++)
    for (uint32_t parity = 0; gauge->halos[mu].memory && parity < 2; parity++) {
      const struct link_halo *halo = &gauge->halos[mu];
      const uint32_t sites = gauge_halo_sites(shape, mu);
      const struct link_face_arguments arguments = {
          .links = gauge->parities[parity].records,
          .face = {(void *)(halo->memory + parity * halo->parity_bytes), .stride = sites},
          .geometry = gauge->geometry,
          .items = sites,
          .plane_sites = lattice_plane_sites(shape->lattice, mu),
          .mu = (uint32_t)mu,
          .parity = parity};
      TRY(device_run(gauge->device, &program, sites, &arguments));
    }
  return LATUNE_OK;
}

latune_status gauge_randomize(struct latune_gauge *gauge, uint64_t seed) {
  const struct program program =
      gauge_random_program((int)gauge->shape.precision, gauge->shape.recon);
  const uint32_t sites = lattice_half_volume(gauge->shape.lattice);
  set_factors(gauge);
  gauge->is_filled = true;
  for (uint32_t parity = 0; parity < 2; parity++) {
    const struct random_link_arguments arguments = {
        gauge->parities[parity].records,
        seed,
        4 * sites,
        sites,
        parity,
        lattice_placed(gauge->shape.lattice, gauge->shape.place)};
    TRY(device_run(gauge->device, &program, arguments.items, &arguments));
  }
  return gauge_gather_faces(gauge);
}
