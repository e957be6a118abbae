/* The public face of gauge fields. */
#include "api/builtin/halos/links.h"
#include "api/builtin/handles.h"
#include "api/ranks.h"
#include "kernels/fields/transfer.h"

static latune_status add_gauge(latune_context *context, struct gauge_shape *shape,
                               latune_gauge **gauge) {
  TRY(GROW(context->owned, context->owned_count));
  shape->place = context->place;
  TRY(gauge_create(context->device, shape, gauge));
  context->owned[context->owned_count++].gauge = *gauge;
  return LATUNE_OK;
}

latune_status latune_gauge_create(latune_context *context, latune_lattice lattice,
                                  latune_precision precision, const latune_gauge_options *options,
                                  latune_gauge **gauge) {
  latune_gauge_options chosen = LATUNE_GAUGE_OPTIONS_INIT;
  TRY(handle_place_check(gauge));
  *gauge = NULL;
  TRY(read_sized(options, &chosen, "latune_gauge_options"));
  struct gauge_shape shape = {.precision = precision,
                              .kind = chosen.kind,
                              .recon = chosen.recon,
                              .anisotropy = chosen.anisotropy,
                              .antiperiodic = chosen.antiperiodic,
                              .naik = chosen.naik};
  TRY(lattice_make(lattice.extent, &shape.lattice));
  RETURN_ON_DEVICE(context, "create a gauge field", add_gauge(context, &shape, gauge));
}

latune_status latune_gauge_destroy(latune_context *context, latune_gauge *gauge) {
  if (!gauge) return LATUNE_OK;
  RETURN_ON_DEVICE(gauge, "destroy the gauge field",
                   handle_release(context, (struct owned){.gauge = gauge}));
}

/* On a split lattice filling is collective, so a rank that cannot even start says so to the rest.
 */
static latune_status enter_to_fill(latune_context *context, latune_status status,
                                   const latune_gauge *gauge, const char *action, bool *switched) {
  if (status == LATUNE_OK) status = context_enter(context, OWNER(gauge), action, switched);
  if (status != LATUNE_OK) return context ? links_compare(context, status, action, gauge) : status;
  status = links_compare(context, status, action, gauge);
  return status == LATUNE_OK ? status : context_leave(context, *switched, status);
}

static latune_status leave_filled(latune_context *context, bool switched, latune_status status,
                                  const latune_gauge *gauge) {
  return context_leave(context, switched,
                       links_exchange(context, context_then_wait(context, status), gauge));
}

/* No rank's field changes unless all ranks' links are good. They share one scale. */
static latune_status take_links(latune_context *context, latune_status status,
                                struct link_intake intake, const char *action) {
  bool switched = false;
  TRY(enter_to_fill(context, status, intake.gauge, action, &switched));
  status = intake_survey(&intake);
  if (context->place.split) status = ranks_largest(&context->ranks, status, &intake.largest_number);
  return leave_filled(context, switched, intake_finish(&intake, status), intake.gauge);
}

latune_status latune_gauge_upload_ordered(latune_context *context, latune_gauge *gauge,
                                          const void *array, latune_precision precision,
                                          latune_order order) {
  const struct caller_array from = {(void *)array, precision, order};
  return take_links(context, LATUNE_OK, (struct link_intake){gauge, .array = from},
                    "upload to the gauge field");
}

latune_status latune_gauge_download_ordered(latune_context *context, const latune_gauge *gauge,
                                            void *array, latune_precision precision,
                                            latune_order order) {
  const struct caller_array to = {array, precision, order};
  RETURN_ON_DEVICE(gauge, "download the gauge field", gauge_download(gauge, to));
}

latune_status latune_gauge_upload(latune_context *context, latune_gauge *gauge, const void *host,
                                  latune_precision host_precision) {
  return latune_gauge_upload_ordered(context, gauge, host, host_precision, LATUNE_ORDER_LEXICAL);
}

latune_status latune_gauge_download(latune_context *context, const latune_gauge *gauge, void *host,
                                    latune_precision host_precision) {
  return latune_gauge_download_ordered(context, gauge, host, host_precision, LATUNE_ORDER_LEXICAL);
}

latune_status latune_gauge_copy(latune_context *context, const latune_gauge *from,
                                latune_gauge *to) {
  return take_links(context, handle_check_own(context, OWNER(from), context),
                    (struct link_intake){to, .from = from}, "copy to the gauge field");
}

latune_status latune_gauge_memory(latune_context *context, latune_gauge *gauge,
                                  latune_parity parity, void **memory, double scales[4]) {
  TRY(handle_check_own(context, OWNER(gauge), memory));
  if (parity != LATUNE_EVEN && parity != LATUNE_ODD)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a gauge field has memory for LATUNE_EVEN and for LATUNE_ODD");
  *memory = gauge->parities[parity].records.data;
  gauge->is_filled = gauge->is_exposed = true;
  if (scales) memcpy(scales, gauge->scales, sizeof gauge->scales);
  return LATUNE_OK;
}

latune_status latune_gauge_randomize(latune_context *context, latune_gauge *gauge, uint64_t seed) {
  bool switched = false;
  TRY(enter_to_fill(context, LATUNE_OK, gauge, "fill the gauge field", &switched));
  return leave_filled(context, switched, gauge_randomize(gauge, seed), gauge);
}
