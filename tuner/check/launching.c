#include "tuner/check/launching.h"

#include "tuner/check/apart.h"

static latune_status collect(const struct rig *rig, bool *has_strayed) {
  const int objection = rig->collect ? rig->collect(rig->user_data) : 0;
  *has_strayed = objection;
  return objection == LATUNE_STOP ? FAIL_STOPPED() : LATUNE_OK;
}

/* How long a forked launch may take at least: to show that it can be forked, and afterwards. */
static const double PROBING_SECONDS = 0.25, APART_SECONDS = 2;

struct launching {
  struct checker *checker;
  struct candidate *candidate;
  double *time_us;
};

/* The stage has been set. */
static latune_status launch_and_watch(void *context) {
  const struct launching *launching = context;
  struct checker *checker = launching->checker;
  const struct candidate *candidate = launching->candidate;
  const struct rig *rig = checker->stage.rig;
  double unused;
  bool has_strayed = false;
  latune_status status = checker->launch(checker->context, candidate, launching->time_us);
  if (status == LATUNE_OK && checker->stage.input == INPUT_TWICE)
    status = checker->launch(checker->context, candidate, &unused);
  if (status == LATUNE_OK) status = collect(rig, &has_strayed);
  if (checker->stage.move || (status != LATUNE_OK && status != LATUNE_ERROR_LAUNCH)) return status;
  TRY(guards_check(&checker->guards, candidate->is_default || candidate == &checker->truth,
                   &checker->breach));
  if (has_strayed && !checker->breach) {
    error_format("it writes into an input, or beside the elements of an output");
    checker->breach = BREACH_INSIDE;
  }
  if (checker->breach == BREACH_FOR_GOOD)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s had to be tried on the program's own memory, and that is changed: %s",
                rig->name, error_message());
  return checker->breach ? LATUNE_ERROR_CHECK : status;
}

/* A fork is given `least_seconds`, or else so many times the default's time. */
static latune_status launch_apart(struct launching launching, double least_seconds) {
  enum { MOST_SLOWDOWN = 100 };
  struct checker *checker = launching.checker;
  return run_apart(&checker->stage,
                   (struct apart_job){launch_and_watch, &launching, &checker->breach,
                                      sizeof checker->breach,
                                      least_seconds + 1e-6 * MOST_SLOWDOWN * checker->truth_us});
}

static latune_status ready(struct checker *checker, struct candidate *candidate, enum input input,
                           int move) {
  const struct rig *rig = checker->stage.rig;
  checker->breach = BREACH_NONE;
  TRY(stage_set(&checker->stage, (int)input, move, false));
  TRY(stage_reset(&checker->stage, FOR_CHECK));
  if (rig->load) TRY(rig->load(rig, candidate));
  return move ? LATUNE_OK : guards_watch(&checker->guards);
}

latune_status launch_once(struct checker *checker, struct candidate *candidate, enum input input,
                          int move, double *time_us) {
  struct launching launching = {checker, candidate, time_us};
  TRY(ready(checker, candidate, input, move));
  return input != INPUT_OWN && checker->stage.safety == SAFETY_APART
             ? launch_apart(launching, APART_SECONDS)
             : launch_and_watch(&launching);
}

/* Only checked launches are watched, so a breach may be an earlier one's. On copies it has been
 * repaired, and counts if it comes again. */
latune_status launch_checked(struct checker *checker, struct candidate *candidate, enum input input,
                             double *time_us) {
  const struct rig *rig = checker->stage.rig;
  const latune_status status = launch_once(checker, candidate, input, 0, time_us);
  if (checker->breach == BREACH_OUTSIDE && rig->is_in_place)
    log_line(&rig->device->logger, LATUNE_LOG_WARNING,
             "a candidate of %s had to be tried on the program's own memory, and %s", rig->name,
             error_message());
  return checker->breach && !rig->is_in_place ? launch_once(checker, candidate, input, 0, time_us)
                                              : status;
}

/* A launch that waits for the program's other threads, or uses its files, fails in a fork. */
static latune_status probe_fork(struct checker *checker, struct candidate *candidate) {
  double unused;
  const uint64_t identity = hash_bytes(
      hash_bytes(HASH_START, candidate->callback.knobs, sizeof candidate->callback.knobs),
      candidate->launch.block, sizeof candidate->launch.block);
  if (checker->cannot_fork || identity == checker->probed) return LATUNE_OK;
  TRY(ready(checker, candidate, INPUT_OWN, 0));
  checker->cannot_fork =
      launch_apart((struct launching){checker, candidate, &unused}, PROBING_SECONDS) != LATUNE_OK;
  checker->probed = identity;
  return LATUNE_OK;
}

latune_status find_safety(struct checker *checker, struct candidate *candidate,
                          enum safety *safety) {
  const struct rig *rig = checker->stage.rig;
  const bool may_fork = !device_is_gpu(rig->device) && rig->traits.any_stream &&
                        !rig->traits.survives_faults && !rig->is_in_place && !rig->collect &&
                        !rig->vouch;
  if (may_fork && !checker->probed) TRY(probe_fork(checker, &checker->truth));
  if (may_fork && !candidate->is_default) TRY(probe_fork(checker, candidate));
  *safety = may_fork && !checker->cannot_fork ? SAFETY_APART : SAFETY_NONE;
  if (rig->vouch && rig->vouch(checker->truth.callback.labels, rig->user_data) == 1 &&
      rig->vouch(candidate->callback.labels, rig->user_data) == 1)
    *safety = SAFETY_VOUCHED;
  return LATUNE_OK;
}
