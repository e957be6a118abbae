#include "core/base/parsing.h"

#include "core/base/words.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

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
