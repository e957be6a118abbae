/* A problem file's arguments, and the values that are expected of them. */
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/problem/scope.h"
#include "formats/t1/sections.h"

#include <strings.h>

enum memory_type { SCALAR, VECTOR, LOCAL, SYMBOL, REACHED };

/* In T1, float16 is a vector of 16 floats. A custom type is so many bytes, or a struct's members.
 */
static latune_status read_type(struct t1_field entry, struct argument *argument) {
  const struct t1_field type = field_member(entry, "Type");
  const char *name;
  double bytes = 0;
  TRY(field_text(type, true, &name));
  TRY(field_number(field_member(entry, "TypeSize"), 1, &bytes));
  if (strcasecmp(name, "float16") == 0 && bytes != 2) name = "float3216";
  if (strcasecmp(name, "custom") != 0)
    return field_blame(type, element_parse(name, &argument->element, &argument->lanes));
  argument->element = ELEMENT_BYTE;
  argument->lanes = field_member(entry, "Size").value ? (size_t)fmin(bytes, 1 << 16) : 0;
  return argument->lanes || field_member(entry, "Members").value
             ? LATUNE_OK
             : FIELD_FAIL(type, "%s", "is custom, which needs a TypeSize and a Size, or Members");
}

/* A formula has the element's index where other expressions have BLOCK_X. */
static latune_status read_formula(const struct t1_reader *reader, struct t1_field field,
                                  struct content *content) {
  latune_status status;
  struct scope scope = {0};
  struct expression *parsed = NULL;
  const char *text;
  content->kind = CONTENT_FORMULA;
  TRY(field_text(field, true, &text));
  CHECK(text_format(&content->text, PYTHON_PREFIX "%s", text));
  CHECK(scope_open(reader->problem, &scope));
  scope.variables[scope.knob_count].name = "i";
  CHECK(field_blame(field, expression_parse(content->text, scope.variables, scope.count, &parsed)));
done:
  expression_free(parsed);
  scope_close(&scope);
  return status;
}

/* Random integers below 1 would all be 0, which the files that say so do not mean. */
static latune_status read_content(const struct t1_reader *reader, struct t1_field entry,
                                  enum element_type element, struct content *content) {
  static const char *const fills[] = {"Constant",  "Random", "Generator",
                                      "BinaryRaw", "Script", "BinaryHDF"};
  enum { CONSTANT, RANDOM, GENERATOR, BINARY };
  const struct t1_field type = field_member(entry, "FillType"),
                        value = field_member(entry, "FillValue"),
                        source = field_member(entry, "DataSource");
  const char *file;
  size_t fill = CONSTANT;
  TRY(field_choice(type, NAME_TABLE(fills), &fill));
  if (fill > BINARY)
    return FIELD_FAIL(
        type,
        "is %s, which is not supported; save the data as a raw or .npy file, and use BinaryRaw",
        fills[fill]);
  if (fill == GENERATOR) return read_formula(reader, source, content);
  if (fill == CONSTANT)
    return !value.value || (!json_object_is_type(value.value, json_type_string) &&
                            !json_object_is_type(value.value, json_type_array) &&
                            !json_object_is_type(value.value, json_type_object) &&
                            json_object_get_double(value.value) == 0)
               ? LATUNE_OK
               : read_formula(reader, value, content);
  content->kind = fill == RANDOM ? CONTENT_RANDOM : CONTENT_FILE;
  if (fill == RANDOM) {
    TRY(field_number(value, 0, &content->below));
    if (!element_is_real(element) && content->below > 0) content->below = fmax(content->below, 2);
    return LATUNE_OK;
  }
  TRY(field_text(source, true, &file));
  return t1_find_file(reader, file, &content->text);
}

static latune_status read_value(const struct t1_reader *reader, struct t1_field entry,
                                struct argument *argument) {
  const struct t1_field members = field_member(entry, "Members"),
                        formula = field_member(entry, "Expression"),
                        value = formula.value ? formula : field_member(entry, "FillValue");
  const char *text;
  argument->role = LATUNE_VALUE;
  TRY(field_text(members, false, &text));
  if (text) return argument->lanes = 0, text_set(&argument->expression, text);
  if (argument->lanes > 16)
    return FIELD_FAIL(members, "%s", "is missing, and a custom scalar needs it");
  if (!field_length(value)) return FIELD_FAIL(value, "%s", "is missing");
  for (size_t i = 0; i < field_length(value); i++) {
    char *part, *earlier = argument->expression;
    TRY(field_expression(reader, field_item(value, i), &part));
    const latune_status status = part
                                     ? text_format(&argument->expression, "%s%s%s",
                                                   earlier ? earlier : "", earlier ? "," : "", part)
                                     : FIELD_FAIL(value, "%s", "is empty");
    if (part) free(earlier);
    free(part);
    TRY(status);
  }
  return LATUNE_OK;
}

static latune_status read_tolerances(struct t1_field entry, struct argument *argument) {
  const struct t1_field each = field_member(entry, "AbsoluteTolerance"),
                        total = field_member(entry, "TotalTolerance");
  if (each.value && total.value)
    return FIELD_FAIL(total, "%s", "and AbsoluteTolerance are both there; give one");
  argument->bounds_total = total.value;
  TRY(field_number(total.value ? total : each, 0, &argument->absolute_tolerance));
  return field_number(field_member(entry, "RelativeTolerance"), 0, &argument->relative_tolerance);
}

static latune_status read_domain(struct t1_field entry, struct argument *argument) {
  const struct t1_field domain = field_member(entry, "Domain");
  const char *text;
  TRY(field_text(domain, false, &text));
  if (!text) return LATUNE_OK;
  if (!argument_is_buffer(argument)) return FIELD_FAIL(domain, "%s", "is not for a Scalar");
  return field_blame(domain, domain_parse(text, &argument->domain));
}

static latune_status read_checks(struct t1_field entry, struct argument *argument) {
  static const char *const accesses[] = {"ReadOnly", "WriteOnly", "ReadWrite"};
  static const char *const comparisons[] = {"Bits", "Numbers", "AnyOrder", "Sum", "None"};
  size_t access = argument->symbol ? 0 : 2, comparison = COMPARE_NUMBERS;
  bool is_output = false;
  TRY(field_choice(field_member(entry, "AccessType"), NAME_TABLE(accesses), &access));
  TRY(field_flag(field_member(entry, "Output"), &is_output));
  TRY(field_choice(field_member(entry, "Comparison"), NAME_TABLE(comparisons), &comparison));
  argument->role = (access || is_output) && argument->is_parameter ? LATUNE_INOUT : LATUNE_IN;
  argument->comparison = (enum comparison)comparison;
  return read_tolerances(entry, argument);
}

/* Joins a list of expressions into one, which stays NULL if the list is absent. */
static latune_status read_list(const struct t1_reader *reader, struct t1_field list,
                               char **joined) {
  for (size_t i = 0; i < field_length(list); i++) {
    char *part, *earlier = *joined;
    TRY(field_expression(reader, field_item(list, i), &part));
    if (!part) return FIELD_FAIL(field_item(list, i), "%s", "is empty");
    const latune_status status = text_format(joined, "%s%s%s", earlier ? earlier : PYTHON_PREFIX,
                                             earlier ? "," : "", expression_body(part));
    free(earlier);
    free(part);
    TRY(status);
  }
  return LATUNE_OK;
}

static latune_status read_map(const struct t1_reader *reader, struct t1_field entry,
                              struct tensor_map *map) {
  static const char *const names[MAP_SETTINGS] = {"Shape", "Strides", "Box", "Swizzle"};
  for (size_t i = 0; i < MAP_SETTINGS; i++)
    TRY(read_list(reader, field_member(entry, names[i]), &map->expressions[i]));
  return LATUNE_OK;
}

/* Kernel Tuner passes a buffer whose MemType is Constant, and also copies it to the symbol of its
 * name. */
static latune_status read_buffer(const struct t1_reader *reader, struct t1_field entry,
                                 bool only_symbol, struct argument *argument) {
  static const char *const places[] = {"Global", "Constant"};
  const struct t1_field size = field_member(entry, "Size");
  const char *name;
  size_t is_constant = 0;
  TRY(field_choice(field_member(entry, "MemType"), NAME_TABLE(places), &is_constant));
  TRY(field_text(field_member(entry, "Name"), only_symbol || is_constant, &name));
  if (!argument->lanes)
    return FIELD_FAIL(field_member(entry, "Members"), "%s", "is only for a Scalar");
  argument->is_parameter = !only_symbol;
  if (only_symbol || is_constant) TRY(text_set(&argument->symbol, name));
  TRY(field_expression(reader, size, &argument->expression));
  if (!argument->expression && !only_symbol) return FIELD_FAIL(size, "%s", "is missing");
  if (!argument->expression) TRY(text_set(&argument->expression, "1"));
  TRY(read_checks(entry, argument));
  TRY(read_map(reader, entry, &argument->map));
  return read_content(reader, entry, argument->element, &argument->initial);
}

/* In CUDA, KTT gives local memory as dynamic shared memory, and passes nothing. */
static latune_status add_local_memory(const struct t1_reader *reader, struct t1_field entry) {
  struct argument local = {0};
  char *count, **total = &reader->problem->shared_bytes, *earlier = *total;
  TRY(read_type(entry, &local));
  TRY(field_expression(reader, field_member(entry, "Size"), &count));
  if (!count) return FIELD_FAIL(field_member(entry, "Size"), "%s", "is missing");
  const latune_status status =
      text_format(total, PYTHON_PREFIX "(%s)+(%s)*%zu", earlier ? expression_body(earlier) : "0",
                  expression_body(count), local.lanes * element_bytes(local.element));
  free(earlier);
  free(count);
  return status;
}

static latune_status read_argument(struct t1_reader *reader, struct t1_field entry,
                                   struct words *names) {
  static const char *const types[] = {"Scalar", "Vector", "Local", "Symbol", "Reached"};
  static const struct members members = {
      "Name Type TypeSize Size MemoryType MemType AccessType Output FillType FillValue DataSource "
      "Expression Members Comparison AbsoluteTolerance RelativeTolerance TotalTolerance Domain "
      "Shape Strides Box Swizzle Pointers",
      "RandomSeed Description Comment", true, true};
  struct problem *problem = reader->problem;
  struct argument *argument;
  const char *name;
  size_t type = field_member(entry, "Size").value ? VECTOR : SCALAR;
  TRY(field_check_object(reader, entry, members));
  TRY(field_choice(field_member(entry, "MemoryType"), NAME_TABLE(types), &type));
  if (type == LOCAL) return add_local_memory(reader, entry);
  TRY(field_text(field_member(entry, "Name"), false, &name));
  TRY(words_add(names, name ? name : ""));
  TRY(field_blame(entry, arguments_add(&problem->arguments, &argument)));
  TRY(read_type(entry, argument));
  TRY(type == SCALAR ? read_value(reader, entry, argument)
                     : read_buffer(reader, entry, type == SYMBOL, argument));
  argument->is_parameter &= type != REACHED;
  return read_domain(entry, argument);
}

/* In KTT, AbsoluteDifference bounds the sum of the elements' errors. */
static latune_status read_threshold(struct t1_field entry, struct argument *argument) {
  static const char *const methods[] = {"SideBySideComparison", "AbsoluteDifference",
                                        "SideBySideRelativeComparison"};
  enum { EACH, TOTAL, RELATIVE };
  const struct t1_field threshold = field_member(entry, "ValidationThreshold");
  size_t method = EACH;
  TRY(field_choice(field_member(entry, "ValidationMethod"), NAME_TABLE(methods), &method));
  if (method == RELATIVE) return field_number(threshold, 0, &argument->relative_tolerance);
  if (threshold.value) argument->bounds_total = method == TOTAL;
  return field_number(threshold, 0, &argument->absolute_tolerance);
}

static latune_status read_expectation(struct t1_reader *reader, struct t1_field entry,
                                      const struct words *names) {
  static const struct members members = {
      "Name TargetName FillType FillValue DataSource ValidationMethod ValidationThreshold",
      "Description Comment", true, true};
  const struct t1_field target = field_member(entry, "TargetName");
  const char *name;
  TRY(field_check_object(reader, entry, members));
  TRY(field_text(target, true, &name));
  const size_t index = words_find(names, name);
  struct argument *argument =
      index < names->count ? &reader->problem->arguments.items[index] : NULL;
  if (!argument || !(argument->role & LATUNE_OUT) || argument->expected.kind)
    return FIELD_FAIL(
        target, "is '%.100s', which is not an argument that is written, or has a reference already",
        name);
  TRY(read_content(reader, entry, argument->element, &argument->expected));
  if (argument->expected.kind == CONTENT_RANDOM)
    return FIELD_FAIL(field_member(entry, "FillType"), "%s", "cannot be Random");
  if (!argument->expected.kind) argument->expected.kind = CONTENT_FORMULA;
  if (!argument->expected.text) TRY(text_set(&argument->expected.text, "0"));
  return read_threshold(entry, argument);
}

latune_status t1_read_arguments(struct t1_reader *reader, struct t1_field kernel) {
  latune_status status = LATUNE_OK;
  const struct t1_field arguments = field_member(kernel, "Arguments"),
                        expected = field_member(kernel, "ReferenceArguments");
  struct words names = {0};
  size_t entries[MAX_ARGUMENTS] = {0}; /* of each argument; local memory has an entry and is none */
  for (size_t i = 0; i < field_length(arguments); i++) {
    if (names.count < MAX_ARGUMENTS) entries[names.count] = i;
    CHECK(read_argument(reader, field_item(arguments, i), &names));
  }
  for (size_t i = 0; i < names.count; i++)
    CHECK(t1_read_pointers(reader, field_item(arguments, entries[i]), i, &names));
  for (size_t i = 0; i < field_length(expected); i++)
    CHECK(read_expectation(reader, field_item(expected, i), &names));
done:
  words_free(&names);
  return status;
}
