#include "core/base/text.h"

#include <stdarg.h>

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
