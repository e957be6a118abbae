#include "tuner/compile/compilers/diagnostic.h"

/* A message that has this much in common with the source quotes it, unless that is one name. */
enum { QUOTE_BYTES = 12 };

static const char *line_start(const char *text, const char *at) {
  while (at > text && at[-1] != '\n') at--;
  return at;
}

/* The line of the first error, which is all that a list of failures has room for. A linker gives
 * its reason without that word, on the line before the compiler's. */
static const char *first_error(const char *log) {
  const char *found = log;
  while ((found = strstr(found, "error")) && is_identifier_character(found[5])) found++;
  if (!found) return log;
  const char *line = line_start(log, found);
  const bool of_linker = text_starts_with(found, "error: ld returned") ||
                         text_starts_with(found, "error: linker command");
  return of_linker && line > log ? line_start(log, line - 1) : line;
}

/* Some compilers indent a line of source, and others only point at it from below. */
static bool quotes_source(const char *line) {
  const char *below = line + strcspn(line, "\n");
  return *line == ' ' || (*below && below[1 + strspn(below + 1, " ~")] == '^');
}

/* That line, and those that quote the source under it. */
static size_t message_length(const char *message) {
  size_t length = strcspn(message, "\n");
  while (message[length] && quotes_source(message + length + 1))
    length += 1 + strcspn(message + length + 1, "\n");
  return MIN(length, ERROR_MESSAGE_BYTES / 2);
}

static bool is_one_name(const char *piece) {
  size_t length = 0;
  while (length < QUOTE_BYTES && is_identifier_character(piece[length])) length++;
  return length == QUOTE_BYTES;
}

/* Where the first line itself starts to quote, as that of an #error or a static_assert does; or
 * `length` if it does not. A header's text is known from the lines under it. */
static size_t first_quote(const char *message, size_t length, const char *source) {
  const size_t line = MIN(strcspn(message, "\n"), length), source_bytes = strlen(source);
  for (size_t at = strcspn(message, " "); at + QUOTE_BYTES <= line; at++)
    if (!is_one_name(message + at) &&
        (memmem(source, source_bytes, message + at, QUOTE_BYTES) ||
         memmem(message + line, length - line, message + at, QUOTE_BYTES)))
      return at;
  return length;
}

void diagnostic_explain(const struct recipe *recipe, const char *log) {
  const char *message = first_error(log);
  const size_t length = message_length(message);
  size_t kept = first_quote(message, length, recipe->text), shown = kept;
  while (kept < length && kept && message[kept] != ' ') shown = --kept;
  shown += shown < length && message[shown] == ' ';
  error_format("cannot compile %s: %.*s%s%.*s", recipe->name, (int)kept, message,
               kept < length ? SHOWN_ONLY : "", (int)(length - shown), message + shown);
}
