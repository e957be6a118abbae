/* What the operators mean. */
#include "core/expression/tree.h"

#include <math.h>

static latune_status mismatch(void) {
  return FAIL(LATUNE_ERROR_ARGUMENT, "an operator has a text, a list or a real that it cannot use");
}

static latune_status divided_by_zero(void) {
  return FAIL(LATUNE_ERROR_LAUNCH, "it divides by zero");
}

latune_status value_integer(struct value value, int64_t *integer) {
  if (value_is_whole(value) ? !fits_64_bits(value.integer)
                            : value.kind != VALUE_REAL || !(fabs(value.real) < 0x1p63))
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a value is not a number that an integer of 64 bits can hold");
  *integer = value_is_whole(value) ? (int64_t)value.integer : (int64_t)value.real;
  return LATUNE_OK;
}

/* An integer may round to a real that it does not equal, and Python tells them apart. */
static double exact_order(wide_integer integer, double real) {
  if ((double)integer != real) return (double)integer - real;
  return real >= 0x1p127 ? -1 : COMPARE(integer, (wide_integer)real);
}

/* Negative, zero or positive; NaN for values that have no order. */
static double order_of(const struct expression *tree, struct value a, struct value b) {
  if (value_is_whole(a) && value_is_whole(b)) return COMPARE(a.integer, b.integer);
  if (!value_is_number(a) || !value_is_number(b))
    return a.kind == VALUE_TEXT && b.kind == VALUE_TEXT ? (double)strcmp(a.text, b.text) : NAN;
  if (tree->dialect == DIALECT_PYTHON && value_is_whole(a) != value_is_whole(b))
    return value_is_whole(a) ? exact_order(a.integer, b.real) : -exact_order(b.integer, a.real);
  return value_real(a) == value_real(b) ? 0 : value_real(a) - value_real(b);
}

static latune_status are_equal(struct expression *tree, struct value a, struct value b,
                               bool *equal) {
  const bool lists = a.kind == VALUE_LIST && b.kind == VALUE_LIST;
  *equal = lists ? a.count == b.count : order_of(tree, a, b) == 0;
  if (lists) TRY(tree_spend(tree, a.count));
  for (size_t i = 0; lists && *equal && i < a.count; i++)
    TRY(are_equal(tree, a.items[i], b.items[i], equal));
  return LATUNE_OK;
}

static latune_status compare(struct expression *tree, enum operator_kind operation, struct value a,
                             struct value b, bool *holds) {
  *holds = false;
  if (operation <= OP_UNEQUAL) {
    TRY(are_equal(tree, a, b, holds));
  } else if (operation >= OP_IN) {
    TRY(b.kind == VALUE_LIST ? tree_spend(tree, b.count) : mismatch());
    for (size_t i = 0; i < b.count && !*holds; i++) TRY(are_equal(tree, a, b.items[i], holds));
  } else {
    const double order = order_of(tree, a, b);
    if (isnan(order) && !(value_is_number(a) && value_is_number(b))) return mismatch();
    *holds = operation == OP_LESS      ? order < 0
             : operation == OP_AT_MOST ? order <= 0
             : operation == OP_GREATER ? order > 0
                                       : order >= 0;
  }
  *holds ^= operation == OP_UNEQUAL || operation == OP_NOT_IN;
  return LATUNE_OK;
}

static double on_reals(enum operator_kind operation, double a, double b) {
  switch (operation) {
  case OP_ADD: return a + b;
  case OP_SUBTRACT: return a - b;
  case OP_MULTIPLY: return a * b;
  case OP_POWER: return pow(a, b);
  case OP_DIVIDE: return b == 0 ? 0 : a / b;
  default: break;
  }
  if (b == 0) return 0;
  const double rest = fmod(a, b), remainder = rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  return operation == OP_REMAINDER ? remainder : round((a - remainder) / b);
}

/* `a + b` joins two lists, and `a * n` repeats one. */
static latune_status on_lists(struct expression *tree, enum operator_kind operation, struct value a,
                              struct value b, struct value *result) {
  const bool joins = operation == OP_ADD && b.kind == VALUE_LIST;
  struct value *items;
  if (operation == OP_INDEX && value_is_whole(b)) {
    if (b.integer < -(int64_t)a.count || b.integer >= a.count)
      return FAIL(LATUNE_ERROR_ARGUMENT, "a list of %u has no item %.0f", a.count, value_real(b));
    *result = a.items[b.integer + (b.integer < 0 ? a.count : 0)];
    return LATUNE_OK;
  }
  if (!joins && !(operation == OP_MULTIPLY && value_is_whole(b))) return mismatch();
  const size_t count =
      joins ? (size_t)a.count + b.count : a.count * (size_t)MIN(MAX(b.integer, 0), INT32_MAX);
  TRY(tree_new_list(tree, count, &items));
  for (size_t i = 0; i < count; i++)
    items[i] = joins && i >= a.count ? b.items[i - a.count] : a.items[i % a.count];
  *result = LIST_VALUE(items, count);
  return LATUNE_OK;
}

latune_status operator_apply(struct expression *expression, enum operator_kind operation,
                             struct value left, struct value right, struct value *result) {
  const bool python = expression->dialect == DIALECT_PYTHON;
  if (operation <= OP_NOT_IN) {
    bool holds;
    TRY(compare(expression, operation, left, right, &holds));
    *result = BOOLEAN_VALUE(holds);
    return LATUNE_OK;
  }
  if (left.kind == VALUE_LIST) return on_lists(expression, operation, left, right, result);
  if (!value_is_number(left) || !value_is_number(right) || operation == OP_INDEX) return mismatch();
  const bool inverts = operation == OP_POWER && value_real(right) < 0;
  if (python &&
      (inverts ? !value_is_true(left)
               : operation >= OP_DIVIDE && operation <= OP_REMAINDER && !value_is_true(right)))
    return divided_by_zero();
  if (value_is_whole(left) && value_is_whole(right) && !(python && operation == OP_DIVIDE) &&
      !inverts) {
    *result = INTEGER_VALUE(0);
    return integers_apply(expression->dialect, operation, left.integer, right.integer,
                          &result->integer);
  }
  if (operation < OP_ADD) return mismatch();
  *result = REAL_VALUE(on_reals(operation, value_real(left), value_real(right)));
  return LATUNE_OK;
}
