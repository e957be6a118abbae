/* A problem file's knobs, conditions and search. */
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/problem/knobs.h"
#include "formats/t1/sections.h"

#include <strings.h>

static latune_status value_of(struct t1_field field, struct value *value) {
  const char *text;
  TRY(field_text(field, true, &text));
  switch (json_object_get_type(field.value)) {
  case json_type_boolean: *value = BOOLEAN_VALUE(json_object_get_boolean(field.value)); break;
  case json_type_int:
    *value = INTEGER_VALUE(json_object_get_int64(field.value));
    /* json-c gives the nearest that fits. */
    if (value->integer == INT64_MIN || value->integer == INT64_MAX)
      return FIELD_FAIL(field, "%s", "is too large; an integer must be below 2^63 - 1");
    break;
  case json_type_double: *value = REAL_VALUE(json_object_get_double(field.value)); break;
  default: *value = TEXT_VALUE(text);
  }
  return LATUNE_OK;
}

static latune_status add_evaluated(const char *text, struct problem_knob *knob) {
  latune_status status;
  struct expression *expression = NULL;
  struct value result;
  char *python;
  TRY(text_format(&python, PYTHON_PREFIX "%s", text));
  CHECK(expression_parse(python, NULL, 0, &expression));
  CHECK(expression_evaluate(expression, NULL, &result));
  const struct value list = result.kind == VALUE_LIST ? result : LIST_VALUE(&result, 1);
  for (size_t i = 0; i < list.count; i++) CHECK(problem_knob_add(knob, list.items[i]));
done:
  expression_free(expression);
  free(python);
  return status;
}

static latune_status read_values(struct t1_field values, struct problem_knob *knob) {
  struct value value;
  if (!values.value) return FIELD_FAIL(values, "%s", "is missing");
  if (json_object_is_type(values.value, json_type_string)) {
    TRY(value_of(values, &value));
    TRY(field_blame(values, add_evaluated(value.text, knob)));
  } else {
    for (size_t i = 0; i < field_length(values); i++) {
      TRY(value_of(field_item(values, i), &value));
      TRY(field_blame(values, problem_knob_add(knob, value)));
    }
  }
  return knob->values.count ? LATUNE_OK : FIELD_FAIL(values, "%s", "is empty");
}

/* A default may be spelt otherwise than its value: 1.0 or "1" for 1, or 1 for true. */
static bool spells(const char *json, struct value value, const char *text) {
  char *end;
  const double number = value_is_number(value) ? value_real(value) : strtod(text, &end);
  const bool is_number = value_is_number(value) || (*text && !*end);
  if (*json == '"') return false;
  if (*json == 't' || *json == 'f')
    return is_number ? number == (*json == 't') : strcasecmp(json, text) == 0;
  return is_number && number == strtod(json, NULL);
}

static latune_status read_default(struct t1_field stated, struct problem_knob *knob) {
  struct value value;
  TRY(value_of(field_item(stated, 0), &value));
  const char *text = value.kind == VALUE_TEXT ? value.text : "";
  for (size_t i = 0; i < knob->values.count; i++)
    if (spells(knob->values.items[i], value, text))
      return text_set(&knob->present, knob->values.items[i]);
  if (value.kind != VALUE_TEXT || *knob->values.items[0] == '"')
    return field_blame(stated, value_json(value, &knob->present));
  struct problem_knob single = {.name = knob->name};
  latune_status status = field_blame(stated, add_evaluated(text, &single));
  if (status == LATUNE_OK && single.values.count)
    status = text_set(&knob->present, single.values.items[0]);
  words_free(&single.values);
  return status;
}

static latune_status read_knob(struct t1_reader *reader, struct t1_field entry, bool *has_default) {
  static const char *const types[] = {"int", "uint", "float", "double", "bool", "string"};
  const struct t1_field stated = field_member(entry, "Default");
  struct problem_knob *knob;
  const char *name;
  size_t unused = 0;
  TRY(field_check_object(
      reader, entry,
      (struct members){"Name Type Values Default", "Description Comment Group", true, true}));
  TRY(field_text(field_member(entry, "Name"), true, &name));
  TRY(field_choice(field_member(entry, "Type"), NAME_TABLE(types), &unused));
  if (problem_find_knob(reader->problem, name))
    return FIELD_FAIL(entry, "is a second knob called %.100s", name);
  TRY(field_blame(field_member(entry, "Name"), problem_add_knob(reader->problem, name, &knob)));
  TRY(read_values(field_member(entry, "Values"), knob));
  *has_default &= field_length(stated) || knob->values.count == 1;
  return field_length(stated) ? read_default(stated, knob) : LATUNE_OK;
}

latune_status t1_read_knobs(struct t1_reader *reader, struct t1_field space) {
  const struct t1_field knobs = field_member(space, "TuningParameters");
  bool has_default = true;
  TRY(field_check_object(
      reader, space,
      (struct members){"TuningParameters Conditions", "Description Comment", true, true}));
  if (!knobs.value) return FIELD_FAIL(knobs, "%s", "is missing");
  for (size_t i = 0; i < field_length(knobs); i++)
    TRY(read_knob(reader, field_item(knobs, i), &has_default));
  reader->problem->default_is_assumed = !has_default;
  return LATUNE_OK;
}

/* `Parameters` is not needed, and real files list the wrong ones. */
latune_status t1_read_conditions(struct t1_reader *reader, struct t1_field space) {
  const struct t1_field conditions = field_member(space, "Conditions");
  if (field_length(conditions) > 1000)
    return FIELD_FAIL(conditions, "%s", "has more than 1000 items, which is the limit");
  for (size_t i = 0; i < field_length(conditions); i++) {
    struct t1_field entry = field_item(conditions, i);
    char *expression;
    if (!json_object_is_type(entry.value, json_type_string)) {
      TRY(field_check_object(
          reader, entry,
          (struct members){"Expression Parameters", "Name Description Comment", true, true}));
      entry = field_member(entry, "Expression");
    }
    TRY(field_expression(reader, entry, &expression));
    if (!expression) return FIELD_FAIL(entry, "%s", "is missing");
    const latune_status status = words_add(&reader->problem->constraints, expression);
    free(expression);
    TRY(status);
  }
  return LATUNE_OK;
}

static latune_status read_strategy(struct t1_reader *reader, struct t1_field search) {
  static const char *const names[][2] = {{"Deterministic", "exhaustive"},
                                         {"brute_force", "exhaustive"},
                                         {"exhaustive", "exhaustive"},
                                         {"Random", "random"},
                                         {"random_sample", "random"},
                                         {"simulated_annealing", "annealing"},
                                         {"annealing", "annealing"},
                                         {"genetic_algorithm", "genetic"},
                                         {"genetic", "genetic"},
                                         {"greedy_ils", "local"},
                                         {"local", "local"},
                                         {"auto", "auto"}};
  const char *name;
  TRY(field_check_object(reader, search, (struct members){"Name", .idle = "Attributes"}));
  TRY(field_text(field_member(search, "Name"), false, &name));
  if (!name) return LATUNE_OK;
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strcasecmp(name, names[i][0]) == 0)
      return text_set(&reader->problem->search.strategy, names[i][1]);
  return words_format(&reader->unused, "the search %.40s", name);
}

latune_status t1_read_search(struct t1_reader *reader, struct t1_field file) {
  static const char *const types[] = {"TuningDuration", "ConfigurationCount",
                                      "ConfigurationFraction"};
  struct search_wishes *search = &reader->problem->search;
  double *const limits[] = {&search->seconds, &search->budget, &search->fraction};
  const struct t1_field budgets = field_member(file, "Budget");
  TRY(read_strategy(reader, field_member(file, "Search")));
  for (size_t i = 0; i < field_length(budgets); i++) {
    const struct t1_field entry = field_item(budgets, i),
                          amount = field_member(entry, "BudgetValue");
    size_t type = COUNT_OF(types);
    TRY(field_check_object(reader, entry, (struct members){"Type BudgetValue", NULL, true, true}));
    TRY(field_choice(field_member(entry, "Type"), NAME_TABLE(types), &type));
    if (type == COUNT_OF(types) || !amount.value)
      return FIELD_FAIL(entry, "%s", "needs a Type and a BudgetValue");
    TRY(field_number(amount, 0, limits[type]));
    if (*limits[type] == 0) return FIELD_FAIL(amount, "%s", "must be more than 0");
  }
  return LATUNE_OK;
}
