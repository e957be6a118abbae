/* Expressions on named values, in C's notation or Python's. They are parsed into a tree and
 * evaluated here, so a stranger's file never runs as code. */
#pragma once

#include "core/base/basics.h"

#include <math.h>

/* An expression is in C's notation unless it starts with this. */
#define PYTHON_PREFIX "python:"

/* The text of an expression without that prefix, for messages. */
static inline const char *expression_body(const char *text) {
  const size_t length = strlen(PYTHON_PREFIX);
  return strncmp(text, PYTHON_PREFIX, length) == 0 ? text + length : text;
}

enum value_kind { VALUE_INTEGER, VALUE_BOOLEAN, VALUE_REAL, VALUE_TEXT, VALUE_LIST };

/* Python's integers outgrow 64 bits on the way to a result, as in `2**BITS - 1`. */
typedef __int128 wide_integer __attribute__((aligned(8)));

/* A value owns nothing. A boolean is the integer 0 or 1. */
struct value {
  enum value_kind kind;
  unsigned count; /* of a list's items */
  union {
    wide_integer integer;
    double real;
    const char *text;
    const struct value *items;
  };
};

#define INTEGER_VALUE(number)                                                                      \
  ((struct value){.kind = VALUE_INTEGER, .integer = (wide_integer)(number)})
#define BOOLEAN_VALUE(truth) ((struct value){.kind = VALUE_BOOLEAN, .integer = (truth) ? 1 : 0})
#define REAL_VALUE(number) ((struct value){.kind = VALUE_REAL, .real = (number)})
#define TEXT_VALUE(string) ((struct value){.kind = VALUE_TEXT, .text = (string)})
#define LIST_VALUE(array, length)                                                                  \
  ((struct value){.kind = VALUE_LIST, .count = (unsigned)(length), .items = (array)})

static inline bool fits_64_bits(wide_integer integer) { return integer == (int64_t)integer; }
static inline bool value_is_whole(struct value value) { return value.kind <= VALUE_BOOLEAN; }
static inline bool value_is_number(struct value value) { return value.kind <= VALUE_REAL; }
static inline double value_real(struct value number) {
  if (!value_is_whole(number)) return number.real;
  return fits_64_bits(number.integer) ? (double)(int64_t)number.integer : (double)number.integer;
}

static inline bool value_is_true(struct value value) {
  if (value_is_number(value)) return value_is_whole(value) ? value.integer != 0 : value.real != 0;
  return value.kind == VALUE_TEXT ? *value.text != '\0' : value.count != 0;
}

/* Gives a number as an integer of 64 bits, without its fraction. Any other value is an error. */
latune_status value_integer(struct value value, int64_t *integer);

/* A knob has a list for a `domain`: `min(KNOB)` and `max(KNOB)` range over it, and a bare word that
 * is in it, such as `float`, stands for that text. */
struct variable {
  const char *name;
  struct value value, domain;
};

struct expression;

/* Parses `text` and binds its names to `variables`. A name that matches none exactly may match one
 * alone in another letter case. Commas at the top make a list. The caller frees the result. */
latune_status expression_parse(const char *text, const struct variable *variables,
                               size_t variable_count, struct expression **expression);
void expression_free(struct expression *expression);

/* Whether the result depends on the value of variable number `variable`. */
bool expression_uses(const struct expression *expression, size_t variable);

/* Evaluates with the variables that it was parsed for. The result lasts until the next evaluation.
 * C's integers have 64 bits and wrap. Python's are exact, and one beyond 128 bits is an error. In
 * C, division by zero gives 0, so that `8 % N == 0` needs no guard; in Python it is
 * LATUNE_ERROR_LAUNCH, which costs only the point at which it happens. */
latune_status expression_evaluate(struct expression *expression, const struct variable *variables,
                                  struct value *result);

/* What is known of a number: the least and the most that it can be. */
struct bounds {
  double least, most;
};
#define UNBOUNDED ((struct bounds){-INFINITY, INFINITY})

/* The bounds of a list's items; UNBOUNDED unless all are numbers that a double holds exactly. */
struct bounds bounds_of_list(struct value list);

/* Whether some values of the open variables might make it true. False is certain, and true is not.
 * `open` has each variable's bounds, or NULL for one whose value stands. */
bool expression_may_hold(struct expression *expression, const struct variable *variables,
                         const struct bounds *const *open);

/* Parses and evaluates once, for a number. */
latune_status expression_number(const char *text, const struct variable *variables,
                                size_t variable_count, struct value *number);

/* Gives an expression in Python's notation, without the prefix. With `as_truth` only whether it is
 * 0 has to stay the same. The caller frees the text. */
latune_status expression_in_python(const char *text, const struct variable *variables,
                                   size_t variable_count, bool as_truth, char **python);
