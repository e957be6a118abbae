#include "tuner/check/checker.h"

#include "tuner/check/evidence.h"
#include "tuner/check/judge.h"
#include "tuner/check/launching.h"
#include "tuner/check/outputs.h"
#include "tuner/check/totals.h"

/* What a user has accepted on the given data may be this many times larger on a hard input. */
static const double HARD_ALLOWANCE = 4;

/* A candidate that is further off is not worth the launches of wide moves. */
static const double WIDEST_MISS = 256;

/* Whole numbers that stand for indices or flags do not bear moving, which shows in a gross noise.
 */
static latune_status measure_noise(struct checker *checker, enum input input) {
  struct reference *reference = &checker->references[input];
  double unused;
  for (int spares = 0; spares < 2 && (!spares || reference_noise_is_gross(reference)); spares++) {
    checker->stage.spares_whole = spares;
    for (int move = 1; move <= FINE_MOVES; move++) {
      const latune_status status = launch_once(checker, &checker->truth, input, move, &unused);
      if (status == LATUNE_ERROR_LAUNCH) TRY(stage_set(&checker->stage, (int)input, 0, false));
      TRY(status == LATUNE_ERROR_LAUNCH ? launch_once(checker, &checker->truth, input, 0, &unused)
                                        : status);
      TRY(reference_add_noise(reference, move == 1));
    }
  }
  reference->has_noise = true, reference->spares_whole = checker->stage.spares_whole;
  return LATUNE_OK;
}

/* The noise costs some launches, so it is measured only once more than a last digit differs. */
static latune_status judge(struct checker *checker, struct candidate *candidate, enum input input,
                           enum rule rule, struct verdict *verdict, double *time_us) {
  TRY(launch_checked(checker, candidate, input, time_us));
  TRY(judge_outputs(&checker->references[input], rule, verdict));
  if (!verdict->needs_noise) return LATUNE_OK;
  TRY(measure_noise(checker, input));
  return judge(checker, candidate, input, rule, verdict, time_us);
}

static bool stays(const struct checker *checker, enum input input) {
  return input == INPUT_OWN || input == checker->proving || input == INPUT_WHOLE ||
         input >= INPUT_THIN;
}

/* Hard inputs must suit both the truth and the candidate. References to other ones are of no use.
 */
static latune_status suit_inputs(struct checker *checker, struct candidate *candidate) {
  enum safety safety;
  TRY(find_safety(checker, candidate, &safety));
  if (safety == checker->stage.safety) return LATUNE_OK;
  TRY(stage_set(&checker->stage, INPUT_OWN, 0, false));
  checker->stage.safety = safety;
  for (enum input input = INPUT_OWN + 1; input < INPUTS; input++) {
    reference_free(&checker->references[input]);
    checker->is_skipped[input] = false;
  }
  return LATUNE_OK;
}

/* A reference takes as much memory as the outputs, so those that are seldom needed again give way.
 */
latune_status checker_prepare(struct checker *checker, struct candidate *candidate,
                              enum input input, bool *is_usable) {
  struct reference *reference = &checker->references[input];
  double unused;
  bool has_more_outputs;
  if (input != INPUT_OWN) TRY(suit_inputs(checker, candidate));
  *is_usable = reference->stage;
  if (*is_usable || checker->is_skipped[input] || !input_applies(&checker->stage, input))
    return LATUNE_OK;
  for (enum input other = 0; other < INPUTS && !stays(checker, input); other++)
    if (!stays(checker, other)) reference_free(&checker->references[other]);
  const latune_status status = launch_checked(checker, &checker->truth, input, &unused);
  if (status != LATUNE_ERROR_CHECK && status != LATUNE_ERROR_LAUNCH) TRY(status);
  TRY(outputs_admit(checker, &has_more_outputs));
  if (has_more_outputs) {
    TRY(checker_refer(checker, &checker->truth));
    return checker_prepare(checker, candidate, input, is_usable);
  }
  if (status == LATUNE_OK) TRY(reference_take(&checker->stage, reference));
  *is_usable =
      status == LATUNE_OK && reference->not_finite <= checker->references[INPUT_OWN].not_finite;
  checker->is_skipped[input] = !*is_usable;
  if (!*is_usable) reference_free(reference);
  return LATUNE_OK;
}

/* A dropped term shows in exact sums, and a lower precision in short ones. */
static latune_status settle(struct checker *checker, struct candidate *candidate, enum input input,
                            bool *passes) {
  const enum input inputs[] = {INPUT_WHOLE, input_thinned(input)};
  struct verdict verdict;
  double unused;
  for (size_t i = 0; i < COUNT_OF(inputs); i++) {
    TRY(checker_prepare(checker, candidate, inputs[i], passes));
    if (!*passes) break;
    TRY(judge(checker, candidate, inputs[i], inputs[i] == INPUT_WHOLE ? RULE_EXACT : RULE_MEASURED,
              &verdict, &unused));
    if (!(*passes = verdict.excess <= 1)) break;
  }
  return LATUNE_OK;
}

/* A long sum gathers more error than moving its terms' last digits shows. Where no input makes it
 * exact, as in a softmax, wider moves measure that error. */
static latune_status judge_by_wide_moves(struct checker *checker, struct candidate *candidate,
                                         enum input input, bool *passes) {
  struct reference *reference = &checker->references[input];
  struct verdict verdict;
  double unused;
  if (reference->has_wide_noise || reference_is_exact(&checker->references[INPUT_WHOLE]))
    return LATUNE_OK;
  reference->has_wide_noise = true, checker->stage.spares_whole = reference->spares_whole;
  for (int move = 1; move <= 2 * WIDE_PAIRS; move++) {
    TRY(launch_once(checker, &checker->truth, input, FINE_MOVES + move, &unused));
    TRY(reference_add_wide_noise(reference, move % 2 == 0));
  }
  TRY(judge(checker, candidate, input, input == INPUT_OWN ? RULE_OWN : RULE_HARD, &verdict,
            &unused));
  *passes = verdict.excess <= 1;
  return LATUNE_OK;
}

/* A tolerance that was stated for the given data says little of other data. So there a candidate is
 * wrong if it is far worse than on those, and not at all if a comparer has accepted more than
 * rounding. An input on which the truth does not repeat itself is no test. */
static latune_status excuse(struct checker *checker, struct candidate *candidate, enum input input,
                            double excess, bool *passes) {
  const double leeway =
      checker->stage.rig->traits.needs_same_bits ? 0 : stated_leeway(&checker->stage);
  struct verdict verdict = {0};
  double unused;
  if (leeway > 0) TRY(judge(checker, candidate, INPUT_OWN, RULE_MEASURED, &verdict, &unused));
  *passes = leeway > 0 && (excess <= HARD_ALLOWANCE * fmax(leeway, verdict.excess) ||
                           (checker->stage.rig->compare && verdict.excess > 1));
  if (*passes) return LATUNE_OK;
  TRY(judge(checker, &checker->truth, input, RULE_HARD, &verdict, &unused));
  *passes = checker->is_skipped[input] = verdict.excess > 1;
  if (*passes) reference_free(&checker->references[input]);
  return LATUNE_OK;
}

/* The outputs are those of a candidate that differs on this input. */
static latune_status find_sums(struct checker *checker, enum input input, bool *has_found) {
  struct stage *stage = &checker->stage;
  *has_found = false;
  for (size_t i = 0; i < stage->rig->count && stage->rig->traits.finds_sums; i++) {
    struct rig_buffer *buffer = &stage->each[i].buffer;
    bool is_sum = false;
    if (buffer_is_compared(buffer) && buffer->comparison == COMPARE_NUMBERS &&
        stage->each[i].starts_at_zero)
      TRY(totals_show_partial_sums(stage->rig->device, buffer,
                                   checker->references[input].each[i].copy.memory, &is_sum));
    if (is_sum) buffer->comparison = COMPARE_SUM, *has_found = true;
  }
  return *has_found ? checker_refer(checker, &checker->truth) : LATUNE_OK;
}

static latune_status verify(struct checker *checker, struct candidate *candidate, enum input input,
                            double *time_us) {
  char cause[ERROR_MESSAGE_BYTES];
  struct verdict verdict = {0};
  bool passes;
  TRY(checker_prepare(checker, candidate, input, &passes));
  if (!passes) return LATUNE_OK;
  latune_status status = judge(checker, candidate, input, input == INPUT_OWN ? RULE_OWN : RULE_HARD,
                               &verdict, time_us);
  if (status == LATUNE_OK && verdict.excess <= 1) return LATUNE_OK;
  snprintf(cause, sizeof cause, "%s", error_message());
  passes = false;
  if (status == LATUNE_OK) TRY(find_sums(checker, input, &passes));
  if (passes) return verify(checker, candidate, input, time_us);
  if (status == LATUNE_OK && !verdict.is_final &&
      verdict.excess <= sqrt(input_terms(&checker->stage)))
    status = settle(checker, candidate, input, &passes);
  if (status == LATUNE_OK && !passes && !verdict.is_final && verdict.excess <= WIDEST_MISS &&
      input_digits(&checker->stage) >= element_digits(ELEMENT_FLOAT))
    status = judge_by_wide_moves(checker, candidate, input, &passes);
  if (status == LATUNE_OK && !passes && input != INPUT_OWN)
    status = excuse(checker, candidate, input, verdict.excess, &passes);
  if (status != LATUNE_OK && status != LATUNE_ERROR_CHECK && status != LATUNE_ERROR_LAUNCH)
    return status;
  if (passes && status == LATUNE_OK) return LATUNE_OK;
  return FAIL(status ? status : LATUNE_ERROR_CHECK, "%s", cause);
}

latune_status checker_verify(struct checker *checker, struct candidate *candidate, enum input input,
                             double *time_us) {
  double unused;
  TRY(verify(checker, candidate, input, time_us));
  if (input != INPUT_OWN || checker->proving == INPUT_OWN) return LATUNE_OK;
  const latune_status status = verify(checker, candidate, checker->proving, &unused);
  if (status != LATUNE_ERROR_CHECK) return status;
  return FAIL(status, "with made-up numbers in its arrays, %s", error_message());
}

static latune_status blame(latune_status status, const char *what) {
  if (status == LATUNE_ERROR_CHECK) return FAIL(status, "%s is wrong: %s", what, error_message());
  if (status != LATUNE_ERROR_LAUNCH && status != LATUNE_ERROR_DEVICE) return status;
  return FAIL(status, "%s failed: %s", what, error_message());
}

/* The default runs again: against itself, which shows whether its output can be reproduced at all,
 * or against the reference that the problem gives. */
static latune_status check_default(struct checker *checker, struct candidate *present,
                                   double *time_us) {
  const struct rig *rig = checker->stage.rig;
  const latune_status status = checker_verify(checker, present, INPUT_OWN, time_us);
  for (size_t i = 0; status == LATUNE_ERROR_CHECK && i < rig->count; i++)
    checker->default_is_refuted |= rig->buffers[i].expected != NULL;
  if (status != LATUNE_ERROR_CHECK || checker->breach || !checker->default_is_truth)
    return blame(status, "the default launch");
  checker->default_is_fickle = rig->traits.default_is_peer;
  if (checker->default_is_fickle) return FAIL(status, "it gives another output each time it runs");
  log_line(&rig->device->logger, LATUNE_LOG_WARNING,
           "%s gives another output each time it runs (%s), so other launches will count as wrong; "
           "raise the tolerance, or compare in any order",
           rig->name, error_message());
  return LATUNE_OK;
}

static void list_unbounded_inputs(struct checker *checker) {
  const struct stage *stage = &checker->stage;
  for (size_t i = 0; i < stage->rig->count; i++) {
    const struct rig_buffer *buffer = &stage->each[i].buffer;
    if (buffer->role & LATUNE_IN && buffer->place == PLACE_ARGUMENT && !buffer->domain.is_stated &&
        element_is_real(buffer->element) && buffer->comparison != COMPARE_NOTHING)
      checker->unbounded.inputs[checker->unbounded.count++] =
          (struct envelope_input){buffer->argument - 1, .element = buffer->element};
  }
}

latune_status checker_open(const struct rig *rig, bool saves_on_host, struct candidate *present,
                           struct candidate *reference, double *time_us, struct checker *checker) {
  const char *const truth = reference ? "the reference kernel" : "the default launch";
  checker->truth = *(reference ? reference : present);
  checker->default_is_truth = !reference && !rig->traits.always_compares;
  for (size_t i = 0; i < rig->count; i++) checker->default_is_truth &= !rig->buffers[i].expected;
  TRY(stage_open(rig, saves_on_host, &checker->stage));
  TRY(guards_open(&checker->stage, &checker->guards));
  TRY(blame(launch_once(checker, &checker->truth, INPUT_OWN, 0, time_us), truth));
  checker->truth_us = *time_us;
  if (rig->traits.untrusted) {
    const latune_status status = outputs_find(checker);
    TRY(status == LATUNE_ERROR_CHECK && !checker->breach ? status : blame(status, truth));
    TRY(stage_survey(&checker->stage));
    list_unbounded_inputs(checker);
  }
  TRY(reference_take(&checker->stage, &checker->references[INPUT_OWN]));
  if (reference) /* against any values that are expected as well */
    TRY(blame(checker_verify(checker, &checker->truth, INPUT_OWN, time_us), truth));
  return rig->traits.untrusted ? check_default(checker, present, time_us) : LATUNE_OK;
}

latune_status checker_refer(struct checker *checker, const struct candidate *truth) {
  struct stage *stage = &checker->stage;
  bool is_unchanged;
  for (enum input input = 0; input < INPUTS; input++) {
    reference_free(&checker->references[input]);
    checker->is_skipped[input] = false;
  }
  checker->truth = *truth;
  TRY(launch_checked(checker, &checker->truth, INPUT_OWN, &checker->truth_us));
  if (!truth->is_default && !stage->rig->traits.is_proven && checker->proving == INPUT_OWN)
    TRY(evidence_require(stage, &is_unchanged));
  return reference_take(stage, &checker->references[INPUT_OWN]);
}

latune_status checker_close(struct checker *checker) {
  for (size_t i = 0; i < INPUTS; i++) reference_free(&checker->references[i]);
  guards_close(&checker->guards);
  return stage_close(&checker->stage);
}
