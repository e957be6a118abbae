#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

latune_status words_add_part(struct words *words, const char *start, size_t length) {
  TRY(GROW(words->items, words->count));
  TRY(ALLOCATED(words->items[words->count] = strndup(start, length)));
  words->count++;
  return LATUNE_OK;
}

latune_status words_add(struct words *words, const char *word) {
  return words_add_part(words, word, strlen(word));
}

latune_status words_format(struct words *words, const char *format, ...) {
  va_list arguments;
  TRY(GROW(words->items, words->count));
  va_start(arguments, format);
  const bool made = vasprintf(&words->items[words->count], format, arguments) >= 0;
  va_end(arguments);
  if (!made) words->items[words->count] = NULL;
  words->count += made;
  return ALLOCATED(made);
}

latune_status words_extend(struct words *words, const struct words *others) {
  for (size_t i = 0; i < others->count; i++) TRY(words_add(words, others->items[i]));
  return LATUNE_OK;
}

size_t words_find(const struct words *words, const char *word) {
  size_t i = 0;
  while (i < words->count && strcmp(words->items[i], word) != 0) i++;
  return i;
}

static latune_status add_trimmed(struct words *words, const char *start, const char *end) {
  while (start < end && isspace((unsigned char)*start)) start++;
  while (start < end && isspace((unsigned char)end[-1])) end--;
  return start < end ? words_add_part(words, start, (size_t)(end - start)) : LATUNE_OK;
}

latune_status words_split(struct words *words, const char *text, const char *separators) {
  for (const char *end; *text; text = *end ? end + 1 : end)
    TRY(add_trimmed(words, text, end = text + strcspn(text, separators)));
  return LATUNE_OK;
}

size_t length_outside_brackets(const char *text, char separator) {
  size_t length = 0, depth = 0;
  for (bool quoted = false; text[length]; length++) {
    quoted ^= text[length] == '"';
    if (quoted) continue;
    if (text[length] == separator && !depth) break;
    depth += strchr("([{", text[length]) != NULL;
    depth -= depth && strchr(")]}", text[length]);
  }
  return length;
}

latune_status words_split_outside_brackets(struct words *words, const char *text, char separator) {
  for (const char *end; *text; text = *end ? end + 1 : end)
    TRY(add_trimmed(words, text, end = text + length_outside_brackets(text, separator)));
  return LATUNE_OK;
}

bool words_contain(const struct words *words, const char *word) {
  for (size_t i = 0; i < words->count; i++)
    if (strcasecmp(words->items[i], word) == 0) return true;
  return false;
}

latune_status words_join(const struct words *words, const char *separator, char **text) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  for (size_t i = 0; i < words->count; i++)
    fprintf(builder.file, "%s%s", i ? separator : "", words->items[i]);
  return builder_finish(&builder, text);
}

void words_free(struct words *words) {
  for (size_t i = 0; i < words->count; i++) free(words->items[i]);
  free(words->items);
  *words = (struct words){0};
}

/* Edits between the starts of two names, ignoring case; swapping neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b) {
  enum { LONGEST = 96 };
  const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
  size_t cost[3][LONGEST + 1] = {{0}};
  for (size_t i = 0; i <= rows; i++)
    for (size_t j = 0; j <= columns; j++) {
      size_t best = i + j;
      if (i && j) {
        const size_t *above = cost[(i - 1) % 3];
        best = MIN(above[j], cost[i % 3][j - 1]) + 1;
        best = MIN(best, above[j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0));
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          best = MIN(best, cost[(i - 2) % 3][j - 2] + 1);
      }
      cost[i % 3][j] = best;
    }
  return cost[rows % 3][columns];
}

static const char *name_at(struct name_table table, size_t row) {
  return *(const char *const *)((const char *)table.rows + row * table.row_bytes);
}

latune_status name_find(struct name_table table, const char *what, const char *name, size_t *row) {
  const char *nearest = "";
  size_t least = SIZE_MAX;
  for (*row = 0; *row < table.count; ++*row)
    if (strcasecmp(name_at(table, *row), name) == 0) return LATUNE_OK;
  for (size_t i = 0; i < table.count; i++) {
    const char *known = name_at(table, i);
    const size_t distance = edit_distance(known, name);
    if (distance < least) least = distance, nearest = known;
  }
  error_format("unknown %s '%.100s'; did you mean '%s'?", what, name, nearest);
  if (table.count <= 8)
    for (size_t i = 0; i < table.count; i++)
      error_format("%s%s%s", error_message(), i ? ", " : " Choose from: ", name_at(table, i));
  return LATUNE_ERROR_ARGUMENT;
}

latune_status parse_integer(const char *text, const char *what, long long least, long long most,
                            long long *value) {
  char *end;
  errno = 0;
  *value = strtoll(text, &end, 10);
  if (end == text || *end || errno || *value < least || *value > most)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "%s '%.100s' is not valid; give a whole number from %lld to %lld", what, text,
                least, most);
  return LATUNE_OK;
}

latune_status parse_number(const char *text, const char *what, double least, double *value) {
  char *end;
  *value = strtod(text, &end);
  if (end > text && !*end && isfinite(*value) && *value >= least) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s '%.100s' is not valid; give a number%s", what, text,
              least == 0 ? " that is not negative" : "");
}

latune_status parse_range(const char *text, const char *what, long long least, long long most,
                          long long step, struct range *range) {
  latune_status status;
  struct words parts = {0};
  long long numbers[3] = {0, 0, step};
  CHECK(words_split(&parts, text, ":"));
  if (parts.count < 1 || parts.count > 3)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "%s '%.100s' is not a range; write FIRST:LAST:STEP", what,
               text));
  for (size_t i = 0; i < parts.count; i++)
    CHECK(parse_integer(parts.items[i], what, i == 2 ? 1 : least, most, &numbers[i]));
  *range = (struct range){numbers[0], numbers[parts.count > 1], numbers[2]};
done:
  words_free(&parts);
  return status;
}

latune_status text_format(char **text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(text, format, arguments) < 0) *text = NULL;
  va_end(arguments);
  return ALLOCATED(*text);
}

latune_status text_set(char **text, const char *value) {
  char *copy = value ? strdup(value) : NULL;
  TRY(ALLOCATED(copy || !value));
  free(*text);
  *text = copy;
  return LATUNE_OK;
}

size_t identifier_length(const char *text) {
  size_t length = 0;
  while (is_identifier_character(text[length])) length++;
  return isdigit((unsigned char)*text) ? 0 : length;
}

const char *identifier_find(const char *text, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = text; length && (at = strstr(at, name)); at++)
    if ((at == text || !is_identifier_character(at[-1])) && !is_identifier_character(at[length]))
      return at;
  return NULL;
}

bool text_starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

latune_status builder_open(struct text_builder *builder) {
  *builder = (struct text_builder){0};
  return ALLOCATED(builder->file = open_memstream(&builder->text, &builder->length));
}

latune_status builder_finish(struct text_builder *builder, char **text) {
  const bool failed = ferror(builder->file);
  if (fclose(builder->file) != 0 || failed) free(builder->text), builder->text = NULL;
  return ALLOCATED(*text = builder->text);
}

size_t line_number(const char *text, const char *at) {
  size_t line = 1;
  for (; text < at; text++) line += *text == '\n' || (*text == '\r' && text[1] != '\n');
  return line;
}
