/* Advice for programs to read. docs/advise.md lists the members. */
#include "cli/advise/code_text.h"
#include "cli/advise/output.h"

#include <json.h>

/* Takes over `value`. Running out of memory leaves a member out. */
static json_object *put(json_object *object, const char *name, json_object *value) {
  if (object && (name ? json_object_object_add(object, name, value)
                      : json_object_array_add(object, value)) == 0)
    return value;
  json_object_put(value);
  return NULL;
}

static void put_number(json_object *object, const char *name, double number) {
  char text[32];
  snprintf(text, sizeof text, "%.12g", number);
  put(object, name, isfinite(number) ? json_object_new_double_s(number, text) : NULL);
}

static void put_text(json_object *object, const char *name, const char *text) {
  if (text) put(object, name, json_object_new_string(text));
}

static void put_shape(json_object *object, const unsigned grid[3], const unsigned block[3],
                      unsigned shared_bytes) {
  json_object *grids = put(object, "grid", json_object_new_array()),
              *blocks = put(object, "block", json_object_new_array());
  for (size_t d = 0; d < 3; d++)
    put_number(grids, NULL, grid[d]), put_number(blocks, NULL, block[d]);
  put_number(object, "shared_bytes", shared_bytes);
}

/* `coded` is the trial that has its code. */
static void put_launch(json_object *to, const char *name, const struct launch *launch,
                       double time_us, const struct run *run, size_t trial, size_t coded) {
  json_object *object = put(to, name, json_object_new_object());
  put_shape(object, launch->grid, launch->block, launch->shared_bytes);
  put_number(object, "carveout",
             launch->carveout_percent == CARVEOUT_AUTOMATIC ? NAN
                                                            : (double)launch->carveout_percent);
  put_number(object, "time_us", time_us);
  put_number(object, "registers", run->trials[coded].code.registers);
  json_object *counters = put(object, "counters", json_object_new_object());
  for (size_t i = 0; i < run->metric_names.count; i++)
    put_number(counters, run->metric_names.items[i],
               run_metric(run, trial, run->metric_names.items[i]));
}

static void put_parts(json_object *to, const struct advice *advice) {
  static const char *const names[] = {"launch", "rebuild", "read_only", "registers"};
  const struct parts *parts = &advice->parts;
  const struct ptx_arguments *all = &advice->code.read_only;
  char attribute[48];
  json_object *gains = put(to, "gains", json_object_new_object());
  for (size_t part = 0; part < PART_COUNT; part++)
    if (parts->has[part]) put_number(gains, names[part], parts->gains[part]);
  if (parts->has[PART_REGISTERS]) put_text(to, "attribute", limit_attribute(advice, attribute));
  if (!parts->has[PART_READ_ONLY]) return;
  json_object *pointers = put(to, "read_only", json_object_new_array());
  for (size_t i = 0; i < all->count; i++) {
    json_object *item = put(pointers, NULL, json_object_new_object());
    put_number(item, "parameter", (double)all->pointers[i].parameter + 1);
    if (is_member(advice, &all->pointers[i])) put_number(item, "byte", (double)all->pointers[i].at);
  }
}

static void put_bottleneck(json_object *to, struct bottleneck bottleneck) {
  static const char *const kinds[] = {NULL, "throughput", "start", "blocks", "latency"};
  if (bottleneck.kind == BOTTLENECK_UNKNOWN) return;
  json_object *object = put(to, "limited_by", json_object_new_object());
  put_text(object, "kind", kinds[bottleneck.kind]);
  put_text(object, "unit", bottleneck.unit);
  put_number(object, "percent", bottleneck.percent);
}

static void put_advice(json_object *object, const struct advice *advice) {
  static const char *const findings[] = {"free", "matters", "shared", "unproven"};
  put_text(object, "not_tuned", advice->refusal);
  if (advice->refusal) return;
  const struct run *run = &advice->run;
  put_launch(object, "present", &advice->present.launch, advice->gain.present_us, run,
             run->default_trial, run->default_trial);
  if (advice->gain.is_worthwhile)
    put_launch(object, "better", &advice->best.launch, advice->gain.best_us, run, run->winner,
               parts_change_code(&advice->parts) ? run->winner : run->default_trial);
  if (advice->gain.is_worthwhile) put_parts(object, advice);
  put_bottleneck(object, advice->bottleneck);
  put_number(object, "code_variants", (double)advice->code.tried);
  put_text(object, "no_other_code", advice->code.untried);
  put_text(object, "no_read_only", advice->code.unmarked);
  put_number(object, "gain", advice->gain.ratio);
  put_number(object, "gain_uncertainty", advice->gain.uncertainty);
  put_number(object, "gpu_time_gain", advice->program_gain);
  put_text(object, "block_size", findings[advice->freedom.finding]);
  put(object, "any_grid", json_object_new_boolean(advice->freedom.may.have_any_grid));
  put_number(object, "tolerance", advice->deviation);
  put_text(object, "rejected", advice->rejection);
  put_number(object, "tuning_seconds", advice->seconds);
  put_text(object, "saved", advice->saved);
  put_text(object, "not_saved", advice->unsaved);
}

static void put_times(json_object *object, const struct recording *recording,
                      const struct recorded_kernel *kernel) {
  put_text(object, "kernel", kernel->signature.name);
  put_text(object, "symbol", kernel->symbol);
  put_number(object, "launches", kernel->launches);
  put_number(object, "seconds", kernel->seconds);
  put_number(object, "share", kernel->seconds / recording->seconds);
  json_object *shapes = put(object, "shapes", json_object_new_array());
  for (size_t i = 0; i < kernel->shape_count; i++) {
    const struct timed_shape *shape = &kernel->shapes[i];
    json_object *item = put(shapes, NULL, json_object_new_object());
    put_shape(item, shape->grid, shape->block, shape->shared_bytes);
    put_number(item, "launches", shape->launches);
    put_number(item, "seconds", shape->seconds);
  }
}

latune_status print_advice_json(FILE *file, const struct advice_list *list) {
  const struct recording *recording = list->recording;
  json_object *whole = json_object_new_object();
  TRY(ALLOCATED(whole));
  put_number(whole, "program_seconds", list->program_seconds);
  put_number(whole, "gpu_seconds", recording->seconds);
  put_number(whole, "gpu_time_gain", total_gain(list));
  put(whole, "complete", json_object_new_boolean(!list->stopped));
  put_text(whole, "stopped", list->stopped);
  json_object *kernels = put(whole, "kernels", json_object_new_array());
  for (size_t i = 0, next = 0; i < recording->kernel_count; i++) {
    json_object *object = put(kernels, NULL, json_object_new_object());
    put_times(object, recording, &recording->kernels[i]);
    if (next < list->count && list->items[next].kernel == &recording->kernels[i])
      put_advice(object, &list->items[next++]);
  }
  const char *text = json_object_to_json_string_ext(
      whole, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
  if (text) fprintf(file, "%s\n", text);
  json_object_put(whole);
  return ALLOCATED(text);
}
