/* What an expression can come to while some of its variables are open: interval arithmetic.
 *
 * Doubles hold integers below 2^53 exactly, and their rounding keeps order, so bounds that are
 * worked out in them are sure. Whatever is larger, or may be no number, is UNBOUNDED. */
#include "core/expression/tree.h"

struct estimate {
  struct expression *tree;
  const struct variable *variables;
  const struct bounds *const *open;
};

static struct bounds between(double least, double most) {
  return fabs(least) < 0x1p53 && fabs(most) < 0x1p53 ? (struct bounds){least, most} : UNBOUNDED;
}

static struct bounds exactly(struct value value) {
  return value_is_number(value) ? between(value_real(value), value_real(value)) : UNBOUNDED;
}

static struct bounds either(struct bounds a, struct bounds b) {
  return between(fmin(a.least, b.least), fmax(a.most, b.most));
}

static bool is_bounded(struct bounds bounds) { return isfinite(bounds.least); }
static bool may_be_true(struct bounds bounds) { return bounds.least != 0 || bounds.most != 0; }
static bool must_be_true(struct bounds bounds) { return bounds.least > 0 || bounds.most < 0; }
static struct bounds truth(bool must, bool may) { return (struct bounds){must, may}; }

struct bounds bounds_of_list(struct value list) {
  struct bounds bounds = list.count ? exactly(*list.items) : UNBOUNDED;
  for (size_t i = 1; i < list.count; i++) bounds = either(bounds, exactly(list.items[i]));
  return bounds;
}

static struct bounds negated(struct bounds bounds) {
  return truth(!may_be_true(bounds), !must_be_true(bounds));
}

static struct bounds compared(enum operator_kind operation, struct bounds a, struct bounds b) {
  switch (operation) {
  case OP_LESS: return truth(a.most < b.least, a.least < b.most);
  case OP_AT_MOST: return truth(a.most <= b.least, a.least <= b.most);
  case OP_GREATER: return compared(OP_LESS, b, a);
  case OP_AT_LEAST: return compared(OP_AT_MOST, b, a);
  case OP_EQUAL:
    return truth(a.most <= b.least && b.most <= a.least, a.least <= b.most && b.least <= a.most);
  case OP_UNEQUAL: return negated(compared(OP_EQUAL, a, b));
  default: return truth(false, true);
  }
}

static struct bounds corners(double a, double b, double c, double d) {
  return between(fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d)));
}

/* A quotient is widened to whole numbers, which covers each way of rounding it. */
static struct bounds calculated(enum operator_kind operation, struct bounds a, struct bounds b) {
  if (!is_bounded(a) || !is_bounded(b)) return UNBOUNDED;
  if (operation == OP_ADD) return between(a.least + b.least, a.most + b.most);
  if (operation == OP_SUBTRACT) return between(a.least - b.most, a.most - b.least);
  if (operation == OP_MULTIPLY)
    return corners(a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most);
  if (operation < OP_DIVIDE || operation > OP_REMAINDER || b.least <= 0) return UNBOUNDED;
  if (operation == OP_REMAINDER) return between(a.least < 0 ? -b.most : 0, b.most);
  const struct bounds quotient =
      corners(a.least / b.least, a.least / b.most, a.most / b.least, a.most / b.most);
  return between(floor(quotient.least) - (operation == OP_FLOOR_DIVIDE), ceil(quotient.most));
}

/* In Python `and` and `or` give one of their operands, and in C a truth. */
static struct bounds joined(bool python, enum operator_kind operation, struct bounds a,
                            struct bounds b) {
  if (!python) a = negated(negated(a)), b = negated(negated(b));
  if (!is_bounded(a)) return UNBOUNDED;
  if (operation == OP_AND)
    return must_be_true(a) ? b : may_be_true(a) ? either(truth(false, false), b) : a;
  return must_be_true(a) ? a : may_be_true(a) ? either(a, b) : b;
}

static struct bounds bounds_of(const struct estimate *estimate, int index);

static struct bounds of_chain(const struct estimate *estimate, int first) {
  const struct node *nodes = estimate->tree->nodes;
  const bool python = estimate->tree->dialect == DIALECT_PYTHON;
  struct bounds result = bounds_of(estimate, first), previous = result;
  for (int i = nodes[first].next; i != NO_NODE; i = nodes[i].next) {
    const enum operator_kind link = nodes[i].link;
    const struct bounds right = bounds_of(estimate, i);
    if (link <= OP_AND)
      result = joined(python, link, result, right);
    else if (link > OP_NOT_IN)
      result = calculated(link, result, right);
    else if (python && i != nodes[first].next)
      result = joined(false, OP_AND, result, compared(link, previous, right));
    else
      result = compared(link, result, right);
    previous = right;
  }
  return result;
}

static struct bounds folded(enum operator_kind operation, struct bounds a, struct bounds b) {
  if (operation <= OP_AND) return joined(false, operation, a, b);
  if (operation != OP_LESS && operation != OP_GREATER) return calculated(operation, a, b);
  if (!is_bounded(a) || !is_bounded(b)) return UNBOUNDED;
  double (*const pick)(double, double) = operation == OP_LESS ? fmin : fmax;
  return between(pick(a.least, b.least), pick(a.most, b.most));
}

/* It knows the functions that fold a list whose items are written out. */
static struct bounds of_call(const struct estimate *estimate, const struct node *call) {
  const struct node *nodes = estimate->tree->nodes;
  const struct builtin_function *function = &builtin_functions[call->slot];
  int first = nodes[call->child].child;
  if (!function->folds) return UNBOUNDED;
  if (nodes[first].next == NO_NODE)
    first = nodes[first].kind == NODE_LIST ? nodes[first].child : NO_NODE;
  if (first == NO_NODE) return UNBOUNDED;
  struct bounds result = bounds_of(estimate, first);
  if (function->operation <= OP_AND) result = negated(negated(result));
  for (int i = nodes[first].next; i != NO_NODE; i = nodes[i].next)
    result = folded(function->operation, result, bounds_of(estimate, i));
  return result;
}

static bool is_settled(const struct estimate *estimate, int index) {
  const struct node *nodes = estimate->tree->nodes;
  if (nodes[index].kind == NODE_VARIABLE) return !estimate->open[nodes[index].slot];
  for (int child = nodes[index].child; child != NO_NODE; child = nodes[child].next)
    if (!is_settled(estimate, child)) return false;
  return true;
}

static struct bounds bounds_of(const struct estimate *estimate, int index) {
  const struct node *nodes = estimate->tree->nodes, *node = &nodes[index];
  struct value value;
  if (is_settled(estimate, index))
    return tree_evaluate(estimate->tree, estimate->variables, index, &value) == LATUNE_OK
               ? exactly(value)
               : UNBOUNDED;
  switch (node->kind) {
  case NODE_VARIABLE: return *estimate->open[node->slot];
  case NODE_NOT: return negated(bounds_of(estimate, node->child));
  case NODE_CHAIN: return of_chain(estimate, node->child);
  case NODE_CALL: return of_call(estimate, node);
  case NODE_CHOICE: {
    const struct bounds condition = bounds_of(estimate, node->child);
    const int then = nodes[node->child].next, otherwise = nodes[then].next;
    if (must_be_true(condition) || !may_be_true(condition))
      return bounds_of(estimate, must_be_true(condition) ? then : otherwise);
    return either(bounds_of(estimate, then), bounds_of(estimate, otherwise));
  }
  default: return UNBOUNDED;
  }
}

bool expression_may_hold(struct expression *expression, const struct variable *variables,
                         const struct bounds *const *open) {
  return may_be_true(bounds_of(&(struct estimate){expression, variables, open}, expression->root));
}
