/* The T4 results format of the Auto-Tuning Association, version 1.0.0. */
#include "core/base/parsing.h"
#include "core/types/space_json.h"
#include "formats/kernel_tuner/durations.h"
#include "formats/kernel_tuner/objective.h"
#include "formats/kernel_tuner/record.h"

#include <math.h>

static const struct {
  const char *name;
  enum trial_status status;
} invalidities[] = {{"correct", TRIAL_OK},
                    {"runtime", TRIAL_LAUNCH_FAILED},
                    {"compile", TRIAL_COMPILE_FAILED},
                    {"correctness", TRIAL_WRONG},
                    {"constraints", TRIAL_INVALID},
                    {"timeout", TRIAL_TIMEOUT}};

/* The members of a result's "times", and their names in a record. Readers differ on the first two.
 */
static const char *const durations[][2] = {{"compilation", "compile_time"},
                                           {"compilation_time", "compile_time"},
                                           {"benchmark", "benchmark_time"},
                                           {"framework", "framework_time"},
                                           {"search_algorithm", "strategy_time"},
                                           {"validation", "verification_time"},
                                           {"runtimes", "times"}};

/* KTT's converter calls the time this. It gives its unit, which is also that of the "times". */
static const char KTT_TIME[] = "TotalDuration";

static json_object *ktt_time_of(json_object *result) {
  json_object *measurements = member(result, "measurements", json_type_array);
  json_object *found = NULL;
  for (size_t i = 0; measurements && i < json_object_array_length(measurements); i++) {
    json_object *measurement = json_object_array_get_idx(measurements, i);
    const char *name = member_text(measurement, "name");
    if (strcasecmp(name, "time") == 0) return NULL;
    if (strcmp(name, KTT_TIME) == 0 && *member_text(measurement, "unit")) found = measurement;
  }
  return found;
}

/* With `unit_lost`, the file is cut before it names its unit, so a time must have its own. */
static latune_status fill_record(json_object *result, double unit, bool unit_lost,
                                 json_object *record) {
  json_object *times = member(result, "times", json_type_object),
              *measurements = member(result, "measurements", json_type_array), *value;
  json_object *ktt_time = ktt_time_of(result);
  if (ktt_time) TRY(duration_unit(member_text(ktt_time, "unit"), &unit));
  for (size_t i = 0; i < COUNT_OF(durations); i++)
    if (json_object_object_get_ex(times, durations[i][0], &value))
      json_object_object_add(record, durations[i][1], in_milliseconds(value, unit));
  if (json_object_object_get_ex(result, "timestamp", &value))
    json_object_object_add(record, "timestamp", json_object_get(value));
  for (size_t i = 0; measurements && i < json_object_array_length(measurements); i++) {
    json_object *measurement = json_object_array_get_idx(measurements, i);
    const char *name = member_text(measurement, "name");
    const bool is_time = strcasecmp(name, "time") == 0 || (ktt_time && measurement == ktt_time);
    double own_unit = is_time ? unit : 1;
    if (is_time && unit_lost && !*member_text(measurement, "unit") &&
        !isnan(number_of(json_object_object_get(measurement, "value"))))
      return FAIL(LATUNE_ERROR_FILE,
                  "its time has no unit, and the file is truncated before any metadata");
    if (is_time) TRY(duration_unit(member_text(measurement, "unit"), &own_unit));
    if (json_object_object_get_ex(measurement, "value", &value))
      json_object_object_add(record, is_time ? "time" : name, in_milliseconds(value, own_unit));
  }
  return LATUNE_OK;
}

static bool names_only_time(json_object *objectives) {
  return strcasecmp(json_text(objectives), "[\"time\"]") == 0;
}

static latune_status read_objectives(json_object *result, struct recording *recording) {
  json_object *stated = json_object_object_get(result, "objectives");
  if (!recording->run->trial_count) {
    recording->objectives = json_object_get(stated);
    return recording_set_objective(recording, stated, ktt_time_of(result) ? KTT_TIME : NULL);
  }
  if (recording->labels->objective || !stated || json_object_equal(stated, recording->objectives))
    return LATUNE_OK;
  if (!recording->objectives && names_only_time(stated)) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_FILE, "its objectives are not those of the first result; choose one "
                                 "with --minimize NAME or --maximize NAME");
}

/* KTT writes each knob's value as a string, and a real with six decimals. */
static latune_status unquote_numbers(json_object *configuration) {
  EACH_MEMBER (knob, configuration) {
    const char *text = member_text(configuration, knob->k);
    json_object *number = text[strspn(text, "-.0123456789")] ? NULL : json_tokener_parse(text);
    char shorter[400];
    size_t length = (size_t)snprintf(shorter, sizeof shorter, "%.399s", text);
    const bool is_number = number && strcmp(json_text(number), shorter) == 0;
    json_object_put(number);
    if (!is_number) continue;
    while (strchr(shorter, '.') && shorter[length - 1] == '0' && shorter[length - 2] != '.')
      shorter[--length] = '\0';
    TRY(ALLOCATED(number = json_tokener_parse(shorter)));
    json_object_object_add(configuration, knob->k, number);
  }
  return LATUNE_OK;
}

static latune_status read_result(json_object *result, struct recording *recording) {
  latune_status status;
  json_object *configuration = member(result, "configuration", json_type_object),
              *record = json_object_new_object();
  double unit = 1;
  size_t row;
  CHECK(ALLOCATED(record));
  CHECK(duration_unit(member_text(recording->header, "timeunit"), &unit));
  if (!configuration) CHECK(FAIL(LATUNE_ERROR_FILE, "it has no configuration"));
  if (strcmp(member_text(recording->header, "autotuner"), "KTT") == 0)
    CHECK(unquote_numbers(configuration));
  CHECK(recording_take_knobs(recording, configuration));
  CHECK(name_find(NAME_TABLE(invalidities), "invalidity", member_text(result, "invalidity"), &row));
  CHECK(read_objectives(result, recording));
  CHECK(fill_record(result, unit, recording->cut && !recording->header, record));
  enum trial_status stated = failure_status(member_text(record, "time"));
  if (stated == TRIAL_OK)
    stated = failure_status(member_text(record, objective_name(recording->run)));
  CHECK(recording_add(recording, configuration, record,
                      row <= 1 && stated != TRIAL_OK ? stated : invalidities[row].status));
done:
  json_object_put(record);
  return status;
}

static latune_status begin(struct recording *recording) {
  return recording_suggest(recording, "device_name", member_text(recording->header, "device"));
}

const struct json_format t4_format = {.origin = "t4",
                                      .rows = "results",
                                      .bracket = '[',
                                      .header = "metadata",
                                      .row_word = "result",
                                      .begin = begin,
                                      .read_row = read_result};

static void write_times(json_object *record, FILE *file) {
  const char *separator = "";
  json_object *value;
  fputs(", \"times\": {", file);
  for (size_t i = 0; i < COUNT_OF(durations); i++)
    if (json_object_object_get_ex(record, durations[i][1], &value)) {
      fprintf(file, "%s\"%s\": %s", separator, durations[i][0], json_text(value));
      separator = ", ";
    }
  fputc('}', file);
  for (size_t i = 0; i < COUNT_OF(durations); i++) json_object_object_del(record, durations[i][1]);
}

/* The time comes first, where readers look for it. */
static latune_status write_measurements(json_object *record, FILE *file) {
  json_object *time = json_object_object_get(record, "time");
  const char *separator = time ? ", " : "";
  fputs(", \"measurements\": [", file);
  if (time) fprintf(file, "{\"name\": \"time\", \"value\": %s, \"unit\": \"ms\"}", json_text(time));
  json_object_object_del(record, "time");
  EACH_MEMBER (field, record) {
    json_object *name = json_object_new_string(field->k);
    TRY(ALLOCATED(name));
    fprintf(file, "%s{\"name\": %s, \"value\": %s, \"unit\": \"\"}", separator, json_text(name),
            json_text(lh_entry_v(field)));
    json_object_put(name);
    separator = ", ";
  }
  fputc(']', file);
  return LATUNE_OK;
}

static latune_status write_result(const struct run *run, const struct trial *trial, FILE *file) {
  latune_status status;
  json_object *configuration = configuration_of(run, trial), *record = record_of(run, trial),
              *stamp;
  json_object *objective = json_object_new_string(objective_name(run));
  const char *invalidity = "runtime";
  CHECK(ALLOCATED(configuration && record && objective));
  for (size_t i = 0; i < COUNT_OF(invalidities); i++)
    if (invalidities[i].status == trial->status) invalidity = invalidities[i].name;
  fprintf(file, "%s\n{\"configuration\": %s, \"invalidity\": \"%s\", \"correctness\": %d",
          trial == run->trials ? "" : ",", json_text(configuration), invalidity,
          trial->status == TRIAL_OK);
  if (json_object_object_get_ex(record, "timestamp", &stamp))
    fprintf(file, ", \"timestamp\": %s", json_text(stamp));
  json_object_object_del(record, "timestamp");
  write_times(record, file);
  CHECK(write_measurements(record, file));
  fprintf(file, ", \"objectives\": [%s]}", json_text(objective));
done:
  json_object_put(objective), json_object_put(record), json_object_put(configuration);
  return status;
}

latune_status write_t4(const struct run *run, bool first, FILE *file) {
  json_object *metadata = header_of(run);
  (void)first;
  TRY(ALLOCATED(metadata));
  json_object_object_del(metadata, "objective"); /* each result states it */
  /* Real files have this spelling. */
  json_object_object_add(metadata, "timeunit", json_object_new_string("miliseconds"));
  fprintf(file, "{\n\"schema_version\": \"1.0.0\",\n\"metadata\": %s,\n\"results\": [",
          json_text(metadata));
  json_object_put(metadata);
  for (size_t i = 0; i < run->trial_count; i++)
    if (!has_hints(run_hints(run, i))) TRY(write_result(run, &run->trials[i], file));
  fputs("\n]\n}\n", file);
  return LATUNE_OK;
}
