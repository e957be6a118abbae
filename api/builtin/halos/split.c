#include "api/builtin/halos/split.h"

#include "api/builtin/enqueue.h"
#include "api/builtin/halos/ways.h"
#include "api/ranks.h"

static latune_status make_ready(struct split_call *split, struct way_plan **plan) {
  latune_context *context = split->context;
  bool textures;
  split->call.part = PART_WHOLE;
  TRY(accept_call(context, &split->call, &split->c, &textures));
  TRY(halos_reserve(context->device, context->ranks.count == 1, case_halo_bytes(&split->c),
                    &context->halos));
  return halos_find_plan(&context->halos, &split->c, plan);
}

static latune_status go_on(const struct split_call *split, struct way_plan *plan, bool launches) {
  if (!launches || !plan->is_chosen)
    TRY(split_meet(split, LATUNE_OK, launches ? TO_CHOOSE : TO_PREPARE));
  if (!plan->is_chosen) TRY(way_choose(split, &plan->way));
  plan->is_chosen = true;
  if (launches) return split_run(split, LATUNE_OK, plan->way);
  return ranks_agree(&split->context->ranks, split_plan(split, plan->way));
}

latune_status split_stencil(latune_context *context, const struct operation_call *call,
                            bool launches) {
  struct split_call split = {context, .call = *call};
  struct way_plan *plan = NULL;
  bool switched;
  latune_status status = context_enter(context, context->device, "exchange halos", &switched);
  if (status != LATUNE_OK) return ranks_refuse(&context->ranks, status);
  status = make_ready(&split, &plan);
  return context_leave(context, switched,
                       status == LATUNE_OK ? go_on(&split, plan, launches)
                                           : ranks_refuse(&context->ranks, status));
}
