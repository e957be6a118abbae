#include "api/tune.h"

#include "api/result.h"
#include "api/user_kernels.h"
#include "core/base/sized.h"
#include "core/base/statistics.h"
#include "core/base/words.h"
#include "core/data/call.h"
#include "core/device/metrics.h"
#include "core/types/objective.h"

enum { MOST_JOBS = 1024 };

static latune_status check_options(const latune_tune_options *options) {
  if (options->samples < 0 || options->samples > MAX_FIXED_SAMPLES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "samples must be from 0 to %d", MAX_FIXED_SAMPLES);
  if (options->most_samples &&
      options->most_samples < (options->samples ? options->samples : SOLID_SAMPLES))
    return FAIL(LATUNE_ERROR_ARGUMENT, "most_samples must be at least `samples`, or %d for a race",
                SOLID_SAMPLES);
  if (!(options->seconds >= 0)) return FAIL(LATUNE_ERROR_ARGUMENT, "seconds must be 0 or more");
  if (!(options->fraction >= 0 && options->fraction <= 1))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the fraction must be from 0 to 1");
  if (options->jobs > MOST_JOBS || options->batch > MOST_JOBS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "jobs and batch must be from 0 to %d", MOST_JOBS);
  if (options->own_strategy && (options->strategy || options->plugin))
    return FAIL(LATUNE_ERROR_ARGUMENT, "give own_strategy, or a strategy's name or plugin");
  if (options->contents && options->arguments)
    return FAIL(LATUNE_ERROR_ARGUMENT, "give arguments, or the contents of described ones");
  if (options->shard < 0 || options->shard >= options->shards)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there is no shard %d among %d", options->shard,
                options->shards);
  return options->flags < 2 * LATUNE_CHECK_ALL
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_ARGUMENT, "there is no such flag");
}

latune_status settings_from_options(const latune_tune_options *options, double deadline_seconds,
                                    struct sweep_settings *settings) {
  const char *usual =
      options->budget || options->seconds > 0 || options->fraction > 0 ? "auto" : "exhaustive";
  *settings = (struct sweep_settings){
      .tuning = {.limits = {options->budget, options->batch, .seed = options->seed},
                 .scoring = {options->scorer, options->user_data, options->scored_knobs,
                             options->flags & LATUNE_CHECK_ALL},
                 .seconds = options->seconds,
                 .counts_compiling = true,
                 .leaders = THOROUGH_LEADERS,
                 .counted = options->flags & LATUNE_METRICS_FOR_ALL ? COUNTED_ALL : COUNTED_LEADERS,
                 .deadline_seconds = deadline_seconds,
                 .trials = {options->samples, .most_samples = options->most_samples}},
      .cold = options->flags & LATUNE_COLD_CACHE,
      .host_snapshot = options->flags & LATUNE_HOST_SNAPSHOT,
      .retune = options->flags & LATUNE_RETUNE,
      .transfer = options->flags & LATUNE_TRANSFER};
  TRY(check_options(options));
  TRY(options->own_strategy
          ? strategy_take(options->own_strategy, &settings->tuning.strategy)
          : strategy_find(options->strategy || options->plugin ? options->strategy : usual,
                          options->plugin, &settings->tuning.strategy));
  TRY(strategy_set_options(&settings->tuning.strategy,
                           options->strategy_options ? options->strategy_options : ""));
  return metrics_parse(options->metrics ? options->metrics : "none", &settings->metrics);
}

/* A problem file's own search holds where the options name none. */
static latune_status take_wishes(struct user_kernel *kernel, latune_tune_options *options) {
  const struct search_wishes *wishes = &kernel->problem.search;
  struct reporter reporter;
  if (!options->strategy && !options->plugin && !options->own_strategy)
    options->strategy = wishes->strategy;
  if (!options->budget && options->seconds == 0 && options->fraction == 0) {
    options->budget = (size_t)fmin(ceil(fmax(wishes->budget, 0)), MAX_POINTS);
    options->fraction = fmin(fmax(wishes->fraction, 0), 1);
    options->seconds = wishes->seconds;
  }
  kernel->progress = reporter_start(options->progress, options->user_data, &reporter);
  const latune_status status = kernel_list_points(&kernel->tunable);
  kernel->progress = (struct progress){0};
  TRY(status);
  options->budget =
      budget_within(options->budget, options->fraction, kernel->tunable.space.searched);
  return LATUNE_OK;
}

/* A worker opens the device for itself, so this process does only if its own memory is used. */
static latune_status sweep_on_device(latune_context *context, const latune_tune_options *options,
                                     struct problem_sweep *sweep, struct size_sweep *sizes,
                                     struct sweep_result *result) {
  latune_status status;
  const struct call call =
      user_kernel_call(sweep->kernel, options->arguments, options->argument_count);
  struct argument_list list = {0};
  bool switched = false;
  if (options->arguments || !sweep->kernel->tunable.methods->is_portable ||
      device_is_in_use(context->device) || context->device->stream)
    TRY(context_enter(context, context->device, "tune", &switched));
  CHECK(options->arguments ? arguments_of_call(&call, &list)
                           : arguments_copy(call.described, &list));
  if (options->contents) CHECK(arguments_take_contents(&list, options->contents));
  sweep->testbed.list = &list;
  CHECK(size_sweep_run(sizes, *sweep, result));
done:
  sweep->testbed.list = NULL;
  arguments_free(&list);
  return context_leave(context, switched, status);
}

static latune_status tune_kernel(latune_context *context, latune_kernel *kernel,
                                 const latune_tune_options *options, struct size_sweep *sizes,
                                 latune_result *result) {
  latune_status status;
  struct runtime *runtime = &context->runtime;
  struct reporter reporter;
  struct problem_sweep sweep = {
      .kernel = &kernel->plans.kernel,
      .testbed = {.worker = &runtime->worker, .arguments = options->arguments},
      .database = runtime_usable_database(runtime),
      .shard = {options->shard, options->shards, .local_rank = -1}};
  const struct run *run = &result->sweep.run;
  CHECK(settings_from_options(options, runtime->deadline_seconds, &sweep.settings));
  sweep.settings.cold |= sweep.kernel->problem.cache == CACHE_COLD;
  CHECK(objective_add_counters(sweep.kernel->problem.objective, &sweep.settings.metrics));
  sweep.settings.tuning.progress = reporter_start(options->progress, options->user_data, &reporter);
  sweep.kernel->pool.jobs = options->jobs;
  sizes->may_carry = !options->strategy && !options->plugin && !options->own_strategy &&
                     !options->budget && options->seconds == 0;
  CHECK(sweep_on_device(context, options, &sweep, sizes, &result->sweep));
  CHECK(result_describe(sweep.kernel, result));
  if (!result->sweep.was_finished) runtime->trials += run->trial_count;
  if (run->winner != NO_INDEX && !sweep.kernel->tunable.only_times)
    CHECK(runtime_remember(runtime, run));
  user_plans_reconsider(&kernel->plans, true);
done:
  words_free(&sweep.settings.metrics);
  return status;
}

latune_status tune_size(latune_context *context, latune_kernel *kernel,
                        const latune_tune_options *options, struct size_sweep *sizes,
                        latune_result **result) {
  latune_tune_options chosen = LATUNE_TUNE_OPTIONS_INIT;
  latune_result *made;
  if (result) *result = NULL;
  TRY(kernel_check_own(context, kernel));
  TRY(read_sized(options, &chosen, "latune_tune_options"));
  TRY(user_plans_check_arguments(&kernel->plans, chosen.arguments, chosen.argument_count));
  TRY(take_wishes(&kernel->plans.kernel, &chosen));
  TRY(NEW(made, 1));
  const double start = clock_seconds();
  const latune_status status = tune_kernel(context, kernel, &chosen, sizes, made);
  context->runtime.preparing_seconds += clock_seconds() - start;
  if (status == LATUNE_OK && result)
    *result = made;
  else
    latune_result_destroy(made);
  return status;
}

latune_status latune_tune(latune_context *context, latune_kernel *kernel,
                          const latune_tune_options *options, latune_result **result) {
  return tune_size(context, kernel, options, &(struct size_sweep){.count = 1}, result);
}
