#include "tuner/check/judge.h"

#include "tuner/check/inputs.h"
#include "tuner/check/totals.h"

struct judging {
  const struct stage *stage;
  const struct staged *staged;
  struct expectation *expectation;
  const char *expected;
  bool is_stated, is_measured, is_exact; /* which tolerances count */
  bool is_last_word;                     /* no near miss will be settled */
};

/* How many times the measured noise a candidate may be off. In a narrow type one unit in the last
 * place is large already, so it gets less. */
static double noise_multiple(enum element_type element) {
  return element_bytes(element) == 1 ? 1.25 : element_bytes(element) == 2 ? 2 : 8;
}

/* The noise of narrow inputs is as large in a wide output. */
static double most_multiple(const struct judging *judging) {
  return input_digits(judging->stage) < element_digits(ELEMENT_FLOAT) ? noise_multiple(ELEMENT_HALF)
                                                                      : INFINITY;
}

static double leniency(const struct judging *judging) {
  return element_bytes(judging->staged->buffer.element) > 2
             ? input_leniency(judging->stage, judging->expectation->is_exact)
             : 1;
}

/* Where nothing has moved, as in place, a long sum may still round otherwise. */
static double unmeasured_tolerance(enum element_type element) {
  return ldexp(element_bytes(element) > 2 ? 128 : 2, 1 - element_digits((int)element));
}

static double noise_share(const struct judging *judging) {
  const int own = element_digits((int)judging->staged->buffer.element);
  return judging->expectation->is_exact ? ldexp(1, MIN(input_digits(judging->stage) - own, 0)) : 1;
}

static void name_buffer(const struct rig_buffer *buffer) {
  if (buffer->place == PLACE_RESULT)
    error_format("the value that it returns differs from the reference");
  else if (buffer->place == PLACE_REACHED)
    error_format("what its pointers lead to differs from the reference");
  else if (buffer->argument)
    error_format("argument %zu differs from the reference", buffer->argument);
  else
    error_format("its output differs from the default's");
}

static void add_excess(double excess) {
  if (isfinite(excess)) error_format("%s, by %.3g times what is allowed", error_message(), excess);
}

static latune_status explain(const struct judging *judging, struct compare_outcome outcome,
                             double excess) {
  struct device *device = judging->stage->rig->device;
  const struct rig_buffer *buffer = &judging->staged->buffer;
  const size_t size = element_bytes(buffer->element), at = ~outcome.index * size;
  long double got = 0, wanted = 0;
  TRY(device_copy_now(device, &got, buffer->memory + at, size));
  TRY(device_copy_now(device, &wanted, judging->expected + at, size));
  name_buffer(buffer);
  error_format("%s in %llu of %zu elements", error_message(), (unsigned long long)outcome.count,
               buffer_elements(buffer));
  add_excess(excess);
  const int digits = size > 4 ? 17 : 9;
  error_format("%s" SHOWN_ONLY "number %zu is %.*g, not %.*g", error_message(),
               (judging->staged->skipped_bytes + at) / size, digits,
               element_read(&got, (int)buffer->element, 0), digits,
               element_read(&wanted, (int)buffer->element, 0));
  return LATUNE_OK;
}

static latune_status allow(const struct judging *judging, struct compare_arguments *arguments) {
  const struct rig_buffer *buffer = &judging->staged->buffer;
  struct expectation *expectation = judging->expectation;
  const bool is_real = element_is_real(buffer->element);
  bool has_floor = judging->is_stated && buffer->tolerance.has_floor;
  if (judging->is_stated)
    arguments->absolute = buffer->tolerance.absolute,
    arguments->relative = buffer->tolerance.relative;
  if (judging->is_exact) {
    arguments->steps = is_real && !expectation->is_exact ? 2 : 0;
  } else if (judging->is_measured && is_real && expectation->largest_move == 0) {
    arguments->relative =
        fmax(arguments->relative, leniency(judging) * unmeasured_tolerance(buffer->element));
    has_floor = true;
  } else if (judging->is_measured && is_real) {
    arguments->noise = (double *)expectation->noise.memory;
    arguments->steps = leniency(judging) * noise_multiple(buffer->element);
    arguments->noise_multiple =
        fmin(arguments->steps, most_multiple(judging)) * noise_share(judging);
  }
  if (has_floor && isnan(expectation->typical_size))
    TRY(find_typical_size(judging->stage->rig->device, buffer, judging->expected,
                          &expectation->typical_size));
  arguments->least_size = has_floor ? expectation->typical_size : 0;
  return LATUNE_OK;
}

/* Rounding tips a few integers over, anywhere in the buffer, and so does dropping a few terms of a
 * count. So if about as many differ as have moved, and by as much, that is a near miss. Whole
 * inputs are full of ties, and so cannot settle it. A chaotic kernel's noise would excuse anything,
 * so it is a near miss too if many reals have no right digit. */
static latune_status judge_numbers(const struct judging *judging, double *excess) {
  static const double NEAREST_MISS = 1.001;
  const struct rig_buffer *buffer = &judging->staged->buffer;
  const struct expectation *expectation = judging->expectation;
  struct device *device = judging->stage->rig->device;
  struct compare_arguments arguments = {buffer->memory, judging->expected, NULL,
                                        buffer_elements(buffer), .element = (int)buffer->element};
  struct compare_outcome outcome, beyond;
  const bool may_tip = !element_is_real(buffer->element) && judging->is_measured;
  if (may_tip && judging->is_exact) return LATUNE_OK;
  TRY(allow(judging, &arguments));
  TRY(pass_compare(device, arguments, &outcome));
  *excess = bits_double(outcome.worst);
  if (!outcome.count && arguments.noise && judging->stage->input == INPUT_OWN &&
      8 * outcome.gross > arguments.count) {
    *excess = NEAREST_MISS;
    name_buffer(buffer);
    error_format(
        "%s in %llu of %zu elements by more than half their size, which no rounding excuses",
        error_message(), (unsigned long long)outcome.gross, buffer_elements(buffer));
  }
  if (!outcome.count) return LATUNE_OK;
  if (may_tip && (double)outcome.count <= 3 * expectation->moved_count) {
    arguments.absolute = fmax(arguments.absolute, expectation->largest_move);
    TRY(pass_compare(device, arguments, &beyond));
    if (!beyond.count) *excess = judging->is_last_word ? 1 : NEAREST_MISS;
  }
  return explain(judging, outcome, bits_double(outcome.worst));
}

/* Whatever the noise is, it allows one unit in the last place. */
static latune_status pass_if_nearly_equal(const struct judging *judging, struct verdict *verdict) {
  const struct rig_buffer *buffer = &judging->staged->buffer;
  const struct compare_arguments arguments = {buffer->memory, judging->expected,
                                              NULL,           buffer_elements(buffer),
                                              .steps = 1,     .element = (int)buffer->element};
  struct compare_outcome outcome;
  if (buffer->comparison != COMPARE_NUMBERS || !element_is_real(buffer->element)) return LATUNE_OK;
  TRY(pass_compare(judging->stage->rig->device, arguments, &outcome));
  if (!outcome.count) *verdict = (struct verdict){0};
  return LATUNE_OK;
}

static double allowed_in_sum(const struct judging *judging, const struct totals *totals) {
  const struct rig_buffer *buffer = &judging->staged->buffer;
  const struct tolerance *tolerance = &buffer->tolerance;
  const double sum = (double)fabsl(totals->expected), moved = judging->expectation->largest_move;
  const double stated =
      !judging->is_stated
          ? 0
          : tolerance->absolute +
                tolerance->relative * (tolerance->has_floor ? (double)totals->size : sum);
  if (!element_is_real(buffer->element) || !judging->is_measured) return stated;
  const double step = element_step((int)buffer->element, sum);
  if (judging->is_exact) return judging->expectation->is_exact ? 0 : 2 * step;
  return fmax(stated,
              moved == 0
                  ? leniency(judging) * unmeasured_tolerance(buffer->element) * (double)totals->size
                  : leniency(judging) * noise_multiple(buffer->element) * (moved + step));
}

static latune_status judge_totals(const struct judging *judging, double *excess) {
  const struct rig_buffer *buffer = &judging->staged->buffer;
  struct totals totals;
  TRY(totals_find(judging->stage->rig->device, buffer, judging->expected, &totals));
  const bool is_sum = buffer->comparison == COMPARE_SUM;
  const double error = (double)(is_sum ? fabsl(totals.got - totals.expected) : totals.distance);
  *excess = error == 0
                ? 0
                : error / (is_sum ? allowed_in_sum(judging, &totals) : buffer->tolerance.absolute);
  if (isnan(*excess) || (buffer->comparison == COMPARE_ANY_ORDER && !totals.has_same_items))
    *excess = INFINITY;
  if (*excess <= 1) return LATUNE_OK;
  name_buffer(buffer);
  add_excess(*excess);
  if (is_sum)
    error_format("%s" SHOWN_ONLY "it adds up to %.12Lg, not %.12Lg", error_message(), totals.got,
                 totals.expected);
  return LATUNE_OK;
}

static latune_status ask_comparer(const struct judging *judging, double *excess) {
  latune_status status;
  const struct rig *rig = judging->stage->rig;
  const struct rig_buffer *buffer = &judging->staged->buffer;
  void *copies[2];
  CHECK(download_pair(rig->device, buffer, judging->expected, copies));
  const int objection =
      rig->compare(buffer->argument - 1, copies[0], copies[1], buffer->bytes, rig->user_data);
  if (objection == LATUNE_STOP) CHECK(FAIL_STOPPED());
  *excess = objection ? INFINITY : 0;
  if (objection) name_buffer(buffer);
done:
  free(copies[0]);
  free(copies[1]);
  return status;
}

static latune_status judge_buffer(struct reference *reference, size_t index, enum rule rule,
                                  struct verdict *verdict) {
  const struct rig *rig = reference->stage->rig;
  const struct rig_buffer *buffer = &reference->stage->each[index].buffer;
  struct expectation *expectation = &reference->each[index];
  const bool is_given = rule == RULE_OWN && expectation->given.memory,
             is_strict = rig->traits.needs_same_bits && !is_given;
  const bool has_comparer =
      rig->compare && buffer->place == PLACE_ARGUMENT &&
      (rule == RULE_OWN || (rule == RULE_HARD && !rig->traits.always_compares));
  const bool is_stated = buffer->tolerance.is_stated && rule <= RULE_HARD && !is_strict;
  const struct judging judging = {
      reference->stage,   &reference->stage->each[index],
      expectation,        is_given ? expectation->given.memory : expectation->copy.memory,
      is_stated,          !is_strict && !(is_stated && rule == RULE_OWN),
      rule == RULE_EXACT, rule == RULE_MEASURED};
  uint64_t checksum;
  *verdict = (struct verdict){.is_final = true};
  TRY(device_checksum(rig->device, buffer->memory, buffer->bytes, &checksum));
  if (rig->traits.needs_same_bits && rule == RULE_OWN && checksum != expectation->checksum &&
      is_given)
    return judge_buffer(reference, index, RULE_MEASURED, verdict);
  const bool is_equal =
      checksum == (is_given ? expectation->given_checksum : expectation->checksum);
  if (is_equal && !(has_comparer && rig->traits.always_compares)) return LATUNE_OK;
  if (has_comparer && (is_equal || !is_strict)) {
    TRY(ask_comparer(&judging, &verdict->excess));
    if (rule == RULE_OWN || verdict->excess == 0) return LATUNE_OK;
  }
  if (buffer->comparison == COMPARE_BITS && !is_given)
    return name_buffer(buffer), verdict->excess = INFINITY, LATUNE_OK;
  verdict->is_final = !judging.is_measured || buffer->comparison == COMPARE_ANY_ORDER;
  verdict->needs_noise = !verdict->is_final && !judging.is_exact && !reference->has_noise;
  if (verdict->needs_noise) return pass_if_nearly_equal(&judging, verdict);
  if (buffer->comparison > COMPARE_NUMBERS ||
      (is_stated && buffer->tolerance.bounds_total && rule == RULE_OWN))
    return judge_totals(&judging, &verdict->excess);
  TRY(judge_numbers(&judging, &verdict->excess));
  if (is_strict && verdict->excess == 0 && buffer->element != ELEMENT_LONG_DOUBLE)
    name_buffer(buffer), verdict->excess = INFINITY; /* by a zero's sign */
  return LATUNE_OK;
}

latune_status judge_outputs(struct reference *reference, enum rule rule, struct verdict *verdict) {
  char worst[ERROR_MESSAGE_BYTES] = "";
  *verdict = (struct verdict){0};
  for (size_t i = 0;
       i < reference->stage->rig->count && !verdict->needs_noise && !verdict->is_final; i++) {
    struct verdict own;
    const struct rig_buffer *buffer = &reference->stage->each[i].buffer;
    if (!buffer_is_compared(buffer) ||
        (reference->stage->input == INPUT_TIES && element_is_real(buffer->element) &&
         !reference->stage->rig->traits.needs_same_bits))
      continue;
    TRY(judge_buffer(reference, i, rule, &own));
    own.is_final &= own.excess > 1;
    if (own.excess <= verdict->excess && !own.needs_noise && !own.is_final) continue;
    *verdict = own;
    if (own.excess > 1) snprintf(worst, sizeof worst, "%s", error_message());
  }
  if (*worst) error_format("%s", worst);
  return LATUNE_OK;
}

double stated_leeway(const struct stage *stage) {
  double leeway = stage->rig->compare ? 1 : 0;
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++) {
    const struct rig_buffer *buffer = &staged->buffer;
    if (!buffer_is_compared(buffer) || !buffer->tolerance.is_stated) continue;
    leeway = fmax(leeway,
                  fmax(1, !element_is_real(buffer->element)
                              ? 0
                              : buffer->tolerance.relative / element_step((int)buffer->element, 1) /
                                    noise_multiple(buffer->element)));
  }
  return leeway;
}
