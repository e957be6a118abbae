#include "bench/kernels/calls.h"

#include "core/base/statistics.h"

#include <math.h>

/* With these scalars no number of calls makes a field zero or infinite. */
static latune_status axpy(const struct operands *o) {
  return latune_axpy(o->context, 0.25, o->x, o->y);
}

static latune_status caxpby(const struct operands *o) {
  return latune_caxpby(o->context, (latune_complex){0.6, 0.3}, (latune_complex){0.4, -0.5}, o->x,
                       o->y);
}

static latune_status axpy_zpbx(const struct operands *o) {
  return latune_axpy_zpbx(o->context, 0.25, 0.4, o->x, o->y, o->z);
}

static latune_status norm2(const struct operands *o) {
  return latune_norm2(o->context, o->x, (double[1]){0});
}

static latune_status cdot(const struct operands *o) {
  return latune_cdot(o->context, o->x, o->y, (double[2]){0});
}

static latune_status axpy_norm(const struct operands *o) {
  return latune_axpy_norm(o->context, 0.25, o->x, o->y, (double[1]){0});
}

static latune_status wilson_dslash(const struct operands *o) {
  return latune_wilson_dslash(o->context, o->links[0], LATUNE_NO_DAGGER, o->y, o->x);
}

static latune_status staggered_dslash(const struct operands *o) {
  return latune_staggered_dslash(o->context, o->links[0], o->links[1], LATUNE_NO_DAGGER, o->y,
                                 o->x);
}

timed_call *call_of(const struct operation_case *c) {
  static timed_call *const calls[OPERATION_COUNT] = {[OPERATION_axpy] = axpy,
                                                     [OPERATION_caxpby] = caxpby,
                                                     [OPERATION_axpy_zpbx] = axpy_zpbx,
                                                     [OPERATION_norm2] = norm2,
                                                     [OPERATION_cdot] = cdot,
                                                     [OPERATION_axpy_norm] = axpy_norm,
                                                     [OPERATION_wilson_dslash] = wilson_dslash,
                                                     [OPERATION_staggered_dslash] =
                                                         staggered_dslash};
  return calls[c->operation];
}

latune_status operands_create(latune_context *context, const struct operation_case *c,
                              struct operands *operands) {
  const struct operation *operation = case_operation(c);
  const uint16_t *extent = c->lattice.extent;
  const latune_lattice lattice = {{extent[0], extent[1], extent[2], extent[3]}};
  latune_field **const fields[] = {&operands->x, &operands->y, &operands->z};
  *operands = (struct operands){.context = context};
  for (int f = 0; f < MIN(case_field_count(c), (int)COUNT_OF(fields)); f++) {
    const latune_parity parity =
        operation->link_count && f == STENCIL_IN ? LATUNE_ODD : LATUNE_EVEN;
    TRY(latune_field_create(context, lattice, c->spin, parity, c->precision, fields[f]));
    TRY(latune_field_randomize(context, *fields[f], (uint64_t)f));
  }
  for (int which = 0; which < operation->link_count; which++) {
    latune_gauge_options options = LATUNE_GAUGE_OPTIONS_INIT;
    options.kind = link_kind_of(operation, which), options.recon = case_link_reals(c, which);
    options.naik = -1.0 / 24, options.antiperiodic = 1;
    TRY(latune_gauge_create(context, lattice, c->precision, &options, &operands->links[which]));
    TRY(latune_gauge_randomize(context, operands->links[which], (uint64_t)which));
  }
  return LATUNE_OK;
}

void operands_destroy(struct operands *operands) {
  latune_field_destroy(operands->context, operands->x);
  latune_field_destroy(operands->context, operands->y);
  latune_field_destroy(operands->context, operands->z);
  for (size_t which = 0; which < COUNT_OF(operands->links); which++)
    latune_gauge_destroy(operands->context, operands->links[which]);
}

static latune_status time_loop(timed_call *call, const struct operands *operands, long calls,
                               double *call_us) {
  const double start = clock_seconds();
  for (long i = 0; i < calls; i++) TRY(call(operands));
  TRY(latune_synchronize(operands->context));
  *call_us = 1e6 * (clock_seconds() - start) / (double)calls;
  return LATUNE_OK;
}

latune_status time_call(timed_call *call, const struct operands *operands, double loop_seconds,
                        double *call_us) {
  double times_us[5], estimate_us = 0;
  TRY(time_loop(call, operands, 1, &estimate_us)); /* which may load a kernel */
  for (long calls = 1; calls == 1 || (double)calls * estimate_us < 2e5 * loop_seconds; calls *= 4)
    TRY(time_loop(call, operands, calls, &estimate_us));
  for (size_t i = 0; i < COUNT_OF(times_us); i++)
    TRY(time_loop(call, operands, (long)ceil(1e6 * loop_seconds / estimate_us), &times_us[i]));
  *call_us = summarize(times_us, COUNT_OF(times_us)).median;
  return LATUNE_OK;
}
