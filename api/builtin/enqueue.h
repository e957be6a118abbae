/* One launch on this rank. A hit takes no lock, allocates nothing and formats nothing, and is
 * inline. */
#pragma once

#include "api/builtin/planning.h"
#include "api/context.h"
#include "kernels/operands.h"

/* The error for a handle that is NULL, or another context's. */
__attribute__((cold)) static inline latune_status
foreign_handle(const struct operation *operation, const char *kind, const char *name, bool null) {
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s: %s %s %s", operation->name, kind, name,
              null ? "is NULL" : "belongs to another context");
}

/* Gives a case the plan that it lacks, or one that is settled if that can be done now. */
__attribute__((cold)) latune_status settle_plan(latune_context *context,
                                                const struct operation_call *call,
                                                const struct operation_case *c,
                                                struct case_plan **plan);

/* Also finds out whether every operand has a texture, which padding can put past the limit. */
static inline latune_status check_handles(const latune_context *context,
                                          const struct operation_call *call, bool *textures) {
  const struct operation *operation = &operations[call->operation];
  char letter[2];
  *textures = true;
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

static inline latune_status find_plan(latune_context *context, const struct operation_call *call,
                                      const struct operation_case *c, bool textures,
                                      struct case_plan **plan) {
  *plan = plan_find(&context->plans, c);
  if (!*plan || !(*plan)->plan.settled) TRY(settle_plan(context, call, c, plan));
  if ((*plan)->textured && !textures) TRY(plan_default(&context->runtime, *plan));
  context->last = &(*plan)->plan;
  return LATUNE_OK;
}

/* A reduction that `sends` is to be waited for next. */
static inline latune_status enqueue_case(latune_context *context, const struct operation_call *call,
                                         const struct operation_case *c, bool textures,
                                         bool sends) {
  struct device *device = context->device;
  const struct operation *operation = case_operation(c);
  union packed_arguments arguments;
  struct case_plan *plan;
  if (sends && device_is_capturing(device))
    return FAIL(LATUNE_ERROR_CAPTURE,
                "%s cannot return sums while a graph is being captured; use latune_%s_async",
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

static inline latune_status accept_call(latune_context *context, struct operation_call *call,
                                        struct operation_case *c, bool *textures) {
  TRY(check_handles(context, call, textures));
  call->sums = &context->sums;
  return operations[call->operation].family->classify(call, c);
}
