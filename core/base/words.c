#include "core/base/words.h"

#include <stdarg.h>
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

bool words_equal(const struct words *a, const struct words *b) {
  size_t same = 0;
  while (same < MIN(a->count, b->count) && strcmp(a->items[same], b->items[same]) == 0) same++;
  return same == a->count && same == b->count;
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
