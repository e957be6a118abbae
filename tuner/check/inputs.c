#include "tuner/check/inputs.h"

static const struct {
  const char *phrase;
  enum manner manner; /* of the reals */
} inputs[INPUTS] = {
    [INPUT_OWN] = {"on the given data", MANNER_OWN},
    [INPUT_FILLED_OUTPUTS] = {"if its outputs do not start as zeros", MANNER_OWN},
    [INPUT_TWICE] = {"in a second launch on the same buffers", MANNER_OWN},
    [INPUT_SIGNED] = {"on inputs of both signs", MANNER_SIGNED},
    [INPUT_NEGATIVE] = {"on negative inputs", MANNER_NEGATIVE},
    [INPUT_POSITIVE] = {"on other random inputs", MANNER_POSITIVE},
    [INPUT_LARGER] = {"on larger inputs", MANNER_SIGNED},
    [INPUT_WIDE] = {"on inputs of a wide range", MANNER_WIDE},
    [INPUT_SPIKES] = {"on inputs with spikes", MANNER_SPIKES},
    [INPUT_LARGE_HALVES] = {"on inputs in the hundreds", MANNER_SIGNED},
    [INPUT_SMALL] = {"on small inputs", MANNER_SMALL},
    [INPUT_OFFSET] = {"on inputs far below zero", MANNER_OFFSET},
    [INPUT_GAPS] = {"on inputs with runs of zeros", MANNER_GAPS},
    [INPUT_TIES] = {"on inputs with many ties", MANNER_FEW},
    [INPUT_WHOLE] = {"on inputs whose sums are exact", MANNER_WHOLE},
    [INPUT_SCALARS] = {"with other real scalars", MANNER_OWN},
    [INPUT_ALL_OTHER] = {"with other real scalars and inputs", MANNER_POSITIVE},
    [INPUT_HUGE_BANDS] = {"with huge numbers beside its buffers", MANNER_OWN},
    [INPUT_INTEGERS] = {"on other integers", MANNER_POSITIVE},
    [INPUT_THIN] = {"on inputs that are mostly zeros", MANNER_THIN},
    [INPUT_THIN_AND_SMALL] = {"on small inputs that are mostly zeros", MANNER_THIN},
    [INPUT_THIN_AND_LARGER] = {"on larger inputs that are mostly zeros", MANNER_THIN}};

const char *input_phrase(enum input input) { return inputs[input].phrase; }

enum input input_thinned(enum input input) {
  return input == INPUT_SMALL    ? INPUT_THIN_AND_SMALL
         : input == INPUT_LARGER ? INPUT_THIN_AND_LARGER
                                 : INPUT_THIN;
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
static bool is_gentle(const struct stage *stage, const struct rig_buffer *buffer) {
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

/* The largest size that a user's integers may get, or 0 if they have to stay, as indices do. A
 * constant may shrink, unless it is a step that could make the program hang, and zeros get some
 * ones. Signed bytes are quantised numbers, and so are the bytes beside them, but for masks. */
static double integer_bound(const struct stage *stage, const struct staged *staged) {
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

static enum manner manner_of(const struct stage *stage, int input, const struct staged *staged) {
  const struct rig_buffer *buffer = &staged->buffer;
  const enum manner manner = inputs[input].manner;
  if (stage->spares_outputs && buffer->role & LATUNE_OUT) return MANNER_OWN;
  if (buffer_is_band(buffer)) return input == INPUT_HUGE_BANDS ? MANNER_HUGE_BAND : MANNER_BAND;
  if (input == INPUT_INTEGERS && buffer->takes_any_integer && survives_faults(stage))
    return element_bytes(buffer->element) > 1 ? MANNER_LARGE_INTEGERS : MANNER_POSITIVE;
  if (input == INPUT_INTEGERS && integer_bound(stage, staged) > 0)
    return staged->survey.negative ? MANNER_SIGNED : MANNER_POSITIVE;
  if (is_filled(input, staged)) return MANNER_POSITIVE;
  if (input == INPUT_TIES && buffer->is_made_up && buffer->role == LATUNE_IN &&
      survives_faults(stage))
    return manner;
  if (input == INPUT_LARGE_HALVES && buffer->element != ELEMENT_HALF) return MANNER_OWN;
  const bool may_grow = manner == MANNER_SIGNED || manner == MANNER_NEGATIVE ||
                        manner == MANNER_FEW || manner == MANNER_OFFSET;
  return input_has_reals(stage, staged) && !(may_grow && is_gentle(stage, buffer)) ? manner
                                                                                   : MANNER_OWN;
}

bool input_differs(const struct stage *a, const struct stage *b, const struct staged *staged) {
  if (staged->buffer.role == LATUNE_VALUE) return true;
  const enum manner manner = manner_of(a, a->input, staged);
  return manner != manner_of(b, b->input, staged) ||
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

static bool has_other_scalars(int input) {
  return input == INPUT_SCALARS || input == INPUT_ALL_OTHER;
}

bool input_applies(const struct stage *stage, enum input input) {
  if (input == INPUT_TWICE) return may_run_twice(stage);
  if (input == INPUT_TIES && !has_integer_output(stage)) return false;
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++)
    if (has_other_scalars((int)input)
            ? staged->buffer.role == LATUNE_VALUE
            : manner_of(stage, (int)input, staged) != manner_of(stage, INPUT_OWN, staged) &&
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

static double scale_of(const struct staged *staged) {
  return staged->survey.largest ? bits_double(staged->survey.largest) : 1;
}

/* A sum of products has to stay exact in a float, with two bits to spare. It should outgrow a
 * half's digits, though, so that adding in halves shows. Wider inputs allow for a sum of all of
 * them, as in a norm. */
static void choose_whole_numbers(const struct stage *stage, const struct staged *staged,
                                 struct rewrite_arguments *recipe) {
  const bool is_wide = element_bytes(staged->buffer.element) > 2;
  const double room =
      0x1p22 / fmax(input_terms(stage),
                    is_wide ? fmin((double)buffer_elements(&staged->buffer), 0x1p18) : 1);
  const int digits =
      MIN(ilogb(sqrt(fmax(room, 4))), MIN(element_digits((int)staged->buffer.element), 6));
  recipe->multiples = ldexp(1, digits);
  recipe->unit = ldexp(1, ilogb(scale_of(staged)) - digits);
  recipe->density = room / 2;
}

double input_quantum(const struct stage *stage) {
  struct rewrite_arguments recipe;
  double least = 1;
  for (const struct staged *staged = stage->each; staged < stage->each + stage->rig->count;
       staged++) {
    if (!input_has_reals(stage, staged)) continue;
    choose_whole_numbers(stage, staged, &recipe);
    least = fmin(least, recipe.unit);
  }
  return least * least;
}

/* A wide move changes how a long sum's terms are rounded, while its square is still below the last
 * digit. */
static double move_steps(const struct stage *stage, int element) {
  const int digits = element_digits(element);
  if (stage->move <= FINE_MOVES) return 1;
  return (stage->move % 2 ? 1 : -1) *
         ldexp(1, digits < element_digits(ELEMENT_FLOAT) ? 0 : digits / 2 - 1);
}

/* Between the given data and the wide range lie thresholds, clamps and the ends of approximations.
 * Small numbers sink below a usual epsilon, if their type has room. MANNER_SMALL divides by 256
 * itself. */
static double scale_on(int input, const struct staged *staged) {
  const double own = scale_of(staged),
               small = element_bytes(staged->buffer.element) == 1 ? own : own / 4;
  switch (input) {
  case INPUT_LARGER:
  case INPUT_THIN_AND_LARGER: return 8 * own;
  case INPUT_LARGE_HALVES: return fmax(own, 512);
  case INPUT_SMALL: return small;
  case INPUT_THIN_AND_SMALL: return small / 256;
  default: return own;
  }
}

/* Bytes that were made up span their range already, so they crowd at its top, where sums overflow.
 */
static void choose_integers(const struct stage *stage, const struct staged *staged,
                            struct rewrite_arguments *recipe) {
  const struct rig_buffer *buffer = &staged->buffer;
  recipe->is_gentle = false;
  if (recipe->manner == MANNER_LARGE_INTEGERS) {
    recipe->scale = fmin(ldexp(1, 8 * (int)element_bytes(buffer->element) - 1), recipe->most);
    return;
  }
  const double top = buffer->element == ELEMENT_CHAR ? INT8_MAX : UINT8_MAX;
  recipe->scale =
      nextafter((buffer->takes_any_integer ? top : integer_bound(stage, staged)) + 1, 0);
  if (buffer->takes_any_integer && !buffer->domain.is_stated)
    recipe->least = 0.9 * top, recipe->most = recipe->scale;
}

struct rewrite_arguments input_recipe(const struct stage *stage, const struct staged *staged) {
  const struct rig_buffer *buffer = &staged->buffer;
  const uint64_t seed = random_stream((uint64_t)(staged - stage->each), (uint64_t)stage->input);
  struct rewrite_arguments recipe = {
      buffer->memory,
      buffer->original,
      buffer_elements(buffer),
      seed,
      .scale = scale_of(staged),
      .unit = 1,
      .least = buffer->domain.is_stated ? buffer->domain.least : -INFINITY,
      .most = buffer->domain.is_stated ? buffer->domain.most : INFINITY,
      .element = (int)buffer->element,
      .manner = (int)manner_of(stage, stage->input, staged),
      .is_gentle = is_gentle(stage, buffer) && !staged->starts_at_zero,
      .spares_whole = stage->spares_whole && stage->input != INPUT_WHOLE};
  const int draw = stage->move <= FINE_MOVES ? stage->move : stage->move / 2 * 2;
  if (draw && input_has_reals(stage, staged))
    recipe.move_seed = random_stream(seed, (uint64_t)draw) | 1;
  recipe.move_steps = move_steps(stage, recipe.element);
  if (recipe.manner == MANNER_WHOLE) choose_whole_numbers(stage, staged, &recipe);
  if (recipe.manner == MANNER_THIN) recipe.density = 1 / sqrt(input_terms(stage));
  if (element_is_real(buffer->element))
    recipe.scale = scale_on(stage->input, staged);
  else if (stage->input == INPUT_INTEGERS && recipe.manner != MANNER_OWN && !buffer_is_band(buffer))
    choose_integers(stage, staged, &recipe);
  if (buffer_is_band(buffer)) {
    const size_t lead = -(uintptr_t)buffer->memory % 4; /* the bytes before a whole word stay */
    recipe.to = buffer->memory + lead, recipe.count = (buffer->bytes - lead) / 4;
    recipe.seed = random_stream((uint64_t)(staged - stage->each), 0);
  }
  return recipe;
}

/* A zero or a one may switch a term off, and equal scalars may stand in for each other, so none of
 * that stays. A later one shrinks less, so that bounds keep their order. */
void input_write_value(const struct stage *stage, const struct staged *staged) {
  const struct rig_buffer *buffer = &staged->buffer;
  const int element = (int)buffer->element;
  size_t earlier = 0;
  for (const struct staged *other = stage->each; other < staged; other++)
    if (other->buffer.role == LATUNE_VALUE) earlier += buffer_elements(&other->buffer);
  memcpy(buffer->memory, buffer->original, buffer->bytes);
  for (size_t i = 0; i < buffer_elements(buffer); i++) {
    const double own = element_read(buffer->original, element, i);
    const double share = 0.9 - 1.1 / (3.0 + (double)(earlier + i));
    const double other = own != 0 || is_gentle(stage, buffer) ? share * own : share / 2;
    const double number = has_other_scalars(stage->input) ? other : own;
    const bool moves = (stage->move % 2 || stage->move > FINE_MOVES) && isfinite(number) &&
                       number != floor(number);
    if (moves || number != own)
      element_write(buffer->memory, element, i,
                    number - moves * move_steps(stage, element) *
                                 copysign(element_step(element, number), number));
  }
}
