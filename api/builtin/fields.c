/* The public face of spinor and gauge fields. */
#include "api/context.h"
#include "kernels/fields/transfer.h"

#define OWNER(handle) ((handle) ? (handle)->device : NULL)

/* The rest of a function, which evaluates `call` on the device if `handle` is this context's. */
#define RETURN_ON_DEVICE(handle, action, call)                                                     \
  bool switched;                                                                                   \
  TRY(context_enter(context, OWNER(handle), action, &switched));                                   \
  return context_leave(context, switched, call)

static latune_status make_shape(latune_lattice lattice, latune_spin spin, latune_parity parity,
                                latune_precision precision, int padding,
                                struct field_shape *shape) {
  *shape = (struct field_shape){
      .precision = precision, .spin = spin, .parity = parity, .padding = (uint32_t)padding};
  TRY(lattice_make(lattice.extent, &shape->lattice));
  return field_shape_check(shape);
}

size_t latune_field_bytes(latune_lattice lattice, latune_spin spin, latune_parity parity,
                          latune_precision precision, int padding) {
  struct field_shape shape;
  return make_shape(lattice, spin, parity, precision, padding, &shape) == LATUNE_OK
             ? field_bytes(&shape)
             : 0;
}

static latune_status place_for(const void *handle_address) {
  return handle_address ? LATUNE_OK
                        : FAIL(LATUNE_ERROR_ARGUMENT, "the place for the result is NULL");
}

static latune_status add_field(latune_context *context, const struct field_shape *shape,
                               uint32_t sources, void *memory, latune_field **field) {
  TRY(GROW(context->owned, context->owned_count));
  if (memory)
    TRY(context->device->backend->check_memory(context->device, memory, field_bytes(shape)));
  if (!context->sums.sent) {
    sum_buffers_destroy(context->device, &context->sums); /* what an attempt that failed has left */
    TRY(sum_buffers_create(context->device, SUM_SLOTS, &context->sums));
  }
  if (sources > 1) TRY(sum_buffers_allow_batches(context->device, &context->sums));
  TRY(field_create(context->device, shape, sources, memory, field));
  context->owned[context->owned_count++].field = *field;
  return LATUNE_OK;
}

static latune_status create_field(latune_context *context, latune_lattice lattice, latune_spin spin,
                                  latune_parity parity, latune_precision precision, int padding,
                                  int sources, void *memory, latune_field **field) {
  struct field_shape shape;
  TRY(place_for(field));
  *field = NULL;
  TRY(make_shape(lattice, spin, parity, precision, padding, &shape));
  if (sources < 1 || sources > MAX_SOURCES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a batch has 1 to %d sources, not %d", MAX_SOURCES, sources);
  RETURN_ON_DEVICE(context, "create a field",
                   add_field(context, &shape, (uint32_t)sources, memory, field));
}

latune_status latune_field_create(latune_context *context, latune_lattice lattice, latune_spin spin,
                                  latune_parity parity, latune_precision precision,
                                  latune_field **field) {
  return create_field(context, lattice, spin, parity, precision, 0, 1, NULL, field);
}

latune_status latune_field_create_batch(latune_context *context, latune_lattice lattice,
                                        latune_spin spin, latune_parity parity,
                                        latune_precision precision, int sources,
                                        latune_field **batch) {
  return create_field(context, lattice, spin, parity, precision, 0, sources, NULL, batch);
}

latune_status latune_field_wrap(latune_context *context, latune_lattice lattice, latune_spin spin,
                                latune_parity parity, latune_precision precision, int padding,
                                void *memory, latune_field **field) {
  if (!memory)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "cannot wrap a field around NULL; latune_field_create allocates one");
  return create_field(context, lattice, spin, parity, precision, padding, 1, memory, field);
}

static latune_status release(latune_context *context, struct owned handle) {
  for (struct owned *owned = context->owned; owned < context->owned + context->owned_count;
       owned++) {
    if (owned->field != handle.field || owned->gauge != handle.gauge) continue;
    const latune_status status = context->device->backend->synchronize(context->device);
    field_destroy(handle.field);
    gauge_destroy(handle.gauge);
    *owned = context->owned[--context->owned_count];
    return status;
  }
  return FAIL(LATUNE_ERROR_ARGUMENT, "cannot destroy a view of a field; destroy the full field");
}

latune_status latune_field_destroy(latune_context *context, latune_field *field) {
  if (!field) return LATUNE_OK;
  RETURN_ON_DEVICE(field, "destroy the field", release(context, (struct owned){.field = field}));
}

static latune_status check_own(const latune_context *context, const struct device *owner,
                               const void *place) {
  if (!context || owner != context->device)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s",
                !context ? "the context is NULL"
                : owner  ? "the field belongs to another context"
                         : "the field is NULL");
  return place_for(place);
}

latune_status latune_field_view(latune_context *context, latune_field *field, latune_parity parity,
                                latune_field **view) {
  TRY(check_own(context, OWNER(field), view));
  if (!field->halves || (parity != LATUNE_EVEN && parity != LATUNE_ODD))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "only a LATUNE_FULL field has views, and they are LATUNE_EVEN and LATUNE_ODD");
  *view = &field->halves[parity];
  return LATUNE_OK;
}

latune_status latune_field_source(latune_context *context, latune_field *batch, int source,
                                  latune_field **view) {
  TRY(check_own(context, OWNER(batch), view));
  if ((uint32_t)source >= batch->sources)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there is no source %d; the field has sources 0 to %u",
                source, batch->sources - 1);
  *view = field_source(batch, (uint32_t)source);
  return LATUNE_OK;
}

latune_status latune_field_memory(latune_context *context, latune_field *field, void **memory) {
  TRY(check_own(context, OWNER(field), memory));
  *memory = field->storage.records.data;
  return LATUNE_OK;
}

latune_status latune_field_upload_ordered(latune_context *context, latune_field *field,
                                          const void *array, latune_precision precision,
                                          latune_order order) {
  const struct caller_array from = {(void *)array, precision, order};
  RETURN_ON_DEVICE(field, "upload to the field", field_upload(field, from));
}

latune_status latune_field_download_ordered(latune_context *context, const latune_field *field,
                                            void *array, latune_precision precision,
                                            latune_order order) {
  const struct caller_array to = {array, precision, order};
  RETURN_ON_DEVICE(field, "download the field", field_download(field, to));
}

latune_status latune_field_upload(latune_context *context, latune_field *field, const void *host,
                                  latune_precision host_precision) {
  return latune_field_upload_ordered(context, field, host, host_precision, LATUNE_ORDER_LEXICAL);
}

latune_status latune_field_download(latune_context *context, const latune_field *field, void *host,
                                    latune_precision host_precision) {
  return latune_field_download_ordered(context, field, host, host_precision, LATUNE_ORDER_LEXICAL);
}

/* Waiting lets the field be used on any stream, as after an upload. */
static latune_status then_wait(latune_context *context, latune_status status) {
  return status == LATUNE_OK ? context->device->backend->synchronize(context->device) : status;
}

latune_status latune_field_randomize(latune_context *context, latune_field *field, uint64_t seed) {
  RETURN_ON_DEVICE(field, "fill the field", then_wait(context, field_randomize(field, seed)));
}

static latune_status add_gauge(latune_context *context, const struct gauge_shape *shape,
                               latune_gauge **gauge) {
  TRY(GROW(context->owned, context->owned_count));
  TRY(gauge_create(context->device, shape, gauge));
  context->owned[context->owned_count++].gauge = *gauge;
  return LATUNE_OK;
}

latune_status latune_gauge_create(latune_context *context, latune_lattice lattice,
                                  latune_precision precision, const latune_gauge_options *options,
                                  latune_gauge **gauge) {
  latune_gauge_options chosen = LATUNE_GAUGE_OPTIONS_INIT;
  TRY(place_for(gauge));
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
                   release(context, (struct owned){.gauge = gauge}));
}

/* The links come from `other` unless that is NULL. */
static latune_status take_links(latune_context *context, latune_gauge *gauge,
                                const latune_gauge *other, struct caller_array array) {
  double error = 0;
  TRY(other ? gauge_copy(other, gauge, &error) : gauge_upload(gauge, array, &error));
  if (error == 0 || context->warned_of_links) return LATUNE_OK;
  context->warned_of_links = true;
  log_line(&context->device->logger, LATUNE_LOG_WARNING,
           "with %d reals in %s precision these links err by up to %.2g, which is more than the "
           "precision of their data explains; make them more nearly SU(3), or use more reals",
           gauge->shape.recon, precision_name(gauge->shape.precision), error);
  return LATUNE_OK;
}

latune_status latune_gauge_upload_ordered(latune_context *context, latune_gauge *gauge,
                                          const void *array, latune_precision precision,
                                          latune_order order) {
  const struct caller_array from = {(void *)array, precision, order};
  RETURN_ON_DEVICE(gauge, "upload to the gauge field", take_links(context, gauge, NULL, from));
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
  TRY(check_own(context, OWNER(from), context));
  RETURN_ON_DEVICE(to, "copy to the gauge field",
                   take_links(context, to, from, (struct caller_array){0}));
}

latune_status latune_gauge_memory(latune_context *context, latune_gauge *gauge,
                                  latune_parity parity, void **memory, double scales[4]) {
  TRY(check_own(context, OWNER(gauge), memory));
  if (parity != LATUNE_EVEN && parity != LATUNE_ODD)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a gauge field has memory for LATUNE_EVEN and for LATUNE_ODD");
  *memory = gauge->parities[parity].records.data;
  if (scales) memcpy(scales, gauge->scales, sizeof gauge->scales);
  return LATUNE_OK;
}

latune_status latune_gauge_randomize(latune_context *context, latune_gauge *gauge, uint64_t seed) {
  RETURN_ON_DEVICE(gauge, "fill the gauge field", then_wait(context, gauge_randomize(gauge, seed)));
}
