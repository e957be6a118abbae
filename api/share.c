/* Ranks giving each other what they have tuned. */
#include "api/ranks.h"
#include "api/user_kernels.h"

static void reconsider_plans(latune_context *context) {
  for (size_t i = 0; i < context->plans.capacity; i++)
    if (context->plans.slots[i]) plan_reconsider(&context->plans.slots[i]->plan);
  for (latune_kernel *kernel = context->kernels; kernel; kernel = kernel->next)
    user_plans_reconsider(&kernel->plans, false);
}

latune_status latune_share_tunings(latune_context *context) {
  latune_status status;
  struct winner_list shared = {0};
  if (!context) return FAIL(LATUNE_ERROR_ARGUMENT, "cannot share tunings: the context is NULL");
  TRY(ranks_meet(&context->ranks, LATUNE_OK, &(struct meeting){.call = "latune_share_tunings"}));
  for (int root = 0; root < context->ranks.count; root++)
    CHECK(ranks_broadcast_winners(&context->ranks, root, &context->runtime.found, &shared));
  for (size_t i = 0; i < context->runtime.winners.count; i++)
    CHECK(winner_list_add(&shared, &context->runtime.winners.items[i]));
  shared.rest = winner_list_retain(context->runtime.winners.rest);
  winner_list_free(&context->runtime.winners);
  winner_list_free(&context->runtime.found);
  context->runtime.winners = shared;
  reconsider_plans(context);
  return LATUNE_OK;
done:
  winner_list_free(&shared);
  return status;
}
