#include "core/problem/scope.h"

#include "core/base/parsing.h"
#include "core/problem/knobs.h"

#include <json.h>

static latune_status add_variable(struct scope *scope, const char *name, struct value value) {
  TRY(GROW(scope->variables, scope->count));
  scope->variables[scope->count++] = (struct variable){.name = name, .value = value};
  return LATUNE_OK;
}

static latune_status read_value(struct scope *scope, const char *json, struct value *value) {
  latune_status status = LATUNE_OK;
  json_object *parsed = json_tokener_parse(json);
  switch (json_object_get_type(parsed)) {
  case json_type_boolean: *value = BOOLEAN_VALUE(json_object_get_boolean(parsed)); break;
  case json_type_int: *value = INTEGER_VALUE(json_object_get_int64(parsed)); break;
  case json_type_double: *value = REAL_VALUE(json_object_get_double(parsed)); break;
  default:
    CHECK(ALLOCATED(parsed));
    CHECK(words_add(&scope->texts, json_object_get_string(parsed)));
    *value = TEXT_VALUE(scope->texts.items[scope->texts.count - 1]);
  }
done:
  json_object_put(parsed);
  return status;
}

static latune_status add_knob(struct scope *scope, const struct problem_knob *knob) {
  const size_t count = knob->values.count;
  struct value *items;
  TRY(add_variable(scope, knob->name, INTEGER_VALUE(0)));
  TRY(NEW(items, count + 1));
  scope->variables[scope->knob_count++].domain = LIST_VALUE(items, count);
  for (size_t i = 0; i < count; i++) TRY(read_value(scope, knob->values.items[i], &items[i]));
  TRY(read_value(scope, knob->present ? knob->present : knob->values.items[0], &items[count]));
  scope_set(scope, scope->knob_count - 1, count);
  return LATUNE_OK;
}

static latune_status add_extents(struct scope *scope, const struct problem *problem) {
  static const char *const names[] = {"SIZE_X", "SIZE_Y", "SIZE_Z"};
  struct value *items;
  TRY(add_variable(scope, "ProblemSize", INTEGER_VALUE(0)));
  TRY(NEW(items, 3));
  scope->variables[scope->count - 1].value = LIST_VALUE(items, 3);
  for (size_t d = 0; d < 3; d++) {
    items[d] = INTEGER_VALUE(MAX(problem->extents[d], 1));
    TRY(add_variable(scope, names[d], items[d]));
  }
  return LATUNE_OK;
}

static latune_status add_macro(struct scope *scope, const char *option) {
  long long number;
  if (!text_starts_with(option, "-D")) return LATUNE_OK;
  const char *name = option + 2, *equals = name + identifier_length(name);
  if (*equals != '=' || parse_integer(equals + 1, name, INT64_MIN, INT64_MAX, &number) != LATUNE_OK)
    return LATUNE_OK;
  TRY(words_add_part(&scope->texts, name, (size_t)(equals - name)));
  return add_variable(scope, scope->texts.items[scope->texts.count - 1], INTEGER_VALUE(number));
}

latune_status scope_open(const struct problem *problem, struct scope *scope) {
  *scope = (struct scope){0};
  for (size_t k = 0; k < problem->knob_count; k++) TRY(add_knob(scope, &problem->knobs[k]));
  for (size_t d = 0; d < 3; d++)
    TRY(add_variable(scope, problem_find_knob(problem, block_names[d]) ? "" : block_names[d],
                     INTEGER_VALUE(1)));
  TRY(add_extents(scope, problem));
  for (size_t i = problem->options.count; i-- > 0;) /* the last definition counts */
    TRY(add_macro(scope, problem->options.items[i]));
  return LATUNE_OK;
}

void scope_close(struct scope *scope) {
  for (size_t i = 0; i < scope->count; i++) {
    const struct variable *variable = &scope->variables[i];
    free((void *)(variable->value.kind == VALUE_LIST ? variable->value : variable->domain).items);
  }
  free(scope->variables);
  words_free(&scope->texts);
  *scope = (struct scope){0};
}

latune_status scope_params(const struct scope *scope, char **params) {
  latune_status status = LATUNE_OK;
  struct text_builder builder;
  TRY(builder_open(&builder));
  fputc('{', builder.file);
  for (size_t k = 0; k < scope->knob_count && status == LATUNE_OK; k++) {
    char *json = NULL;
    status = value_json(scope->variables[k].value, &json);
    if (json) fprintf(builder.file, "%s\"%s\":%s", k ? "," : "", scope->variables[k].name, json);
    free(json);
  }
  fputc('}', builder.file);
  TRY(builder_finish(&builder, params));
  if (status != LATUNE_OK) free(*params), *params = NULL;
  return status;
}

latune_status scope_constant(const struct scope *scope, const char *text, struct value *number) {
  struct expression *expression;
  size_t varying = NO_INDEX;
  TRY(expression_parse(text, scope->variables, scope->count, &expression));
  for (size_t k = 0; k < scope->knob_count + 3; k++)
    if (scope->variables[k].domain.count != 1 && expression_uses(expression, k)) varying = k;
  expression_free(expression);
  if (varying != NO_INDEX)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "'%.100s' changes with %s, and the default and all candidates get the same "
                "arguments; use max(%s)",
                expression_body(text), scope->variables[varying].name,
                varying < scope->knob_count ? scope->variables[varying].name : "KNOB");
  return expression_number(text, scope->variables, scope->count, number);
}

latune_status scope_integers(const struct scope *scope, struct expression *expression,
                             const char *what, int64_t least, int64_t *numbers, size_t most) {
  struct value result;
  if (!expression) return LATUNE_OK;
  TRY(expression_evaluate(expression, scope->variables, &result));
  const struct value list = result.kind == VALUE_LIST ? result : LIST_VALUE(&result, 1);
  if (list.count > most)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s has %u parts, and can have %zu", what, list.count, most);
  for (size_t d = 0; d < list.count; d++) {
    if (value_integer(list.items[d], &numbers[d]) != LATUNE_OK)
      return FAIL(LATUNE_ERROR_ARGUMENT, "in %s, %s", what, error_message());
    if (numbers[d] < least || numbers[d] >> 48)
      return FAIL(LATUNE_ERROR_LAUNCH, "%s is %lld, which is out of range", what,
                  (long long)numbers[d]);
  }
  return LATUNE_OK;
}
