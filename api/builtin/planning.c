#include "api/builtin/planning.h"

#include "api/builtin/tunable.h"
#include "tuner/runtime/choose.h"

/* A miss may take as long as this many launches. An element-wise kernel cares least about its
 * shape. */
static int tuning_launches(const struct operation_case *c) {
  return case_operation(c)->family == &elementwise_family ? 400 : 1200;
}

/* Tuning at run time keeps to the default code variant, since each other one costs a compile, and
 * to the part of the space in which sweeps find their winners. */
static latune_status describe(struct runtime *runtime, const struct operation_case *c,
                              const char *objective, struct builtin *builtin) {
  char *name = (char *)case_code_table(c).items[0].name;
  const struct launch_choices choices = {
      .rules = {[KNOB_BLOCK] = {{64, 128, 256, 384, 512, 640, 1024}, 7},
                [KNOB_SHARED] = {{SHARED_NONE}, 1},
                [KNOB_CARVEOUT] = {{CARVEOUT_AUTOMATIC}, 1}},
      .codes = {&name, 1}};
  return builtin_describe(runtime->device, c, &choices, false, objective, builtin);
}

static latune_status adopt(const struct builtin *builtin, const struct choice *choice,
                           struct case_plan *plan) {
  struct launch_rule rule;
  TRY(launch_space_rule(&builtin->tunable.space, &builtin->codes, choice->point, &rule));
  TRY(plan_adopt(&plan->plan, choice, &builtin->tunable.space));
  plan->outgrows_cache = builtin->outgrows_cache;
  plan->textured = case_code_table(&plan->c).items[rule.code].path == PATH_TEXTURE;
  return LATUNE_OK;
}

static latune_status plan_for(struct runtime *runtime, const char *objective,
                              const struct operation_call *call, bool capturing,
                              struct case_plan *plan) {
  latune_status status;
  struct builtin builtin;
  struct choice choice;
  bool for_time = false;
  CHECK(describe(runtime, &plan->c, objective, &builtin));
  CHECK(choose_known(runtime, &builtin.tunable, capturing, &choice));
  if (choice.origin == LATUNE_ORIGIN_DEFAULT) CHECK(choose_default(&builtin.tunable, &choice));
  if (choice.origin == LATUNE_ORIGIN_NONE)
    CHECK(settles_for_time(runtime, &builtin.tunable, &for_time));
  if (choice.origin == LATUNE_ORIGIN_NONE && !for_time) {
    /* Passing over a stored tuning may have left its point in the space. */
    builtin_free(&builtin);
    CHECK(describe(runtime, &plan->c, objective, &builtin));
    CHECK(builtin_bind(&builtin, call));
    CHECK(choose_by_tuning(runtime, &builtin.tunable, tuning_launches(&plan->c), &choice));
  }
  CHECK(for_time ? plan_for(runtime, NULL, call, capturing, plan) : adopt(&builtin, &choice, plan));
done:
  builtin_free(&builtin);
  return status;
}

latune_status plan_case(struct runtime *runtime, const struct operation_call *call, bool capturing,
                        struct case_plan *plan) {
  return plan_for(runtime, runtime->objective, call, capturing, plan);
}

latune_status plan_default(struct runtime *runtime, struct case_plan *plan) {
  latune_status status;
  struct builtin builtin;
  struct choice choice = {.origin = LATUNE_ORIGIN_DEFAULT, .settled = true};
  CHECK(describe(runtime, &plan->c, NULL, &builtin));
  CHECK(choose_default(&builtin.tunable, &choice));
  CHECK(adopt(&builtin, &choice, plan));
done:
  builtin_free(&builtin);
  return status;
}
