#include "api/result.h"

#include "core/base/sized.h"
#include "core/types/energy.h"
#include "core/types/objective.h"
#include "core/types/rejection.h"
#include "core/types/space_json.h"
#include "tuner/search/score.h"

static latune_status describe_winner(struct user_kernel *kernel, latune_result *result) {
  const struct run *run = &result->sweep.run;
  size_t point;
  TRY(run_adopt_trial(run, run->winner, &kernel->tunable.space, &point));
  TRY(user_kernel_usage(kernel, point, &result->usage));
  TRY(rejection_explain(run, &result->rejection));
  return usage_flags(&result->usage, &result->compiler_flags);
}

latune_status result_describe(struct user_kernel *kernel, latune_result *result) {
  const struct run *run = &result->sweep.run;
  for (size_t i = 0; i < run->trial_count; i++) {
    TRY(GROW(result->params.items, result->params.count));
    TRY(space_params(&run->space, run->trials[i].point, &result->params.items[i]));
    result->params.count++;
  }
  return !kernel || run->winner == NO_INDEX ? LATUNE_OK : describe_winner(kernel, result);
}

void latune_result_destroy(latune_result *result) {
  if (!result) return;
  sweep_result_free(&result->sweep);
  words_free(&result->params);
  usage_free(&result->usage);
  free(result->compiler_flags);
  free(result->rejection);
  free(result->range.first);
  free(result->range.last);
  free(result);
}

latune_status latune_result_summary(const latune_result *result, latune_summary *summary) {
  latune_summary ours = LATUNE_SUMMARY_INIT;
  if (!result || !summary)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_result_summary needs a result and a summary, not NULL");
  TRY(read_sized(summary, &ours, "latune_summary"));
  const struct run *run = &result->sweep.run;
  ours = (latune_summary){.size = summary->size,
                          .points = MAX(run->space_size, run->space.searched),
                          .trials = run->trial_count,
                          .winner = run->winner,
                          .default_trial = run->default_trial,
                          .seconds = run->tuning_seconds,
                          .was_stored = result->sweep.was_finished,
                          .disturbed = run->disturbed,
                          .kernel = result->usage.kernel,
                          .compiler_flags = result->compiler_flags,
                          .rejection = result->rejection,
                          .shared_bytes = result->usage.launch.shared_bytes,
                          .stored_params = result->sweep.stored_params,
                          .with_host = run->is_ungated,
                          .sustained = run->is_sustained};
  memcpy(ours.block, result->usage.launch.block, sizeof ours.block);
  memcpy(ours.grid, result->usage.launch.grid, sizeof ours.grid);
  memcpy(summary, &ours, summary->size);
  return LATUNE_OK;
}

latune_status latune_result_trial(const latune_result *result, size_t index, latune_trial *trial) {
  latune_trial ours = LATUNE_TRIAL_INIT;
  if (!result || !trial)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_result_trial needs a result and a trial, not NULL");
  TRY(read_sized(trial, &ours, "latune_trial"));
  if (index >= result->sweep.run.trial_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there is no trial %zu among %zu", index,
                result->sweep.run.trial_count);
  const struct trial *own = &result->sweep.run.trials[index];
  ours = (latune_trial){.size = trial->size,
                        .params = result->params.items[index],
                        .status = trial_status_name(own->status),
                        .detail = own->detail,
                        .time_us = own->time_us,
                        .spread_us = own->spread_us,
                        .cold_us = trial_cold_us(own),
                        .compile_us = own->compile_us,
                        .samples = own->samples,
                        .tied = own->tied,
                        .registers = own->code.registers,
                        .spill_bytes = own->code.spill_bytes,
                        .static_shared_bytes = own->code.static_shared_bytes,
                        .benchmark_us = own->benchmark_us,
                        .extra = own->extra,
                        .objective = own->objective,
                        .energy_j = run_metric(&result->sweep.run, index, ENERGY_METRIC)};
  memcpy(trial, &ours, trial->size);
  return LATUNE_OK;
}

latune_status latune_result_metric(const latune_result *result, size_t index, const char *name,
                                   double *value) {
  if (!result || !name || !value)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_result_metric needs a result, a name and a place for the value, not NULL");
  if (index >= result->sweep.run.trial_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "there is no trial %zu among %zu", index,
                result->sweep.run.trial_count);
  *value = run_metric(&result->sweep.run, index, name);
  return LATUNE_OK;
}

latune_status latune_result_best(const latune_result *result, latune_scorer scorer, void *user_data,
                                 size_t *index) {
  if (!result || !index)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_result_best needs a result and a place for the index, not NULL");
  return score_find_best((struct scoring){scorer, .user_data = user_data}, &result->sweep.run,
                         index);
}

latune_status latune_objective_is_maximized(const char *name, int *maximized) {
  bool maximize;
  if (!name || !maximized)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_objective_is_maximized needs a name and a place for the answer, not NULL");
  if (!objective_is_known(name, &maximize))
    return FAIL(LATUNE_ERROR_ARGUMENT, "it is not known whether more or less of '%.100s' is better",
                name);
  *maximized = maximize;
  return LATUNE_OK;
}
