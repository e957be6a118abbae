#include "tuner/check/inputs.h"

/* Between the given data and the wide range lie thresholds, clamps and the ends of approximations.
 * Small numbers sink below a usual epsilon. */
static const struct {
  const char *phrase;
  enum manner manner; /* of the reals */
  enum magnitude magnitude;
} inputs[INPUTS] = {
    [INPUT_OWN] = {"on the given data", .manner = MANNER_OWN},
    [INPUT_FILLED_OUTPUTS] = {"if its outputs do not start as zeros", .manner = MANNER_OWN},
    [INPUT_TWICE] = {"in a second launch on the same buffers", .manner = MANNER_OWN},
    [INPUT_SIGNED] = {"on inputs of both signs", .manner = MANNER_SIGNED},
    [INPUT_NEGATIVE] = {"on negative inputs", .manner = MANNER_NEGATIVE},
    [INPUT_POSITIVE] = {"on other random inputs", .manner = MANNER_POSITIVE},
    [INPUT_LARGER] = {"on larger inputs", MANNER_SIGNED, MAGNITUDE_LARGER},
    [INPUT_WIDE] = {"on inputs of a wide range", .manner = MANNER_WIDE},
    [INPUT_SPIKES] = {"on inputs with spikes", .manner = MANNER_SPIKES},
    [INPUT_LARGE_HALVES] = {"on inputs in the hundreds", MANNER_SIGNED, MAGNITUDE_HUNDREDS},
    [INPUT_SMALL] = {"on small inputs", MANNER_SMALL, MAGNITUDE_SMALL},
    [INPUT_OFFSET] = {"on inputs far below zero", .manner = MANNER_OFFSET},
    [INPUT_GAPS] = {"on inputs with runs of zeros", .manner = MANNER_GAPS},
    [INPUT_TIES] = {"on inputs with many ties", .manner = MANNER_FEW},
    [INPUT_WHOLE] = {"on inputs whose sums are exact", .manner = MANNER_WHOLE},
    [INPUT_SCALARS] = {"with other real scalars", .manner = MANNER_OWN},
    [INPUT_ALL_OTHER] = {"with other real scalars and inputs", .manner = MANNER_POSITIVE},
    [INPUT_HUGE_BANDS] = {"with huge numbers beside its buffers", .manner = MANNER_OWN},
    [INPUT_INTEGERS] = {"on other integers", .manner = MANNER_POSITIVE},
    [INPUT_NEGATIVE_INTEGERS] = {"on negative integers", .manner = MANNER_OWN},
    [INPUT_THIN] = {"on inputs that are mostly zeros", .manner = MANNER_THIN},
    [INPUT_THIN_AND_SMALL] = {"on small inputs that are mostly zeros", MANNER_THIN,
                              MAGNITUDE_SMALL},
    [INPUT_THIN_AND_LARGER] = {"on larger inputs that are mostly zeros", MANNER_THIN,
                               MAGNITUDE_LARGER}};

const char *input_phrase(enum input input) { return inputs[input].phrase; }

enum magnitude input_magnitude(int input) { return inputs[input].magnitude; }

enum input input_thinned(enum input input) {
  for (enum input thin = INPUT_THIN; thin < INPUTS; thin++)
    if (inputs[thin].magnitude == inputs[input].magnitude) return thin;
  return INPUT_THIN;
}

/* Other formulas may be less stable on hard inputs. But a lower precision has to show on the
 * ordinary ones, and the next one is much nearer to a float's than to a double's. Nearly equal
 * terms round all one way, so the error of their sum grows with their number. */
double input_leniency(const struct stage *stage, bool is_exact) {
  static const double LEAST = 8, MOST = 256;
  const int digits = input_digits(stage), floats = element_digits(ELEMENT_FLOAT);
  if (stage->input == INPUT_OWN || is_exact || digits < floats) return 1;
  switch (inputs[stage->input].manner) {
  case MANNER_OWN: return 4;
  case MANNER_THIN: return LEAST;
  case MANNER_OFFSET: return fmin(fmax(input_terms(stage), LEAST), MOST);
  case MANNER_SIGNED:
  case MANNER_NEGATIVE:
  case MANNER_POSITIVE: return digits > floats ? MOST : LEAST;
  default: return MOST;
  }
}

int input_digits(const struct stage *stage) {
  int digits = element_digits(ELEMENT_LONG_DOUBLE);
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++)
    if (input_has_reals(stage, staged))
      digits = MIN(digits, element_digits((int)staged->buffer.element));
  return digits;
}

bool input_has_reals(const struct stage *stage, const struct staged *staged) {
  const struct rig_buffer *buffer = &staged->buffer;
  return !stage->rig->is_in_place && buffer->role & LATUNE_IN && element_is_real(buffer->element) &&
         !staged->starts_at_zero && buffer->comparison != COMPARE_NOTHING;
}

/* Integers may be locks, barriers or cursors into another output, so they get no pattern. They
 * start from their own result, in INPUT_TWICE. */
static bool is_filled(int input, const struct staged *staged) {
  return (input == INPUT_FILLED_OUTPUTS || input == INPUT_ALL_OTHER) && staged->starts_at_zero &&
         element_is_real(staged->buffer.element) && staged->buffer.comparison <= COMPARE_NUMBERS;
}

static bool survives_faults(const struct stage *stage) {
  return stage->rig->traits.survives_faults || stage->safety == SAFETY_APART;
}

/* A kernel may index by its reals, or assert that they are in range. Where its fault would cost the
 * program its device, nothing grows or changes its sign, unless the user has given a domain or
 * vouched for the launches. A scalar may choose other code than was vouched for. */
bool input_is_gentle(const struct stage *stage, const struct rig_buffer *buffer) {
  return !survives_faults(stage) && !buffer->domain.is_stated &&
         (stage->safety != SAFETY_VOUCHED || buffer->role == LATUNE_VALUE);
}

static bool has_signed_bytes(const struct stage *stage) {
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++)
    if (staged->buffer.element == ELEMENT_CHAR && staged->survey.negative &&
        bits_double(staged->survey.largest) > 1)
      return true;
  return false;
}

/* A constant may shrink, unless it is a step that could make the program hang, and zeros get some
 * ones. Signed bytes are quantised numbers, and so are the bytes beside them, but for masks. */
double input_integer_bound(const struct stage *stage, const struct staged *staged) {
  const struct rig_buffer *buffer = &staged->buffer;
  const double largest = bits_double(staged->survey.largest);
  const bool is_byte = element_bytes(buffer->element) == 1;
  if (element_is_real(buffer->element) || buffer->role != LATUNE_IN) return 0;
  if (is_byte && largest > 1 && largest < INT8_MAX && survives_faults(stage) &&
      has_signed_bytes(stage))
    return buffer->element == ELEMENT_CHAR ? INT8_MAX : UINT8_MAX;
  if (staged->is_constant && largest == 0) return survives_faults(stage);
  return staged->is_constant && (is_byte || survives_faults(stage)) ? largest : 0;
}

static bool may_be_negative(const struct rig_buffer *buffer) {
  const enum element_type element = buffer->element;
  return buffer->takes_any_integer && (!buffer->domain.is_stated || buffer->domain.least < 0) &&
         (element == ELEMENT_CHAR || element == ELEMENT_SHORT || element == ELEMENT_INT ||
          element == ELEMENT_LONG);
}

enum manner input_manner(const struct stage *stage, int input, const struct staged *staged) {
  const struct rig_buffer *buffer = &staged->buffer;
  const enum manner manner = inputs[input].manner;
  if (stage->spares_outputs && buffer->role & LATUNE_OUT) return MANNER_OWN;
  if (buffer_is_band(buffer)) return input == INPUT_HUGE_BANDS ? MANNER_HUGE_BAND : MANNER_BAND;
  if (input == INPUT_INTEGERS && buffer->takes_any_integer && survives_faults(stage))
    return element_bytes(buffer->element) > 1 ? MANNER_LARGE_INTEGERS : MANNER_POSITIVE;
  if (input == INPUT_NEGATIVE_INTEGERS && may_be_negative(buffer) && survives_faults(stage))
    return MANNER_LARGE_INTEGERS;
  if (input == INPUT_INTEGERS && input_integer_bound(stage, staged) > 0)
    return staged->survey.negative ? MANNER_SIGNED : MANNER_POSITIVE;
  if (is_filled(input, staged)) return MANNER_POSITIVE;
  if (input == INPUT_TIES && buffer->is_made_up && buffer->role == LATUNE_IN &&
      survives_faults(stage))
    return manner;
  if (input == INPUT_LARGE_HALVES && buffer->element != ELEMENT_HALF) return MANNER_OWN;
  const bool may_grow = manner == MANNER_SIGNED || manner == MANNER_NEGATIVE ||
                        manner == MANNER_FEW || manner == MANNER_OFFSET;
  return input_has_reals(stage, staged) && !(may_grow && input_is_gentle(stage, buffer))
             ? manner
             : MANNER_OWN;
}

bool input_differs(const struct stage *a, const struct stage *b, const struct staged *staged) {
  if (staged->buffer.role == LATUNE_VALUE) return true;
  const enum manner manner = input_manner(a, a->input, staged);
  return manner != input_manner(b, b->input, staged) ||
         (a->input != b->input && manner != MANNER_OWN && !buffer_is_band(&staged->buffer)) ||
         (a->move != b->move && input_has_reals(a, staged));
}

/* A second launch may run a cursor as far past the end as the buffer is long. */
static bool may_run_twice(const struct stage *stage) {
  enum { BAND_BYTES = 64 << 10 };
  const struct rig *rig = stage->rig;
  size_t outputs = 0, bytes = 0;
  bool counts = false;
  for (const struct staged *staged = stage->each; staged < stage->each + rig->count; staged++) {
    if (!(staged->buffer.role & LATUNE_OUT)) continue;
    if (staged->buffer.comparison == COMPARE_ANY_ORDER || staged->buffer.comparison == COMPARE_SUM)
      return false;
    outputs++, bytes = MAX(bytes, staged->buffer.bytes);
    counts |= staged->starts_at_zero && !element_is_real(staged->buffer.element);
  }
  return counts && (rig->is_in_place ? outputs == 1 && bytes <= sizeof(int64_t)
                                     : survives_faults(stage) || bytes <= BAND_BYTES);
}

/* Sums of equal reals round all one way, so ties test only integers, such as counts and indices. */
static bool has_integer_output(const struct stage *stage) {
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++)
    if (buffer_is_compared(&staged->buffer) && !element_is_real(staged->buffer.element))
      return true;
  return false;
}

bool input_has_other_scalars(int input) {
  return input == INPUT_SCALARS || input == INPUT_ALL_OTHER;
}

bool input_applies(const struct stage *stage, enum input input) {
  if (input == INPUT_TWICE) return may_run_twice(stage);
  if (input == INPUT_TIES && !has_integer_output(stage)) return false;
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++)
    if (input_has_other_scalars((int)input)
            ? staged->buffer.role == LATUNE_VALUE
            : input_manner(stage, (int)input, staged) != input_manner(stage, INPUT_OWN, staged) &&
                  !(input == INPUT_INTEGERS && element_is_real(staged->buffer.element)))
      return true;
  return false;
}

double input_terms(const struct stage *stage) {
  double read = 1, written = INFINITY;
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++) {
    const double count = (double)buffer_elements(&staged->buffer);
    if (input_has_reals(stage, staged)) read = fmax(read, count);
    if (buffer_is_compared(&staged->buffer))
      written = fmin(written, staged->buffer.comparison == COMPARE_SUM ? 1 : count);
  }
  return fmax(read / written, sqrt(read));
}
