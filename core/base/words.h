/* Lists of strings. */
#pragma once

#include "core/base/text.h"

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

bool words_equal(const struct words *a, const struct words *b);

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
