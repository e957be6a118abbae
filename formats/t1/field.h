/* A place in a problem file, with its name for messages. For this folder only. */
#pragma once

#include "core/base/log.h"
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/problem/problem.h"

#include <json.h>

/* `value` is NULL if the field is absent or null. */
struct t1_field {
  json_object *value;
  char name[128];
};

/* What the parts of the reader share. */
struct t1_reader {
  const char *path;
  const struct logger *logger;
  struct problem *problem;
  struct words unused,
      unknown; /* the names of fields that were passed over: idle ones, and others */
};

/* A member's name may be in any letter case. */
struct t1_field field_member(struct t1_field object, const char *name);
struct t1_field field_item(struct t1_field list, size_t index);

/* The items in a list. A lone value counts as a list of one, and field_item gives it. */
size_t field_length(struct t1_field list);

#define FIELD_FAIL(field, format, ...)                                                             \
  FAIL(LATUNE_ERROR_FILE, "%s " format, (field).name, __VA_ARGS__)

/* Puts the field's name before the message of a failure. */
latune_status field_blame(struct t1_field field, latune_status status);

/* Fails unless the field is an object, or is absent and not `required`. The lists have names with
 * spaces between. A member that is among the `idle` ones is noted as unused. One that is not
 * `known` either is refused if `strict`, and else noted as unknown. */
struct members {
  const char *known, *idle;
  bool required, strict;
};
latune_status field_check_object(struct t1_reader *reader, struct t1_field object,
                                 struct members members);

/* Reads a string, or a number as its digits. `*text` is NULL if the field is absent and not
 * `required`, and else lasts as long as the file's JSON. */
latune_status field_text(struct t1_field field, bool required, const char **text);

/* These leave the result as it is if the field is absent. */
latune_status field_number(struct t1_field field, double least, double *number);
latune_status field_flag(struct t1_field field, bool *flag);
latune_status field_choice(struct t1_field field, struct name_table choices, size_t *row);

/* Reads a Python expression in the problem's knobs, and checks that it parses. `*expression` starts
 * with PYTHON_PREFIX and is the caller's to free; it is NULL if the field is absent or empty. */
latune_status field_expression(const struct t1_reader *reader, struct t1_field field,
                               char **expression);

/* Finds a file that the problem file names: beside it, in the working directory, or in the folder
 * above it. One that is in none of them is taken to be beside it. The caller frees `*found`. */
latune_status t1_find_file(const struct t1_reader *reader, const char *name, char **found);
