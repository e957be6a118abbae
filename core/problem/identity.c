#include "core/problem/identity.h"

#include "core/base/files.h"
#include "core/base/words.h"
#include "core/types/space_json.h"

#include <inttypes.h>
#include <json.h>

/* Options whose operand is a path. What counts is what the compiler reads there. */
static const char *const path_options[] = {
    "-I",       "--include-path", "-include-path", "-isystem", "-iquote",
    "-include", "--pre-include",  "-pre-include",  "-imacros", "-idirafter"};

static latune_status list_options(const struct words *options, struct words *counted) {
  for (size_t i = 0; i < options->count; i++) {
    size_t row = 0;
    while (row < COUNT_OF(path_options) && !text_starts_with(options->items[i], path_options[row]))
      row++;
    if (row == COUNT_OF(path_options))
      TRY(words_add(counted, options->items[i]));
    else
      i += strcmp(options->items[i], path_options[row]) == 0; /* its path is the next word */
  }
  return LATUNE_OK;
}

static latune_status add_setting(struct words *settings, const char *name, const char *value) {
  if (!value) return LATUNE_OK;
  TRY(words_format(settings, "%s=%s", name, value));
  char *to = settings->items[settings->count - 1];
  for (const char *from = to; (*to = *from); from++) to += *from != ' ';
  return LATUNE_OK;
}

static latune_status list_launch(const struct problem *problem, struct words *settings) {
  TRY(add_setting(settings, "block", problem->block));
  TRY(add_setting(settings, "covers", problem->covers));
  TRY(add_setting(settings, "grid", problem->grid));
  TRY(add_setting(settings, "cluster", problem->cluster));
  for (size_t i = 0; i < problem->arguments.count; i++) {
    const struct tensor_map *map = &problem->arguments.items[i].map;
    char name[32];
    snprintf(name, sizeof name, "box%zu", i + 1);
    TRY(add_setting(settings, name, map->expressions[MAP_BOX]));
    snprintf(name, sizeof name, "swizzle%zu", i + 1);
    TRY(add_setting(settings, name, map->expressions[MAP_SWIZZLE]));
  }
  return add_setting(settings, "shared_bytes", problem->shared_bytes);
}

latune_status problem_hash_settings(const struct problem *problem, uint64_t *hash) {
  latune_status status;
  struct words settings = {0};
  CHECK(list_options(&problem->options, &settings));
  for (size_t i = 0; i < settings.count; i++) *hash = hash_text(*hash, settings.items[i]);
  *hash = hash_text(*hash, problem->kernel_tuner ? "kernel_tuner" : "");
  if (problem->flags & LATUNE_NO_MACROS) *hash = hash_text(*hash, "no macros");
  if (*problem->code.host_compiler) *hash = hash_text(*hash, problem->code.host_compiler);
done:
  words_free(&settings);
  return status;
}

static void print_value(FILE *file, const struct argument *argument) {
  const size_t bytes = argument->bytes;
  int64_t whole = 0;
  fprintf(file, "%s of %zu bytes", argument->varies ? "any value" : "value", bytes);
  if (argument->varies) return;
  if (!bytes || bytes > sizeof whole) {
    fprintf(file, " with hash %016" PRIx64, hash_bytes(HASH_START, argument->value, bytes));
    return;
  }
  memset(&whole, argument->value[bytes - 1] & 0x80 ? 0xff : 0, sizeof whole);
  memcpy(&whole, argument->value, bytes);
  fprintf(file, ": %" PRId64, whole);
}

static latune_status print_content(FILE *file, const char *label, const struct content *content) {
  uint64_t hash = HASH_START;
  if (content->kind == CONTENT_RANDOM && content->below > 0)
    fprintf(file, ", below %.17g", content->below);
  if (content->kind == CONTENT_FORMULA) fprintf(file, ", %s %s", label, content->text);
  if (content->kind == CONTENT_MEMORY) fprintf(file, ", %s given data", label);
  if (content->kind != CONTENT_FILE) return LATUNE_OK;
  TRY(file_hash(content->text, &hash));
  fprintf(file, ", %s a file with hash %016" PRIx64, label, hash);
  return LATUNE_OK;
}

static latune_status print_buffer(FILE *file, const struct argument *all, size_t index,
                                  bool has_types) {
  static const char *const roles[] = {"", "in", "out", "inout"};
  static const char *const manners[] = {"", "", ", in any order", ", summed", ", scratch"};
  const struct argument *argument = &all[index];
  const enum element_type element = has_types ? argument->element : ELEMENT_BYTE;
  const bool starts_at_zero = argument->expression && !argument->initial.kind;
  fprintf(file, "%s %zu %s%s%s", roles[argument->role], argument->bytes / element_bytes(element),
          element == ELEMENT_BYTE ? "bytes" : element_name(element),
          starts_at_zero ? ", zeroed" : "", manners[argument->comparison]);
  if (argument->symbol) fprintf(file, ", for the symbol %s", argument->symbol);
  if (!isnan(argument->absolute_tolerance))
    fprintf(file, ", atol %g", argument->absolute_tolerance);
  if (!isnan(argument->relative_tolerance))
    fprintf(file, ", rtol %g", argument->relative_tolerance);
  if (argument->bounds_total) fputs(" in all", file);
  if (argument->domain.is_stated)
    fprintf(file, ", domain %g..%g", argument->domain.least, argument->domain.most);
  if (argument->offset % WIDEST_ACCESS_BYTES)
    fprintf(file, ", misaligned by %zu", argument->offset % WIDEST_ACCESS_BYTES);
  for (size_t other = 0; other < index; other++)
    if (arguments_overlap(argument, &all[other]))
      fprintf(file, ", %td bytes from argument %zu",
              (ptrdiff_t)argument->offset - (ptrdiff_t)all[other].offset, other + 1);
  TRY(print_content(file, "from", &argument->initial));
  return print_content(file, "expecting", &argument->expected);
}

/* A capture's types follow from its code, and so are no part of its problem. */
static latune_status list_arguments(const struct problem *problem, const struct argument_list *list,
                                    struct words *lines) {
  for (size_t i = 0; i < list->count; i++) {
    struct text_builder builder;
    latune_status status = LATUNE_OK;
    char *line;
    TRY(builder_open(&builder));
    if (argument_is_buffer(&list->items[i]))
      status = print_buffer(builder.file, list->items, i, problem->code.kind != KERNEL_CAPTURED);
    else
      print_value(builder.file, &list->items[i]);
    if (builder_finish(&builder, &line) != LATUNE_OK) return FAIL_MEMORY();
    if (status == LATUNE_OK) status = words_add(lines, line);
    free(line);
    TRY(status);
  }
  return LATUNE_OK;
}

/* They follow the arguments as values, so that close shapes are neighbours as close sizes are. */
static latune_status list_layouts(const struct argument_list *list, struct words *lines) {
  for (size_t i = 0; i < list->count; i++) {
    const struct tensor_map *map = &list->items[i].map;
    for (size_t d = 0; d < map->rank; d++)
      TRY(words_format(lines, "value of argument %zu's extent %zu: %" PRIu64, i + 1, d + 1,
                       map->shape[d]));
    for (size_t d = 0; d + 1 < map->rank; d++)
      TRY(words_format(lines, "value of argument %zu's stride %zu: %" PRIu64, i + 1, d + 1,
                       map->strides[d]));
  }
  return LATUNE_OK;
}

static latune_status list_checks(const struct problem *problem, struct words *settings) {
  /* Stored winners are found by this text, in which 1e-5 stands for the measured tolerance. */
  const double tolerance = problem->tolerance;
  TRY(words_format(settings, "tolerance=%g%s", isnan(tolerance) ? 1e-5 : tolerance,
                   tolerance == 1e-5 ? ", stated" : ""));
  TRY(add_setting(settings, "same_bits", problem->flags & LATUNE_SAME_BITS ? "yes" : NULL));
  TRY(add_setting(settings, "work", problem->work_knobs));
  TRY(add_setting(settings, "only_times", problem->flags & LATUNE_ONLY_TIMES ? "yes" : NULL));
  TRY(add_setting(settings, "domain", problem->keeps_to_own_data ? "given" : NULL));
  if (problem->domain.is_stated)
    TRY(words_format(settings, "domain=%g..%g", problem->domain.least, problem->domain.most));
  TRY(add_setting(settings, "cache",
                  problem->cache == CACHE_HOT    ? "hot"
                  : problem->cache == CACHE_BOTH ? "both"
                                                 : NULL));
  TRY(add_setting(settings, "reference", problem->reference.name));
  TRY(add_setting(settings, "reference_block", problem->reference.block));
  TRY(add_setting(settings, "comparer",
                  problem->flags & LATUNE_ALWAYS_COMPARE ? "always"
                  : problem->comparer                    ? "yes"
                                                         : NULL));
  TRY(add_setting(settings, "expecter", problem->expecter ? "yes" : NULL));
  if ((problem->comparer || problem->expecter) && !problem->code.launcher)
    TRY(add_setting(settings, "comparer_version", problem->code.version));
  return add_setting(settings, "repeatable", problem->flags & LATUNE_REPEATABLE ? "yes" : NULL);
}

static bool add_list(json_object *object, const char *name, const struct words *words) {
  json_object *list = json_object_new_array();
  bool added = list && json_object_object_add(object, name, list) == 0;
  for (size_t i = 0; added && i < words->count; i++)
    added = json_object_array_add(list, json_object_new_string(words->items[i])) == 0;
  return added;
}

latune_status problem_describe(const struct problem *problem, const struct argument_list *list,
                               const char *default_params, char **description) {
  latune_status status;
  struct words arguments = {0}, options = {0}, settings = {0};
  json_object *object = json_object_new_object();
  CHECK(ALLOCATED(object));
  CHECK(list_arguments(problem, list, &arguments));
  CHECK(list_layouts(list, &arguments));
  CHECK(list_options(&problem->options, &options));
  CHECK(list_launch(problem, &settings));
  CHECK(list_checks(problem, &settings));
  CHECK(ALLOCATED(
      add_list(object, "arguments", &arguments) &&
      json_object_object_add(object, "default", json_tokener_parse(default_params)) == 0 &&
      add_list(object, "options", &options) && add_list(object, "settings", &settings)));
  CHECK(text_format(description, "%s", json_text(object)));
done:
  json_object_put(object);
  words_free(&settings);
  words_free(&options);
  words_free(&arguments);
  return status;
}

const char *problem_volume(const struct problem *problem, char text[64]) {
  for (size_t d = 0, at = 0; d < problem_dimensions(problem); d++)
    at += (size_t)snprintf(text + at, 64 - at, "%s%zu", d ? "x" : "", problem->extents[d]);
  return text;
}
