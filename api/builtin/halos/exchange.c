#include "api/builtin/halos/exchange.h"

#include "api/builtin/enqueue.h"
#include "api/builtin/halos/links.h"
#include "api/grid.h"
#include "api/ranks.h"

latune_status split_meet(const struct split_call *split, latune_status status,
                         enum purpose purpose) {
  const struct operation *operation = &operations[split->call.operation];
  const struct operation_case *c = &split->c;
  int64_t exposed = 0;
  const struct meeting meeting = {
      operation->name,
      {{"whether they only prepare", purpose == TO_PREPARE},
       {"their lattice", lattice_fact(c->lattice)},
       {"their precision", c->precision},
       {"their reals in a link", c->recon},
       {"their number of sources", c->later_sources},
       {"their parity", status == LATUNE_OK ? split->call.fields[STENCIL_OUT]->shape.parity : 0},
       {"their dagger", c->dagger},
       {"whether they add a field x", c->fused},
       {"the calls that they have made", purpose}},
      &exposed,
      1};
  for (int which = 0; status == LATUNE_OK && which < operation->link_count; which++)
    exposed += split->call.links[which]->is_exposed;
  TRY(ranks_meet(&split->context->ranks, status, &meeting));
  for (int which = 0; exposed && which < operation->link_count; which++) {
    const struct latune_gauge *links = split->call.links[which];
    TRY(links_exchange(split->context, gauge_gather_faces(links), links));
  }
  return LATUNE_OK;
}

/* Trials of the packing write to what this rank receives, which nothing needs between two calls. */
latune_status split_plan(const struct split_call *split, struct way way) {
  struct operation_call call = split->call;
  struct operation_case c = split->c;
  struct case_plan *plan;
  call.halos = split->context->halos.on_device.received;
  for (int step = 0; step < part_count(way.overlaps); step++) {
    c.part = (uint8_t)(call.part = part_at(way.overlaps, step));
    TRY(find_plan(split->context, &call, &c, false, &plan));
  }
  return LATUNE_OK;
}

/* The faces are few, so they leave alone the order in which large kernels go through the cache. */
static latune_status launch_part(const struct split_call *split, enum stencil_part part,
                                 char *halos) {
  struct device *device = split->context->device;
  const bool went_backwards = device->went_backwards;
  struct operation_call call = split->call;
  struct operation_case c = split->c;
  c.part = (uint8_t)(call.part = part), call.halos = halos;
  const latune_status status = enqueue_case(split->context, &call, &c, false, false);
  if (part_walks_faces(c.part)) device->went_backwards = went_backwards;
  return status;
}

/* Copies all halos on a stream if `to` is not NULL, and waits for that stream. */
static latune_status copy_on(const struct split_call *split, void *stream, char *to,
                             const char *from) {
  struct device *device = split->context->device;
  void *own = device->stream;
  device->stream = stream;
  const latune_status status = to ? device_copy_now(device, to, from, case_halo_bytes(&split->c))
                                  : device->backend->synchronize(device);
  device->stream = own;
  return status;
}

/* Returns once the faces are ready to leave, while the interior runs on. */
static latune_status start(const struct split_call *split, struct way way, void **stream) {
  struct device *device = split->context->device;
  const struct halo_state *state = &split->context->halos;
  const bool travels = split->context->ranks.count > 1;
  TRY(split_plan(split, way));
  TRY(launch_part(split, PART_PACK,
                  way.route == ROUTE_MAPPED ? state->pinned.sent : state->on_device.sent));
  if (way.overlaps && travels) TRY(device->backend->branch(device, stream));
  if (way.overlaps) TRY(launch_part(split, PART_INTERIOR, state->on_device.received));
  if (!travels) return LATUNE_OK;
  return copy_on(split, *stream, way.route == ROUTE_PINNED ? state->pinned.sent : NULL,
                 state->on_device.sent);
}

static latune_status travel(const struct split_call *split, struct way way, void *stream) {
  latune_context *context = split->context;
  const struct halo_state *state = &context->halos;
  const struct halo_buffers buffers = way.route == ROUTE_DEVICE ? state->on_device : state->pinned;
  latune_message messages[8], *message = messages;
  for (int mu = 0; mu < 4; mu++)
    for (int side = 0; side < 2 && case_face_sites(&split->c, mu); side++, message++) {
      const size_t offset = case_halo_offset(&split->c, mu, side);
      *message = grid_message(&context->ranks, mu, side);
      message->sent = buffers.sent + offset, message->received = buffers.received + offset;
      message->bytes = case_face_bytes(&split->c, mu);
    }
  TRY(ranks_exchange(&context->ranks, messages, (size_t)(message - messages)));
  if (way.route == ROUTE_DEVICE) return LATUNE_OK;
  if (way.overlaps) return copy_on(split, stream, state->on_device.received, buffers.received);
  return context->device->backend->copy(context->device, state->on_device.received,
                                        buffers.received, case_halo_bytes(&split->c));
}

/* The ranks meet between packing and sending, so that none takes a failed rank's faces for good. */
latune_status split_run(const struct split_call *split, latune_status status, struct way way) {
  void *stream = split->context->device->stream;
  if (status == LATUNE_OK) status = start(split, way, &stream);
  TRY(split_meet(split, status, TO_RUN));
  if (split->context->ranks.count > 1) TRY(travel(split, way, stream));
  return launch_part(split, way.overlaps ? PART_BOUNDARY : PART_WHOLE,
                     split->context->halos.on_device.received);
}
