/* The host's side of the stencils. */
#include "kernels/cpu/entries.h"
#include "kernels/family.h"
#include "kernels/operands.h"

static const struct code_variant codes[] = {
    {.name = "tiled_capped", .path = PATH_STREAMING, .tiled = true, .capped = true},
    {.name = "tiled", .path = PATH_STREAMING, .tiled = true},
    {.name = "tiled_fixed", .path = PATH_STREAMING, .tiled = true, .fixed_extents = true},
    {.name = "streaming", .path = PATH_STREAMING},
    {.name = "readonly", .path = PATH_READONLY, .tiled = true},
    {.name = "readonly_capped", .path = PATH_READONLY, .tiled = true, .capped = true},
    {.name = "plain", .path = PATH_PLAIN},
    {.name = "texture", .path = PATH_TEXTURE, .tiled = true},
};

/* A thread takes 1 to 4 sources, and a block as many times that as it has runs of sites. */
#define BATCH_CODE(sources, sites)                                                                 \
  {                                                                                                \
    .name = "by" #sources "_run" #sites, .path = PATH_READONLY, .tiled = true, .capped = true,     \
    .thread_sources = (sources), .run = (sites)                                                    \
  }
static const struct code_variant batch_codes[] = {
    BATCH_CODE(2, 32), BATCH_CODE(2, 128), BATCH_CODE(1, 32), BATCH_CODE(1, 128),
    BATCH_CODE(3, 32), BATCH_CODE(3, 128), BATCH_CODE(4, 32), BATCH_CODE(4, 128)};

static bool is_wilson(size_t operation) { return operation == OPERATION_wilson_dslash; }

/* The faces have one order, and halos no texture. The sums of a few Wilson sources fill a thread's
 * registers. */
static struct code_table stencil_codes(const struct operation_case *c) {
  if (!c->later_sources)
    return (struct code_table){codes,
                               part_walks_faces(c->part) ? 2 : COUNT_OF(codes) - (c->split != 0)};
  return (struct code_table){batch_codes, !is_wilson(c->operation)        ? COUNT_OF(batch_codes)
                                          : c->precision == LATUNE_DOUBLE ? 4
                                                                          : 6};
}

static latune_spin spin_of(size_t operation) {
  return is_wilson(operation) ? LATUNE_WILSON : LATUNE_STAGGERED;
}

/* Left alone, the assembler aims for occupancy. Given a cap, it spends all those registers on
 * loads in flight. These are steps of occupancy at which nothing spills on sm_90; a kernel that has
 * more arithmetic for each byte needs more warps. */
static int single_register_cap(const struct operation_case *c) {
  if (c->precision == LATUNE_DOUBLE) return is_wilson(c->operation) && c->recon != 8 ? 255 : 168;
  return is_wilson(c->operation) && (c->precision == LATUNE_SINGLE || c->recon == 18) ? 128 : 96;
}

/* A thread with several sources may spill a few words, which costs less than a step of occupancy.
 */
static int register_cap(const struct operation_case *c, const struct code_variant *code) {
  if (code->thread_sources < 2) return single_register_cap(c);
  if (c->precision == LATUNE_DOUBLE) return 255;
  if (!is_wilson(c->operation)) return 128;
  if (c->precision == LATUNE_HALF) return code->thread_sources == 2 ? 128 : 168;
  return code->thread_sources == 2 ? 168 : 255;
}

static struct program stencil_program(const struct operation_case *c,
                                      const struct code_variant *code) {
  static const char *const names[] = {STENCIL_CONSTANTS(CONSTANT_NAME) NULL};
  const struct operation *operation = case_operation(c);
  struct program program = {.entry = operation->name,
                            .library = site_files,
                            .files = {operation->file},
                            .constant_names = names,
                            .constants = {[FIXED_STENCIL_PRECISION] = c->precision,
                                          [FIXED_RECON] = c->recon,
                                          [FIXED_STENCIL_PATH] = (int)code->path,
                                          [FIXED_RUN] = code->run,
                                          [FIXED_THREAD_SOURCES] = MAX(code->thread_sources, 1),
                                          [FIXED_TILED] = code->tiled,
                                          [FIXED_SPLIT] = c->split,
                                          [FIXED_PART] = c->part},
                            .real_bytes = MAX(c->precision, LATUNE_SINGLE),
                            .register_cap = code->capped ? register_cap(c, code) : 0,
                            .cpu_entry = c->precision == LATUNE_DOUBLE ? operation->cpu_double
                                                                       : operation->cpu_float};
  for (int mu = 0; mu < 4 && code->fixed_extents; mu++)
    program.constants[FIXED_EXTENT_X + mu] = c->lattice.extent[mu] / (mu ? 1 : 2);
  return program;
}

static uint32_t walked_sites(const struct operation_case *c) {
  uint32_t sites = 0;
  if (!part_walks_faces(c->part)) return case_sites(c);
  for (int mu = 0; mu < 4; mu++) sites += 2 * case_face_sites(c, mu);
  return sites;
}

static void stencil_cover(const struct operation_case *c, const struct code_variant *code,
                          struct launch_target *target) {
  const uint64_t run = (uint64_t)MAX(code->run, 1);
  target->threads = run * divide_up(walked_sites(c), run) *
                    divide_up(case_sources(c), (uint64_t)MAX(code->thread_sources, 1));
  target->rows = 1;
}

static void stencil_normalize(struct operation_case *c) {
  c->spin = (uint8_t)spin_of(c->operation);
  c->full = c->device_scalars = 0;
  if (!c->split) c->part = PART_WHOLE;
}

static latune_status check_spinors(const struct operation_call *call) {
  const char *name = operations[call->operation].name;
  const struct latune_field *out = call->fields[STENCIL_OUT], *in = call->fields[STENCIL_IN],
                            *x = call->fields[STENCIL_X];
  struct field_shape opposite = out->shape;
  opposite.parity = out->shape.parity == LATUNE_EVEN ? LATUNE_ODD : LATUNE_EVEN;
  if (in->sources != out->sources) return sources_mismatch(call, STENCIL_IN);
  if (x && x->sources != out->sources) return sources_mismatch(call, STENCIL_X);
  if (fields_overlap(out, in))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s: fields out and in share memory, and a stencil cannot write over its input; "
                "pass separate fields",
                name);
  if (out->shape.parity == LATUNE_FULL || out->shape.spin != spin_of(call->operation))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s: field out must be one parity of a %s field; a full field has two such halves",
                name, spin_name(spin_of(call->operation)));
  if (!shapes_match(&opposite, &in->shape))
    return operand_mismatch(call, STENCIL_OUT, STENCIL_IN, &opposite);
  if (x && !shapes_match(&out->shape, &x->shape))
    return operand_mismatch(call, STENCIL_OUT, STENCIL_X, &out->shape);
  if (x && fields_overlap(out, x) && !fields_coincide(out, x))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s: fields out and x overlap in part; pass one field for both, or separate ones",
                name);
  return LATUNE_OK;
}

static latune_status check_links(const struct operation_call *call, int which) {
  const char *name = operations[call->operation].name;
  const struct gauge_shape *links = &call->links[which]->shape;
  const struct field_shape *out = &call->fields[STENCIL_OUT]->shape;
  const latune_link_kind kind = link_kind_of(&operations[call->operation], which);
  char volumes[2][VOLUME_TEXT_BYTES];
  if (links->kind != kind)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s: %s links were passed where %s links belong", name,
                link_kind_name(links->kind), link_kind_name(kind));
  if (lattice_equal(links->lattice, out->lattice) && links->precision == out->precision)
    return LATUNE_OK;
  return FAIL(
      LATUNE_ERROR_ARGUMENT,
      "%s: the %s links are %s in %s precision and field out is %s in %s; they must be the same",
      name, link_kind_name(kind), lattice_format(links->lattice, volumes[0]),
      precision_name(links->precision), lattice_format(out->lattice, volumes[1]),
      precision_name(out->precision));
}

static latune_status stencil_classify(const struct operation_call *call, struct operation_case *c) {
  const int link_count = operations[call->operation].link_count;
  const struct field_shape *out = &call->fields[STENCIL_OUT]->shape;
  TRY(check_spinors(call));
  for (int which = 0; which < link_count; which++) TRY(check_links(call, which));
  const uint8_t split = (uint8_t)call->links[0]->shape.place.split;
  case_assign(c, (struct operation_case){.lattice = out->lattice,
                                         .operation = (uint8_t)call->operation,
                                         .precision = (uint8_t)out->precision,
                                         .y_precision = (uint8_t)out->precision,
                                         .spin = (uint8_t)out->spin,
                                         .recon = (uint8_t)call->links[link_count - 1]->shape.recon,
                                         .dagger = call->dagger,
                                         .split = split,
                                         .part = (uint8_t)(split ? call->part : PART_WHOLE),
                                         .fused = call->fields[STENCIL_X] != NULL,
                                         .later_sources =
                                             (uint8_t)(call->fields[STENCIL_OUT]->sources - 1)});
  return LATUNE_OK;
}

static void pack_batch(const struct operation_call *call, const struct operation_case *c,
                       struct stencil_arguments *packed) {
  const struct latune_gauge *gauge = call->links[0];
  packed->sources = case_sources(c);
  packed->out_pitch = call->fields[STENCIL_OUT]->pitch;
  packed->in_pitch = call->fields[STENCIL_IN]->pitch;
  packed->x_pitch = c->fused ? call->fields[STENCIL_X]->pitch : 0;
  packed->geometry = gauge_geometry(&gauge->shape, gauge->device->model.l2_bytes / packed->sources);
  for (uint32_t taken = 1; taken <= MAX_THREAD_SOURCES; taken++)
    packed->groups[taken - 1] = divisor_of((packed->sources + taken - 1) / taken);
}

static void pack_halos(const struct operation_call *call, const struct operation_case *c,
                       struct stencil_arguments *packed) {
  const int link_count = case_operation(c)->link_count;
  for (int mu = 0; mu < 4; mu++) {
    struct halo *halo = &packed->halos[mu];
    if (!(c->split >> mu & 1)) continue;
    for (int side = 0; side < 2; side++)
      halo->spinors[side] = (void *)(call->halos + case_halo_offset(c, mu, side));
    for (int which = 0; which < link_count; which++) {
      const struct link_halo *links = &call->links[which]->halos[mu];
      halo->links[which] = (void *)(links->memory + !packed->parity * links->parity_bytes);
    }
    halo->plane_sites = divisor_of(lattice_plane_sites(c->lattice, mu));
    halo->boundary = (float)call->links[link_count - 1]->boundary_behind;
  }
}

static void stencil_pack(const struct operation_call *call, const struct operation_case *c,
                         union packed_arguments *arguments) {
  struct stencil_arguments *packed = &arguments->stencil;
  const int link_count = case_operation(c)->link_count;
  const double factors[] = {[FACTOR_K] = call->scalars[0][0],
                            [FACTOR_SIGN] = c->dagger ? -1 : 1,
                            [FACTOR_BOUNDARY] = call->links[link_count - 1]->boundary};
  pack_reals(factors, COUNT_OF(factors), c->precision == LATUNE_DOUBLE, &packed->factors, 0);
  packed->out = call->fields[STENCIL_OUT]->storage.records;
  packed->in = call->fields[STENCIL_IN]->storage.records;
  packed->x = c->fused ? call->fields[STENCIL_X]->storage.records : (struct records){0};
  packed->parity = call->fields[STENCIL_OUT]->shape.parity;
  packed->sites = walked_sites(c);
  packed->geometry = call->links[0]->geometry;
  for (int which = 0; which < link_count; which++) {
    const struct latune_gauge *gauge = call->links[which];
    packed->links[which].here = gauge->parities[packed->parity].records;
    packed->links[which].there = gauge->parities[!packed->parity].records;
    pack_reals(gauge->scales, 4, c->precision == LATUNE_DOUBLE, &packed->factors,
               FACTOR_SCALES + 4 * (size_t)which);
  }
  if (c->later_sources) pack_batch(call, c, packed);
  if (c->split) pack_halos(call, c, packed);
}

const struct family stencil_family = {"dslash",         stencil_codes, stencil_normalize,
                                      stencil_classify, stencil_pack,  stencil_program,
                                      stencil_cover};
