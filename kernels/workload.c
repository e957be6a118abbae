#include "kernels/workload.h"

#include "core/base/words.h"

#include <ctype.h>
#include <math.h>

/* Distinct, so that a mix-up shows; and small, so that repeated launches stay finite. */
static const double scalars[MAX_SCALARS][2] = {{0.625, -0.3}, {-0.45, 0.7}, {0.35, 0.15}};

static latune_complex scalar_of(const struct operation *operation, size_t index, uint32_t source) {
  const double shrunk = 1 - source / 128.0;
  return (latune_complex){shrunk * scalars[index][0],
                          isupper(operation->scalars[index]) ? shrunk * scalars[index][1] : 0};
}

/* A source's terms make (i n) n / (4 n (i n)), where n is 2^source. That
 * is a quarter, and rounds nothing. */
static latune_status add_terms(struct workload *workload, latune_scalar *scalar) {
  enum { STRIDE = 3 };
  double terms[MAX_SOURCES][STRIDE];
  for (int source = 0; source < MAX_SOURCES; source++)
    terms[source][0] = 0, terms[source][1] = ldexp(1, source), terms[source][2] = ldexp(4, source);
  TRY(workload->device->backend->allocate(workload->device, sizeof terms,
                                          (void **)&workload->terms));
  scalar->times[0] = scalar->over[1] = (latune_term){workload->terms, STRIDE, true};
  scalar->times[1] = (latune_term){workload->terms + 1, STRIDE, false};
  scalar->over[0] = (latune_term){workload->terms + 2, STRIDE, false};
  return device_copy_now(workload->device, workload->terms, terms, sizeof terms);
}

static latune_status add_scalars(struct workload *workload) {
  const struct operation_case *c = &workload->c;
  const struct operation *operation = case_operation(c);
  const double undo_terms = c->device_scalars ? 4 : 1;
  latune_scalar terms = {0};
  if (c->device_scalars) TRY(add_terms(workload, &terms));
  for (size_t i = 0; operation->scalars[i]; i++) {
    for (uint32_t source = 0; source < case_sources(c); source++) {
      const latune_complex value = scalar_of(operation, i, source);
      workload->factors[i][source] = (latune_complex){undo_terms * value.re, undo_terms * value.im};
    }
    workload->scalars[i] = terms;
    workload->scalars[i].factors = workload->factors[i];
    workload->call.scalars[i][0] = scalar_of(operation, i, 0).re;
    workload->call.scalars[i][1] = scalar_of(operation, i, 0).im;
  }
  if (!case_is_plain(c) && !operation->link_count) workload->call.given = workload->scalars;
  return LATUNE_OK;
}

static latune_status add_field(struct workload *workload, int f, bool awkward) {
  const struct operation_case *c = &workload->c;
  struct field_shape shape = case_field_shape(c, f);
  shape.padding = awkward ? 12 * (uint32_t)(f + 1) : 0;
  if (!c->full && awkward != (case_operation(c)->link_count && f == STENCIL_IN))
    shape.parity = LATUNE_ODD;
  TRY(field_create(workload->device, &shape, case_sources(c), NULL, &workload->fields[f]));
  workload->call.fields[f] = workload->fields[f];
  /* Padding reads as NaN, which would show in any result that it entered. */
  const struct storage *storage = &workload->fields[f]->storage;
  return awkward ? workload->device->backend->fill(workload->device, storage->records.data, 0xff,
                                                   storage->bytes)
                 : LATUNE_OK;
}

static latune_status add_links(struct workload *workload, int which, bool awkward) {
  const struct operation_case *c = &workload->c;
  const struct gauge_shape shape = {.lattice = c->lattice,
                                    .precision = c->precision,
                                    .kind = link_kind_of(case_operation(c), which),
                                    .recon = case_link_reals(c, which),
                                    .anisotropy = awkward ? 0.8 : 1,
                                    .antiperiodic = awkward,
                                    .naik = awkward ? -0.75 : 1,
                                    .place.split = c->split};
  TRY(gauge_create(workload->device, &shape, &workload->links[which]));
  workload->call.links[which] = workload->links[which];
  return gauge_randomize(workload->links[which], (uint64_t)which);
}

latune_status workload_create(struct device *device, const struct operation_case *c,
                              enum workload_layout layout, struct workload *workload) {
  const struct operation *operation = case_operation(c);
  *workload =
      (struct workload){.device = device,
                        .c = *c,
                        .call = {.operation = c->operation, .dagger = c->dagger, .part = c->part}};
  for (int f = 0; f < case_field_count(c); f++)
    TRY(add_field(workload, f, layout == LAYOUT_AWKWARD));
  for (int which = 0; which < operation->link_count; which++)
    TRY(add_links(workload, which, layout == LAYOUT_AWKWARD));
  TRY(add_scalars(workload));
  if (c->split)
    TRY(device_allocate_zeroed(device, case_halo_bytes(c), (void **)&workload->call.halos));
  if (operation->sums) {
    TRY(sum_buffers_create(device, 1, &workload->sums));
    if (c->later_sources) TRY(sum_buffers_allow_batches(device, &workload->sums));
    workload->call.sums = &workload->sums;
  }
  return workload_refill(workload);
}

void workload_destroy(struct workload *workload) {
  if (!workload->device) return;
  for (int f = 0; f < MAX_FIELDS; f++) field_destroy(workload->fields[f]);
  for (size_t which = 0; which < COUNT_OF(workload->links); which++)
    gauge_destroy(workload->links[which]);
  sum_buffers_destroy(workload->device, &workload->sums);
  workload->device->backend->release(workload->device, workload->terms);
  workload->device->backend->release(workload->device, workload->call.halos);
  *workload = (struct workload){0};
}

latune_status workload_refill(struct workload *workload) {
  for (int f = 0; f < MAX_FIELDS; f++)
    if (workload->fields[f])
      TRY(field_randomize(workload->fields[f],
                          (uint64_t)f + 1 + (uint64_t)f * workload->c.later_sources));
  return LATUNE_OK;
}

struct operation_call workload_source_call(const struct workload *workload, uint32_t source) {
  const struct operation *operation = case_operation(&workload->c);
  struct operation_call call = workload->call;
  for (int f = 0; f < MAX_FIELDS; f++)
    if (call.fields[f]) call.fields[f] = field_source(call.fields[f], source);
  for (size_t i = 0; call.given && operation->scalars[i]; i++) {
    call.scalars[i][0] = scalar_of(operation, i, source).re;
    call.scalars[i][1] = scalar_of(operation, i, source).im;
  }
  call.given = NULL;
  return call;
}

static latune_status enqueue(struct workload *workload, const struct operation_call *call,
                             struct launch_rule rule, struct operation_case *c) {
  struct device *device = workload->device;
  const struct family *family = case_operation(&workload->c)->family;
  struct launch_target target;
  struct launch launch;
  union packed_arguments arguments;
  TRY(family->classify(call, c));
  TRY(case_target(device, c, rule.code, &target));
  rule.block = MIN(rule.block, target.function->max_block);
  TRY(rule_resolve(device, target, rule, &launch));
  family->pack(call, c, &arguments);
  sums_expect(&workload->sums, c);
  /* Every other launch goes backwards, so that checks see both directions. */
  return operation_enqueue(device, &launch, true, &arguments);
}

/* A part runs with those that complete it, which take their default code. */
static latune_status run_parts(struct workload *workload, const struct operation_call *call,
                               struct launch_rule rule) {
  struct operation_call each = *call;
  struct operation_case c;
  for (int step = 0; step < part_count(call->part >= PART_INTERIOR); step++) {
    struct launch_rule own = rule;
    each.part = part_at(call->part >= PART_INTERIOR, step);
    if (each.part != call->part) own.code = 0;
    TRY(enqueue(workload, &each, own, &c));
  }
  return LATUNE_OK;
}

latune_status workload_run_call(struct workload *workload, const struct operation_call *call,
                                struct launch_rule rule, double *sums) {
  struct device *device = workload->device;
  struct operation_case c;
  if (workload->c.split) return run_parts(workload, call, rule);
  TRY(enqueue(workload, call, rule, &c));
  if (!case_operation(&c)->sums) return LATUNE_OK;
  if (!call->device_result) return sums_collect(device, &workload->sums, &c, sums);
  return device_copy_now(device, sums, call->device_result, case_sum_count(&c) * sizeof *sums);
}

latune_status workload_run(struct workload *workload, struct launch_rule rule, double *sums) {
  return workload_run_call(workload, &workload->call, rule, sums);
}
