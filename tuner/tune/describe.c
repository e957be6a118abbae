#include "tuner/tune/describe.h"

#include "core/types/space_json.h"

latune_status describe_run(const struct tunable *tunable, struct run *run) {
  TRY(run_begin(run));
  run->model = tunable->device->model;
  if (*tunable->compiler) memcpy(run->model.compiler, tunable->compiler, sizeof tunable->compiler);
  run->source_hash = tunable->source_hash;
  run->flops = tunable->flops;
  run->bytes = tunable->bytes;
  run->footprint_bytes = tunable->footprint_bytes;
  run->narrowed = tunable->narrowed;
  run->met_hard_inputs = tunable->untrusted;
  TRY(text_set(&run->problem, tunable->description));
  TRY(text_set(&run->objective, tunable->objective));
  return key_copy(&tunable->key, &run->key);
}

latune_status run_of_one_trial(const struct tunable *tunable, const char *origin,
                               const struct trial *trial, struct run *run) {
  struct run whole;
  latune_status status = describe_run(tunable, &whole);
  *run = (struct run){0};
  whole.space = tunable->space, whole.trials = (struct trial *)trial, whole.trial_count = 1;
  if (status == LATUNE_OK) status = run_extract(&whole, 0, 1, run);
  whole.space = (struct space){0}, whole.trials = NULL, whole.trial_count = 0;
  run_free(&whole);
  return status == LATUNE_OK ? run_stamp(run, origin) : status;
}

latune_status report_fault(const struct tuning_job *job) {
  latune_status status;
  const struct runner *runner = job->runner;
  const struct run_handler *handler = &job->settings->on_fault;
  const uint32_t after = job->trials.after[runner->faulted_point];
  struct trial trial = trial_at(runner->faulted_point);
  struct run fault = {0};
  char *params = NULL;
  if (after) trial.code = job->trials.run.trials[after - 1].code;
  CHECK(trial_fail(&trial, runner->overdue ? TRIAL_TIMEOUT : TRIAL_FAILED));
  CHECK(run_of_one_trial(runner->tunable, ORIGIN_FAULT, &trial, &fault));
  CHECK(space_params(&runner->tunable->space, trial.point, &params));
  if (handler->call) CHECK(handler->call(handler->context, &fault));
  status = FAIL(LATUNE_ERROR_DEVICE, "%s faulted with %s: %s; later searches skip that candidate",
                runner->tunable->key.kernel, params, trial.detail);
done:
  run_free(&fault);
  free(params);
  free(trial.detail);
  return status;
}

latune_status describe_winner(struct tunable *tunable, struct run *run) {
  const struct trial *winner = &run->trials[run->winner];
  struct usage usage = {.suits_other_sizes = winner->awkward_size == SIZE_PASSED};
  if (!tunable->methods->usage) return LATUNE_OK;
  latune_status status = tunable->methods->usage(tunable, winner->point, &usage);
  if (status == LATUNE_OK && tunable->methods->trace)
    status = tunable->methods->trace(tunable, winner->point, &usage.provenance);
  if (status == LATUNE_OK) status = usage_json(&usage, &run->usage);
  usage_free(&usage);
  return status;
}
