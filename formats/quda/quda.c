/* Finding a tune cache's heading and rows among its lines. */
#include "formats/quda/quda.h"

#include "core/base/words.h"
#include "formats/common/cards.h"
#include "formats/quda/row.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_ROWS = 200000 };

static const char FIRST_WORD[] = "tunecache";
static const char *const needed_columns[] = {"volume", "name", "aux", "block.x"};

struct reading {
  const struct device_model *model;
  run_visitor *visit;
  void *context;
  struct row heading; /* has no cells before a file's heading */
  char *heading_text; /* which its cells point into */
  size_t line_number, rows;
  bool cut; /* the last line has no line end and too few columns */
};

/* Takes a spreadsheet's quotes off the cell at `cell`, in which a doubled quote stands for one and
 * a tab is text. Returns the place after the closing quote. */
static char *unquote(char *cell) {
  char *from = cell + 1, *to = cell;
  for (; *from && (*from != '"' || from[1] == '"'); from += 1 + (*from == '"')) *to++ = *from;
  from += *from == '"';
  memset(to, ' ', (size_t)(from - to));
  return from;
}

/* Counts all the cells up to the last that is not empty, but keeps only those that fit. */
static void split_row(char *line, struct row *row) {
  row->count = 0;
  for (size_t i = 0; line; i++) {
    char *cell = line + strspn(line, " ");
    line = *cell == '"' ? unquote(cell) : cell;
    strsep(&line, "\t");
    for (char *end = strchr(cell, '\0'); end > cell && isspace((unsigned char)end[-1]);)
      *--end = '\0';
    while (isspace((unsigned char)*cell)) cell++;
    if (i < MOST_COLUMNS) row->cells[i] = cell;
    if (*cell) row->count = i + 1;
  }
}

static bool is_heading(const struct row *row) {
  for (size_t i = 0; i < COUNT_OF(needed_columns); i++)
    if (!*cell_of(row, row, needed_columns[i])) return false;
  return true;
}

static latune_status no_heading(void) {
  return FAIL(LATUNE_ERROR_FILE,
              "the heading needs the columns volume, name, aux and block.x, between tabs");
}

/* Takes `*text`, which the row's cells point into. */
static void keep_heading(struct reading *reading, const struct row *row, char **text) {
  free(reading->heading_text);
  reading->heading = *row, reading->heading_text = *text, *text = NULL;
  for (size_t i = 0; i < row->count; i++)
    for (char *at = row->cells[i]; *at; at++) *at = (char)tolower((unsigned char)*at);
}

static latune_status read_row(struct reading *reading, const struct row *row) {
  struct run run = {0};
  if (++reading->rows > MOST_ROWS)
    return FAIL(LATUNE_ERROR_FILE, "it has more than %d rows, which is the limit", MOST_ROWS);
  latune_status status = run_of_row(&reading->heading, row, reading->model, &run);
  if (status == LATUNE_OK) status = reading->visit(reading->context, &run);
  run_free(&run);
  return status;
}

/* A row starts with # too if the comments have been moved to the first column. */
static bool is_note(const struct row *heading, const struct row *row, const char *line) {
  return line[strspn(line, " \t\"")] == '#' &&
         !(row->count == heading->count && strcmp(heading->cells[0], "comment") == 0);
}

/* Above the heading, a line too narrow to be a row is a title. Files may have been joined. */
static latune_status read_line(struct reading *reading, const char *line, size_t length) {
  latune_status status = LATUNE_OK;
  struct row row;
  char *text = strndup(line, length);
  TRY(ALLOCATED(text));
  split_row(text, &row);
  if (!row.count || is_note(&reading->heading, &row, line)) goto done;
  if (row.count > MOST_COLUMNS)
    status =
        FAIL(LATUNE_ERROR_FILE, "it has more than %d columns, which is the limit", MOST_COLUMNS);
  else if (strncasecmp(row.cells[0], FIRST_WORD, strlen(FIRST_WORD)) == 0)
    reading->heading.count = 0;
  else if (is_heading(&row))
    keep_heading(reading, &row, &text);
  else if (!reading->heading.count)
    status = row.count < COUNT_OF(needed_columns) ? LATUNE_OK : no_heading();
  else if (!line[length] && row.count < reading->heading.count)
    reading->cut = true;
  else
    status = read_row(reading, &row);
done:
  free(text);
  return status;
}

static latune_status read_lines(struct reading *reading, const char *text) {
  latune_status status = LATUNE_OK;
  while (*text && status == LATUNE_OK) {
    const size_t length = strcspn(text, "\r\n");
    reading->line_number++;
    status = read_line(reading, text, length);
    text += length;
    text += text_starts_with(text, "\r\n") ? 2 : *text != '\0';
  }
  free(reading->heading_text);
  return status;
}

static bool starts_with_word(const char *at, const char *end, const char *word) {
  return (size_t)(end - at) >= strlen(word) && strncasecmp(at, word, strlen(word)) == 0;
}

bool is_tunecache(const char *text, size_t bytes) {
  const char *at = text, *end = text + bytes;
  while (at < end && isspace((unsigned char)*at)) at++;
  if (at < end && *at == '{') return false;
  for (bool starts_line = true; at < end; at++) {
    if (starts_with_word(at, end, starts_line ? FIRST_WORD : "block.x")) return true;
    starts_line = *at == '\n' || *at == '\r' || (starts_line && strchr(" \t\"", *at));
  }
  return false;
}

static latune_status note_id(void *ids, const struct run *run) { return words_add(ids, run->id); }

latune_status import_tunecache(const char *text, size_t bytes, const struct import_labels *labels,
                               const struct logger *logger, struct import *import) {
  struct reading reading = {.model = &import->model, .visit = note_id, .context = &import->ids};
  if (!labels->device || !*labels->device)
    return FAIL(LATUNE_ERROR_FILE,
                "a tune cache names its build target and not the card; give --device NAME");
  if (labels->kernel || labels->volume)
    return FAIL(LATUNE_ERROR_FILE,
                "a tune cache has many kernels and volumes; leave out --kernel and --volume");
  if (labels->objective)
    return FAIL(LATUNE_ERROR_FILE,
                "a tune cache has only its winners; leave out --minimize and --maximize");
  TRY(describe_card(labels->device, labels->arch, logger, &import->model));
  TRY(ALLOCATED(import->tunecache = strndup(text, bytes)));
  const latune_status status = read_lines(&reading, import->tunecache);
  if (status != LATUNE_OK)
    return FAIL(status, "line %zu: %s", reading.line_number, error_message());
  if (!reading.heading.count) return no_heading();
  if (reading.cut)
    log_line(logger, LATUNE_LOG_WARNING, "it is truncated in line %zu, which is left out",
             reading.line_number);
  return LATUNE_OK;
}

latune_status tunecache_each_run(const struct import *import, run_visitor *visit, void *context) {
  struct reading reading = {.model = &import->model, .visit = visit, .context = context};
  return read_lines(&reading, import->tunecache);
}
