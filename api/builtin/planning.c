#include "api/builtin/planning.h"

#include "api/builtin/tunable.h"
#include "tuner/measure/local_runner.h"
#include "tuner/runtime/miss.h"

/* A miss may take as long as this many launches. An element-wise kernel cares least about its
 * shape. */
static int tuning_launches(const struct operation_case *c) {
  return case_operation(c)->family == &elementwise_family ? 400 : 1200;
}

/* Tuning at run time keeps to the default code variant, since each other one costs a compile, and
 * to the part of the space in which sweeps find their winners. */
static latune_status describe(struct runtime *runtime, const struct operation_case *c,
                              struct builtin *builtin) {
  char *name = (char *)case_code_table(c).items[0].name;
  const struct launch_choices choices = {
      .rules = {[KNOB_BLOCK] = {{64, 128, 256, 384, 512, 640, 1024}, 7},
                [KNOB_SHARED] = {{SHARED_NONE}, 1},
                [KNOB_CARVEOUT] = {{CARVEOUT_AUTOMATIC}, 1}},
      .codes = {&name, 1}};
  return builtin_describe(runtime->device, c, &choices, false, runtime->objective, builtin);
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

struct planning {
  struct builtin builtin;
  const struct operation_call *call;
  struct timer timer;
  struct local_runner local;
};

static latune_status make_runner(void *context, bool is_known, struct runner **runner) {
  (void)is_known;
  struct planning *planning = context;
  struct builtin *builtin = &planning->builtin;
  builtin_bind(builtin, planning->call);
  TRY(timer_open(builtin->tunable.device, false, &planning->timer));
  local_runner_make(&builtin->tunable, &builtin->rig, &planning->timer, NULL, false,
                    &planning->local);
  *runner = &planning->local.runner;
  return LATUNE_OK;
}

latune_status plan_case(struct runtime *runtime, const struct operation_call *call, bool capturing,
                        struct case_plan *plan) {
  latune_status status;
  struct planning planning = {.call = call};
  const struct miss miss = {runtime,     &planning.builtin.tunable,
                            capturing,   {.launches = tuning_launches(&plan->c)},
                            make_runner, .context = &planning};
  struct choice choice = {.settled = true};
  CHECK(describe(runtime, &plan->c, &planning.builtin));
  status = call ? miss_choose(&miss, &choice) : LATUNE_ERROR_CHECK;
  if (call && status == LATUNE_ERROR_CHECK) warn_of_running_untuned(miss.tunable);
  if (status == LATUNE_ERROR_CHECK)
    choice.settled = true, status = miss_take_default(&miss, &choice);
  CHECK(status);
  CHECK(adopt(&planning.builtin, &choice, plan));
done:
  timer_close(&planning.timer);
  builtin_free(&planning.builtin);
  return status;
}
