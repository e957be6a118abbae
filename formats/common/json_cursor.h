/* Reading JSON a value at a time, since json-c's objects are ten times the size of their text. The
 * cursor finds where values end, and json-c parses them. */
#pragma once

#include "core/base/basics.h"

#include <json.h>

/* A text that ends early is no error here: the functions stop, and `ended` and `cut` say so. */
struct json_cursor {
  const char *text, *at, *end;
  bool ended;      /* something more was expected at the end of the text */
  const char *cut; /* the start of the value that the text ends in; else NULL */
};

/* Fails unless there is memory to parse, copy and print this much JSON. Call it before json-c,
 * which crashes, drops text or reports bad syntax when an allocation fails. */
latune_status json_check_memory(const char *text, size_t bytes);

/* Moves past white space, and gives the next character; 0 if the text has ended. */
char json_peek(struct json_cursor *cursor);

/* Parses the next value. The caller releases `*value`, which is NULL for null or a cut value. */
latune_status json_take(struct json_cursor *cursor, json_object **value);

/* Moves past the next value, with no promise that all of it is valid. */
latune_status json_skip(struct json_cursor *cursor);

/* Must move the cursor past one value. `name` is the member's, or NULL in an array. */
typedef latune_status json_visitor(void *context, const char *name, struct json_cursor *cursor);

/* Calls `visit` at each value of the object or array that the cursor is at, and moves past it. */
latune_status json_each(struct json_cursor *cursor, json_visitor *visit, void *context);

/* The error for bad syntax at the cursor, which names the line. */
latune_status json_refuse(const struct json_cursor *cursor, const char *why);
