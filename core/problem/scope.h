/* The names that a problem's expressions may use, with their values at one point. */
#pragma once

#include "core/base/words.h"
#include "core/expression/expression.h"
#include "core/problem/problem.h"

/* The variables are the knobs, in order; then BLOCK_X, BLOCK_Y and BLOCK_Z, which a knob of the
 * same name hides; and then the constants: the extents, and the macros that -D gives a number. */
struct scope {
  struct variable *variables;
  size_t count, knob_count;
  struct words texts; /* what the variables point to */
};

/* Starts at the default's values. A knob's domain is the values to try; the default's follows them
 * if it is another, at index `domain.count`. Whatever the result, scope_close must follow. */
latune_status scope_open(const struct problem *problem, struct scope *scope);
void scope_close(struct scope *scope);

static inline void scope_set(struct scope *scope, size_t knob, size_t index) {
  scope->variables[knob].value = scope->variables[knob].domain.items[index];
}

/* The knobs' present values as a JSON object, for callbacks. The caller frees it. */
latune_status scope_params(const struct scope *scope, char **params);

/* Evaluates an expression that is the same at every point: one with a knob that has several values
 * is an error. */
latune_status scope_constant(const struct scope *scope, const char *text, struct value *number);

/* Replaces the first of `most` numbers by the expression's, if there is one. Each is from `least`
 * to 2^48, or the result is LATUNE_ERROR_LAUNCH. `what` names them in messages. */
latune_status scope_integers(const struct scope *scope, struct expression *expression,
                             const char *what, int64_t least, int64_t *numbers, size_t most);
