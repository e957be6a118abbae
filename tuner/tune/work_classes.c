#include "tuner/tune/work_classes.h"

enum { MOST_WITNESSES = 8 };

static bool does_same_work(const struct tunable *tunable, size_t a, size_t b) {
  return work_is_equal(&tunable->work, &tunable->space, a, b);
}

static size_t nearest_to_default(const struct tunable *tunable, size_t member) {
  const struct space *space = &tunable->space;
  double least = space_remoteness(space, tunable->default_point, member);
  for (size_t point = 0; point < space->searched; point++) {
    if (!does_same_work(tunable, point, member)) continue;
    const double away = space_remoteness(space, tunable->default_point, point);
    if (away < least) least = away, member = point;
  }
  return member;
}

static latune_status verify(struct runner *runner, size_t point, size_t reference, bool *passes) {
  struct trial trial = trial_at(point);
  double unused;
  trial.reference = reference;
  const latune_status status = runner->methods->measure(runner, STEP_VERIFY, &trial, &unused);
  *passes = trial.status == TRIAL_OK;
  free(trial.detail);
  return status;
}

/* The founders of some classes that differ from the default's in this knob alone. */
static size_t list_witnesses(const struct tunable *tunable, size_t knob, size_t *witnesses) {
  struct work_knobs others = tunable->work;
  size_t count = 0;
  others.has[knob] = false;
  for (size_t point = 0; point < tunable->space.searched && count < MOST_WITNESSES; point++) {
    bool is_new = work_is_equal(&others, &tunable->space, point, tunable->default_point) &&
                  !does_same_work(tunable, point, tunable->default_point);
    for (size_t i = 0; i < count; i++)
      is_new = is_new && !does_same_work(tunable, point, witnesses[i]);
    if (is_new) witnesses[count++] = nearest_to_default(tunable, point);
  }
  return count;
}

static latune_status test_knob(struct runner *runner, size_t knob) {
  struct tunable *tunable = runner->tunable;
  size_t witnesses[MOST_WITNESSES];
  const size_t count = list_witnesses(tunable, knob, witnesses);
  bool is_harmless = false;
  for (size_t i = 0; i < count && tunable->methods->anticipate; i++)
    TRY(tunable->methods->anticipate(tunable, witnesses[i]));
  for (size_t i = 0; i < count && !is_harmless; i++)
    TRY(verify(runner, witnesses[i], 0, &is_harmless));
  tunable->work.has[knob] = !is_harmless;
  if (!is_harmless)
    log_line(&tunable->device->logger, LATUNE_LOG_WARNING,
             "the objective reads %s, which changes the output of %s, so it is taken to set the "
             "work, and "
             "outputs are compared only for equal values of it; name the work knobs, or none, to "
             "say so yourself",
             tunable->space.knobs[knob].name, tunable->key.kernel);
  return LATUNE_OK;
}

latune_status work_test_guess(struct runner *runner) {
  struct work_knobs *work = &runner->tunable->work;
  if (work->kind != WORK_IS_GUESSED) return LATUNE_OK;
  for (size_t k = 0; k < runner->tunable->space.knob_count; k++)
    if (work->has[k]) TRY(test_knob(runner, k));
  work->kind = WORK_IS_CONFIRMED;
  return LATUNE_OK;
}

/* A founder has to run, and to repeat its own output. If neither the nearest point nor the member
 * does, the class waits for its next member. */
static latune_status found(struct work_classes *classes, struct runner *runner, size_t member) {
  size_t founder = nearest_to_default(runner->tunable, member);
  bool is_fit;
  TRY(verify(runner, founder, founder + 1, &is_fit));
  if (!is_fit && founder != member) {
    founder = member;
    TRY(verify(runner, founder, founder + 1, &is_fit));
  }
  if (!is_fit) return LATUNE_OK;
  TRY(GROW(classes->founders, classes->count));
  classes->founders[classes->count++] = founder;
  return LATUNE_OK;
}

latune_status work_assign(struct work_classes *classes, struct runner *runner,
                          struct trial *trial) {
  const struct tunable *tunable = runner->tunable;
  size_t i = 0;
  if (does_same_work(tunable, trial->point, tunable->default_point)) return LATUNE_OK;
  while (i < classes->count && !does_same_work(tunable, trial->point, classes->founders[i])) i++;
  if (i == classes->count) TRY(found(classes, runner, trial->point));
  trial->reference = i < classes->count ? classes->founders[i] + 1 : 0;
  return LATUNE_OK;
}

/* Twins have one voice. */
static bool has_majority(const struct run *run, const size_t *twins, size_t founder) {
  size_t right = 1, wrong = 0;
  for (size_t i = 0; i < run->trial_count; i++) {
    const struct trial *trial = &run->trials[i];
    if (trial->reference != founder + 1 || trial->point == founder || twins[i]) continue;
    right += trial->status == TRIAL_OK, wrong += trial->status == TRIAL_WRONG;
  }
  return right > wrong;
}

/* The point that differs only in doing the default's work, or NO_INDEX. */
static size_t counterpart_of(const struct tunable *tunable, size_t member) {
  struct work_knobs others = tunable->work;
  for (size_t k = 0; k < tunable->space.knob_count; k++) others.has[k] ^= true;
  for (size_t point = 0; point < tunable->space.searched; point++)
    if (does_same_work(tunable, point, tunable->default_point) &&
        work_is_equal(&others, &tunable->space, point, member))
      return point;
  return NO_INDEX;
}

/* Dissenters that are wrong at the default's work too say nothing against their founder. A few are
 * asked. */
static latune_status discredit_dissenters(struct runner *runner, const struct run *run,
                                          size_t founder, bool *is_done) {
  size_t asked = 0;
  bool passes = false;
  for (size_t i = 0; i < run->trial_count && asked < MOST_WITNESSES && !passes; i++) {
    if (run->trials[i].reference != founder + 1 || run->trials[i].status != TRIAL_WRONG) continue;
    const size_t counterpart = counterpart_of(runner->tunable, run->trials[i].point);
    if (counterpart != NO_INDEX) TRY(verify(runner, counterpart, 0, &passes));
    asked += counterpart != NO_INDEX;
  }
  *is_done = asked && !passes;
  return LATUNE_OK;
}

static latune_status reject_class(struct run *run, size_t founder) {
  for (struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    if (trial->reference != founder + 1 || trial->status != TRIAL_OK) continue;
    error_format("half or more of the candidates that do the same work give another output");
    TRY(trial_fail(trial, TRIAL_WRONG));
  }
  return LATUNE_OK;
}

latune_status work_settle(struct work_classes *classes, struct runner *runner, const size_t *twins,
                          struct run *run) {
  for (struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    if (trial->status == TRIAL_OK) TRY(work_assign(classes, runner, trial));
  for (size_t i = 0; i < classes->count; i++) {
    bool stands = has_majority(run, twins, classes->founders[i]);
    if (!stands) TRY(discredit_dissenters(runner, run, classes->founders[i], &stands));
    if (!stands) TRY(reject_class(run, classes->founders[i]));
  }
  return LATUNE_OK;
}
