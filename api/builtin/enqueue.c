#include "api/builtin/enqueue.h"

#include "api/builtin/precompile.h"
#include "kernels/scalars.h"

latune_status settle_plan(latune_context *context, const struct operation_call *call,
                          const struct operation_case *c, struct case_plan **plan) {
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
