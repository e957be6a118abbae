#include "tuner/tune/trials.h"

#include "core/base/statistics.h"
#include "core/types/space_json.h"
#include "tuner/tune/samples.h"

static const double CHECKPOINT_SECONDS = 4;

/* A launch this many times as long as the best, and long enough that starting it does not count, is
 * not timed again. */
static const double HOPELESS_FACTOR = 2, LEAST_HOPELESS_US = 500;

static latune_status add_trial(struct trials *trials, size_t point, struct trial **trial) {
  TRY(GROW(trials->launch_hashes, trials->run.trial_count));
  TRY(GROW(trials->twins, trials->run.trial_count));
  TRY(run_add_trial(&trials->run, point, trial));
  trials->after[point] = (uint32_t)trials->run.trial_count;
  return LATUNE_OK;
}

static void note_time(struct trials *trials, const struct trial *trial) {
  if (trial_is_timed(trial)) trials->best_us = fmin(trials->best_us, trial->time_us);
}

/* The default and hints are always tried afresh. A checkpoint with trials from outside this space
 * or share stays for the sweep that it belongs to. */
static latune_status adopt(struct trials *trials, const struct run *earlier) {
  latune_status status;
  const bool *share = trials->rules->share;
  size_t *matches;
  bool whole = !(share && earlier->note);
  struct trial *trial;
  CHECK(NEW(matches, earlier->space.point_count));
  CHECK(space_match(&earlier->space, &trials->run.space, matches));
  for (size_t i = 0; i < earlier->trial_count; i++) {
    const size_t point = matches[earlier->trials[i].point];
    if (point == trials->runner->tunable->default_point || has_hints(run_hints(earlier, i)))
      continue;
    const bool is_ours = point != NO_INDEX && (!share || share[point]);
    whole &= is_ours || earlier->trials[i].point >= earlier->space.searched;
    if (!is_ours || trials->after[point]) continue;
    trials->started_at = fmin(trials->started_at, trials->saved_at - earlier->tuning_seconds);
    CHECK(add_trial(trials, point, &trial));
    CHECK(trial_copy(&earlier->trials[i], trial));
    trial->finalist = trial->tied = false;
    note_time(trials, trial);
  }
  if (whole) CHECK(words_add(&trials->run.replaces, earlier->id));
  if (whole) CHECK(words_extend(&trials->run.replaces, &earlier->replaces));
done:
  free(matches);
  return status;
}

latune_status trials_begin(struct runner *runner, const struct trial_rules *rules,
                           struct run *described, struct trials *trials) {
  const struct space *space = &runner->tunable->space;
  *trials = (struct trials){.runner = runner,
                            .rules = rules,
                            .run = *described,
                            .best_us = NAN,
                            .started_at = clock_seconds(),
                            .saved_at = clock_seconds()};
  *described = (struct run){0};
  trials->run.space = *space;
  TRY(NEW(trials->after, space->point_count));
  TRY(NEW(trials->faults, rules->faults ? rules->faults->count : 0));
  for (size_t i = 0; rules->faults && i < rules->faults->count; i++)
    TRY(space_find(space, rules->faults->items[i], &trials->faults[trials->fault_count++]));
  for (size_t i = 0; rules->earlier && i < rules->earlier->count; i++)
    if (rules->earlier->items[i].samples == rules->samples)
      TRY(adopt(trials, &rules->earlier->items[i]));
  trials->saved_count = trials->run.trial_count;
  return LATUNE_OK;
}

void trials_free(struct trials *trials) {
  trials->run.space = (struct space){0};
  run_free(&trials->run);
  free(trials->after);
  free(trials->launch_hashes);
  free(trials->twins);
  free(trials->faults);
  free(trials->classes.founders);
}

latune_status trials_sample(struct trials *trials, struct trial *trial, int count,
                            struct summary *summary) {
  double samples[MAX_FIXED_SAMPLES];
  for (int i = 0; i < count && trial->status == TRIAL_OK; i++)
    TRY(trials->runner->methods->measure(trials->runner, STEP_SAMPLE, trial, &samples[i]));
  if (trial->status == TRIAL_OK && trials->rules->most_samples && count == trials->rules->samples)
    TRY(trial_keep_samples(trial, samples, count));
  *summary =
      trial->status == TRIAL_OK ? summarize(samples, (size_t)count) : (struct summary){NAN, NAN};
  return LATUNE_OK;
}

static latune_status measure_fully(struct trials *trials, struct trial *trial) {
  struct runner *runner = trials->runner;
  const double start = clock_seconds();
  struct summary summary;
  double unused;
  if (!runner->tunable->untrusted)
    TRY(runner->methods->measure(runner, STEP_VERIFY, trial, &unused));
  if (trial->status != TRIAL_OK) return LATUNE_OK;
  TRY(trials_sample(trials, trial, trials->rules->samples, &summary));
  trial->time_us = summary.median;
  trial->spread_us = summary.spread;
  trial->samples = trials->rules->samples;
  trial->benchmark_us += 1e6 * (clock_seconds() - start);
  return LATUNE_OK;
}

static latune_status copy_twin(struct trials *trials, size_t index) {
  struct trial *trial = &trials->run.trials[index];
  const struct trial own = *trial;
  TRY(trial_copy(&trials->run.trials[trials->twins[index] - 1], trial));
  trial->compile_us = own.compile_us, trial->code = own.code;
  trial->benchmark_us = 0;
  trial->finalist = false;
  return LATUNE_OK;
}

latune_status trials_update_twins(struct trials *trials) {
  for (size_t i = 0; i < trials->run.trial_count; i++)
    if (trials->twins[i]) TRY(copy_twin(trials, i));
  return LATUNE_OK;
}

/* Settles what can be without running the candidate. */
static latune_status prepare(struct trials *trials, size_t index) {
  struct candidate candidate;
  struct trial *trial = &trials->run.trials[index];
  const double start = clock_seconds();
  for (size_t i = 0; i < trials->fault_count; i++)
    if (trials->faults[i] == trial->point &&
        trial->point != trials->runner->tunable->default_point) {
      error_format("skipped, since it has faulted before");
      return trial_fail(trial, TRIAL_FAILED);
    }
  const latune_status status = tunable_candidate(trials->runner->tunable, trial->point, &candidate);
  const double seconds = clock_seconds() - start;
  trials->runner->setup_seconds += seconds;
  trial->compile_us =
      1e6 * (candidate.binary                         ? candidate.binary->compile_seconds
             : candidate.callback.compile_seconds > 0 ? candidate.callback.compile_seconds
                                                      : seconds);
  trial->code = candidate.binary ? candidate.binary->facts : candidate.callback.facts;
  if (status == LATUNE_OK || candidate.identity) trial_set_launch(trial, &candidate.launch);
  if (status != LATUNE_OK || !candidate.identity) return trial_absorb(trial, status);
  trials->launch_hashes[index] = candidate.identity;
  for (size_t k = 0; k < trials->run.space.knob_count; k++)
    if (objective_uses_knob(trials->objective, k) || trials->runner->tunable->work.has[k])
      trials->launch_hashes[index] =
          hash_bytes(trials->launch_hashes[index],
                     &space_point(&trials->run.space, trial->point)[k], sizeof(uint16_t));
  for (size_t i = 0; i < index && !trials->twins[index]; i++)
    if (trials->launch_hashes[i] == trials->launch_hashes[index]) trials->twins[index] = i + 1;
  return trials->twins[index] ? copy_twin(trials, index) : LATUNE_OK;
}

static latune_status make_trial(struct trials *trials, size_t index) {
  struct runner *runner = trials->runner;
  struct trial *trial = &trials->run.trials[index];
  double unused;
  TRY(prepare(trials, index));
  if (trial->status != TRIAL_OK || trials->twins[index]) return LATUNE_OK;
  TRY(work_assign(&trials->classes, runner, trial));
  runner->pacing.hopeless_us = fmax(HOPELESS_FACTOR * trials->best_us, LEAST_HOPELESS_US);
  if (isnan(trials->best_us) || trial->point == runner->tunable->default_point)
    runner->pacing.hopeless_us = 0;
  TRY(runner->methods->measure(runner, STEP_SCREEN, trial, &unused));
  return trials->rules->samples && trial->status == TRIAL_OK ? measure_fully(trials, trial)
                                                             : LATUNE_OK;
}

latune_status trials_get(struct trials *trials, size_t point, struct trial **trial) {
  if (trials->after[point]) {
    *trial = &trials->run.trials[trials->after[point] - 1];
    return LATUNE_OK;
  }
  TRY(add_trial(trials, point, trial));
  trials->is_trying = true;
  const latune_status status = make_trial(trials, trials->run.trial_count - 1);
  trials->is_trying = false;
  if (status == LATUNE_OK) note_time(trials, *trial);
  if (status != LATUNE_ERROR_INTERRUPTED) return status;
  free((*trial)->detail); /* half a trial is none */
  trials->run.trial_count--;
  trials->after[point] = 0;
  return status;
}

latune_status trials_anticipate(struct trials *trials, size_t point) {
  struct tunable *tunable = trials->runner->tunable;
  return tunable->methods->anticipate && !trials->after[point]
             ? tunable->methods->anticipate(tunable, point)
             : LATUNE_OK;
}

latune_status trials_hint_point(struct trials *trials, size_t plain, struct hints hints,
                                size_t *point) {
  struct space *space = &trials->runner->tunable->space;
  uint32_t *after = reallocarray(trials->after, space->point_count + 1, sizeof *after);
  TRY(ALLOCATED(after));
  trials->after = after, after[space->point_count] = 0;
  const latune_status status = space_intern_hinted(space, plain, hints, point);
  trials->run.space = *space;
  return status;
}

latune_status trials_add(struct trials *trials, const struct trial *made) {
  struct trial *trial;
  TRY(add_trial(trials, made->point, &trial));
  note_time(trials, made);
  return trial_copy(made, trial);
}

bool trials_is_ready(struct trials *trials, size_t point) {
  struct tunable *tunable = trials->runner->tunable;
  return trials->after[point] || tunable->methods->is_ready(tunable, point);
}

static size_t whole_count(const struct trials *trials) {
  return trials->run.trial_count - trials->is_trying;
}

static latune_status save(struct trials *trials, size_t first, const char *note) {
  latune_status status;
  const struct run_handler *handler = &trials->rules->on_checkpoint;
  struct run part;
  trials_note_seconds(trials);
  CHECK(run_extract(&trials->run, first, whole_count(trials) - first, &part));
  CHECK(run_stamp(&part, ORIGIN_CHECKPOINT));
  CHECK(text_set(&part.note, note));
  part.winner = NO_INDEX;
  if (first == 0) CHECK(words_extend(&part.replaces, &trials->run.replaces));
  CHECK(handler->call(handler->context, &part));
  CHECK(words_add(&trials->run.replaces, part.id));
  trials->saved_count = whole_count(trials);
  trials->saved_at = clock_seconds();
done:
  run_free(&part);
  return status;
}

latune_status trials_save_if_due(struct trials *trials) {
  return trials->rules->on_checkpoint.call && trials->saved_count < whole_count(trials) &&
                 clock_seconds() - trials->saved_at > CHECKPOINT_SECONDS
             ? save(trials, trials->saved_count, NULL)
             : LATUNE_OK;
}

latune_status trials_save_all(struct trials *trials, const char *note) {
  return trials->rules->on_checkpoint.call && trials->run.trial_count ? save(trials, 0, note)
                                                                      : LATUNE_OK;
}

latune_status trials_finish(const struct trials *trials, struct run *run) {
  TRY(run_extract(&trials->run, 0, trials->run.trial_count, run));
  return words_extend(&run->replaces, &trials->run.replaces);
}
