#include "api/builtin/launch.h"

#include "api/builtin/enqueue.h"
#include "api/builtin/halos/split.h"
#include "api/ranks.h"

/* A reduction waits for this rank's `sums` unless that is NULL. */
static latune_status launch_here(latune_context *context, struct operation_call *call,
                                 struct operation_case *c, double *sums) {
  bool textures, switched;
  TRY(accept_call(context, call, c, &textures));
  if (operations[call->operation].sums && !sums && !call->device_result)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s: the place for the sums is NULL",
                operations[call->operation].name);
  TRY(context->device->backend->enter(context->device, &switched));
  if (operations[call->operation].sums) sums_choose_scratch(context->device, &context->sums);
  latune_status status = enqueue_case(context, call, c, textures, sums != NULL);
  if (status == LATUNE_OK && sums) status = sums_collect(context->device, &context->sums, c, sums);
  return context_leave(context, switched, status);
}

/* Whatever goes wrong here, a reduction joins the sum, or the other ranks would wait for ever. */
static latune_status sum_on_ranks(latune_context *context, latune_status status,
                                  struct operation_call *call, double *sums) {
  struct operation_case c = {0};
  double own[MAX_SOURCES * MAX_SUMS];
  int64_t limbs[MAX_SUMS * LIMBS] = {0};
  if (status == LATUNE_OK) status = launch_here(context, call, &c, sums ? own : NULL);
  for (uint32_t source = 0; source < case_sources(&c); source++) {
    if (status == LATUNE_OK)
      status = sums_await(context->device, &context->sums, &c, source, limbs);
    TRY(ranks_sum(&context->ranks, status, &c, limbs, source, sums));
  }
  return status;
}

/* The ranks add on the host, so the sums go there and back. */
static latune_status sum_on_ranks_to_device(latune_context *context, struct operation_call *call) {
  struct device *device = context->device;
  double *result = call->device_result, sums[MAX_SOURCES * MAX_SUMS];
  const size_t bytes = (call->fields[0] ? call->fields[0]->sources : 1) *
                       (size_t)operations[call->operation].sums * sizeof *sums;
  bool switched;
  latune_status status = context_enter(context, device, "sum across ranks", &switched);
  if (status != LATUNE_OK) return ranks_refuse(&context->ranks, status);
  call->device_result = NULL;
  status = sum_on_ranks(context, device->backend->check_memory(device, result, bytes), call, sums);
  if (status == LATUNE_OK) status = device->backend->copy(device, result, sums, bytes);
  return context_leave(context, switched, status);
}

static latune_status stencil_on_ranks(latune_context *context, const struct operation_call *call,
                                      bool launches) {
  if (context->place.split) return split_stencil(context, call, launches);
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "%s cannot exchange halos between %d ranks that have no grid; set `grid` in "
              "latune_ranks",
              operations[call->operation].name, context->ranks.count);
}

static bool has_neighbours(const latune_context *context) {
  return context->ranks.count > 1 || context->place.split;
}

__attribute__((noinline)) static latune_status
launch_on_ranks(latune_context *context, struct operation_call *call, double *sums) {
  const struct operation *operation = &operations[call->operation];
  struct operation_case c;
  if (operation->link_count) return stencil_on_ranks(context, call, true);
  if (!operation->sums) return launch_here(context, call, &c, NULL);
  return call->device_result ? sum_on_ranks_to_device(context, call)
                             : sum_on_ranks(context, LATUNE_OK, call, sums);
}

__attribute__((flatten)) latune_status context_launch(latune_context *context,
                                                      struct operation_call *call, double *sums) {
  struct operation_case c;
  if (!context) return foreign_handle(&operations[call->operation], "the", "context", true);
  if (has_neighbours(context)) return launch_on_ranks(context, call, sums);
  return launch_here(context, call, &c, sums);
}

/* Any scalars will do, since the fields are restored; zeros would let a GPU draw less power. */
latune_status context_prepare(latune_context *context, struct operation_call *call) {
  struct operation_case c;
  struct case_plan *plan;
  bool textures, switched;
  if (!context) return foreign_handle(&operations[call->operation], "the", "context", true);
  for (int i = 0; i < MAX_SCALARS; i++) call->scalars[i][0] = call->scalars[i][1] = 0.3;
  if (operations[call->operation].link_count && has_neighbours(context))
    return stencil_on_ranks(context, call, false);
  TRY(accept_call(context, call, &c, &textures));
  TRY(context_enter(context, context->device, "prepare a kernel", &switched));
  sums_choose_scratch(context->device, &context->sums);
  return context_leave(context, switched, find_plan(context, call, &c, textures, &plan));
}
