/* From runs and trials to headers and records. */
#include "core/types/space_json.h"
#include "formats/common/json_cursor.h"
#include "formats/kernel_tuner/objective.h"
#include "formats/kernel_tuner/record.h"

#include <math.h>

static const struct {
  enum trial_status status;
  const char *word;
} failures[] = {{TRIAL_FAILED, "ErrorConfig"},
                {TRIAL_INVALID, "InvalidConfig"},
                {TRIAL_COMPILE_FAILED, "CompilationFailedConfig"},
                {TRIAL_LAUNCH_FAILED, "RuntimeFailedConfig"}};

static const char *failure_word(enum trial_status status) {
  for (size_t i = 0; i < COUNT_OF(failures); i++)
    if (failures[i].status == status) return failures[i].word;
  return failures[0].word;
}

enum trial_status failure_status(const char *word) {
  for (size_t i = 0; i < COUNT_OF(failures); i++)
    if (strcmp(failures[i].word, word) == 0) return failures[i].status;
  return TRIAL_OK;
}

static void add_text(json_object *object, const char *name, const char *text) {
  json_object_object_add(object, name, json_object_new_string(text));
}

static void add_number(json_object *object, const char *name, double value) {
  if (isfinite(value)) json_object_object_add(object, name, json_object_new_double(value));
}

/* Of the doubles next to the quotient, one that gives the microseconds back if any does. */
static void add_milliseconds(json_object *object, const char *name, double time_us) {
  const double ms = time_us / 1e3, beside = nextafter(ms, 1e3 * ms < time_us ? INFINITY : 0);
  add_number(object, name, 1e3 * ms != time_us && 1e3 * beside == time_us ? beside : ms);
}

/* 4096x4096 is a list, 20000000 a number, and anything else text. */
static json_object *problem_size_of(const char *volume) {
  char *list;
  if (text_format(&list, strchr(volume, 'x') ? "[%s]" : "%s", volume) != LATUNE_OK) return NULL;
  for (char *at = list; (at = strchr(at, 'x'));) *at = ',';
  json_object *size =
      strspn(volume, "0123456789x") == strlen(volume) ? json_tokener_parse(list) : NULL;
  free(list);
  return size ? size : json_object_new_string(volume);
}

static json_object *about_of(const struct run *run) {
  json_object *about = json_object_new_object(), *roles = json_object_new_object();
  if (!about || !roles) return json_object_put(about), json_object_put(roles), NULL;
  add_text(about, "arch", run->model.arch);
  add_text(about, "precision", run->key.precision);
  add_text(about, "variant", run->key.variant);
  add_text(about, "measured_at", run->measured_at);
  add_number(about, "flops", run->flops);
  add_number(about, "bytes", run->bytes);
  json_object_object_add(about, "partial",
                         json_object_new_boolean(run_is_partial(run) || run_is_pruned(run)));
  json_object_object_add(about, "raced", json_object_new_boolean(run->raced));
  if (run->objective)
    json_object_object_add(about, "maximize", json_object_new_boolean(objective_is_maximized(run)));
  if (run->default_trial != NO_INDEX)
    json_object_object_add(about, "default_row",
                           json_object_new_int64((int64_t)run->default_trial));
  for (size_t k = 0; k < run->space.knob_count; k++)
    add_text(roles, run->space.knobs[k].name, knob_role_name(run->space.knobs[k].role));
  json_object_object_add(about, "roles", roles);
  return about;
}

json_object *header_of(const struct run *run) {
  json_object *header = json_object_new_object();
  if (!header) return NULL;
  add_text(header, "device_name", run->key.device);
  add_text(header, "kernel_name", run->key.kernel);
  json_object_object_add(header, "problem_size", problem_size_of(run->key.volume));
  add_text(header, "objective", objective_name(run));
  json_object_object_add(header, "latune", about_of(run));
  return header;
}

json_object *configuration_of(const struct run *run, const struct trial *trial) {
  json_object *configuration = json_object_new_object();
  for (size_t k = 0; configuration && k < run->space.knob_count; k++)
    json_object_object_add(configuration, run->space.knobs[k].name,
                           json_tokener_parse(space_value(&run->space, trial->point, k)->json));
  return configuration;
}

json_object *record_of(const struct run *run, const struct trial *trial) {
  if (trial->extra && json_check_memory(trial->extra, strlen(trial->extra)) != LATUNE_OK)
    return NULL;
  json_object *record = trial->extra ? json_tokener_parse(trial->extra) : NULL;
  if (!json_object_is_type(record, json_type_object))
    json_object_put(record), record = json_object_new_object();
  if (!record) return NULL;
  if (trial_is_timed(trial))
    add_milliseconds(record, "time", trial->time_us);
  else if (trial->status != TRIAL_OK || isnan(trial->objective))
    add_text(record, "time", failure_word(trial->status));
  if (run->objective && !json_object_object_get_ex(record, objective_name(run), NULL) &&
      space_find_knob(&run->space, objective_name(run)) == NO_INDEX)
    add_number(record, objective_name(run), objective_signed(run, trial->objective));
  if (failure_status(failure_word(trial->status)) != trial->status && trial->status != TRIAL_OK)
    add_text(record, "status", trial_status_name(trial->status));
  if (trial->detail) add_text(record, "detail", trial->detail);
  add_milliseconds(record, "compile_time", trial->compile_us);
  add_milliseconds(record, "benchmark_time", trial->benchmark_us);
  if (!member(record, "times", json_type_array)) { /* a sweep keeps no single samples */
    if (trial->samples)
      json_object_object_add(record, "samples", json_object_new_int(trial->samples));
    add_milliseconds(record, "spread", trial->spread_us);
  }
  /* Kernel Tuner's simulation wants all three of its costs. Ours are within the other two. */
  if ((!trial->extra || strcmp(run->origin, ORIGIN_MEASURED) == 0) && !isnan(trial->compile_us))
    add_number(record, "verification_time", 0);
  return record;
}
