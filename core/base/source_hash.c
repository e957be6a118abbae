#include "core/base/source_hash.h"

#include "core/base/text.h"

#include <ctype.h>

/* The length of the comment, space or continued line that `at` starts with; else 0. */
static size_t gap_length(const char *at, bool in_directive) {
  if (at[0] == '/' && at[1] == '*') {
    const char *end = strstr(at + 2, "*/");
    return end ? (size_t)(end + 2 - at) : strlen(at);
  }
  if (at[0] == '/' && at[1] == '/') return strcspn(at, "\n");
  if (at[0] == '\\' && at[1] == '\n') return 2;
  return isspace((unsigned char)*at) && !(in_directive && *at == '\n');
}

static size_t literal_length(const char *at) {
  size_t length = 1;
  while (at[length] && at[length] != *at) length += at[length] == '\\' && at[length + 1] ? 2 : 1;
  return length + (at[length] != 0);
}

/* A gap counts where closing it would join two tokens, or give a macro parameters. */
static bool gap_counts(char before, char after, bool follows_macro_name) {
  return (is_identifier_character(before) && is_identifier_character(after)) ||
         (before == after && strchr("+-&|<>", before)) || (follows_macro_name && after == '(');
}

uint64_t hash_source_code(uint64_t hash, const char *text) {
  const char *directive = NULL; /* its name */
  size_t words = 0;             /* since that began */
  bool in_directive = false, after_gap = false;
  char last = '\n';
  while (*text) {
    size_t length = gap_length(text, in_directive);
    if (length) {
      text += length, after_gap = true;
      continue;
    }
    const bool starts_word =
        is_identifier_character(*text) && (after_gap || !is_identifier_character(last));
    if (starts_word && words++ == 0 && in_directive) directive = text;
    const bool defines =
        directive && *directive == 'd' && words == 2 && is_identifier_character(last);
    if (after_gap && gap_counts(last, *text, defines)) hash = hash_bytes(hash, " ", 1);
    length = *text == '"' || *text == '\'' ? literal_length(text) : 1;
    if (!(*text == '"' && directive && strncmp(directive, "include", 7) == 0))
      hash = hash_bytes(hash, text, length);
    if (*text == '\n' || (*text == '#' && !in_directive))
      in_directive = *text == '#', directive = NULL, words = 0;
    last = *text, text += length, after_gap = false;
  }
  return hash_bytes(hash, "", 1);
}

uint64_t hash_lines(uint64_t hash, const char *text) {
  if (text_starts_with(text, "\xef\xbb\xbf")) text += 3;
  for (size_t length; *(text += strspn(text, "\r\n")); text += length) {
    length = strcspn(text, "\r\n");
    hash = hash_bytes(hash_bytes(hash, text, length), "", 1);
  }
  return hash;
}
