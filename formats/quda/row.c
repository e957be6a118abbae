#include "formats/quda/row.h"

#include "core/base/parsing.h"
#include "core/types/space_json.h"
#include "formats/common/json_cursor.h"

#include <ctype.h>
#include <inttypes.h>
#include <json.h>
#include <math.h>

enum { MOST_BACK_REFERENCES = 32 };

/* From the C++ runtime. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *cell_of(const struct row *heading, const struct row *row, const char *name) {
  for (size_t i = 0; i < MIN(heading->count, row->count); i++)
    if (strcasecmp(heading->cells[i], name) == 0) return row->cells[i];
  return "";
}

/* Each back-reference can multiply the result's length, so a name with very many stays as it is.
 * Gives NULL if memory ran out. */
static char *readable_name(const char *name) {
  size_t references = 0;
  int status = 0;
  for (const char *at = name; (at = strchr(at, '_')); at++) references++;
  const bool mangled = isdigit((unsigned char)name[*name == 'N']) || strncmp(name, "_Z", 2) == 0;
  char *readable = mangled && references <= MOST_BACK_REFERENCES
                       ? __cxa_demangle(name, NULL, NULL, &status)
                       : NULL;
  return readable || status == -1 ? readable : strdup(name);
}

static double number_after(const char *text, const char *label) {
  const char *at = strstr(text, label);
  return at ? strtod(at + strlen(label), NULL) : NAN;
}

/* The rate before a unit in a comment such as "# 30.01 Gflop/s, 60.02 GB/s"; QUDA writes 0 for
 * none. */
static double rate_before(const char *comment, const char *unit) {
  const char *at = strstr(comment, unit);
  while (at && at > comment && strchr("0123456789.e+-", at[-1])) at--;
  const double rate = at ? strtod(at, NULL) : 0;
  return rate > 0 && isfinite(rate) ? rate : NAN;
}

/* A kernel on fields of several precisions is listed under the first. */
static const char *precision_in(const char *aux) {
  const double bytes =
      strstr(aux, "precision=") ? number_after(aux, "precision=") : number_after(aux, "prec=");
  return bytes == 8   ? "double"
         : bytes == 4 ? "single"
         : bytes == 2 ? "half"
         : bytes == 1 ? "quarter"
                      : "unknown";
}

/* QUDA halves x for a field on one parity. Newer files say so. In older ones it shows in a spinor's
 * stride, which then covers all the sites, and stencils always work on one parity. */
static latune_status full_volume(const char *volume, const char *name, const char *aux,
                                 char **text) {
  long extent[4] = {0};
  char *at = (char *)volume;
  size_t count = 0;
  while (count < 4 && isdigit((unsigned char)*at) &&
         (extent[count++] = strtol(at, &at, 10)) < 100000)
    at += count < 4 && *at == 'x';
  const double sites =
      (double)extent[0] * (double)extent[1] * (double)extent[2] * (double)extent[3];
  const bool halved =
      strstr(aux, "parity=")
          ? number_after(aux, "parity=") == 1 && !strstr(aux, "geometry=")
          : strstr(name, "Dslash") || (strstr(aux, "prec") && !strstr(aux, "geomet") &&
                                       number_after(aux, "stride=") >= sites);
  if (count == 4 && !*at && sites > 0 && halved)
    return text_format(text, "%ldx%ldx%ldx%ld", 2 * extent[0], extent[1], extent[2], extent[3]);
  return text_format(text, "%s", volume);
}

static latune_status read_knobs(const struct row *heading, const struct row *row, struct run *run,
                                struct trial *trial) {
  static const char *const others[] = {"volume", "name", "aux", "time", "comment"};
  uint16_t indices[MOST_COLUMNS] = {0};
  size_t other;
  TRY(json_check_memory("", 0)); /* knobs are named and read as JSON */
  trial->block = trial->grid = 1;
  for (size_t i = 0; i < heading->count; i++) {
    char *name = heading->cells[i], json[24];
    long long value;
    for (other = 0; other < COUNT_OF(others) && strcmp(others[other], name) != 0;) other++;
    if (other < COUNT_OF(others)) continue;
    const bool is_block = strncmp(name, "block", 5) == 0;
    TRY(parse_integer(i < row->count ? row->cells[i] : "", name, INT32_MIN, UINT32_MAX, &value));
    TRY(space_add_knob(&run->space, name, is_block ? KNOB_BLOCK : KNOB_USER));
    snprintf(json, sizeof json, "%lld", value);
    TRY(knob_intern(&run->space.knobs[run->space.knob_count - 1], json, indices));
    if (is_block) trial->block *= (unsigned)value;
    if (strncmp(name, "grid", 4) == 0) trial->grid *= (unsigned)value;
    if (strcmp(name, "shared_bytes") == 0) trial->shared_bytes = (unsigned)value;
  }
  return space_add_point(&run->space, indices);
}

static latune_status read_time(const char *text, struct trial *trial) {
  char *end;
  const double seconds = strtod(text, &end);
  if (*end || seconds < 0)
    return FAIL(LATUNE_ERROR_FILE, "the time '%.40s' is not a number of seconds", text);
  if (seconds > 0 && seconds < 1e30)
    trial->time_us = 1e6 * seconds; /* the largest float means never timed */
  else if (*text)
    trial->status = TRIAL_UNMEASURED;
  return LATUNE_OK;
}

static latune_status keep_original(const struct row *heading, const struct row *row,
                                   struct trial *trial) {
  static const char *const names[] = {"volume", "name", "aux", "comment"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *cell = cell_of(heading, row, names[i]);
    TRY(json_check_memory(cell, strlen(cell)));
  }
  json_object *original = json_object_new_object();
  TRY(ALLOCATED(original));
  for (size_t i = 0; i < COUNT_OF(names); i++)
    json_object_object_add(original, names[i],
                           json_object_new_string(cell_of(heading, row, names[i])));
  trial->extra = strdup(json_text(original));
  json_object_put(original);
  return ALLOCATED(trial->extra);
}

static void identify(const struct row *row, const char *comment, struct run *run) {
  uint64_t hashes[2] = {HASH_START, ~HASH_START};
  for (int h = 0; h < 2; h++) {
    hashes[h] = hash_text(hash_text(hashes[h], run->key.device), run->model.arch);
    for (size_t i = 0; i < row->count; i++) hashes[h] = hash_text(hashes[h], row->cells[i]);
  }
  snprintf(run->id, sizeof run->id, "%016" PRIx64 "%016" PRIx64, hashes[0], hashes[1]);
  struct tm parts = {0};
  for (const char *at = comment; (at = strchr(at, ' ')); at++)
    if (strptime(at + 1, "%a %b %d %H:%M:%S %Y", &parts))
      strftime(run->measured_at, sizeof run->measured_at, "%FT%TZ", &parts);
}

latune_status run_of_row(const struct row *heading, const struct row *row,
                         const struct device_model *model, struct run *run) {
  const char *name = cell_of(heading, row, "name"), *aux = cell_of(heading, row, "aux"),
             *comment = cell_of(heading, row, "comment");
  char *volume;
  struct trial *trial;
  if (row->count != heading->count)
    return FAIL(LATUNE_ERROR_FILE, "it has %zu columns, and the heading %zu%s", row->count,
                heading->count, row->count == 1 ? "; a note starts with #" : "");
  if (!*name) return FAIL(LATUNE_ERROR_FILE, "it names no kernel");
  TRY(run_begin(run));
  snprintf(run->origin, sizeof run->origin, ORIGIN_QUDA);
  run->model = *model;
  TRY(full_volume(cell_of(heading, row, "volume"), name, aux, &volume));
  char *kernel = readable_name(name);
  const latune_status status =
      kernel ? key_make(model->name, kernel, volume, precision_in(aux), aux, &run->key)
             : FAIL_MEMORY();
  free(kernel), free(volume);
  TRY(status);
  TRY(run_add_trial(run, 0, &trial));
  TRY(read_knobs(heading, row, run, trial));
  TRY(read_time(cell_of(heading, row, "time"), trial));
  run->stated_gflops = rate_before(comment, " Gflop/s");
  run->stated_gbytes_per_s = rate_before(comment, " GB/s");
  run->narrowed = true;
  run->winner = 0;
  identify(row, comment, run);
  return keep_original(heading, row, trial);
}
