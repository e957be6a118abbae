/* Walking a tree for its value. */
#include "core/expression/tree.h"

/* List items made or visited, in one evaluation. */
enum { MOST_WORK = 1000000 };

struct evaluation {
  struct expression *tree;
  const struct variable *variables;
  struct value loop_values[MAX_LOOP_DEPTH];
};

latune_status tree_spend(struct expression *expression, size_t work) {
  if (work > expression->work_left)
    return FAIL(LATUNE_ERROR_ARGUMENT, "it takes more than the limit of %d steps", MOST_WORK);
  expression->work_left -= work;
  return LATUNE_OK;
}

latune_status tree_new_list(struct expression *expression, size_t count, struct value **items) {
  TRY(tree_spend(expression, MAX(count, 1)));
  TRY(GROW(expression->lists, expression->list_count));
  TRY(NEW(*items, count));
  expression->lists[expression->list_count++] = *items;
  return LATUNE_OK;
}

static latune_status walk(struct evaluation *evaluation, int index, struct value *result);

/* In Python `a < b < c` is `a < b and b < c`, and `and` and `or` give one of their operands. */
static latune_status walk_chain(struct evaluation *evaluation, int first, struct value *result) {
  const struct node *nodes = evaluation->tree->nodes;
  const bool python = evaluation->tree->dialect == DIALECT_PYTHON;
  TRY(walk(evaluation, first, result));
  struct value previous = *result, right;
  for (int i = nodes[first].next; i != NO_NODE; i = nodes[i].next) {
    const enum operator_kind link = nodes[i].link;
    if (link <= OP_AND) {
      if (value_is_true(*result) == (link == OP_AND)) TRY(walk(evaluation, i, result));
      if (!python) *result = BOOLEAN_VALUE(value_is_true(*result));
      continue;
    }
    const bool chained = python && link <= OP_NOT_IN;
    TRY(walk(evaluation, i, &right));
    TRY(operator_apply(evaluation->tree, link, chained ? previous : *result, right, result));
    if (chained && !result->integer) break;
    previous = right;
  }
  return LATUNE_OK;
}

static latune_status walk_list(struct evaluation *evaluation, int first, struct value *result) {
  const struct node *nodes = evaluation->tree->nodes;
  struct value *items;
  size_t count = 0;
  for (int i = first; i != NO_NODE; i = nodes[i].next) count++;
  TRY(tree_new_list(evaluation->tree, count, &items));
  *result = LIST_VALUE(items, count);
  for (int i = first; i != NO_NODE; i = nodes[i].next) TRY(walk(evaluation, i, items++));
  return LATUNE_OK;
}

struct collection {
  struct value *items;
  size_t count;
};

/* Adds `element` to the collection once for each way through the clauses from `clause` on. */
static latune_status collect(struct evaluation *evaluation, int element, int clause,
                             struct collection *collection) {
  struct value value;
  if (clause == NO_NODE) {
    TRY(walk(evaluation, element, &value));
    TRY(GROW(collection->items, collection->count));
    collection->items[collection->count++] = value;
    return LATUNE_OK;
  }
  const struct node *node = &evaluation->tree->nodes[clause];
  TRY(walk(evaluation, node->kind == NODE_FOR ? node->child : clause, &value));
  if (node->kind != NODE_FOR)
    return value_is_true(value) ? collect(evaluation, element, node->next, collection) : LATUNE_OK;
  if (value.kind != VALUE_LIST) return FAIL(LATUNE_ERROR_ARGUMENT, "`for` needs a list");
  for (size_t i = 0; i < value.count; i++) {
    evaluation->loop_values[node->slot] = value.items[i];
    TRY(tree_spend(evaluation->tree, 1 + evaluation->tree->node_count / 16));
    TRY(collect(evaluation, element, node->next, collection));
  }
  return LATUNE_OK;
}

static latune_status walk_comprehension(struct evaluation *evaluation, int element,
                                        struct value *result) {
  latune_status status;
  struct collection collection = {0};
  struct value *items;
  CHECK(collect(evaluation, element, evaluation->tree->nodes[element].next, &collection));
  CHECK(tree_new_list(evaluation->tree, collection.count, &items));
  for (size_t i = 0; i < collection.count; i++) items[i] = collection.items[i];
  *result = LIST_VALUE(items, collection.count);
done:
  free(collection.items);
  return status;
}

static latune_status walk(struct evaluation *evaluation, int index, struct value *result) {
  const struct node *nodes = evaluation->tree->nodes, *node = &nodes[index];
  struct value operand;
  switch (node->kind) {
  case NODE_VARIABLE: *result = evaluation->variables[node->slot].value; return LATUNE_OK;
  case NODE_LOOP_VARIABLE: *result = evaluation->loop_values[node->slot]; return LATUNE_OK;
  case NODE_CHAIN: return walk_chain(evaluation, node->child, result);
  case NODE_LIST: return walk_list(evaluation, node->child, result);
  case NODE_COMPREHENSION: return walk_comprehension(evaluation, node->child, result);
  case NODE_NOT:
    TRY(walk(evaluation, node->child, &operand));
    *result = BOOLEAN_VALUE(!value_is_true(operand));
    return LATUNE_OK;
  case NODE_CHOICE:
    TRY(walk(evaluation, node->child, &operand));
    index = nodes[node->child].next;
    return walk(evaluation, value_is_true(operand) ? index : nodes[index].next, result);
  case NODE_CALL:
    TRY(walk(evaluation, node->child, &operand));
    return builtin_functions[node->slot].call(&builtin_functions[node->slot], evaluation->tree,
                                              operand, result);
  default: *result = node->constant; return LATUNE_OK;
  }
}

latune_status tree_evaluate(struct expression *expression, const struct variable *variables,
                            int node, struct value *result) {
  struct evaluation evaluation; /* not zeroed, since a space's points are tested by the million */
  evaluation.tree = expression, evaluation.variables = variables;
  while (expression->list_count) free(expression->lists[--expression->list_count]);
  expression->work_left = MOST_WORK;
  return walk(&evaluation, node, result);
}

latune_status expression_evaluate(struct expression *expression, const struct variable *variables,
                                  struct value *result) {
  const latune_status status = tree_evaluate(expression, variables, expression->root, result);
  return status == LATUNE_OK
             ? status
             : FAIL(status, "in the expression '%.100s': %s", expression->text, error_message());
}

latune_status expression_number(const char *text, const struct variable *variables,
                                size_t variable_count, struct value *number) {
  struct expression *expression;
  TRY(expression_parse(text, variables, variable_count, &expression));
  const latune_status status = expression_evaluate(expression, variables, number);
  expression_free(expression);
  if (status != LATUNE_OK) return status == LATUNE_ERROR_LAUNCH ? LATUNE_ERROR_ARGUMENT : status;
  return value_is_number(*number) ? LATUNE_OK
                                  : FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a number", text);
}
