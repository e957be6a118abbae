/* Making an expression: parsing it, and binding each name to what it stands for. */
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/expression/tree.h"

#include <strings.h>

struct binder {
  struct expression *tree;
  const struct variable *variables;
  size_t variable_count;
  const char *loop_names[MAX_LOOP_DEPTH];
  size_t loop_depth;
};

static bool is_in_a_domain(const struct binder *binder, const char *name) {
  for (size_t i = 0; i < binder->variable_count; i++) {
    const struct value domain = binder->variables[i].domain;
    for (size_t v = 0; v < domain.count; v++)
      if (domain.items[v].kind == VALUE_TEXT && strcmp(domain.items[v].text, name) == 0)
        return true;
  }
  return false;
}

static latune_status bind_name(const struct binder *binder, struct node *node) {
  const char *name = node->constant.text;
  size_t similar = 0;
  node->kind = NODE_LOOP_VARIABLE;
  for (node->slot = binder->loop_depth; node->slot-- > 0;)
    if (strcmp(binder->loop_names[node->slot], name) == 0) return LATUNE_OK;
  node->kind = NODE_VARIABLE;
  for (node->slot = 0; node->slot < binder->variable_count; node->slot++) {
    if (strcmp(binder->variables[node->slot].name, name) == 0) return LATUNE_OK;
    similar += strcasecmp(binder->variables[node->slot].name, name) == 0;
  }
  if (is_in_a_domain(binder, name)) {
    node->kind = NODE_CONSTANT;
    return LATUNE_OK;
  }
  if (similar > 1)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "'%.100s' could be several knobs; write it in the letter case of one", name);
  return name_find(
      (struct name_table){binder->variables, binder->variable_count, sizeof *binder->variables},
      "knob", name, &node->slot);
}

static latune_status bind(struct binder *binder, int index);

static latune_status bind_comprehension(struct binder *binder, int element) {
  struct node *nodes = binder->tree->nodes;
  const size_t outer_depth = binder->loop_depth;
  size_t clauses = 0;
  for (int clause = nodes[element].next; clause != NO_NODE; clause = nodes[clause].next) {
    if (binder->loop_depth == MAX_LOOP_DEPTH || ++clauses > MAX_LOOP_DEPTH)
      return FAIL(LATUNE_ERROR_ARGUMENT, "its loops are nested more than %d deep", MAX_LOOP_DEPTH);
    TRY(bind(binder, clause));
    if (nodes[clause].kind != NODE_FOR) continue;
    nodes[clause].slot = binder->loop_depth;
    binder->loop_names[binder->loop_depth++] = nodes[clause].constant.text;
  }
  TRY(bind(binder, element));
  binder->loop_depth = outer_depth;
  return LATUNE_OK;
}

static latune_status bind_call(const struct binder *binder, struct node *call) {
  struct node *nodes = binder->tree->nodes;
  unsigned count = 0;
  TRY(name_find(
      (struct name_table){builtin_functions, builtin_function_count, sizeof *builtin_functions},
      "function", call->constant.text, &call->slot));
  const struct builtin_function *function = &builtin_functions[call->slot];
  for (int i = nodes[call->child].child; i != NO_NODE; i = nodes[i].next) count++;
  if (count < function->least || count > function->most)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s does not take %u arguments", function->name, count);
  struct node *only = &nodes[nodes[call->child].child];
  const bool is_extreme = function->operation == OP_LESS || function->operation == OP_GREATER;
  if (is_extreme && count == 1 && only->kind == NODE_VARIABLE &&
      binder->variables[only->slot].domain.count) {
    only->kind = NODE_CONSTANT;
    only->constant = binder->variables[only->slot].domain;
  }
  return LATUNE_OK;
}

static latune_status bind(struct binder *binder, int index) {
  struct node *nodes = binder->tree->nodes, *node = &nodes[index];
  if (node->kind == NODE_NAME) return bind_name(binder, node);
  if (node->kind == NODE_COMPREHENSION) return bind_comprehension(binder, node->child);
  for (int child = node->child; child != NO_NODE; child = nodes[child].next)
    TRY(bind(binder, child));
  return node->kind == NODE_CALL ? bind_call(binder, node) : LATUNE_OK;
}

latune_status expression_parse(const char *text, const struct variable *variables,
                               size_t variable_count, struct expression **expression) {
  latune_status status;
  TRY(NEW(*expression, 1));
  struct binder binder = {*expression, variables, variable_count, {0}, 0};
  if (text_starts_with(text, PYTHON_PREFIX)) {
    (*expression)->dialect = DIALECT_PYTHON;
    text += strlen(PYTHON_PREFIX);
  }
  CHECK(ALLOCATED((*expression)->text = strdup(text)));
  CHECK(tree_parse(*expression));
  CHECK(bind(&binder, (*expression)->root));
  return LATUNE_OK;
done:
  expression_free(*expression);
  *expression = NULL;
  return FAIL(status, "in the expression '%.100s': %s", text, error_message());
}

void expression_free(struct expression *expression) {
  if (!expression) return;
  while (expression->list_count) free(expression->lists[--expression->list_count]);
  free(expression->lists);
  words_free(&expression->texts);
  free(expression->nodes);
  free(expression->text);
  free(expression);
}

bool expression_uses(const struct expression *expression, size_t variable) {
  for (size_t i = 0; expression && i < expression->node_count; i++)
    if (expression->nodes[i].kind == NODE_VARIABLE && expression->nodes[i].slot == variable)
      return true;
  return false;
}
