/* Working out the bytes of a described argument: a buffer's count, or a value's content. */
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/problem/scope.h"

static latune_status write_number(const struct scope *scope, const char *text,
                                  enum element_type element, char *to) {
  struct value number;
  long long whole;
  if (parse_integer(text, "", INT64_MIN, INT64_MAX, &whole) == LATUNE_OK)
    number = INTEGER_VALUE(whole);
  else
    TRY(scope_constant(scope, text, &number));
  if (!element_is_real(element) && value_real(number) != floor(value_real(number)))
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s '%.100s' is not valid; give a whole number",
                element_name(element), expression_body(text));
  return element_write_value(to, element, 0, number);
}

/* Appends a number or a vector where CUDA C would put it in a struct. `*alignment` is the largest
 * so far. */
static latune_status add_member(struct argument *argument, const struct scope *scope,
                                enum element_type element, size_t lanes, const char *text,
                                size_t *alignment) {
  latune_status status;
  struct words parts = {0};
  const size_t size = element_bytes(element), own = lanes == 3 ? size : MIN(lanes * size, 16);
  const size_t start = divide_up(argument->bytes, own) * own, end = start + lanes * size;
  char *longer = realloc(argument->value, end + 16); /* with room for the padding at the end */
  TRY(ALLOCATED(longer));
  memset(longer + argument->bytes, 0, end + 16 - argument->bytes);
  argument->value = longer, argument->bytes = end, *alignment = MAX(*alignment, own);
  argument->varies &= element_is_real(element);
  CHECK(words_split_outside_brackets(&parts, text, ','));
  if (parts.count != lanes && parts.count != 1)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not %zu values", text, lanes));
  for (size_t i = 0; i < lanes; i++)
    CHECK(write_number(scope, parts.items[i % parts.count], element, longer + start + i * size));
done:
  words_free(&parts);
  return status;
}

static latune_status evaluate_struct(struct argument *argument, const struct scope *scope) {
  latune_status status;
  struct words members = {0};
  size_t alignment = 1, lanes;
  enum element_type element;
  CHECK(words_split(&members, argument->expression, ";"));
  for (size_t i = 0; i < members.count; i++) {
    char *rest = members.items[i];
    CHECK(element_parse(strsep(&rest, ":"), &element, &lanes));
    CHECK(add_member(argument, scope, element, lanes, rest ? rest : "", &alignment));
  }
  if (!members.count) CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "write a struct as {int:1;float:2}"));
  argument->bytes = divide_up(argument->bytes, alignment) * alignment;
done:
  words_free(&members);
  return status;
}

static latune_status evaluate_axes(const struct scope *scope, const char *text, uint64_t *numbers,
                                   unsigned *count) {
  latune_status status;
  struct words parts = {0};
  const char *body = expression_body(text);
  char *part = NULL;
  CHECK(words_split_outside_brackets(&parts, body, ','));
  if (!parts.count || parts.count > MAX_MAP_RANK)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map has 1 to %d axes, and '%.100s' has %zu",
               MAX_MAP_RANK, body, parts.count));
  for (*count = 0; *count < parts.count; ++*count) {
    struct value number;
    free(part);
    CHECK(text_format(&part, "%.*s%s", (int)(body - text), text, parts.items[*count]));
    CHECK(scope_constant(scope, part, &number));
    if (!value_is_whole(number) || number.integer < 0 || !fits_64_bits(number.integer))
      CHECK(FAIL(LATUNE_ERROR_ARGUMENT,
                 "a tensor map's extents and strides are whole and not negative, unlike '%.100s'",
                 body));
    numbers[*count] = (uint64_t)number.integer;
  }
done:
  free(part);
  words_free(&parts);
  return status;
}

/* With no shape, a map has one axis. */
static latune_status evaluate_map(struct argument *argument, const struct scope *scope) {
  struct tensor_map *map = &argument->map;
  const char *shape = map->expressions[MAP_SHAPE], *strides = map->expressions[MAP_STRIDES];
  if (!map->expressions[MAP_BOX])
    return shape || strides || map->expressions[MAP_SWIZZLE]
               ? FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map needs a box")
               : LATUNE_OK;
  if (!argument->is_parameter)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map must be a parameter, and not a symbol");
  map->rank = 1, *map->shape = argument->bytes / element_bytes(argument->element);
  if (shape) TRY(evaluate_axes(scope, shape, map->shape, &map->rank));
  unsigned count = map->rank;
  if (strides) TRY(evaluate_axes(scope, strides, map->strides, &count));
  if (count != map->rank)
    return FAIL(LATUNE_ERROR_ARGUMENT, "its tensor map has %u axes and %u strides", map->rank,
                count);
  return tensor_map_settle(map, argument->element, strides);
}

static latune_status evaluate_bound(struct content *content, const struct scope *scope) {
  struct value bound;
  if (content->kind != CONTENT_RANDOM || !content->text) return LATUNE_OK;
  TRY(scope_constant(scope, content->text, &bound));
  content->below = value_real(bound);
  return content->below > 0 && isfinite(content->below)
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_ARGUMENT, "below must be more than 0, and '%.100s' is not",
                    content->text);
}

latune_status argument_evaluate(struct argument *argument, const struct scope *scope) {
  struct value count;
  size_t alignment = 1;
  argument->bytes = 0;
  argument->varies = !argument_is_buffer(argument);
  if (!argument->lanes) return evaluate_struct(argument, scope);
  if (!argument_is_buffer(argument))
    return add_member(argument, scope, argument->element, argument->lanes, argument->expression,
                      &alignment);
  TRY(scope_constant(scope, argument->expression, &count));
  if (!(value_real(count) >= 1 && value_real(count) <= 0x1p40))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the count '%.100s' is not from 1 to 2^40",
                expression_body(argument->expression));
  argument->bytes = (size_t)value_real(count) * argument->lanes * element_bytes(argument->element);
  TRY(evaluate_bound(&argument->initial, scope));
  return evaluate_map(argument, scope);
}
