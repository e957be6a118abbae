#define REAL_BYTES 8
#include "kernels/fields/transfer.h"

#include "core/device/staging.h"
#include "kernels/site/link_transfer.h"

struct program gauge_transfer_program(int precision, int recon) {
  static const char *const names[] = {LINK_TRANSFER_CONSTANTS(CONSTANT_NAME) NULL};
  return (struct program){.entry = "link_transfer",
                          .library = site_files,
                          .files = {"kernels/site/link_transfer.h"},
                          .constant_names = names,
                          .constants = {[FIXED_PRECISION] = precision, [FIXED_RECON] = recon},
                          .real_bytes = REAL_BYTES,
                          .cpu_entry = link_transfer};
}

/* One pass over the links of a field. */
struct conversion {
  struct device *device;
  const struct function *function;
  struct link_transfer_arguments arguments;
};

static latune_status begin(const struct latune_gauge *gauge, struct caller_array array,
                           unsigned actions, struct conversion *conversion) {
  const struct program program =
      gauge_transfer_program((int)gauge->shape.precision, gauge->shape.recon);
  *conversion = (struct conversion){
      .device = gauge->device,
      .arguments = {.parities = {gauge->parities[0].records, gauge->parities[1].records},
                    .boundary = gauge->boundary,
                    .actions = actions,
                    .is_long = gauge->shape.kind == LATUNE_LONG_LINKS,
                    .direction = ALL_DIRECTIONS}};
  memcpy(conversion->arguments.scales, gauge->scales, sizeof gauge->scales);
  TRY(array_describe(array, gauge->shape.lattice, &conversion->arguments.piece));
  return device_function(gauge->device, &program, &conversion->function);
}

static latune_status convert_piece(void *state, void *piece, size_t first, size_t count) {
  struct conversion *conversion = state;
  struct link_transfer_arguments *arguments = &conversion->arguments;
  arguments->piece.data = piece;
  arguments->piece.first = (uint32_t)first;
  arguments->items = (uint32_t)count;
  return device_run_function(conversion->device, conversion->function, arguments->items, arguments);
}

static size_t link_count(const struct conversion *conversion) {
  return (size_t)conversion->arguments.piece.half_volume * 2 * 4;
}

/* In QDP's order the array is four pointers, to the links of each direction. */
static latune_status pass_array(struct conversion *conversion, struct caller_array array) {
  const bool split = array.order == LATUNE_ORDER_QDP,
             loads = conversion->arguments.actions & LINKS_LOADED;
  void *parts[4] = {array.data};
  const uint32_t part_count = split ? 4 : 1;
  struct staged_array staged = {.count = link_count(conversion) / part_count,
                                .element_bytes = 18 * (size_t)array.precision,
                                .work = convert_piece,
                                .state = conversion};
  if (split) TRY(device_copy_now(conversion->device, parts, array.data, sizeof parts));
  for (uint32_t mu = 0; mu < part_count; mu++) {
    if ((uintptr_t)parts[mu] >> 57) /* no address has those bits, and nearly every number does */
      return FAIL(LATUNE_ERROR_ARGUMENT, "LATUNE_ORDER_QDP takes four pointers, one for each "
                                         "direction, and not the links themselves");
    if (!parts[mu]) return FAIL(LATUNE_ERROR_ARGUMENT, "the array of %c links is NULL", "xyzt"[mu]);
    TRY(staging_check(conversion->device, parts[mu], staged.count * staged.element_bytes));
  }
  for (uint32_t mu = 0; mu < part_count; mu++) {
    staged.data = parts[mu];
    if (split) conversion->arguments.direction = mu;
    TRY((loads ? staging_receive : staging_send)(conversion->device, &staged));
  }
  return LATUNE_OK;
}

latune_status gauge_download(const struct latune_gauge *gauge, struct caller_array array) {
  struct conversion conversion;
  TRY(begin(gauge, array, LINKS_LOADED, &conversion));
  return pass_array(&conversion, array);
}

/* Links from another field pass through the array. */
static latune_status pass_origin(struct conversion *conversion, const struct link_intake *origin) {
  enum { PIECE_LINKS = STAGING_BYTES / (18 * sizeof(double)) };
  struct conversion loading;
  if (!origin->from) return pass_array(conversion, origin->array);
  TRY(begin(origin->from, origin->array, LINKS_LOADED, &loading));
  for (size_t first = 0; first < link_count(conversion); first += PIECE_LINKS) {
    const size_t count = MIN((size_t)PIECE_LINKS, link_count(conversion) - first);
    TRY(convert_piece(&loading, origin->array.data, first, count));
    TRY(convert_piece(conversion, origin->array.data, first, count));
  }
  return conversion->device->backend->synchronize(conversion->device);
}

static latune_status survey(const struct latune_gauge *gauge, const struct link_intake *origin,
                            unsigned actions, struct link_findings *findings) {
  latune_status status;
  struct conversion conversion;
  struct link_transfer_arguments *arguments = &conversion.arguments;
  TRY(begin(gauge, origin->array, LINKS_SURVEYED | actions, &conversion));
  TRY(device_allocate_zeroed(gauge->device, sizeof *findings, (void **)&arguments->findings));
  CHECK(pass_origin(&conversion, origin));
  CHECK(device_copy_now(gauge->device, findings, arguments->findings, sizeof *findings));
done:
  gauge->device->backend->release(gauge->device, arguments->findings);
  return status;
}

static double error_of(uint64_t finding) { return bits_float((uint32_t)(finding >> 32)); }

static latune_status refuse(const struct gauge_shape *shape, uint64_t finding) {
  const uint32_t link = ~(uint32_t)finding;
  int at[4];
  for (uint32_t mu = 0, rest = link / 4; mu < 4; rest /= shape->lattice.extent[mu++])
    at[mu] = (int)(rest % shape->lattice.extent[mu] +
                   shape->place.before[mu] * shape->lattice.extent[mu]);
  return FAIL(
      LATUNE_ERROR_ARGUMENT,
      "the %c link at site (x, y, z, t) = (%d, %d, %d, %d) does not fit %d reals in %s "
      "precision (it errs by %.2g); %s",
      ("xyzt")[link % 4], at[0], at[1], at[2], at[3], shape->recon,
      precision_name(shape->precision), error_of(finding),
      shape->recon == 18
          ? "check that its numbers are finite"
          : "check the anisotropy, time boundary and Naik coefficient, or set `recon` to 18, "
            "which holds any matrix");
}

/* What rounding to a precision does to a link that has been through some arithmetic. */
static double rounding_of(latune_precision precision) {
  return precision == LATUNE_DOUBLE ? 1e-10 : precision == LATUNE_SINGLE ? 1e-5 : 1e-3;
}

/* Eight reals take square roots, so below double precision they lose half the digits even of a link
 * that is in SU(3). There the link itself is held to its precision, and its round trip to less. */
static latune_status judge(const struct gauge_shape *shape, latune_precision data,
                           const struct link_findings *findings) {
  if (!findings->finer_than_single) data = MIN(data, LATUNE_SINGLE);
  const latune_precision precision = MIN(data, shape->precision);
  double allowed = rounding_of(precision);
  if (shape->recon == 8 && precision != LATUNE_DOUBLE) {
    if (error_of(findings->farthest_from_group) > allowed)
      return refuse(shape, findings->farthest_from_group);
    allowed = precision == LATUNE_HALF ? 2e-2 : 1e-3;
  }
  return error_of(findings->worst_round_trip) > allowed ? refuse(shape, findings->worst_round_trip)
                                                        : LATUNE_OK;
}

static latune_status check_copy(const struct latune_gauge *from, const struct latune_gauge *to) {
  char volumes[2][VOLUME_TEXT_BYTES];
  if (!lattice_equal(from->shape.lattice, to->shape.lattice) || from->shape.kind != to->shape.kind)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "cannot copy %s links on %s to %s links on %s; they must be the same",
                link_kind_name(from->shape.kind), lattice_format(from->shape.lattice, volumes[0]),
                link_kind_name(to->shape.kind), lattice_format(to->shape.lattice, volumes[1]));
  if (!from->is_filled)
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "the gauge field to copy from has no links yet; it comes before the one to copy to");
  return LATUNE_OK;
}

/* Half precision holds any matrices by dividing the whole field by its largest number. */
static bool rescales(const struct gauge_shape *shape) {
  return shape->recon == 18 && shape->precision == LATUNE_HALF;
}

/* Links that are stored beside the field meanwhile cross the bus only once. */
latune_status intake_survey(struct link_intake *intake) {
  const struct latune_gauge *gauge = intake->gauge, *from = intake->from;
  struct device *device = gauge->device;
  struct latune_gauge unscaled = *gauge;
  struct link_findings findings = {0};
  if (from) {
    TRY(check_copy(from, gauge));
    if (from == gauge) return LATUNE_OK;
    intake->array = (struct caller_array){NULL, LATUNE_DOUBLE, LATUNE_ORDER_MILC};
    TRY(staging_room(device, &intake->array.data));
  }
  for (int mu = 0; rescales(&gauge->shape) && mu < 4; mu++) unscaled.scales[mu] = 1;
  if (!rescales(&gauge->shape) && !from &&
      device->backend->free_bytes(device) / 4 > gauge->parities[0].bytes)
    TRY(gauge_create(device, &gauge->shape, &intake->beside));
  TRY(survey(intake->beside ? intake->beside : &unscaled, intake, intake->beside ? LINKS_STORED : 0,
             &findings));
  intake->largest_number = findings.largest_number;
  return judge(&gauge->shape, from ? from->shape.precision : intake->array.precision, &findings);
}

static latune_status store_links(const struct link_intake *intake) {
  struct latune_gauge *gauge = intake->gauge;
  struct conversion storing;
  for (int mu = 0; rescales(&gauge->shape) && mu < 4; mu++)
    gauge->scales[mu] = intake->largest_number ? bits_double(intake->largest_number) : 1;
  for (int parity = 0; intake->beside && parity < 2; parity++)
    TRY(device_copy_now(gauge->device, gauge->parities[parity].records.data,
                        intake->beside->parities[parity].records.data,
                        gauge->parities[parity].bytes));
  if (!intake->beside) TRY(begin(gauge, intake->array, LINKS_STORED, &storing));
  if (!intake->beside) TRY(pass_origin(&storing, intake));
  gauge->is_filled = true;
  return LATUNE_OK;
}

latune_status intake_finish(struct link_intake *intake, latune_status status) {
  if (status == LATUNE_OK && intake->from != intake->gauge) status = store_links(intake);
  gauge_destroy(intake->beside);
  intake->beside = NULL;
  return status == LATUNE_OK ? gauge_gather_faces(intake->gauge) : status;
}
