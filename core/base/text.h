/* Making strings, and looking into them. */
#pragma once

#include "core/base/basics.h"

#include <ctype.h>
#include <stdio.h>

/* Points `*text` at a formatted string that the caller frees; NULL on failure. */
latune_status text_format(char **text, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Replaces `*text`, which may be NULL, by a copy of `value`, which may be NULL too. */
latune_status text_set(char **text, const char *value);

static inline bool is_identifier_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

/* The length of the C identifier that `text` starts with; 0 if there is none. */
size_t identifier_length(const char *text);

/* The first place in `text` where `name` stands as a whole identifier, or NULL. */
const char *identifier_find(const char *text, const char *name);

/* The number of the line, from 1, that has the byte at `at`. */
size_t line_number(const char *text, const char *at);

bool text_starts_with(const char *text, const char *start);
bool text_ends_with(const char *text, const char *end);

/* A string that is built by printing to `file`. It must not move while it is open. */
struct text_builder {
  FILE *file;
  char *text;
  size_t length;
};

latune_status builder_open(struct text_builder *builder);

/* Closes the builder and hands over its text, which the caller frees; NULL on failure. */
latune_status builder_finish(struct text_builder *builder, char **text);
