/* What the miss policies lose against an exhaustive sweep, for the keys of a profile:
 *
 *     bench_misses KEYS EXHAUSTIVE.db NEARBY.db
 *
 * The first database has those keys and the second only other volumes. Each launch is timed in
 * turns with the exhaustive winner's. `tune` runs several times, each time afresh. */
#include "api/builtin/planning.h"
#include "bench/bench.h"
#include "kernels/profile.h"
#include "kernels/workload.h"
#include "tuner/measure/timer.h"

#include <math.h>

enum { ROUNDS = 9, TUNINGS = 10 };

struct packed_call {
  union packed_arguments arguments;
  bool outgrows_cache;
};

static latune_status enqueue(const struct rig *rig, const struct candidate *candidate) {
  struct packed_call *call = rig->state;
  return operation_enqueue(rig->device, &candidate->launch, call->outgrows_cache, &call->arguments);
}

/* The time of `launch` over that of `best`. */
static double slowdown(const struct workload *workload, struct launch launch, struct launch best) {
  struct packed_call call = {.outgrows_cache = case_outgrows_cache(workload->device, &workload->c)};
  const struct rig rig = {.device = workload->device, .enqueue = enqueue, .state = &call};
  struct timer timer;
  double times_us[2][ROUNDS];
  if (!launch.function) return NAN;
  case_operation(&workload->c)->family->pack(&workload->call, &workload->c, &call.arguments);
  must(timer_open(workload->device, false, &timer));
  for (int i = 0; i < 2 * ROUNDS; i++) {
    const struct batch batch = {&rig, &(struct candidate){.launch = i % 2 ? launch : best}, 8,
                                .warm_up = true};
    if (i < 2) must(timer_prepare_cache(&timer, &batch));
    must(timer_measure(&timer, &batch, &times_us[i % 2][i / 2]));
  }
  timer_close(&timer);
  return summarize(times_us[1], ROUNDS).median / summarize(times_us[0], ROUNDS).median;
}

/* A launch with no function if its origin is not the expected one. */
static struct launch planned(latune_context *context, const struct workload *workload,
                             latune_origin expected) {
  struct case_plan planned = {.c = workload->c};
  if (expected == LATUNE_ORIGIN_TUNED) { /* it would remember its last tuning */
    winner_list_free(&context->runtime.winners);
  }
  must(plan_case(&context->runtime, &workload->call, false, &planned));
  free(planned.plan.params);
  return planned.plan.origin == expected ? planned.plan.launch : (struct launch){0};
}

int main(int argc, char **argv) {
  struct profile profile = {0};
  if (argc != 4)
    must(FAIL(LATUNE_ERROR_ARGUMENT, "usage: bench_misses KEYS EXHAUSTIVE.db NEARBY.db"));
  must(profile_read(argv[1], &profile));
  latune_context *exact = bench_context(argv[2], LATUNE_POLICY_ERROR),
                 *nearest = bench_context(argv[3], LATUNE_POLICY_NEAREST);
  latune_context *untuned = bench_context("", LATUNE_POLICY_DEFAULT),
                 *tuning = bench_context("", LATUNE_POLICY_TUNE);
  printf("%s; times over the exhaustive winner's\n%-50s default nearest    tune   worst  within "
         "2%%  seconds\n",
         exact->device->model.name, "key");
  for (size_t i = 0; i < profile.count; i++) {
    struct workload workload;
    struct key key;
    char name[128];
    double ratios[TUNINGS], seconds[TUNINGS], worst = 0;
    int close = 0;
    must(workload_create(tuning->device, &profile.entries[i].c, LAYOUT_PLAIN, &workload));
    const struct launch best = planned(exact, &workload, LATUNE_ORIGIN_EXACT);
    const double by_default =
        slowdown(&workload, planned(untuned, &workload, LATUNE_ORIGIN_DEFAULT), best);
    const double borrowed =
        slowdown(&workload, planned(nearest, &workload, LATUNE_ORIGIN_BORROWED), best);
    for (int t = 0; t < TUNINGS; t++) {
      const double start = clock_seconds();
      const struct launch launch = planned(tuning, &workload, LATUNE_ORIGIN_TUNED);
      seconds[t] = clock_seconds() - start;
      ratios[t] = slowdown(&workload, launch, best);
      worst = fmax(worst, ratios[t]);
      close += ratios[t] <= 1.02;
    }
    must(case_key(&workload.c, "", false, NULL, &key));
    printf("%-50s %7.3f %7.3f %7.3f %7.3f %7d/%d %8.3f\n", key_format(&key, name, sizeof name),
           by_default, borrowed, summarize(ratios, TUNINGS).median, worst, close, TUNINGS,
           summarize(seconds, TUNINGS).median);
    key_free(&key);
    workload_destroy(&workload);
  }
  latune_close(exact), latune_close(nearest), latune_close(untuned), latune_close(tuning);
  free(profile.entries);
}
