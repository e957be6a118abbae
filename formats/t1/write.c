/* Saving a problem. What T1 has a field for goes there, so that other tuners can read the file. */
#include "core/base/own_files.h"
#include "core/base/replacement.h"
#include "core/base/words.h"
#include "core/problem/scope.h"
#include "formats/t1/t1.h"

#include <json.h>
#include <limits.h>

/* After a failure nothing more is added, so it is enough to look at `status` once. */
struct writer {
  const struct problem *problem;
  struct scope scope;
  char folder[PATH_MAX]; /* the file's */
  latune_status status;
};

/* Adds to an object, or with no name to an array. Returns the value, or NULL after a failure. */
static json_object *put(struct writer *writer, json_object *to, const char *name,
                        json_object *value) {
  if (writer->status == LATUNE_OK)
    writer->status = ALLOCATED(value && (name ? json_object_object_add(to, name, value)
                                              : json_object_array_add(to, value)) == 0);
  if (writer->status == LATUNE_OK) return value;
  json_object_put(value);
  return NULL;
}

static void put_text(struct writer *writer, json_object *to, const char *name, const char *text) {
  if (text) put(writer, to, name, json_object_new_string(text));
}

static void put_number(struct writer *writer, json_object *to, const char *name, double number) {
  char text[32];
  snprintf(text, sizeof text, "%.15g", number);
  if (!isnan(number))
    put(writer, to, name,
        strtod(text, NULL) == number ? json_object_new_double_s(number, text)
                                     : json_object_new_double(number));
}

/* An open end is left out. */
static const char *spell_bound(double bound, char text[32]) {
  snprintf(text, 32, "%.15g", bound);
  if (strtod(text, NULL) != bound) snprintf(text, 32, "%.17g", bound);
  return isinf(bound) ? "" : text;
}

static void put_domain(struct writer *writer, json_object *to, struct domain domain) {
  char least[32], most[32], text[72];
  snprintf(text, sizeof text, "%s..%s", spell_bound(domain.least, least),
           spell_bound(domain.most, most));
  if (domain.is_stated) put_text(writer, to, "Domain", text);
}

/* A plain number stays one where the schema wants that. */
static void put_expression(struct writer *writer, json_object *to, const char *name,
                           const char *text, bool as_text) {
  char *python = NULL;
  const bool is_condition = name && strcmp(name, "Expression") == 0 && as_text;
  if (text && writer->status == LATUNE_OK)
    writer->status = expression_in_python(text, writer->scope.variables, writer->scope.count,
                                          is_condition, &python);
  if (python && !as_text && !python[strspn(python, "0123456789")])
    put(writer, to, name, json_object_new_int64(strtoll(python, NULL, 10)));
  else
    put_text(writer, to, name, python);
  free(python);
}

/* Appends the parts of a list of expressions, each with the list's notation. */
static void split(struct writer *writer, const char *list, struct words *parts) {
  struct words bare = {0};
  if (list && writer->status == LATUNE_OK)
    writer->status = words_split_outside_brackets(&bare, expression_body(list), ',');
  for (size_t i = 0; i < bare.count && writer->status == LATUNE_OK; i++)
    writer->status =
        words_format(parts, "%.*s%s", (int)(expression_body(list) - list), list, bare.items[i]);
  words_free(&bare);
}

static void put_triple(struct writer *writer, json_object *to, const char *name, const char *list) {
  struct words parts = {0};
  split(writer, list, &parts);
  json_object *triple = list ? put(writer, to, name, json_object_new_object()) : NULL;
  for (size_t d = 0; list && d < 3; d++)
    put_expression(writer, triple, (const char[]){(char)('X' + d), 0},
                   d < parts.count ? parts.items[d] : "1", true);
  words_free(&parts);
}

/* Names a file from the problem file's folder, so that the two can move together. */
static void put_path(struct writer *writer, json_object *to, const char *name, const char *prefix,
                     const char *path) {
  char real[PATH_MAX], relative[2 * PATH_MAX];
  size_t common = 0, length = (size_t)snprintf(relative, 8, "%s", prefix);
  if (!path) return;
  if (*path == '/' || !realpath(path, real)) snprintf(real, sizeof real, "%s", path);
  const bool stays_whole = *path == '/' && !text_starts_with(path, writer->folder);
  for (size_t i = 0; !stays_whole && writer->folder[i] && writer->folder[i] == real[i]; i++)
    if (real[i] == '/') common = i + 1;
  for (const char *at = writer->folder + common;
       common && (at = strchr(at, '/')) && length < PATH_MAX - 4; at++)
    length += (size_t)snprintf(relative + length, 4, "../");
  snprintf(relative + length, sizeof relative - length, "%s", real + common);
  put_text(writer, to, name, relative);
}

static const char *python_word(const char *json) {
  return strcmp(json, "true") == 0 ? "True" : strcmp(json, "false") == 0 ? "False" : json;
}

static void put_knob(struct writer *writer, json_object *list, const struct problem_knob *knob) {
  json_object *entry = put(writer, list, NULL, json_object_new_object());
  const char *type = "int";
  struct text_builder builder;
  char *values = NULL;
  if (writer->status == LATUNE_OK) writer->status = builder_open(&builder);
  if (writer->status != LATUNE_OK) return;
  for (size_t i = 0; i < knob->values.count; i++) {
    const char *json = knob->values.items[i];
    fprintf(builder.file, "%s%s%s", i ? ", " : "[", python_word(json),
            i + 1 == knob->values.count ? "]" : "");
    type = *json == '"'                ? "string"
           : python_word(json) != json ? "bool"
           : strpbrk(json, ".e")       ? "float"
                                       : type;
  }
  writer->status = builder_finish(&builder, &values);
  put_text(writer, entry, "Name", knob->name);
  put_text(writer, entry, "Type", type);
  put_text(writer, entry, "Values", values);
  put(writer, entry, "Default",
      json_tokener_parse(knob->present ? knob->present : knob->values.items[0]));
  free(values);
}

static void put_space(struct writer *writer, json_object *space) {
  const struct problem *problem = writer->problem;
  json_object *knobs = put(writer, space, "TuningParameters", json_object_new_array());
  json_object *conditions = put(writer, space, "Conditions", json_object_new_array());
  for (size_t k = 0; k < problem->knob_count; k++)
    if (problem->knobs[k].role != KNOB_GRID && problem->knobs[k].role != KNOB_CARVEOUT)
      put_knob(writer, knobs, &problem->knobs[k]);
  for (size_t i = 0; i < problem->constraints.count; i++) {
    json_object *entry = put(writer, conditions, NULL, json_object_new_object());
    put_expression(writer, entry, "Expression", problem->constraints.items[i], true);
    const char *python = json_object_get_string(json_object_object_get(entry, "Expression"));
    json_object *names = put(writer, entry, "Parameters", json_object_new_array());
    for (size_t k = 0; python && k < problem->knob_count; k++)
      if (identifier_find(python, problem->knobs[k].name))
        put_text(writer, names, NULL, problem->knobs[k].name);
  }
}

static void put_content(struct writer *writer, json_object *entry, const struct content *content,
                        enum element_type element) {
  static const char *const types[] = {"Constant", "Random", "Generator", "BinaryRaw"};
  struct variable *index = &writer->scope.variables[writer->scope.knob_count];
  const struct variable hidden = *index;
  put_text(writer, entry, "FillType", types[content->kind]);
  if (content->kind <= CONTENT_RANDOM)
    put_number(writer, entry, "FillValue",
               content->below > 0 || !content->kind ? content->below
               : element_is_real(element)           ? 1
                                                    : 256);
  if (content->kind == CONTENT_FILE) put_path(writer, entry, "DataSource", "", content->text);
  *index = (struct variable){"i", INTEGER_VALUE(0), LIST_VALUE(NULL, 0)};
  if (content->kind == CONTENT_FORMULA)
    put_expression(writer, entry, "DataSource", content->text, true);
  *index = hidden;
}

static void put_value(struct writer *writer, json_object *entry, const struct argument *argument) {
  struct words parts = {0};
  put_text(writer, entry, "MemoryType", "Scalar");
  if (!argument->lanes) put_text(writer, entry, "Members", argument->expression);
  if (!argument->lanes) return;
  put_number(writer, entry, "FillValue", element_read(argument->value, (int)argument->element, 0));
  if (writer->status == LATUNE_OK)
    writer->status = words_split_outside_brackets(&parts, argument->expression, ',');
  const char *first = parts.count ? expression_body(parts.items[0]) : "";
  const bool is_plain = parts.count == 1 && !first[strspn(first, "0123456789.e-")] &&
                        strlen(first) < 16 && !strchr(first + 1, '-');
  json_object *list = is_plain ? NULL : put(writer, entry, "Expression", json_object_new_array());
  for (size_t i = 0; list && i < parts.count; i++)
    put_expression(writer, list, NULL, parts.items[i], true);
  words_free(&parts);
}

static void put_map(struct writer *writer, json_object *entry, const struct tensor_map *map) {
  static const char *const lists[] = {
      [MAP_SHAPE] = "Shape", [MAP_STRIDES] = "Strides", [MAP_BOX] = "Box"};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    struct words parts = {0};
    split(writer, map->expressions[i], &parts);
    json_object *list = parts.count ? put(writer, entry, lists[i], json_object_new_array()) : NULL;
    for (size_t d = 0; d < parts.count; d++)
      put_expression(writer, list, NULL, parts.items[d], false);
    words_free(&parts);
  }
  put_expression(writer, entry, "Swizzle", map->expressions[MAP_SWIZZLE], false);
}

static void put_buffer(struct writer *writer, json_object *entry, const struct argument *argument) {
  static const char *const comparisons[] = {"Bits", NULL, "AnyOrder", "Sum", "None"};
  put_text(writer, entry, "MemoryType",
           argument->is_parameter ? "Vector"
           : argument->symbol     ? "Symbol"
                                  : "Reached");
  if (argument->symbol && argument->is_parameter) put_text(writer, entry, "MemType", "Constant");
  put_text(writer, entry, "AccessType", argument->role == LATUNE_IN ? "ReadOnly" : "ReadWrite");
  put_expression(writer, entry, "Size", argument->expression, false);
  put_map(writer, entry, &argument->map);
  put_content(writer, entry, &argument->initial, argument->element);
  put_text(writer, entry, "Comparison", comparisons[argument->comparison]);
  put_domain(writer, entry, argument->domain);
  put_number(writer, entry, argument->bounds_total ? "TotalTolerance" : "AbsoluteTolerance",
             argument->absolute_tolerance);
  put_number(writer, entry, "RelativeTolerance", argument->relative_tolerance);
}

static const char *name_of(const struct argument_list *list, size_t index, char name[32]) {
  snprintf(name, 32, "argument%zu", index + 1);
  return list->items[index].symbol ? list->items[index].symbol : name;
}

static void put_pointers(struct writer *writer, json_object *entry, size_t holder) {
  const struct argument_list *arguments = &writer->problem->arguments;
  json_object *list = NULL;
  char name[32];
  for (size_t i = 0; i < arguments->address_count; i++) {
    const struct address *address = &arguments->addresses[i];
    if (address->value != holder) continue;
    if (!list) list = put(writer, entry, "Pointers", json_object_new_array());
    json_object *pointer = put(writer, list, NULL, json_object_new_object());
    put_number(writer, pointer, "At", (double)address->at);
    put_text(writer, pointer, "TargetName", name_of(arguments, address->buffer, name));
    put_number(writer, pointer, "Offset", (double)address->offset);
  }
}

static void put_arguments(struct writer *writer, json_object *kernel) {
  json_object *list = put(writer, kernel, "Arguments", json_object_new_array()), *expected = NULL;
  for (size_t i = 0; i < writer->problem->arguments.count; i++) {
    const struct argument *argument = &writer->problem->arguments.items[i];
    json_object *entry = put(writer, list, NULL, json_object_new_object());
    char numbered[32], type[32];
    const char *name = name_of(&writer->problem->arguments, i, numbered);
    const bool is_custom = !argument->lanes || argument->lanes > 16;
    put_text(writer, entry, "Name", name);
    put_text(writer, entry, "Type",
             is_custom ? "custom" : element_spell(argument->element, argument->lanes, type));
    if (is_custom)
      put_number(writer, entry, "TypeSize",
                 (double)(argument->lanes ? argument->lanes : argument->bytes));
    (argument_is_buffer(argument) ? put_buffer : put_value)(writer, entry, argument);
    put_pointers(writer, entry, i);
    if (!argument->expected.kind) continue;
    if (!expected) expected = put(writer, kernel, "ReferenceArguments", json_object_new_array());
    entry = put(writer, expected, NULL, json_object_new_object());
    put_text(writer, entry, "Name", "expected");
    put_text(writer, entry, "TargetName", name);
    put_content(writer, entry, &argument->expected, argument->element);
    if (!argument->bounds_total) continue;
    put_text(writer, entry, "ValidationMethod", "AbsoluteDifference");
    put_number(writer, entry, "ValidationThreshold", argument->absolute_tolerance);
  }
}

/* KTT reads only GlobalSize, and Kernel Tuner only ProblemSize and its divisors, so both are given.
 */
static void put_grid(struct writer *writer, json_object *kernel) {
  const struct problem *problem = writer->problem;
  json_object *extents = put(writer, kernel, "ProblemSize", json_object_new_array());
  struct words covered = {0}, block = {0};
  for (size_t d = 0; d < problem_dimensions(problem); d++)
    put(writer, extents, NULL, json_object_new_int64((int64_t)problem->extents[d]));
  put_text(writer, kernel, "GlobalSizeType", "CUDA");
  put_triple(writer, kernel, "GlobalSize", problem->grid);
  if (problem->grid) return;
  json_object *global = put(writer, kernel, "GlobalSize", json_object_new_object());
  split(writer, problem->covers, &covered);
  split(writer, problem->block, &block);
  for (size_t d = 0; d < problem_dimensions(problem) && writer->status == LATUNE_OK; d++) {
    const char name[] = {'G', 'r', 'i', 'd', 'D', 'i', 'v', (char)('X' + d), 0};
    const char *divisor = d < covered.count ? covered.items[d]
                          : d < block.count ? block.items[d]
                                            : "1";
    char *blocks = NULL;
    json_object *list = put(writer, kernel, name, json_object_new_array());
    put_expression(writer, list, NULL, divisor, true);
    if (writer->status == LATUNE_OK)
      writer->status = text_format(&blocks, "-(-%zu // (%s))", problem->extents[d],
                                   json_object_get_string(json_object_array_get_idx(list, 0)));
    put_text(writer, global, name + strlen("GridDiv"), blocks);
    free(blocks);
  }
  words_free(&covered);
  words_free(&block);
}

static void put_additions(struct writer *writer, json_object *kernel) {
  const struct problem *problem = writer->problem;
  const struct problem_knob *carveout = NULL;
  char *carveouts = NULL;
  for (size_t k = 0; k < problem->knob_count; k++)
    if (problem->knobs[k].role == KNOB_CARVEOUT) carveout = &problem->knobs[k];
  if (carveout && writer->status == LATUNE_OK)
    writer->status = words_join(&carveout->values, ",", &carveouts);
  put_text(writer, kernel, "Carveout", carveouts);
  free(carveouts);
  put_triple(writer, kernel, "ClusterSize", problem->cluster);
  if (problem->code.compiler)
    put_text(writer, kernel, "Compiler",
             problem->code.compiler == COMPILER_NVCC ? "nvcc" : "nvrtc");
  if (!problem->kernel_tuner)
    put(writer, kernel, "KernelTunerMacros", json_object_new_boolean(false));
  if (problem->flags & LATUNE_GRID_STRIDE)
    put(writer, kernel, "GridStride", json_object_new_boolean(true));
  if (problem->flags & LATUNE_REPEATABLE)
    put(writer, kernel, "Repeatable", json_object_new_boolean(true));
  if (problem->flags & LATUNE_SAME_BITS)
    put(writer, kernel, "SameBits", json_object_new_boolean(true));
  if (problem->work_knobs) put_text(writer, kernel, "WorkKnobs", problem->work_knobs);
  if (problem->cache) put_text(writer, kernel, "Cache", cache_names[problem->cache - CACHE_HOT]);
  if (problem->keeps_to_own_data) put_text(writer, kernel, "Domain", "given");
  put_domain(writer, kernel, problem->domain);
  put_number(writer, kernel, "Tolerance", problem->tolerance);
  if (problem->flops > 0) put_number(writer, kernel, "Flops", problem->flops);
  if (problem->bytes > 0) put_number(writer, kernel, "Bytes", problem->bytes);
  if (!problem->reference.name) return;
  json_object *reference = put(writer, kernel, "ReferenceKernel", json_object_new_object());
  put_text(writer, reference, "KernelName", problem->reference.name);
  put_path(writer, reference, "KernelFile", "", problem->reference.source.path);
  put_triple(writer, reference, "LocalSize", problem->reference.block);
}

static void put_kernel(struct writer *writer, json_object *kernel) {
  const struct problem *problem = writer->problem;
  put_text(writer, kernel, "Language", problem->code.language == LANGUAGE_C ? "C" : "CUDA");
  put_text(writer, kernel, "KernelName", problem->name);
  put_path(writer, kernel, "KernelFile", "", problem->code.source.path);
  json_object *options = put(writer, kernel, "CompilerOptions", json_object_new_array());
  for (size_t i = 0; i < problem->options.count; i++) {
    const char *option = problem->options.items[i];
    if (text_starts_with(option, "-I") && option[2])
      put_path(writer, options, NULL, "-I", option + 2);
    else
      put_text(writer, options, NULL, option);
  }
  put_triple(writer, kernel, "LocalSize", problem->block);
  put_grid(writer, kernel);
  put_expression(writer, kernel, "SharedMemory", problem->shared_bytes, false);
  put_arguments(writer, kernel);
  put_additions(writer, kernel);
}

static void put_search(struct writer *writer, json_object *file) {
  static const char *const types[] = {"TuningDuration", "ConfigurationCount",
                                      "ConfigurationFraction"};
  const struct search_wishes *search = &writer->problem->search;
  const double limits[] = {search->seconds, search->budget, search->fraction};
  json_object *list = NULL;
  if (search->strategy)
    put_text(writer, put(writer, file, "Search", json_object_new_object()), "Name",
             search->strategy);
  for (size_t i = 0; i < COUNT_OF(limits); i++) {
    if (limits[i] <= 0) continue;
    if (!list) list = put(writer, file, "Budget", json_object_new_array());
    json_object *entry = put(writer, list, NULL, json_object_new_object());
    put_text(writer, entry, "Type", types[i]);
    put_number(writer, entry, "BudgetValue", limits[i]);
  }
}

static latune_status find_folder(const char *path, char folder[PATH_MAX]) {
  const char *slash = strrchr(path, '/');
  char given[PATH_MAX];
  snprintf(given, sizeof given, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
  if (!realpath(given, folder) || strlen(folder) + 2 > PATH_MAX)
    return FAIL(LATUNE_ERROR_FILE, "cannot write %s: its folder is not there", path);
  if (folder[1]) memcpy(folder + strlen(folder), "/", 2);
  return LATUNE_OK;
}

static const struct file_kind problem_kind = {
    "a problem file that latune wrote",
    "{\n+( )\"General\": {\n+( )\"WrittenBy\": \"latune\"[,\n]*"};

latune_status t1_write(const struct problem *problem, const char *path) {
  latune_status status;
  struct writer writer = {.problem = problem};
  json_object *file = json_object_new_object();
  char *text = NULL;
  CHECK(ALLOCATED(file));
  CHECK(find_folder(path, writer.folder));
  CHECK(own_file_require(path, problem_kind));
  CHECK(scope_open(problem, &writer.scope));
  json_object *general = put(&writer, file, "General", json_object_new_object());
  put_text(&writer, general, "WrittenBy", "latune");
  if (problem->objective) put_text(&writer, general, "Objective", problem->objective);
  if (problem->saved.time_us > 0) {
    put_number(&writer, general, "CapturedMicroseconds", problem->saved.time_us);
    put_text(&writer, general, "CapturedDevice", problem->saved.device);
  }
  put_space(&writer, put(&writer, file, "ConfigurationSpace", json_object_new_object()));
  put_kernel(&writer, put(&writer, file, "KernelSpecification", json_object_new_object()));
  put_search(&writer, file);
  CHECK(writer.status);
  const char *json = json_object_to_json_string_ext(
      file, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
  CHECK(ALLOCATED(json));
  CHECK(text_format(&text, "%s\n", json));
  CHECK(file_replace(path, text, strlen(text)));
done:
  free(text);
  scope_close(&writer.scope);
  json_object_put(file);
  return status;
}
