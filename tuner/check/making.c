#include "tuner/check/making.h"

#include "tuner/check/inputs.h"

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

/* MANNER_SMALL divides by 256 itself, and MANNER_THIN does not. An 8-bit type has no room for more.
 */
static double scale_on(int input, const struct staged *staged) {
  const double own = scale_of(staged),
               small = element_bytes(staged->buffer.element) == 1 ? own : own / 4;
  switch (input_magnitude(input)) {
  case MAGNITUDE_LARGER: return 8 * own;
  case MAGNITUDE_HUNDREDS: return fmax(own, 512);
  case MAGNITUDE_SMALL: return input < INPUT_THIN ? small : small / 256;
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
    const double range = ldexp(1, 8 * (int)element_bytes(buffer->element) - 1);
    recipe->scale =
        stage->input == INPUT_INTEGERS ? fmin(range, recipe->most) : fmax(-range, recipe->least);
    return;
  }
  const double top = buffer->element == ELEMENT_CHAR ? INT8_MAX : UINT8_MAX;
  recipe->scale =
      nextafter((buffer->takes_any_integer ? top : input_integer_bound(stage, staged)) + 1, 0);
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
      .manner = (int)input_manner(stage, stage->input, staged),
      .is_gentle = input_is_gentle(stage, buffer) && !staged->starts_at_zero,
      .spares_whole = stage->spares_whole && stage->input != INPUT_WHOLE};
  const int draw = stage->move <= FINE_MOVES ? stage->move : stage->move / 2 * 2;
  if (draw && input_has_reals(stage, staged))
    recipe.move_seed = random_stream(seed, (uint64_t)draw) | 1;
  recipe.move_steps = move_steps(stage, recipe.element);
  if (recipe.manner == MANNER_WHOLE) choose_whole_numbers(stage, staged, &recipe);
  if (recipe.manner == MANNER_THIN) recipe.density = 1 / sqrt(input_terms(stage));
  if (element_is_real(buffer->element))
    recipe.scale = scale_on(stage->input, staged);
  else if (stage->input != INPUT_TIES && recipe.manner != MANNER_OWN && !buffer_is_band(buffer))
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
    const double other = own != 0 || input_is_gentle(stage, buffer) ? share * own : share / 2;
    const double number = input_has_other_scalars(stage->input) ? other : own;
    const bool moves = (stage->move % 2 || stage->move > FINE_MOVES) && isfinite(number) &&
                       number != floor(number);
    if (moves || number != own)
      element_write(buffer->memory, element, i,
                    number - moves * move_steps(stage, element) *
                                 copysign(element_step(element, number), number));
  }
}
