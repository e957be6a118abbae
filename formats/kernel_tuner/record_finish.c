/* From a file's trials to a finished run: its key, winner and id. */
#include "core/types/objective.h"
#include "formats/common/cards.h"
#include "formats/kernel_tuner/objective.h"
#include "formats/kernel_tuner/record.h"

#include <inttypes.h>
#include <math.h>

static const char *first_of(const char *given, const char *stated, const char *fallback) {
  return given && *given ? given : stated && *stated ? stated : fallback;
}

/* A problem size's extents with an x between them. The caller frees `*volume`. */
static latune_status read_volume(json_object *size, char **volume) {
  const bool listed = json_object_is_type(size, json_type_array);
  struct text_builder builder;
  TRY(builder_open(&builder));
  for (size_t i = 0; size && i < (listed ? json_object_array_length(size) : 1); i++) {
    const char *part = json_object_get_string(listed ? json_object_array_get_idx(size, i) : size);
    fprintf(builder.file, "%s%s", i ? "x" : "", part ? part : "");
  }
  return builder_finish(&builder, volume);
}

/* A name would end at its zero character, and could then pass for another. */
static latune_status check_name(json_object *header, const char *name, const char *given) {
  const size_t bytes = (size_t)json_object_get_string_len(member(header, name, json_type_string));
  if (given || strlen(member_text(header, name)) == bytes) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_FILE, "its %s has the character \\u0000; remove it", name);
}

static latune_status label(const struct recording *recording, const struct logger *logger) {
  latune_status status;
  const struct import_labels *labels = recording->labels;
  struct run *run = recording->run;
  json_object *header = recording->header, *about = recording->about;
  char *size = NULL, *variant = NULL;
  CHECK(check_name(header, "device_name", labels->device));
  CHECK(check_name(header, "latune_device", labels->device));
  CHECK(check_name(header, "kernel_name", labels->kernel));
  CHECK(read_volume(json_object_object_get(header, "problem_size"), &size));
  /* In a cache of a C function, "device_name" is what Kernel Tuner calls any CPU. */
  const char *device = first_of(labels->device, member_text(header, "latune_device"),
                                first_of(NULL, member_text(header, "device_name"), NULL)),
             *kernel = first_of(labels->kernel, member_text(header, "kernel_name"), NULL),
             *volume = first_of(labels->volume, size, NULL);
  if (!device || !kernel)
    CHECK(FAIL(LATUNE_ERROR_FILE, "it does not say what was measured; give%s%s%s",
               device ? "" : " --device NAME", kernel ? "" : " --kernel NAME",
               volume ? "" : " --volume SIZE"));
  const char *stated = labels->device ? NULL : member_text(about, "arch");
  CHECK(describe_card(device, first_of(labels->arch, stated, NULL), logger, &run->model));
  if (!volume)
    log_line(logger, LATUNE_LOG_WARNING, "the size of '%s' is stored as unknown; --volume names it",
             kernel);
  /* The key of a run that latune measured names its objective already. */
  const char *exported = member_text(about, "variant");
  CHECK(!labels->objective && strstr(exported, OBJECTIVE_PAIR "=")
            ? text_set(&variant, exported)
            : objective_variant(run, exported, &variant));
  CHECK(key_make(device, kernel, volume ? volume : "unknown",
                 first_of(NULL, member_text(about, "precision"), "unknown"), variant, &run->key));
done:
  free(size), free(variant);
  return status;
}

/* The id depends on what was measured and not on the file, so the same data in another format or
 * with other line ends is recognised. */
static void name_by_content(struct run *run) {
  const char *const labels[] = {run->key.device,    run->key.kernel,  run->key.volume,
                                run->key.precision, run->key.variant, run->model.arch};
  uint64_t hashes[2] = {HASH_START, ~HASH_START};
  for (int h = 0; h < 2; h++) {
    for (size_t i = 0; i < COUNT_OF(labels); i++) hashes[h] = hash_text(hashes[h], labels[i]);
    for (size_t k = 0; k < run->space.knob_count; k++)
      hashes[h] = hash_text(hashes[h], run->space.knobs[k].name);
    for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
      for (size_t k = 0; k < run->space.knob_count; k++)
        hashes[h] = hash_text(hashes[h], space_value(&run->space, trial->point, k)->json);
      hashes[h] = trial_is_timed(trial)
                      ? hash_bytes(hashes[h], &trial->time_us, sizeof trial->time_us)
                      : hash_text(hashes[h], trial_status_name(trial->status));
      if (!isnan(trial->objective))
        hashes[h] = hash_bytes(hashes[h], &trial->objective, sizeof trial->objective);
    }
  }
  snprintf(run->id, sizeof run->id, "%016" PRIx64 "%016" PRIx64, hashes[0], hashes[1]);
}

/* A file in which everything failed has no winner. One that lacks its objective is refused, unless
 * it is our export of a run that was never timed. */
static latune_status choose_winner(struct run *run, bool is_export) {
  double best = INFINITY;
  bool any_worked = false;
  for (size_t i = 0; i < run->trial_count; i++) {
    const struct trial *trial = &run->trials[i];
    any_worked |= trial->status == TRIAL_OK || trial->status == TRIAL_UNMEASURED;
    if (objective_of(run, trial) < best) best = objective_of(run, trial), run->winner = i;
  }
  if (run->winner != NO_INDEX || !any_worked || is_export) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_FILE,
              "no configuration has a number for '%.100s'; name a measurement with --minimize NAME "
              "or --maximize NAME",
              objective_name(run));
}

latune_status recording_finish(const struct recording *recording, const char *now,
                               const struct logger *logger) {
  struct run *run = recording->run;
  json_object *about = recording->about;
  const double default_row = number_of(member(about, "default_row", json_type_int));
  if (!run->trial_count || (!run->space.knob_count && !about))
    return FAIL(LATUNE_ERROR_FILE, "it has no configurations");
  if (strlen(member_text(about, "measured_at")) >= sizeof run->measured_at)
    return FAIL(LATUNE_ERROR_FILE, "its measured_at is too long to be a time");
  TRY(choose_winner(run, about != NULL));
  TRY(label(recording, logger));
  for (size_t k = 0; k < run->space.knob_count; k++)
    run->space.knobs[k].searched = run->space.knobs[k].count;
  run->evaluated = run->space.searched = run->space.point_count;
  if (default_row >= 0 && default_row < (double)run->trial_count)
    run->default_trial = (size_t)default_row;
  run->narrowed =
      recording->cut || json_object_get_boolean(member(about, "partial", json_type_boolean));
  run->raced = json_object_get_boolean(member(about, "raced", json_type_boolean));
  run->flops = number_of(json_object_object_get(about, "flops"));
  run->bytes = number_of(json_object_object_get(about, "bytes"));
  if (!*run->measured_at)
    snprintf(run->measured_at, sizeof run->measured_at, "%s",
             first_of(NULL, member_text(about, "measured_at"), now));
  name_by_content(run);
  return LATUNE_OK;
}
