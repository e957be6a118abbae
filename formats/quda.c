/* QUDA's tunecache.tsv. Each row becomes a run with one trial, for comparison only. */
#include "core/base/files.h"
#include "core/types/space_json.h"
#include "formats/formats.h"

#include <ctype.h>
#include <inttypes.h>
#include <json.h>
#include <math.h>

enum { MOST_COLUMNS = 40, MOST_ROWS = 200000, MOST_BACK_REFERENCES = 32 };

/* From the C++ runtime. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

struct row {
  char *cells[MOST_COLUMNS];
  size_t count;
};

static void split_row(char *line, struct row *row) {
  for (row->count = 0; line && row->count < MOST_COLUMNS;) {
    char *cell = strsep(&line, "\t"), *end = strchr(cell, '\0');
    while (end > cell && isspace((unsigned char)end[-1])) *--end = '\0';
    while (isspace((unsigned char)*cell)) cell++;
    if (end - cell >= 2 && *cell == '"' && end[-1] == '"')
      end[-1] = '\0', cell++; /* a spreadsheet's quotes */
    row->cells[row->count++] = cell;
  }
  while (row->count && !*row->cells[row->count - 1]) row->count--;
}

static const char *cell_of(const struct row *heading, const struct row *row, const char *name) {
  for (size_t i = 0; i < MIN(heading->count, row->count); i++)
    if (strcasecmp(heading->cells[i], name) == 0) return row->cells[i];
  return "";
}

/* Each back-reference can multiply the result's length, so a name with very many stays as it is. */
static char *readable_name(const char *name) {
  size_t references = 0;
  int status;
  for (const char *at = name; (at = strchr(at, '_')); at++) references++;
  const bool mangled = isdigit((unsigned char)name[*name == 'N']) || strncmp(name, "_Z", 2) == 0;
  char *readable = mangled && references <= MOST_BACK_REFERENCES
                       ? __cxa_demangle(name, NULL, NULL, &status)
                       : NULL;
  return readable ? readable : strdup(name);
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
static void full_volume(const char *volume, const char *name, const char *aux, char *text,
                        size_t bytes) {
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
    snprintf(text, bytes, "%ldx%ldx%ldx%ld", 2 * extent[0], extent[1], extent[2], extent[3]);
  else
    snprintf(text, bytes, "%s", volume);
}

static latune_status read_knobs(const struct row *heading, const struct row *row, struct run *run,
                                struct trial *trial) {
  static const char *const others[] = {"volume", "name", "aux", "time", "comment"};
  uint16_t indices[MOST_COLUMNS] = {0};
  size_t other;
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

static latune_status read_row(const struct row *heading, const struct row *row,
                              const struct device_model *model, struct run *run) {
  const char *name = cell_of(heading, row, "name"), *aux = cell_of(heading, row, "aux"),
             *comment = cell_of(heading, row, "comment");
  char volume[128];
  struct trial *trial;
  if (row->count != heading->count)
    return FAIL(LATUNE_ERROR_FILE, "it has %zu columns, and the heading %zu", row->count,
                heading->count);
  if (!*name) return FAIL(LATUNE_ERROR_FILE, "it names no kernel");
  TRY(run_begin(run));
  snprintf(run->origin, sizeof run->origin, "quda");
  run->model = *model;
  full_volume(cell_of(heading, row, "volume"), name, aux, volume, sizeof volume);
  char *kernel = readable_name(name);
  const latune_status status =
      kernel ? key_make(model->name, kernel, volume, precision_in(aux), aux, &run->key)
             : FAIL_MEMORY();
  free(kernel);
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

static latune_status read_heading(struct row *heading) {
  for (size_t i = 0; i < heading->count; i++)
    for (char *at = heading->cells[i]; *at; at++) *at = (char)tolower((unsigned char)*at);
  if (*cell_of(heading, heading, "name") && *cell_of(heading, heading, "volume") &&
      *cell_of(heading, heading, "aux") && *cell_of(heading, heading, "block.x"))
    return LATUNE_OK;
  return FAIL(LATUNE_ERROR_FILE,
              "the heading needs the columns volume, name, aux and block.x, between tabs");
}

static latune_status read_lines(char *text, const struct device_model *model,
                                struct run_list *runs) {
  struct row heading = {0}, row;
  for (size_t number = 1, rows = 0; text; number++) {
    latune_status status = LATUNE_OK;
    split_row(next_line(&text), &row);
    if (!row.count) continue;
    if (strncasecmp(row.cells[0], "tunecache", strlen("tunecache")) ==
        0) { /* files may have been joined */
      heading.count = 0;
    } else if (!heading.count) {
      heading = row;
      status = read_heading(&heading);
    } else {
      if (++rows > MOST_ROWS)
        return FAIL(LATUNE_ERROR_FILE, "it has more than %d rows, which is the limit", MOST_ROWS);
      TRY(GROW(runs->items, runs->count));
      status = read_row(&heading, &row, model, &runs->items[runs->count++]);
    }
    if (status != LATUNE_OK) return FAIL(status, "line %zu: %s", number, error_message());
  }
  return heading.count ? LATUNE_OK : FAIL(LATUNE_ERROR_FILE, "it is truncated before its heading");
}

bool is_tunecache(const char *text, size_t bytes) {
  while (bytes && (isspace((unsigned char)*text) || *text == '"')) text++, bytes--;
  return bytes >= strlen("tunecache") && strncasecmp(text, "tunecache", strlen("tunecache")) == 0;
}

latune_status import_tunecache(const char *text, size_t bytes, const struct import_labels *labels,
                               const struct logger *logger, struct run_list *runs) {
  struct device_model model = {0};
  if (!labels->device || !*labels->device)
    return FAIL(LATUNE_ERROR_FILE,
                "a tune cache names its build target and not the card; give --device NAME");
  if (labels->kernel || labels->volume)
    return FAIL(LATUNE_ERROR_FILE,
                "a tune cache has many kernels and volumes; leave out --kernel and --volume");
  if (memchr(text, 0, bytes)) return FAIL(LATUNE_ERROR_FILE, "it is not UTF-8 text");
  describe_card(labels->device, labels->arch, logger, &model);
  char *copy = strndup(text, bytes);
  TRY(ALLOCATED(copy));
  const latune_status status = read_lines(copy, &model, runs);
  free(copy);
  return status;
}
