/* Reading the names and numbers that people type. */
#pragma once

#include "core/base/basics.h"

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
