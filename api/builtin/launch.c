/* A hit takes no lock, allocates nothing and formats nothing. */
#include "api/builtin/launch.h"

#include "api/builtin/planning.h"
#include "api/builtin/precompile.h"
#include "api/ranks.h"
#include "kernels/operands.h"
#include "kernels/scalars.h"

__attribute__((cold)) static latune_status
foreign_handle(const struct operation *operation, const char *kind, const char *name, bool null) {
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s: %s %s %s", operation->name, kind, name,
              null ? "is NULL" : "belongs to another context");
}

/* Also finds out whether every operand has a texture, which padding can put past the limit. */
static latune_status check_handles(const latune_context *context, const struct operation_call *call,
                                   bool *textures) {
  const struct operation *operation = &operations[call->operation];
  char letter[2];
  *textures = true;
  if (operation->link_count && context->ranks.count > 1)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s exchanges no halos, so it cannot run on a lattice split across %d ranks",
                operation->name, context->ranks.count);
  for (int f = 0; f < operation->field_count; f++) {
    const struct latune_field *field = call->fields[f];
    if (!field && operation->link_count && f == STENCIL_X) continue;
    if (!field || field->device != context->device)
      return foreign_handle(operation, "field", operand_name(operation, f, letter), !field);
    *textures &= field->storage.records.texture != 0;
  }
  for (int which = 0; which < operation->link_count; which++) {
    const struct latune_gauge *gauge = call->links[which];
    if (!gauge || gauge->device != context->device)
      return foreign_handle(operation, "the gauge field for links of kind",
                            link_kind_name(link_kind_of(operation, which)), !gauge);
    *textures &= gauge->parities[0].records.texture && gauge->parities[1].records.texture;
  }
  return LATUNE_OK;
}

__attribute__((cold, noinline)) static latune_status settle(latune_context *context,
                                                            const struct operation_call *call,
                                                            const struct operation_case *c,
                                                            struct case_plan **plan) {
  const bool capturing = device_is_capturing(context->device);
  if (c->device_scalars) TRY(scalars_check_memory(context->device, call));
  if (c->later_sources && call->device_result)
    TRY(context->device->backend->check_memory(context->device, call->device_result,
                                               case_sum_count(c) * sizeof(double)));
  if (!*plan) TRY(plan_add(&context->plans, c, plan));
  if (capturing && (*plan)->plan.launch.function) return LATUNE_OK;
  const double start = clock_seconds();
  latune_status status = precompile_stored(context, c);
  if (status == LATUNE_OK) status = plan_case(&context->runtime, call, capturing, *plan);
  context->runtime.preparing_seconds += clock_seconds() - start;
  return status;
}

static latune_status find_plan(latune_context *context, const struct operation_call *call,
                               const struct operation_case *c, bool textures,
                               struct case_plan **plan) {
  *plan = plan_find(&context->plans, c);
  if (!*plan || !(*plan)->plan.settled) TRY(settle(context, call, c, plan));
  if ((*plan)->textured && !textures) TRY(plan_default(&context->runtime, *plan));
  context->last = &(*plan)->plan;
  return LATUNE_OK;
}

/* A reduction that `sends` is to be waited for next. */
static latune_status launch(latune_context *context, const struct operation_call *call,
                            const struct operation_case *c, bool textures, bool sends) {
  struct device *device = context->device;
  const struct operation *operation = case_operation(c);
  union packed_arguments arguments;
  struct case_plan *plan;
  if (sends && device_is_capturing(device))
    return FAIL(LATUNE_ERROR_CAPTURE,
                "%s cannot return sums while the stream is being captured; use latune_%s_async",
                operation->name, operation->name);
  TRY(find_plan(context, call, c, textures, &plan));
  if (__builtin_expect(context->profile != NULL, 0)) plan_count(plan, 1);
  operation->family->pack(call, c, &arguments);
  if (sends) sums_expect(&context->sums, c);
  latune_status status =
      operation_enqueue(device, &plan->plan.launch, plan->outgrows_cache, &arguments);
  if (status == LATUNE_ERROR_LAUNCH &&
      plan->plan.origin != LATUNE_ORIGIN_DEFAULT) { /* tuned under another driver */
    log_line(&device->logger, LATUNE_LOG_WARNING, "%s: %s; using the default launch",
             operation->name, error_message());
    TRY(plan_default(&context->runtime, plan));
    status = operation_enqueue(device, &plan->plan.launch, plan->outgrows_cache, &arguments);
  }
  return status;
}

static latune_status accept(latune_context *context, struct operation_call *call,
                            struct operation_case *c, bool *textures) {
  TRY(check_handles(context, call, textures));
  call->sums = &context->sums;
  return operations[call->operation].family->classify(call, c);
}

/* A reduction waits for this rank's `sums` unless that is NULL. */
static latune_status launch_here(latune_context *context, struct operation_call *call,
                                 struct operation_case *c, double *sums) {
  bool textures, switched;
  TRY(accept(context, call, c, &textures));
  if (operations[call->operation].sums && !sums && !call->device_result)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s: the place for the sums is NULL",
                operations[call->operation].name);
  TRY(context->device->backend->enter(context->device, &switched));
  if (operations[call->operation].sums) sums_choose_scratch(context->device, &context->sums);
  latune_status status = launch(context, call, c, textures, sums != NULL);
  if (status == LATUNE_OK && sums) status = sums_collect(context->device, &context->sums, c, sums);
  return context_leave(context, switched, status);
}

/* Whatever goes wrong here, a reduction joins the sum, or the other ranks would wait for ever. */
__attribute__((noinline)) static latune_status
launch_on_ranks(latune_context *context, struct operation_call *call, double *sums) {
  const struct operation *operation = &operations[call->operation];
  struct operation_case c = {0};
  double own[MAX_SOURCES * MAX_SUMS];
  int64_t limbs[MAX_SUMS * LIMBS] = {0};
  if (call->device_result)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_%s_async cannot sum across ranks; use latune_%s",
                operation->name, operation->name);
  latune_status status = launch_here(context, call, &c, sums ? own : NULL);
  for (uint32_t source = 0; operation->sums && source < case_sources(&c); source++) {
    if (status == LATUNE_OK)
      status = sums_await(context->device, &context->sums, &c, source, limbs);
    TRY(ranks_sum(&context->ranks, status, &c, limbs, source, sums));
  }
  return status;
}

__attribute__((flatten)) latune_status context_launch(latune_context *context,
                                                      struct operation_call *call, double *sums) {
  struct operation_case c;
  if (!context) return foreign_handle(&operations[call->operation], "the", "context", true);
  if (context->ranks.count > 1) return launch_on_ranks(context, call, sums);
  return launch_here(context, call, &c, sums);
}

/* Any scalars will do, since the fields are restored; zeros would let a GPU draw less power. */
latune_status context_prepare(latune_context *context, struct operation_call *call) {
  struct operation_case c;
  struct case_plan *plan;
  bool textures, switched;
  if (!context) return foreign_handle(&operations[call->operation], "the", "context", true);
  for (int i = 0; i < MAX_SCALARS; i++) call->scalars[i][0] = call->scalars[i][1] = 0.3;
  TRY(accept(context, call, &c, &textures));
  TRY(context_enter(context, context->device, "prepare a kernel", &switched));
  sums_choose_scratch(context->device, &context->sums);
  return context_leave(context, switched, find_plan(context, call, &c, textures, &plan));
}
