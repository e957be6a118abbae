#include "tuner/tune/work_classes.h"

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

static latune_status verify(struct runner *runner, size_t point, size_t reference,
                            enum trial_status *outcome) {
  struct trial trial = trial_at(point);
  double unused;
  trial.reference = reference;
  const latune_status status = runner->methods->measure(runner, STEP_VERIFY, &trial, &unused);
  *outcome = trial.status;
  free(trial.detail);
  return status;
}

/* A founder has to run, and to repeat its own output. */
static latune_status try_founder(struct runner *runner, struct work_class *class, bool *is_fit) {
  enum trial_status outcome = TRIAL_WRONG;
  if (runner->tunable->work.kind == WORK_IS_GUESSED)
    TRY(verify(runner, class->founder, 0, &outcome));
  class->is_usual = outcome == TRIAL_OK;
  if (outcome == TRIAL_WRONG) TRY(verify(runner, class->founder, class->founder + 1, &outcome));
  *is_fit = outcome == TRIAL_OK;
  return LATUNE_OK;
}

/* If neither the nearest point nor the member is fit, the class waits for its next member. */
static latune_status found(struct work_classes *classes, struct runner *runner, size_t member) {
  struct work_class class = {.founder = nearest_to_default(runner->tunable, member)};
  bool is_fit;
  TRY(try_founder(runner, &class, &is_fit));
  if (!is_fit && class.founder != member) {
    class.founder = member;
    TRY(try_founder(runner, &class, &is_fit));
  }
  if (!is_fit) return LATUNE_OK;
  TRY(GROW(classes->items, classes->count));
  classes->items[classes->count++] = class;
  return LATUNE_OK;
}

static size_t find(const struct work_classes *classes, const struct tunable *tunable,
                   size_t point) {
  size_t i = 0;
  while (i < classes->count && !does_same_work(tunable, point, classes->items[i].founder)) i++;
  return i;
}

latune_status work_assign(struct work_classes *classes, struct runner *runner,
                          struct trial *trial) {
  const struct tunable *tunable = runner->tunable;
  if (does_same_work(tunable, trial->point, tunable->default_point)) return LATUNE_OK;
  const size_t i = find(classes, tunable, trial->point);
  if (i == classes->count) TRY(found(classes, runner, trial->point));
  const struct work_class *class = i < classes->count ? &classes->items[i] : NULL;
  trial->reference = class && !class->is_usual ? class->founder + 1 : 0;
  return LATUNE_OK;
}

/* Narrows the guess to the knobs that no class has shown to be harmless. */
static struct work_knobs confirmed_knobs(const struct work_classes *classes,
                                         const struct tunable *tunable) {
  const struct space *space = &tunable->space;
  struct work_knobs work = tunable->work;
  for (size_t i = 0; i < classes->count; i++)
    for (size_t k = 0; classes->items[i].is_usual && k < space->knob_count; k++)
      work.has[k] &= space_point(space, classes->items[i].founder)[k] ==
                     space_point(space, tunable->default_point)[k];
  return work;
}

latune_status work_assign_alone(struct runner *runner, struct trial *trial) {
  enum { MOST_WITNESSES = 8 };
  latune_status status;
  const struct tunable *tunable = runner->tunable;
  struct work_classes classes = {0};
  CHECK(work_assign(&classes, runner, trial));
  if (!trial->reference || tunable->work.kind != WORK_IS_GUESSED) goto done;
  for (size_t point = 0, tried = 0; point < tunable->space.searched && tried < MOST_WITNESSES;
       point++)
    if (!does_same_work(tunable, point, tunable->default_point) &&
        find(&classes, tunable, point) == classes.count) {
      CHECK(found(&classes, runner, point));
      tried++;
    }
  const struct work_knobs confirmed = confirmed_knobs(&classes, tunable);
  if (work_is_equal(&confirmed, &tunable->space, trial->point, tunable->default_point))
    trial->reference = 0;
done:
  free(classes.items);
  return status;
}

/* Twins have one voice. */
static bool is_contradicted(const struct run *run, const size_t *twins, size_t founder) {
  size_t right = 1, wrong = 0;
  for (size_t i = 0; i < run->trial_count; i++) {
    const struct trial *trial = &run->trials[i];
    if (trial->reference != founder + 1 || trial->point == founder || twins[i]) continue;
    right += trial->status == TRIAL_OK, wrong += trial->status == TRIAL_WRONG;
  }
  return wrong > right;
}

static latune_status reject_class(struct run *run, size_t founder, const char *cause) {
  for (struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    if (trial->reference != founder + 1 || trial->status != TRIAL_OK) continue;
    error_format("%s", cause);
    TRY(trial_fail(trial, TRIAL_WRONG));
  }
  return LATUNE_OK;
}

latune_status work_settle(struct work_classes *classes, struct runner *runner, const size_t *twins,
                          struct run *run) {
  const struct tunable *tunable = runner->tunable;
  for (struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    if (trial->status == TRIAL_OK) TRY(work_assign(classes, runner, trial));
  const struct work_knobs confirmed = confirmed_knobs(classes, tunable);
  for (size_t i = 0; i < classes->count; i++) {
    const size_t founder = classes->items[i].founder;
    if (work_is_equal(&confirmed, &tunable->space, founder, tunable->default_point))
      TRY(reject_class(run, founder,
                       "its output is not the default's, though other values of the knobs that the "
                       "objective reads give that"));
    else if (is_contradicted(run, twins, founder))
      TRY(reject_class(run, founder, "most candidates that do the same work give another output"));
  }
  return LATUNE_OK;
}
