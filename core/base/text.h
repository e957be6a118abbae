/* Reading the words and numbers that people type. */
#pragma once

#include "core/base/basics.h"

#include <ctype.h>
#include <stdio.h>

/* A list of strings that it owns. Zero is the empty list. */
struct words {
  char **items;
  size_t count;
};

/* Append a copy of a word, of the first `length` bytes of one, or of a formatted one. */
latune_status words_add(struct words *words, const char *word);
latune_status words_add_part(struct words *words, const char *start, size_t length);
latune_status words_format(struct words *words, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends copies of all of `others`. */
latune_status words_extend(struct words *words, const struct words *others);

/* The index of `word`, in its own letter case; the list's count if it is not there. */
size_t words_find(const struct words *words, const char *word);

/* Appends the non-empty parts of `text` between `separators`, without their outer white space. */
latune_status words_split(struct words *words, const char *text, const char *separators);

/* The same for one separator, which does not count inside quotes or any kind of brackets. */
latune_status words_split_outside_brackets(struct words *words, const char *text, char separator);

/* The length of `text` up to the first separator that counts in that way. */
size_t length_outside_brackets(const char *text, char separator);

/* Whether the list holds `word`, in any letter case. */
bool words_contain(const struct words *words, const char *word);

/* Joins the words into one string, which the caller frees. */
latune_status words_join(const struct words *words, const char *separator, char **text);

void words_free(struct words *words);

/* A table whose rows each start with `const char *name`. */
struct name_table {
  const void *rows;
  size_t count, row_bytes;
};
#define NAME_TABLE(array) ((struct name_table){array, COUNT_OF(array), sizeof *(array)})

/* Finds the row called `name`, in any letter case. On failure the message calls it a `what`, and
 * suggests the nearest name. */
latune_status name_find(struct name_table table, const char *what, const char *name, size_t *row);

/* Reads all of `text` as a whole number from `least` to `most`. `what` names it in the message. */
latune_status parse_integer(const char *text, const char *what, long long least, long long most,
                            long long *value);

/* Reads all of `text` as a finite number of at least `least`. */
latune_status parse_number(const char *text, const char *what, double least, double *value);

/* Reads a whole number, or FIRST:LAST with perhaps :STEP, which is otherwise `step`. */
struct range {
  long long first, last, step;
};
latune_status parse_range(const char *text, const char *what, long long least, long long most,
                          long long step, struct range *range);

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
