#include "core/problem/contents.h"

#include "core/data/data_file.h"
#include "core/portable/random.h"
#include "core/problem/scope.h"

static void fill_at_random(char *to, enum element_type element, size_t count, double below,
                           uint64_t seed) {
  if (below == 0) below = element_is_real(element) ? 1 : 256;
#pragma omp parallel for if (count > 1 << 20)
  for (size_t i = 0; i < count; i++) {
    uint64_t state = seed + i * 0x9e3779b97f4a7c15ULL;
    element_write(to, (int)element, i, random_unit(&state) * below);
    if (element_is_real(element) && element_read(to, (int)element, i) >= below)
      element_write(to, (int)element, i, 0); /* it was rounded up to the bound */
  }
}

static latune_status fill_by_formula(const struct problem *problem, char *to,
                                     enum element_type element, size_t count, const char *text) {
  latune_status status;
  struct scope scope;
  struct expression *formula = NULL;
  struct value value = {0};
  CHECK(scope_open(problem, &scope));
  struct variable *index = &scope.variables[scope.knob_count]; /* the block means nothing here */
  index->name = "i";
  CHECK(expression_parse(text, scope.variables, scope.count, &formula));
  const bool varies = expression_uses(formula, scope.knob_count);
  for (size_t i = 0; i < count; i++) {
    index->value = INTEGER_VALUE(i);
    if (varies || i == 0) CHECK(expression_evaluate(formula, scope.variables, &value));
    if (!value_is_number(value))
      CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a number", expression_body(text)));
    if (!varies && value_real(value) == 0) break;
    CHECK(element_write_value(to, element, i, value));
  }
done:
  expression_free(formula);
  scope_close(&scope);
  return status;
}

static latune_status fill(const struct problem *problem, const struct argument *argument,
                          const struct content *content, uint64_t seed, char *to) {
  const size_t count = argument->bytes / element_bytes(argument->element);
  if (content->kind == CONTENT_FILE)
    return data_file_read(content->text, argument->element, to, argument->bytes);
  if (content->kind == CONTENT_FORMULA)
    return fill_by_formula(problem, to, argument->element, count, content->text);
  if (content->kind == CONTENT_MEMORY) memcpy(to, content->memory, argument->bytes);
  if (content->kind == CONTENT_RANDOM)
    fill_at_random(to, argument->element, count, content->below, seed);
  return LATUNE_OK;
}

latune_status image_generate(const struct problem *problem, const struct argument_list *list,
                             uint64_t seed, struct image *image) {
  TRY(image_create(list, image));
  for (size_t i = 0; i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    latune_status status = fill(problem, argument, &argument->initial, random_stream(seed, i),
                                image->memory + argument->offset);
    if (status == LATUNE_OK)
      status = fill(problem, argument, &argument->expected, 0,
                    image->memory + argument->expected_offset);
    if (status != LATUNE_OK) return FAIL(status, "argument %zu: %s", i + 1, error_message());
  }
  return LATUNE_OK;
}
