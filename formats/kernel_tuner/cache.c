/* Kernel Tuner's cache files. */
#include "core/types/space_json.h"
#include "formats/kernel_tuner/record.h"

/* The failure stands in place of the objective, which need not be the time. */
static enum trial_status status_of(json_object *entry) {
  EACH_MEMBER (field, entry) {
    const enum trial_status status = failure_status(member_text(entry, field->k));
    if (status != TRIAL_OK) return status;
  }
  return member(entry, "time", json_type_string) ? TRIAL_FAILED : TRIAL_OK;
}

static latune_status read_knob(json_object *file, json_object *name, struct recording *recording) {
  if (!json_object_is_type(name, json_type_string))
    return FAIL(LATUNE_ERROR_FILE, "tune_params_keys has something that is not a name");
  TRY(recording_add_knob(recording, json_object_get_string(name)));
  struct space *space = &recording->run->space;
  json_object *values = member(member(file, "tune_params", json_type_object),
                               json_object_get_string(name), json_type_array);
  uint16_t index;
  for (size_t i = 0; values && i < json_object_array_length(values); i++)
    TRY(knob_intern(&space->knobs[space->knob_count - 1],
                    json_text(json_object_array_get_idx(values, i)), &index));
  return LATUNE_OK;
}

static latune_status begin(struct recording *recording) {
  json_object *file = recording->file, *names = member(file, "tune_params_keys", json_type_array);
  if (!names)
    return FAIL(LATUNE_ERROR_FILE, "it %s tune_params_keys, which a Kernel Tuner cache needs",
                recording->cut ? "is truncated before" : "has no list of");
  for (size_t i = 0; i < json_object_array_length(names); i++)
    TRY(read_knob(file, json_object_array_get_idx(names, i), recording));
  return recording_set_objective(recording, json_object_object_get(file, "objective"), NULL);
}

static latune_status read_entry(json_object *entry, struct recording *recording) {
  if (!json_object_is_type(entry, json_type_object))
    return FAIL(LATUNE_ERROR_FILE, "it is not an object");
  return recording_add(recording, entry, entry, status_of(entry));
}

const struct json_format kernel_tuner_format = {.origin = "kernel-tuner",
                                                .rows = "cache",
                                                .bracket = '{',
                                                .row_word = "entry",
                                                .begin = begin,
                                                .read_row = read_entry};

/* An entry's name is its values as Python prints them. */
static latune_status entry_name(const struct space *space, size_t point, char **name) {
  static const char *const constants[][2] = {
      {"true", "True"}, {"false", "False"}, {"null", "None"}};
  struct text_builder builder;
  TRY(builder_open(&builder));
  for (size_t k = 0; k < space->knob_count; k++) {
    const char *label = space_value(space, point, k)->label;
    for (size_t i = 0; i < COUNT_OF(constants); i++)
      if (strcmp(space_value(space, point, k)->json, constants[i][0]) == 0) label = constants[i][1];
    fprintf(builder.file, "%s%s", k ? "," : "", label);
  }
  return builder_finish(&builder, name);
}

static latune_status write_entry(const struct run *run, const struct trial *trial, FILE *file) {
  latune_status status;
  json_object *entry = configuration_of(run, trial), *record = record_of(run, trial),
              *quoted = NULL;
  char *name = NULL;
  CHECK(ALLOCATED(entry && record));
  CHECK(entry_name(&run->space, trial->point, &name));
  CHECK(ALLOCATED(quoted = json_object_new_string(name)));
  EACH_MEMBER (field, record) {
    if (json_object_object_get_ex(entry, field->k, NULL))
      CHECK(
          FAIL(LATUNE_ERROR_FILE,
               "a knob is called '%s', which Kernel Tuner keeps for a result; export as t4 or csv",
               (const char *)field->k));
    json_object_object_add(entry, field->k, json_object_get(lh_entry_v(field)));
  }
  fprintf(file, "%s\n%s: ", trial == run->trials ? "" : ",", json_text(quoted));
  fputs(json_text(entry), file);
done:
  json_object_put(quoted), json_object_put(record), json_object_put(entry);
  free(name);
  return status;
}

static void write_knobs(const struct space *space, FILE *file) {
  fputs("\"tune_params_keys\": [", file);
  for (size_t k = 0; k < space->knob_count; k++)
    fprintf(file, "%s%s", k ? ", " : "", space->knobs[k].name_json);
  fputs("],\n\"tune_params\": {", file);
  for (size_t k = 0; k < space->knob_count; k++) {
    fprintf(file, "%s%s: [", k ? ", " : "", space->knobs[k].name_json);
    for (size_t v = 0; v < space->knobs[k].count; v++)
      fprintf(file, "%s%s", v ? ", " : "", space->knobs[k].values[v].json);
    fputc(']', file);
  }
  fputs("},\n", file);
}

latune_status write_kernel_tuner(const struct run *run, bool first, FILE *file) {
  json_object *header = header_of(run);
  (void)first;
  TRY(ALLOCATED(header));
  fputs("{\n", file);
  EACH_MEMBER (field, header)
    fprintf(file, "\"%s\": %s,\n", (const char *)field->k, json_text(lh_entry_v(field)));
  json_object_put(header);
  write_knobs(&run->space, file);
  fputs("\"cache\": {", file);
  for (size_t i = 0; i < run->trial_count; i++)
    if (!has_hints(run_hints(run, i))) TRY(write_entry(run, &run->trials[i], file));
  fputs("}\n}", file); /* its reader takes any other ending for an open cache */
  return LATUNE_OK;
}
