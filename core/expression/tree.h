/* The tree that the parser builds and the evaluator walks. For this folder only. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/expression/expression.h"

enum { MAX_LOOP_DEPTH = 16, NO_NODE = -1 };

enum dialect { DIALECT_C, DIALECT_PYTHON };

enum operator_kind {
  OP_OR,
  OP_AND,
  OP_EQUAL, /* the comparisons run from here */
  OP_UNEQUAL,
  OP_LESS,
  OP_AT_MOST,
  OP_GREATER,
  OP_AT_LEAST,
  OP_IN,
  OP_NOT_IN, /* to here */
  OP_BIT_OR,
  OP_BIT_XOR,
  OP_BIT_AND,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_FLOOR_DIVIDE,
  OP_REMAINDER,
  OP_POWER,
  OP_INDEX
};

enum node_kind {
  NODE_CONSTANT,
  NODE_NAME, /* until it is bound, as one of the next two */
  NODE_VARIABLE,
  NODE_LOOP_VARIABLE,
  NODE_NOT,
  NODE_CHAIN,  /* operands of one precedence, each joined to the one before by its `link` */
  NODE_CHOICE, /* a condition, the value if it holds, and the value if not */
  NODE_CALL,
  NODE_LIST,
  NODE_COMPREHENSION, /* the element, and then NODE_FOR clauses and conditions */
  NODE_FOR            /* its child is the list that the variable named by `constant` runs over */
};

struct node {
  enum node_kind kind;
  enum operator_kind link;
  int child, next; /* indices of nodes, or NO_NODE */
  size_t slot;     /* of the variable, loop variable or function */
  struct value constant;
};

struct expression {
  char *text;
  enum dialect dialect;
  struct node *nodes;
  size_t node_count;
  int root;
  struct words texts; /* what the nodes' names and strings point to */
  /* The lists of the latest evaluation, and the work that it may still do. */
  struct value **lists;
  size_t list_count, work_left;
};

/* Builds the tree of `expression->text`, with its names not yet bound. */
latune_status tree_parse(struct expression *expression);

/* Counts work against the limit of an evaluation. */
latune_status tree_spend(struct expression *expression, size_t work);

/* Makes a list that lasts until the next evaluation. */
latune_status tree_new_list(struct expression *expression, size_t count, struct value **items);

/* Evaluates a node that is in no comprehension. The result lasts until the next evaluation. */
latune_status tree_evaluate(struct expression *expression, const struct variable *variables,
                            int node, struct value *result);

/* Applies an operation from OP_BIT_OR to OP_POWER, as the dialect does to two integers. An exponent
 * must not be negative. */
latune_status integers_apply(enum dialect dialect, enum operator_kind operation, wide_integer a,
                             wide_integer b, wide_integer *result);

/* Applies any operation but OP_OR and OP_AND. */
latune_status operator_apply(struct expression *expression, enum operator_kind operation,
                             struct value left, struct value right, struct value *result);

struct builtin_function {
  const char *name;
  unsigned least, most; /* arguments */
  latune_status (*call)(const struct builtin_function *, struct expression *,
                        struct value arguments, struct value *result);
  enum operator_kind operation;
  bool folds; /* it brings its items down to one, two at a time, by the operation */
  double (*real)(double);
};

extern const struct builtin_function builtin_functions[];
extern const size_t builtin_function_count;
