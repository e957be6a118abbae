/* The functions that an expression may call. Each gets its arguments as one list. */
#include "core/expression/tree.h"

#include <limits.h>
#include <math.h>

#define FUNCTION(name)                                                                             \
  static latune_status name(const struct builtin_function *function, struct expression *tree,      \
                            struct value arguments, struct value *result)

static latune_status need(bool condition, const struct builtin_function *function,
                          const char *what) {
  return condition ? LATUNE_OK : FAIL(LATUNE_ERROR_ARGUMENT, "%s needs %s", function->name, what);
}

FUNCTION(extreme) {
  const struct value list =
      arguments.count == 1 && arguments.items->kind == VALUE_LIST ? *arguments.items : arguments;
  struct value better;
  TRY(need(list.count, function, "at least one value"));
  TRY(tree_spend(tree, list.count));
  *result = list.items[0];
  for (size_t i = 1; i < list.count; i++) {
    TRY(operator_apply(tree, function->operation, list.items[i], *result, &better));
    if (better.integer) *result = list.items[i];
  }
  return LATUNE_OK;
}

FUNCTION(fold) {
  const struct value list = *arguments.items;
  const enum operator_kind operation = function->operation;
  TRY(need(list.kind == VALUE_LIST, function, "a list"));
  TRY(tree_spend(tree, list.count));
  *result = INTEGER_VALUE(operation == OP_AND || operation == OP_MULTIPLY);
  for (size_t i = 0; i < list.count; i++)
    if (operation > OP_AND)
      TRY(operator_apply(tree, operation, *result, list.items[i], result));
    else if (value_is_true(list.items[i]) == (operation == OP_OR))
      result->integer = operation == OP_OR;
  return LATUNE_OK;
}

FUNCTION(binary) {
  return operator_apply(tree, function->operation, arguments.items[0], arguments.items[1], result);
}

FUNCTION(ceil_div) {
  (void)function;
  TRY(operator_apply(tree, OP_SUBTRACT, INTEGER_VALUE(0), arguments.items[0], result));
  TRY(operator_apply(tree, OP_FLOOR_DIVIDE, *result, arguments.items[1], result));
  return operator_apply(tree, OP_SUBTRACT, INTEGER_VALUE(0), *result, result);
}

FUNCTION(absolute) {
  *result = *arguments.items;
  TRY(need(value_is_number(*result), function, "a number"));
  return operator_apply(tree, OP_MULTIPLY, *result, INTEGER_VALUE(value_real(*result) < 0 ? -1 : 1),
                        result);
}

FUNCTION(to_real) {
  (void)tree;
  TRY(need(value_is_number(*arguments.items), function, "a number"));
  const double number = value_real(*arguments.items);
  *result = REAL_VALUE(function->real ? function->real(number) : number);
  return LATUNE_OK;
}

FUNCTION(to_integer) {
  *result = *arguments.items;
  if (value_is_whole(*result)) return *result = INTEGER_VALUE(result->integer), LATUNE_OK;
  TRY(to_real(function, tree, arguments, result));
  TRY(need(fabs(result->real) < (tree->dialect == DIALECT_PYTHON ? 0x1p127 : 0x1p63), function,
           "a number that an integer can hold"));
  *result = INTEGER_VALUE(result->real);
  return LATUNE_OK;
}

FUNCTION(as_list) {
  (void)tree;
  *result = *arguments.items;
  return need(result->kind == VALUE_LIST, function, "a list");
}

FUNCTION(length) {
  TRY(as_list(function, tree, arguments, result));
  *result = INTEGER_VALUE(result->count);
  return LATUNE_OK;
}

FUNCTION(range) {
  int64_t bounds[] = {0, 0, 1};
  struct value *items;
  for (size_t i = 0; i < arguments.count && i < COUNT_OF(bounds); i++) {
    const struct value bound = arguments.items[i];
    TRY(need(value_is_whole(bound) && fabs(value_real(bound)) < 0x1p53, function, "integers"));
    bounds[arguments.count == 1 ? 1 : i] = (int64_t)bound.integer;
  }
  TRY(need(bounds[2], function, "a step other than 0"));
  const size_t count = (size_t)fmax(0, ceil((double)(bounds[1] - bounds[0]) / (double)bounds[2]));
  TRY(tree_new_list(tree, count, &items));
  for (size_t i = 0; i < count; i++) items[i] = INTEGER_VALUE(bounds[0] + (int64_t)i * bounds[2]);
  *result = LIST_VALUE(items, count);
  return LATUNE_OK;
}

const struct builtin_function builtin_functions[] = {
    {"min", 1, UINT_MAX, extreme, .operation = OP_LESS, .folds = true},
    {"max", 1, UINT_MAX, extreme, .operation = OP_GREATER, .folds = true},
    {"sum", 1, 1, fold, .operation = OP_ADD, .folds = true},
    {"prod", 1, 1, fold, .operation = OP_MULTIPLY, .folds = true},
    {"all", 1, 1, fold, .operation = OP_AND, .folds = true},
    {"any", 1, 1, fold, .operation = OP_OR, .folds = true},
    {"pow", 2, 2, binary, .operation = OP_POWER},
    {"ceil_div", 2, 2, .call = ceil_div},
    {"abs", 1, 1, .call = absolute},
    {"float", 1, 1, .call = to_real},
    {"sqrt", 1, 1, to_real, .real = sqrt},
    {"log2", 1, 1, to_real, .real = log2},
    {"int", 1, 1, to_integer, .real = trunc},
    {"ceil", 1, 1, to_integer, .real = ceil},
    {"floor", 1, 1, to_integer, .real = floor},
    {"round", 1, 1, to_integer, .real = nearbyint},
    {"list", 1, 1, .call = as_list},
    {"tuple", 1, 1, .call = as_list},
    {"len", 1, 1, .call = length},
    {"range", 1, 3, .call = range},
    {"arange", 1, 3, .call = range}};

const size_t builtin_function_count = COUNT_OF(builtin_functions);
