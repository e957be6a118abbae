/* From records to trials. */
#include "core/base/statistics.h"
#include "core/types/space_json.h"
#include "formats/kernel_tuner/objective.h"
#include "formats/kernel_tuner/record.h"

#include <ctype.h>
#include <float.h>
#include <math.h>

/* Some tuners write a huge time for a failure. */
static const double LONGEST_MS = 1e15;

json_object *member(json_object *object, const char *name, json_type type) {
  json_object *value = NULL;
  return json_object_object_get_ex(object, name, &value) && json_object_is_type(value, type) ? value
                                                                                             : NULL;
}

const char *member_text(json_object *object, const char *name) {
  const char *text = json_object_get_string(member(object, name, json_type_string));
  return text ? text : "";
}

double number_of(json_object *value) {
  return json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double)
             ? json_object_get_double(value)
             : NAN;
}

latune_status recording_set_objective(struct recording *recording, json_object *stated,
                                      const char *time_name) {
  struct import_labels labels = *recording->labels;
  if (json_object_is_type(stated, json_type_array) && json_object_array_length(stated) == 1)
    stated = json_object_array_get_idx(stated, 0);
  const char *name = labels.objective ? labels.objective : json_object_get_string(stated);
  if (time_name && name && strcmp(name, time_name) == 0) labels.objective = "time";
  return objective_choose(stated, member(recording->about, "maximize", json_type_boolean), &labels,
                          recording->run);
}

latune_status recording_suggest(struct recording *recording, const char *name, const char *text) {
  if (!recording->header || !*text || *member_text(recording->header, name)) return LATUNE_OK;
  json_object *string = json_object_new_string(text);
  TRY(ALLOCATED(string));
  json_object_object_add(recording->header, name, string);
  return LATUNE_OK;
}

latune_status recording_take_knobs(struct recording *recording, json_object *configuration) {
  const struct space *space = &recording->run->space;
  if (!space->point_count)
    EACH_MEMBER (knob, configuration) TRY(recording_add_knob(recording, knob->k));
  return (size_t)json_object_object_length(configuration) <= space->knob_count
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_FILE, "it has more knobs than the first result");
}

latune_status recording_add_knob(struct recording *recording, const char *name) {
  enum knob_role role =
      strncmp(name, "block_size", strlen("block_size")) == 0 ? KNOB_BLOCK : KNOB_USER;
  const char *stated = member_text(member(recording->about, "roles", json_type_object), name);
  if (*stated) TRY(knob_role_parse(stated, &role));
  return space_add_knob(&recording->run->space, name, role);
}

static latune_status read_settings(struct space *space, json_object *configuration,
                                   uint16_t *indices) {
  for (size_t k = 0; k < space->knob_count; k++) {
    json_object *value;
    if (!json_object_object_get_ex(configuration, space->knobs[k].name, &value))
      return FAIL(LATUNE_ERROR_FILE, "it has no value for '%.100s'", space->knobs[k].name);
    TRY(knob_intern(&space->knobs[k], json_text(value), &indices[k]));
  }
  return LATUNE_OK;
}

/* The slot of `seen` that has these settings, or else the empty one where they belong. */
static uint32_t *find_slot(const struct recording *recording, const uint16_t *indices) {
  const struct space *space = &recording->run->space;
  const size_t bytes = space->knob_count * sizeof *indices;
  size_t slot = hash_bytes(HASH_START, indices, bytes) % recording->slots;
  while (recording->seen[slot] &&
         memcmp(space_point(space, recording->seen[slot] - 1), indices, bytes) != 0)
    slot = (slot + 1) % recording->slots;
  return &recording->seen[slot];
}

/* Takes a number out of a record; NaN if it has none there. */
static double take_number(json_object *record, const char *name) {
  const double value = number_of(json_object_object_get(record, name));
  json_object_object_del(record, name);
  return isfinite(value) ? value : NAN;
}

/* The samples can disagree with the time a hundredfold, so only their relative spread is used. */
static latune_status read_samples(json_object *times, struct trial *trial) {
  double *samples;
  size_t count = 0;
  TRY(NEW(samples, json_object_array_length(times)));
  for (size_t i = 0; i < json_object_array_length(times); i++) {
    samples[count] = number_of(json_object_array_get_idx(times, i));
    count += samples[count] > 0 && samples[count] < LONGEST_MS;
  }
  trial->samples = (int)count;
  if (count > 1) {
    const struct summary summary = summarize(samples, count);
    trial->spread_us = summary.spread / summary.median * trial->time_us;
  }
  free(samples);
  return LATUNE_OK;
}

static latune_status read_objective(const struct run *run, json_object *record,
                                    struct trial *trial) {
  if (!run->objective || trial->status != TRIAL_OK) return LATUNE_OK;
  const char *name = objective_name(run), *text = member_text(record, name);
  const double value = number_of(json_object_object_get(record, name));
  if (isdigit((unsigned char)text[*text == '-']))
    return FAIL(LATUNE_ERROR_FILE, "its '%.100s' is a number in quotes; remove them", name);
  /* Kernel Tuner gives a failure the worst number that there is. */
  if (fabs(value) < FLT_MAX)
    trial->objective = objective_signed(run, value);
  else if (!isnan(value))
    trial->status = TRIAL_FAILED;
  return LATUNE_OK;
}

static latune_status read_record(json_object *record, struct trial *trial) {
  const double time_ms = number_of(json_object_object_get(record, "time")),
               samples = take_number(record, "samples");
  const char *status = member_text(record, "status"), *detail = member_text(record, "detail");
  if (isdigit((unsigned char)*member_text(record, "time")))
    return FAIL(LATUNE_ERROR_FILE, "its time is a number in quotes; remove them");
  if (trial->status == TRIAL_OK && time_ms < 0)
    return FAIL(LATUNE_ERROR_FILE, "its time is negative");
  if (trial->status == TRIAL_OK && time_ms > 0 && time_ms < LONGEST_MS)
    trial->time_us = 1e3 * time_ms;
  else if (trial->status == TRIAL_OK && isnan(trial->objective))
    trial->status = time_ms > 0 ? TRIAL_FAILED : TRIAL_UNMEASURED;
  if (trial->status != TRIAL_OK && strcmp(status, "ok") != 0 &&
      trial_status_parse(status, &trial->status) == LATUNE_OK)
    json_object_object_del(record, "status");
  if (*detail) TRY(ALLOCATED(trial->detail = strdup(detail)));
  trial->samples = samples > 0 && samples < 1e9 ? (int)samples : 0;
  trial->spread_us = 1e3 * take_number(record, "spread");
  trial->compile_us = 1e3 * take_number(record, "compile_time");
  trial->benchmark_us = 1e3 * take_number(record, "benchmark_time");
  if (member(record, "times", json_type_array))
    TRY(read_samples(member(record, "times", json_type_array), trial));
  json_object_object_del(record, "time");
  if (*detail) json_object_object_del(record, "detail");
  return json_object_object_length(record) ? ALLOCATED(trial->extra = strdup(json_text(record)))
                                           : LATUNE_OK;
}

/* A run is as old as its last trial. Times are taken to be UTC, as Kernel Tuner writes them. */
static void note_time(struct run *run, const char *stamp) {
  struct tm parts = {0};
  char text[sizeof run->measured_at];
  const char *rest = strptime(stamp, "%Y-%m-%d", &parts);
  if (!rest || !*rest || !strptime(rest + 1, "%H:%M:%S", &parts) ||
      !strftime(text, sizeof text, "%FT%TZ", &parts))
    return;
  if (strcmp(text, run->measured_at) > 0) memcpy(run->measured_at, text, sizeof text);
}

/* The run's arrays grow last, so that json-c has the memory that was checked for this row. */
latune_status recording_add(struct recording *recording, json_object *configuration,
                            json_object *record, enum trial_status stated) {
  latune_status status;
  struct run *run = recording->run;
  struct trial trial = trial_at(run->space.point_count), *added;
  uint16_t indices[MAX_KNOBS];
  TRY(read_settings(&run->space, configuration, indices));
  uint32_t *slot = find_slot(recording, indices);
  recording->repeated += *slot != 0;
  if (*slot) return LATUNE_OK;
  trial.status = stated;
  CHECK(read_objective(run, record, &trial));
  for (size_t k = 0; record == configuration && k < run->space.knob_count; k++)
    json_object_object_del(record, run->space.knobs[k].name);
  note_time(run, member_text(record, "timestamp"));
  CHECK(read_record(record, &trial));
  CHECK(space_add_point(&run->space, indices));
  CHECK(run_add_trial(run, trial.point, &added));
  *added = trial;
  *slot = (uint32_t)run->space.point_count;
done:
  if (status != LATUNE_OK) free(trial.detail), free(trial.extra);
  return status;
}
