#include "api/builtin/halos/links.h"

#include "api/grid.h"
#include "api/ranks.h"

/* Only compressed links use them. */
static uint32_t factors_fact(const struct gauge_shape *shape) {
  const double factors[] = {shape->anisotropy, shape->antiperiodic,
                            shape->kind == LATUNE_LONG_LINKS ? shape->naik : 0};
  return shape->recon == 18 ? 0 : fact_of(factors, sizeof factors);
}

latune_status links_compare(latune_context *context, latune_status status, const char *action,
                            const struct latune_gauge *gauge) {
  if (!context->place.split) return status;
  const struct gauge_shape shape = status == LATUNE_OK ? gauge->shape : (struct gauge_shape){0};
  const struct meeting meeting = {
      action,
      .facts = {{"their lattice", lattice_fact(shape.lattice)},
                {"their precision", shape.precision},
                {"their kind of links", shape.kind},
                {"their reals in a link", (uint32_t)shape.recon},
                {"their anisotropy, time boundary or Naik coefficient", factors_fact(&shape)}}};
  return ranks_meet(&context->ranks, status, &meeting);
}

/* Each message has a buffer of its own on the host, with what it receives first. */
static latune_status download(latune_context *context, const struct latune_gauge *gauge,
                              latune_message *messages, size_t *count) {
  for (int mu = 0; mu < 4; mu++) {
    const struct link_halo *halo = &gauge->halos[mu];
    char *buffer;
    if (!halo->memory) continue;
    TRY(NEW(buffer, 4 * halo->parity_bytes));
    latune_message *message = &messages[(*count)++];
    *message = grid_message(&context->ranks, mu, 1);
    message->bytes = 2 * halo->parity_bytes;
    message->received = buffer, message->sent = buffer + message->bytes;
    TRY(device_copy_now(context->device, buffer + message->bytes, halo->memory, message->bytes));
  }
  return LATUNE_OK;
}

latune_status links_exchange(latune_context *context, latune_status status,
                             const struct latune_gauge *gauge) {
  latune_message messages[4];
  size_t count = 0;
  if (!context->place.split || context->ranks.count == 1) return status;
  if (status == LATUNE_OK) status = download(context, gauge, messages, &count);
  CHECK(ranks_agree(&context->ranks, status));
  status = ranks_exchange(&context->ranks, messages, count);
  for (size_t i = 0; i < count && status == LATUNE_OK; i++)
    status = device_copy_now(context->device, gauge->halos[messages[i].tag / 2].memory,
                             messages[i].received, messages[i].bytes);
  status = ranks_agree(&context->ranks, status);
done:
  for (size_t i = 0; i < count; i++) free(messages[i].received);
  return status;
}
