/* The results that KTT saves as JSON. */
#include "core/base/parsing.h"
#include "formats/kernel_tuner/durations.h"
#include "formats/kernel_tuner/record.h"

#include <math.h>

static const struct {
  const char *name;
  enum trial_status status;
} statuses[] = {{"Ok", TRIAL_OK},
                {"ComputationFailed", TRIAL_LAUNCH_FAILED},
                {"ValidationFailed", TRIAL_WRONG},
                {"CompilationFailed", TRIAL_COMPILE_FAILED},
                {"DeviceLimitsExceeded", TRIAL_LAUNCH_FAILED}};

/* A result's durations, and their names in a record. */
static const char *const durations[][2] = {{"TotalDuration", "time"},
                                           {"CompilationOverhead", "compile_time"},
                                           {"SearcherOverhead", "strategy_time"},
                                           {"ValidationOverhead", "verification_time"}};

static size_t length_of(json_object *list) { return list ? json_object_array_length(list) : 0; }

/* Adds a list of objects with a Name and a Value, as KTT writes knobs and counters. */
static latune_status add_pairs(json_object *pairs, const char *what, json_object *to) {
  for (size_t i = 0; i < length_of(pairs); i++) {
    json_object *pair = json_object_array_get_idx(pairs, i),
                *value = json_object_object_get(pair, "Value");
    if (!*member_text(pair, "Name") || !value)
      return FAIL(LATUNE_ERROR_FILE, "its %s %zu needs a Name and a Value", what, i + 1);
    json_object_object_add(to, member_text(pair, "Name"), json_object_get(value));
  }
  return LATUNE_OK;
}

/* A result may be of several launches. Their energies add up; counters need not, so only those of a
 * lone launch are kept. */
static latune_status add_measurements(json_object *launches, json_object *record) {
  double energy_j = length_of(launches) ? 0 : NAN;
  for (size_t i = 0; i < length_of(launches); i++)
    energy_j += number_of(
        json_object_object_get(json_object_array_get_idx(launches, i), "EnergyConsumption"));
  if (isfinite(energy_j))
    json_object_object_add(record, "energy", json_object_new_double(energy_j));
  if (length_of(launches) != 1) return LATUNE_OK;
  json_object *profile =
      member(json_object_array_get_idx(launches, 0), "ProfilingData", json_type_object);
  return add_pairs(member(profile, "Counters", json_type_array), "counter", record);
}

static latune_status fill_record(json_object *result, json_object *header, json_object *record) {
  json_object *value;
  double unit = 1;
  TRY(duration_unit(member_text(header, "TimeUnit"), &unit));
  TRY(add_measurements(member(result, "ComputationResults", json_type_array), record));
  for (size_t i = 0; i < COUNT_OF(durations); i++)
    if (json_object_object_get_ex(result, durations[i][0], &value))
      json_object_object_add(record, durations[i][1], in_milliseconds(value, unit));
  if (json_object_object_get_ex(result, "Timestamp", &value) ||
      json_object_object_get_ex(header, "Timestamp", &value))
    json_object_object_add(record, "timestamp", json_object_get(value));
  return LATUNE_OK;
}

static latune_status take_kernel(struct recording *recording, const char *name) {
  TRY(recording_suggest(recording, "kernel_name", name));
  const char *first = member_text(recording->header, "kernel_name");
  if (!*name || strcmp(name, first) == 0) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_FILE,
              "it is of the kernel '%.100s', and the first of '%.100s'; save each kernel's results "
              "in a file of its own",
              name, first);
}

static latune_status read_result(json_object *result, struct recording *recording) {
  latune_status status;
  json_object *pairs = member(result, "Configuration", json_type_array),
              *configuration = json_object_new_object(), *record = json_object_new_object();
  size_t row;
  CHECK(ALLOCATED(configuration && record));
  if (!pairs) CHECK(FAIL(LATUNE_ERROR_FILE, "it has no Configuration"));
  CHECK(take_kernel(recording, member_text(result, "KernelName")));
  CHECK(add_pairs(pairs, "knob", configuration));
  CHECK(recording_take_knobs(recording, configuration));
  CHECK(name_find(NAME_TABLE(statuses), "Status", member_text(result, "Status"), &row));
  CHECK(fill_record(result, recording->header, record));
  CHECK(recording_add(recording, configuration, record, statuses[row].status));
done:
  json_object_put(record), json_object_put(configuration);
  return status;
}

static latune_status begin(struct recording *recording) {
  if (!*member_text(recording->header, "TimeUnit"))
    return FAIL(LATUNE_ERROR_FILE, "it %s Metadata.TimeUnit, which KTT's results need",
                recording->cut ? "is truncated before" : "has no");
  TRY(recording_suggest(recording, "device_name", member_text(recording->header, "Device")));
  return recording_set_objective(recording, NULL, durations[0][0]);
}

/* It has T4's origin, so that the same results in either form are parts of one space. */
const struct json_format ktt_format = {.origin = "t4",
                                       .rows = "Results",
                                       .bracket = '[',
                                       .header = "Metadata",
                                       .row_word = "result",
                                       .begin = begin,
                                       .read_row = read_result};
