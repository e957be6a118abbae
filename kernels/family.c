#include "kernels/family.h"

#include "core/base/parsing.h"

/* The share of the sites that are in the interior. */
static double interior_share(const struct operation_case *c) {
  double share = 1;
  for (int mu = 0; mu < 4; mu++) share *= fmax(0, 1 - 2.0 * case_face_sites(c, mu) / case_sites(c));
  return share;
}

static void scale_to_part(const struct operation_case *c, struct case_cost *cost) {
  const double halo_bytes = (double)case_halo_bytes(c), interior = interior_share(c);
  const double share = c->part == PART_WHOLE      ? 1
                       : c->part == PART_INTERIOR ? interior
                       : c->part == PART_BOUNDARY ? 1 - interior
                                                  : 0;
  cost->flops *= share, cost->bytes *= share;
  if (c->part != PART_INTERIOR) cost->bytes += halo_bytes;
  if (c->part == PART_PACK) cost->bytes += (1 - interior) * (double)cost->written_bytes;
  cost->footprint_bytes += case_halo_bytes(c);
}

struct case_cost case_cost(const struct operation_case *c) {
  const struct operation *operation = case_operation(c);
  const int values = 3 * c->spin;
  struct case_cost cost = {.flops =
                               (double)case_sites(c) * case_sources(c) *
                               (operation->link_count ? operation->flops + 4 * values * c->fused
                                                      : values * operation->flops)};
  for (int which = 0; which < operation->link_count; which++) {
    const size_t bytes = gauge_parity_bytes(c->lattice, c->precision, case_link_reals(c, which));
    cost.bytes += 2 * (double)bytes;
    cost.footprint_bytes += 2 * bytes;
    cost.largest_bytes = MAX(cost.largest_bytes, bytes);
  }
  for (int f = 0; f < case_field_count(c); f++) {
    const struct field_shape shape = case_field_shape(c, f);
    const size_t bytes = field_bytes(&shape) * case_sources(c),
                 written = operation->written >> f & 1;
    cost.bytes += (double)(bytes * ((operation->read >> f & 1) + written));
    cost.footprint_bytes += bytes;
    cost.written_bytes += bytes * written;
    cost.largest_bytes = MAX(cost.largest_bytes, bytes);
  }
  if (c->split) scale_to_part(c, &cost);
  return cost;
}

/* L2 holds a second copy of what an SM reads from its far half, which leaves two thirds. */
bool case_outgrows_cache(const struct device *device, const struct operation_case *c) {
  return !part_walks_faces(c->part) &&
         case_cost(c).footprint_bytes > device->model.l2_bytes / 3 * 2;
}

struct code_list case_codes(const struct device *device, const struct operation_case *c) {
  const struct code_table table = case_code_table(c);
  const bool textures = case_cost(c).largest_bytes <= device->texture_bytes;
  struct code_list list = {0};
  for (size_t i = 0; i < table.count; i++)
    if (textures || table.items[i].path != PATH_TEXTURE)
      list.names[list.count++] = table.items[i].name;
  return list;
}

latune_status code_name_check(const char *name) {
  const char *names[2 * OPERATION_COUNT * MAX_CODES];
  size_t count = 0, row;
  for (int i = 0; i < 2 * OPERATION_COUNT; i++) {
    const struct code_table table = case_code_table(
        &(struct operation_case){.operation = (uint8_t)(i / 2), .later_sources = (uint8_t)(i % 2)});
    for (size_t code = 0; code < table.count; code++) names[count++] = table.items[code].name;
  }
  return name_find((struct name_table){names, count, sizeof *names}, "code variant", name, &row);
}

latune_status case_target(struct device *device, const struct operation_case *c, int code,
                          struct launch_target *target) {
  const struct program program = case_program(c, code);
  case_operation(c)->family->cover(c, &case_code_table(c).items[code], target);
  return device_function(device, &program, &target->function);
}

uint64_t case_source_hash(const struct device *device, const struct operation_case *c) {
  uint64_t hash = hash_bytes(HASH_START, &device->compiler_major, sizeof device->compiler_major);
  for (size_t code = 0; code < case_code_table(c).count; code++) {
    struct operation_case any_volume =
        *c; /* some variants have the extents among their constants */
    any_volume.lattice = (struct lattice){{2, 2, 2, 2}};
    const struct program program = case_program(&any_volume, (int)code);
    hash = program_hash(hash, &program);
  }
  return hash;
}
