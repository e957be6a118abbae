/* From a JSON file's text to a finished run. */
#include "formats/record.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

static const struct json_format *const formats[] = {&kernel_tuner_format, &t4_format};

static size_t line_at(const char *text, size_t offset) {
  size_t line = 1;
  for (size_t i = 0; i < offset; i++) line += text[i] == '\n';
  return line;
}

/* Sets `*open` if the text lacked up to two closing braces, as a cache does between entries. */
static latune_status parse(const char *text, size_t bytes, json_object **file, bool *open) {
  json_tokener *tokener = json_tokener_new();
  TRY(ALLOCATED(tokener));
  while (bytes && isspace((unsigned char)text[bytes - 1])) bytes--;
  bytes -= bytes && text[bytes - 1] == ',';
  *file = json_tokener_parse_ex(tokener, text, (int)bytes);
  const enum json_tokener_error error = json_tokener_get_error(tokener);
  const size_t end = MIN(json_tokener_get_parse_end(tokener), bytes);
  *open = error == json_tokener_continue;
  for (int i = 0; i < 2 && json_tokener_get_error(tokener) == json_tokener_continue; i++)
    *file = json_tokener_parse_ex(tokener, "}", 1);
  json_tokener_free(tokener);
  if (!bytes) return FAIL(LATUNE_ERROR_FILE, "it is empty");
  if (*open) return *file ? LATUNE_OK : FAIL(LATUNE_ERROR_FILE, "it is truncated");
  if (error == json_tokener_success && end == bytes) return LATUNE_OK;
  if (memchr(text, 0, bytes))
    return FAIL(LATUNE_ERROR_FILE, "it is not UTF-8 text, plain or gzipped");
  return FAIL(LATUNE_ERROR_FILE, "line %zu is not valid JSON (%s)", line_at(text, end),
              error == json_tokener_success ? "text after the end"
                                            : json_tokener_error_desc(error));
}

static const char *first_of(const char *given, const char *stated, const char *fallback) {
  return given && *given ? given : stated && *stated ? stated : fallback;
}

static latune_status label(const struct recording *recording, const struct import_labels *labels,
                           const struct logger *logger) {
  struct run *run = recording->run;
  const char *device = first_of(labels->device, recording->device, NULL),
             *kernel = first_of(labels->kernel, recording->kernel, NULL);
  const char *volume = first_of(labels->volume, recording->volume, NULL);
  if (!device || !kernel)
    return FAIL(LATUNE_ERROR_FILE, "it does not say what was measured; give%s%s%s",
                device ? "" : " --device NAME", kernel ? "" : " --kernel NAME",
                volume ? "" : " --volume SIZE");
  const char *stated = labels->device ? NULL : member_text(recording->about, "arch");
  describe_card(device, first_of(labels->arch, stated, NULL), logger, &run->model);
  if (!volume)
    log_line(logger, LATUNE_LOG_WARNING, "the size of '%s' is stored as unknown; --volume names it",
             kernel);

  return key_make(device, kernel, volume ? volume : "unknown",
                  first_of(NULL, member_text(recording->about, "precision"), "unknown"),
                  member_text(recording->about, "variant"), &run->key);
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
    }
  }
  snprintf(run->id, sizeof run->id, "%016" PRIx64 "%016" PRIx64, hashes[0], hashes[1]);
}

static void finish(const struct recording *recording, const char *now) {
  struct run *run = recording->run;
  json_object *about = recording->about;
  const double best = run_best_time(run),
               default_row = number_of(member(about, "default_row", json_type_int));
  for (size_t i = run->trial_count; i-- > 0;)
    if (trial_is_timed(&run->trials[i]) && run->trials[i].time_us == best) run->winner = i;
  for (size_t k = 0; k < run->space.knob_count; k++)
    run->space.knobs[k].searched = run->space.knobs[k].count;
  run->evaluated = run->space.searched = run->space.point_count;
  if (default_row >= 0 && default_row < (double)run->trial_count)
    run->default_trial = (size_t)default_row;
  run->narrowed |= json_object_get_boolean(member(about, "partial", json_type_boolean));
  run->raced = json_object_get_boolean(member(about, "raced", json_type_boolean));
  run->flops = number_of(json_object_object_get(about, "flops"));
  run->bytes = number_of(json_object_object_get(about, "bytes"));
  if (!*run->measured_at)
    snprintf(run->measured_at, sizeof run->measured_at, "%s",
             first_of(NULL, member_text(about, "measured_at"), now));
  name_by_content(run);
}

static const struct json_format *recognise(json_object *file) {
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (formats[i]->recognise(file)) return formats[i];
  return NULL;
}

latune_status import_json(const char *text, size_t bytes, const struct import_labels *labels,
                          const struct logger *logger, struct run_list *runs) {
  latune_status status;
  TRY(GROW(runs->items, runs->count));
  struct run *run = &runs->items[runs->count++];
  struct recording recording = {.run = run, .seen = json_object_new_object()};
  json_object *file = NULL;
  char now[sizeof run->measured_at];
  CHECK(run_begin(run));
  CHECK(ALLOCATED(recording.seen));
  memcpy(now, run->measured_at, sizeof now);
  run->measured_at[0] = '\0';

  CHECK(parse(text, bytes, &file, &run->narrowed));
  const struct json_format *format = recognise(file);
  if (run->narrowed && !(format && format->may_be_open))
    CHECK(FAIL(LATUNE_ERROR_FILE, "it is truncated"));
  if (!format)
    CHECK(FAIL(LATUNE_ERROR_FILE, "it is neither a Kernel Tuner cache nor a T4 results file"));
  snprintf(run->origin, sizeof run->origin, "%s", format->origin);
  CHECK(format->read(file, &recording));
  if (!run->trial_count || !run->space.knob_count)
    CHECK(FAIL(LATUNE_ERROR_FILE, "it has no configurations"));
  CHECK(label(&recording, labels, logger));
  if (recording.repeated)
    log_line(logger, LATUNE_LOG_WARNING,
             "%zu rows repeat a configuration; the first of each is kept", recording.repeated);
  finish(&recording, now);
done:
  json_object_put(recording.seen);
  json_object_put(file);
  return status;
}
