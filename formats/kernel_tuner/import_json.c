/* A JSON file is read twice: first all but its rows, which may come in any place, and then the
 * rows, one at a time. */
#include "formats/kernel_tuner/import_json.h"

#include "core/base/words.h"
#include "formats/common/json_cursor.h"
#include "formats/kernel_tuner/objective.h"
#include "formats/kernel_tuner/record.h"

static const struct json_format *const formats[] = {&kernel_tuner_format, &t4_format, &ktt_format};

struct reading {
  struct recording recording;
  const struct json_format *format; /* that whose rows the file has; or NULL */
  const char *rows;                 /* their place in the text */
  size_t row_count, rows_read;      /* a cut row is not counted */
};

static latune_status count_row(void *context, const char *name, struct json_cursor *cursor) {
  struct reading *reading = context;
  (void)name;
  TRY(json_skip(cursor));
  reading->row_count += !cursor->cut;
  return LATUNE_OK;
}

static latune_status read_member(void *context, const char *name, struct json_cursor *cursor) {
  struct reading *reading = context;
  json_object *value;
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    if (strcmp(name, formats[i]->rows) != 0 || *cursor->at != formats[i]->bracket) continue;
    if (reading->format)
      return FAIL(LATUNE_ERROR_FILE,
                  "line %zu starts a second set of rows; give it a file of its own",
                  line_number(cursor->text, cursor->at));
    reading->format = formats[i], reading->rows = cursor->at;
    return json_each(cursor, count_row, reading);
  }
  TRY(json_take(cursor, &value));
  if (json_object_object_add(reading->recording.file, name, value) == 0) return LATUNE_OK;
  json_object_put(value);
  return FAIL_MEMORY();
}

static latune_status read_outline(struct json_cursor *cursor, struct reading *reading) {
  const char first = json_peek(cursor);
  if (!first) return FAIL(LATUNE_ERROR_FILE, "it is empty");
  if (first == '<')
    return FAIL(LATUNE_ERROR_FILE, "it is XML; have KTT save its results with OutputFormat::JSON");
  if (first != '{')
    return FAIL(LATUNE_ERROR_FILE,
                "it is neither a JSON object nor a QUDA tune cache, plain or gzipped");
  TRY(json_each(cursor, read_member, reading));
  reading->recording.cut = cursor->ended;
  if (json_peek(cursor) == ',')
    cursor->at++; /* as after an entry, if the file was closed by hand */
  if (json_peek(cursor)) return json_refuse(cursor, "text after the end");
  if (reading->recording.cut && !reading->row_count)
    return FAIL(LATUNE_ERROR_FILE, "it is truncated, and has no whole configuration");
  if (!reading->format)
    return FAIL(LATUNE_ERROR_FILE,
                "it is neither a Kernel Tuner cache nor a T4 results file, nor KTT's results");
  return LATUNE_OK;
}

static latune_status read_row(void *context, const char *name, struct json_cursor *cursor) {
  struct reading *reading = context;
  const char *word = reading->format->row_word;
  json_object *row;
  TRY(json_take(cursor, &row));
  if (cursor->cut) return LATUNE_OK;
  const latune_status status = ++reading->rows_read > reading->row_count
                                   ? json_refuse(cursor, "a bracket is out of place")
                                   : reading->format->read_row(row, &reading->recording);
  json_object_put(row);
  if (status == LATUNE_OK) return status;
  return name ? FAIL(status, "the %s \"%.100s\": %s", word, name, error_message())
              : FAIL(status, "%s %zu: %s", word, reading->rows_read, error_message());
}

static latune_status read_rows(const char *text, size_t bytes, struct reading *reading) {
  const struct json_format *format = reading->format;
  struct recording *recording = &reading->recording;
  struct json_cursor cursor = {.text = text, .at = reading->rows, .end = text + bytes};
  recording->header =
      format->header ? member(recording->file, format->header, json_type_object) : recording->file;
  recording->about = member(recording->header, "latune", json_type_object);
  snprintf(recording->run->origin, sizeof recording->run->origin, "%s", format->origin);
  if (format->begin) TRY(format->begin(recording));
  recording->slots = 2 * reading->row_count + 1;
  TRY(NEW(recording->seen, recording->slots));
  return json_each(&cursor, read_row, reading);
}

/* A Kernel Tuner cache is open between two entries for as long as it grows, which loses nothing. */
static void warn(const struct reading *reading, const struct json_cursor *cursor,
                 const struct logger *logger) {
  if (cursor->cut || (reading->recording.cut && reading->format != &kernel_tuner_format))
    log_line(logger, LATUNE_LOG_WARNING,
             "it is truncated in line %zu; the %zu whole configurations before that are kept, as a "
             "partial space",
             line_number(cursor->text, cursor->cut ? cursor->cut : cursor->end - 1),
             reading->row_count);
  const struct run *run = reading->recording.run;
  size_t unranked = 0;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    unranked += trial->status == TRIAL_UNMEASURED ||
                (trial->status == TRIAL_OK && isnan(objective_of(run, trial)));
  if (unranked)
    log_line(logger, LATUNE_LOG_WARNING,
             "%zu rows have neither a failure nor a number for '%.100s', and cannot win", unranked,
             objective_name(run));
  if (reading->recording.repeated)
    log_line(logger, LATUNE_LOG_WARNING,
             "%zu rows repeat a configuration; the first of each is kept",
             reading->recording.repeated);
}

latune_status import_json(const char *text, size_t bytes, const struct import_labels *labels,
                          const struct logger *logger, struct import *import) {
  latune_status status;
  struct run *run = &import->run;
  struct reading reading = {
      .recording = {.run = run, .labels = labels, .file = json_object_new_object()}};
  struct json_cursor cursor = {.text = text, .at = text, .end = text + bytes};
  char now[sizeof run->measured_at];
  CHECK(run_begin(run));
  CHECK(ALLOCATED(reading.recording.file));
  memcpy(now, run->measured_at, sizeof now);
  run->measured_at[0] = '\0';

  CHECK(read_outline(&cursor, &reading));
  CHECK(read_rows(text, bytes, &reading));
  CHECK(json_check_memory("", 0)); /* for printing the problem size */
  CHECK(recording_finish(&reading.recording, now, logger));
  warn(&reading, &cursor, logger);
  CHECK(words_add(&import->ids, run->id));
done:
  free(reading.recording.seen);
  json_object_put(reading.recording.objectives);
  json_object_put(reading.recording.file);
  return status;
}
