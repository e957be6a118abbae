#include "core/base/files.h"
#include "core/base/words.h"
#include "formats/t1/sections.h"
#include "formats/t1/t1.h"

static latune_status parse(const char *text, json_object **file) {
  json_tokener *tokener = json_tokener_new();
  TRY(ALLOCATED(tokener));
  *file = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
  const enum json_tokener_error error = json_tokener_get_error(tokener);
  const size_t end = MIN((size_t)tokener->char_offset, strlen(text));
  json_tokener_free(tokener);
  if (!text[strspn(text, " \t\r\n")]) return FAIL(LATUNE_ERROR_FILE, "it is empty");
  if (error != json_tokener_success || text[end])
    return FAIL(LATUNE_ERROR_FILE, "line %zu is not valid JSON (%s)", line_number(text, text + end),
                error == json_tokener_success ? "text after the end"
                                              : json_tokener_error_desc(error));
  return json_object_is_type(*file, json_type_object)
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_FILE, "it is not a JSON object");
}

static latune_status read_saved_launch(struct t1_field general, struct saved_launch *saved) {
  const char *device;
  TRY(field_text(field_member(general, "CapturedDevice"), false, &device));
  snprintf(saved->device, sizeof saved->device, "%s", device ? device : "");
  return field_number(field_member(general, "CapturedMicroseconds"), 0, &saved->time_us);
}

static latune_status read_sections(struct t1_reader *reader, struct t1_field file) {
  static const struct members top = {
      "ConfigurationSpace KernelSpecification Search Budget General $schema", "Description Comment",
      .required = true};
  static const struct members general = {
      "FormatVersion BenchmarkName WrittenBy Objective Minimize CapturedMicroseconds "
      "CapturedDevice",
      "LoggingLevel TimeUnit OutputFile OutputFormat Description Comment", .required = false};
  static const struct members specification = {
      "Language KernelName KernelFile CompilerOptions GlobalSizeType GlobalSize LocalSize "
      "SharedMemory "
      "ProblemSize GridDivX GridDivY GridDivZ Arguments ReferenceArguments BenchmarkName Compiler "
      "ClusterSize Carveout GridStride Repeatable ReferenceKernel Tolerance Flops Bytes "
      "KernelTunerMacros Domain SameBits WorkKnobs Cache",
      "Device Profiling SimulationInput Stream Misc Description Comment", true, true};
  const struct t1_field space = field_member(file, "ConfigurationSpace"),
                        kernel = field_member(file, "KernelSpecification");
  TRY(field_check_object(reader, file, top));
  TRY(field_check_object(reader, field_member(file, "General"), general));
  TRY(t1_read_objective(reader, field_member(file, "General")));
  TRY(read_saved_launch(field_member(file, "General"), &reader->problem->saved));
  TRY(t1_read_knobs(reader, space));
  TRY(field_check_object(reader, kernel, specification));
  TRY(t1_read_code(reader, kernel));
  TRY(t1_read_launch(reader, kernel));
  TRY(t1_read_conditions(reader, space));
  TRY(t1_read_arguments(reader, kernel));
  return t1_read_search(reader, file);
}

static latune_status warn_of(const struct t1_reader *reader, const struct words *names,
                             const char *why) {
  char *list;
  TRY(words_join(names, ", ", &list));
  if (*list)
    log_line(reader->logger, LATUNE_LOG_WARNING, "%s: passing over %s, which %s", reader->path,
             list, why);
  free(list);
  return LATUNE_OK;
}

latune_status t1_read(const char *path, const struct logger *logger, struct problem *problem) {
  latune_status status;
  struct t1_reader reader = {path, logger, .problem = problem};
  json_object *file = NULL;
  char *text;
  TRY(text_file_read(path, MAX_T1_BYTES, &text));
  problem->default_may_move = true;
  CHECK(parse(text, &file));
  CHECK(read_sections(&reader, (struct t1_field){file, ""}));
  CHECK(warn_of(&reader, &reader.unused, "cannot change the result"));
  CHECK(warn_of(&reader, &reader.unknown, "latune does not know"));
done:
  words_free(&reader.unknown);
  words_free(&reader.unused);
  json_object_put(file);
  free(text);
  return status == LATUNE_OK || status == LATUNE_ERROR_MEMORY
             ? status
             : FAIL(LATUNE_ERROR_FILE, "%s: %s", path, error_message());
}
