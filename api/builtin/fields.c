/* The public face of spinor fields. */
#include "api/builtin/handles.h"
#include "api/grid.h"
#include "kernels/fields/transfer.h"

static latune_status make_shape(latune_lattice lattice, latune_spin spin, latune_parity parity,
                                latune_precision precision, int padding,
                                struct field_shape *shape) {
  *shape = (struct field_shape){
      .precision = precision, .spin = spin, .parity = parity, .padding = (uint32_t)padding};
  TRY(lattice_make(lattice.extent, &shape->lattice));
  return field_shape_check(shape);
}

latune_status latune_lattice_part(latune_context *context, latune_lattice whole,
                                  latune_lattice *part, int origin[4]) {
  TRY(handle_check_own(context, context ? context->device : NULL, part));
  return grid_divide(context->place, whole.extent, part->extent, origin ? origin : (int[4]){0});
}

size_t latune_field_bytes(latune_lattice lattice, latune_spin spin, latune_parity parity,
                          latune_precision precision, int padding) {
  struct field_shape shape;
  return make_shape(lattice, spin, parity, precision, padding, &shape) == LATUNE_OK
             ? field_bytes(&shape)
             : 0;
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
  TRY(handle_place_check(field));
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

latune_status latune_field_destroy(latune_context *context, latune_field *field) {
  if (!field) return LATUNE_OK;
  RETURN_ON_DEVICE(field, "destroy the field",
                   handle_release(context, (struct owned){.field = field}));
}

latune_status latune_field_view(latune_context *context, latune_field *field, latune_parity parity,
                                latune_field **view) {
  TRY(handle_check_own(context, OWNER(field), view));
  if (!field->halves || (parity != LATUNE_EVEN && parity != LATUNE_ODD))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "only a LATUNE_FULL field has views, and they are LATUNE_EVEN and LATUNE_ODD");
  *view = &field->halves[parity];
  return LATUNE_OK;
}

latune_status latune_field_source(latune_context *context, latune_field *batch, int source,
                                  latune_field **view) {
  TRY(handle_check_own(context, OWNER(batch), view));
  if ((uint32_t)source >= batch->sources)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there is no source %d; the field has sources 0 to %u",
                source, batch->sources - 1);
  *view = field_source(batch, (uint32_t)source);
  return LATUNE_OK;
}

latune_status latune_field_memory(latune_context *context, latune_field *field, void **memory) {
  TRY(handle_check_own(context, OWNER(field), memory));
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

latune_status latune_field_randomize(latune_context *context, latune_field *field, uint64_t seed) {
  RETURN_ON_DEVICE(field, "fill the field",
                   context_then_wait(context, field_randomize_part(field, context->place, seed)));
}
