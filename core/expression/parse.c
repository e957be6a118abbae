/* From text to a tree. One grammar serves both dialects, with a column of precedences for each. */
#include "core/base/words.h"
#include "core/expression/tree.h"

#include <ctype.h>

enum { MOST_DEPTH = 32, MOST_BYTES = 1 << 16 };
enum { PYTHON_NOT = 3, UNARY = 12 };

/* Longer symbols come before their prefixes. A dialect lacks those whose precedence is 0. */
static const struct binary_operator {
  const char *symbol;
  enum operator_kind operation;
  int precedence[2];
} operators[] = {{"||", OP_OR, {1, 1}},         {"or", OP_OR, {1, 1}},
                 {"&&", OP_AND, {2, 2}},        {"and", OP_AND, {2, 2}},
                 {"==", OP_EQUAL, {6, 4}},      {"!=", OP_UNEQUAL, {6, 4}},
                 {"<<", OP_SHIFT_LEFT, {8, 8}}, {">>", OP_SHIFT_RIGHT, {8, 8}},
                 {"<=", OP_AT_MOST, {7, 4}},    {">=", OP_AT_LEAST, {7, 4}},
                 {"<", OP_LESS, {7, 4}},        {">", OP_GREATER, {7, 4}},
                 {"in", OP_IN, {0, 4}},         {"not", OP_NOT_IN, {0, 4}},
                 {"|", OP_BIT_OR, {3, 5}},      {"^", OP_BIT_XOR, {4, 6}},
                 {"&", OP_BIT_AND, {5, 7}},     {"+", OP_ADD, {9, 9}},
                 {"-", OP_SUBTRACT, {9, 9}},    {"**", OP_POWER, {0, 13}},
                 {"*", OP_MULTIPLY, {10, 10}},  {"//", OP_FLOOR_DIVIDE, {0, 10}},
                 {"/", OP_DIVIDE, {10, 10}},    {"%", OP_REMAINDER, {10, 10}}};

struct parser {
  struct expression *tree;
  const char *at;
  int depth;
};

#define NODE(index) (parser->tree->nodes[index])

static bool is_python(const struct parser *parser) {
  return parser->tree->dialect == DIALECT_PYTHON;
}

static bool accept(struct parser *parser, const char *symbol) {
  const size_t length = strlen(symbol);
  while (isspace((unsigned char)*parser->at)) parser->at++;
  const bool found =
      strncmp(parser->at, symbol, length) == 0 &&
      !(is_identifier_character(*symbol) && is_identifier_character(parser->at[length]));
  if (found) parser->at += length;
  return found;
}

static latune_status unexpected(const struct parser *parser) {
  return *parser->at ? FAIL(LATUNE_ERROR_ARGUMENT, "'%.20s' is not expected there", parser->at)
                     : FAIL(LATUNE_ERROR_ARGUMENT, "it ends too soon");
}

static latune_status expect(struct parser *parser, const char *symbol) {
  return accept(parser, symbol) ? LATUNE_OK : unexpected(parser);
}

static latune_status descend(struct parser *parser) {
  if (++parser->depth <= MOST_DEPTH) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT, "it is nested more than %d deep", MOST_DEPTH);
}

static latune_status add_node(struct parser *parser, enum node_kind kind, int child,
                              struct value constant, int *node) {
  struct expression *tree = parser->tree;
  TRY(GROW(tree->nodes, tree->node_count));
  *node = (int)tree->node_count++;
  NODE(*node) = (struct node){.kind = kind, .child = child, .next = NO_NODE, .constant = constant};
  return LATUNE_OK;
}

static latune_status add_parent(struct parser *parser, enum node_kind kind, int child, int *node) {
  return add_node(parser, kind, child, INTEGER_VALUE(0), node);
}

static latune_status add_text(struct parser *parser, enum node_kind kind, size_t length,
                              int *node) {
  struct words *texts = &parser->tree->texts;
  TRY(words_add_part(texts, parser->at, length));
  parser->at += length;
  return add_node(parser, kind, NO_NODE, TEXT_VALUE(texts->items[texts->count - 1]), node);
}

/* Makes `operand` the sibling after `*last`, and the new last. */
static void join(struct parser *parser, int *last, enum operator_kind link, int operand) {
  NODE(*last).next = operand;
  NODE(operand).link = link;
  *last = operand;
}

static latune_status read_choice(struct parser *parser, int *node);
static latune_status read_binary(struct parser *parser, int least_precedence, int *node);

static latune_status read_whole(const char *at, const char *end, bool hexadecimal,
                                wide_integer *whole) {
  for (at += hexadecimal ? 2 : 0; at < end; at++) {
    const int digit = *at <= '9' ? *at - '0' : tolower((unsigned char)*at) - 'a' + 10;
    TRY(integers_apply(DIALECT_PYTHON, OP_MULTIPLY, *whole, hexadecimal ? 16 : 10, whole));
    TRY(integers_apply(DIALECT_PYTHON, OP_ADD, *whole, digit, whole));
  }
  return LATUNE_OK;
}

static latune_status read_number(struct parser *parser, int *node) {
  char *end;
  const bool hexadecimal = parser->at[0] == '0' && tolower((unsigned char)parser->at[1]) == 'x';
  const double real = strtod(parser->at, &end);
  const size_t length = (size_t)(end - parser->at);
  const bool is_real = strcspn(parser->at, hexadecimal ? ".pP" : ".eE") < length;
  wide_integer whole = 0;
  if (!length) return unexpected(parser);
  if (!is_real && (read_whole(parser->at, end, hexadecimal, &whole) != LATUNE_OK ||
                   !(is_python(parser) || fits_64_bits(whole))))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the number %.30s is too large", parser->at);
  parser->at = end + strspn(end, is_real ? "fF" : "uUlL");
  return add_node(parser, NODE_CONSTANT, NO_NODE, is_real ? REAL_VALUE(real) : INTEGER_VALUE(whole),
                  node);
}

static latune_status read_name(struct parser *parser, enum node_kind kind, int *node) {
  size_t length = 0;
  accept(parser, "");
  /* A counter's name, such as dram__bytes_read.sum, has dots. */
  while (is_identifier_character(parser->at[length]) ||
         (parser->at[length] == '.' && memmem(parser->at, length, "__", 2)))
    length++;
  return length ? add_text(parser, kind, length, node) : unexpected(parser);
}

/* Reads the clauses after `element`, whose first `for` has been read. */
static latune_status read_comprehension(struct parser *parser, int element, int *node) {
  int last = element, clause, list;
  for (bool is_loop = true; is_loop || accept(parser, "if"); is_loop = accept(parser, "for")) {
    if (is_loop) {
      TRY(read_name(parser, NODE_FOR, &clause));
      TRY(expect(parser, "in"));
    }
    TRY(read_binary(parser, 1, is_loop ? &list : &clause));
    if (is_loop) NODE(clause).child = list;
    join(parser, &last, OP_AND, clause);
  }
  return add_parent(parser, NODE_COMPREHENSION, element, node);
}

/* Reads up to `closing`, which is "" for the end of the text. Gives a NODE_LIST or a comprehension,
 * or if `may_be_single` the one item that has no comma after it. */
static latune_status read_items(struct parser *parser, const char *closing, bool may_be_single,
                                int *node) {
  int first = NO_NODE, last = NO_NODE, item;
  while (!(accept(parser, closing) && (*closing || (!*parser->at && first != NO_NODE)))) {
    TRY(read_choice(parser, &item));
    if (first == NO_NODE && *closing && is_python(parser) && accept(parser, "for")) {
      TRY(read_comprehension(parser, item, node));
      return expect(parser, closing);
    }
    if (first == NO_NODE)
      first = last = item;
    else
      join(parser, &last, OP_AND, item);
    if (accept(parser, ",")) continue;
    TRY(expect(parser, closing));
    *node = first;
    if (may_be_single && first == last) return LATUNE_OK;
    break;
  }
  return add_parent(parser, NODE_LIST, first, node);
}

static latune_status read_word(struct parser *parser, int *node) {
  int arguments;
  const char *before = parser->at;
  if ((accept(parser, "math") || accept(parser, "numpy") || accept(parser, "np")) &&
      !accept(parser, "."))
    parser->at = before;
  TRY(read_name(parser, NODE_NAME, node));
  if (!accept(parser, "(")) return LATUNE_OK;
  TRY(read_items(parser, ")", false, &arguments));
  if (NODE(arguments).kind == NODE_COMPREHENSION)
    TRY(add_parent(parser, NODE_LIST, arguments, &arguments));
  NODE(*node).kind = NODE_CALL;
  NODE(*node).child = arguments;
  return LATUNE_OK;
}

static latune_status read_atom(struct parser *parser, int *node) {
  if (accept(parser, "(")) return read_items(parser, ")", true, node);
  if (accept(parser, "[")) return read_items(parser, "]", false, node);
  if (accept(parser, "'") || accept(parser, "\"")) {
    const char quote[] = {parser->at[-1], '\\', '\0'};
    TRY(add_text(parser, NODE_CONSTANT, strcspn(parser->at, quote), node));
    return expect(parser, *quote == '"' ? "\"" : "'");
  }
  const bool is_true = accept(parser, "True") || accept(parser, "true");
  if (is_true || accept(parser, "False") || accept(parser, "false"))
    return add_node(parser, NODE_CONSTANT, NO_NODE, BOOLEAN_VALUE(is_true), node);
  return isdigit((unsigned char)*parser->at) || *parser->at == '.' ? read_number(parser, node)
                                                                   : read_word(parser, node);
}

static latune_status read_indexed(struct parser *parser, int *node) {
  int index;
  TRY(read_atom(parser, node));
  const int first = *node;
  int last = first;
  while (accept(parser, "[")) {
    TRY(read_choice(parser, &index));
    TRY(expect(parser, "]"));
    join(parser, &last, OP_INDEX, index);
  }
  return last == first ? LATUNE_OK : add_parent(parser, NODE_CHAIN, first, node);
}

/* A sign or `~` becomes an operation with a constant: -x is 0 - x, and ~x is -1 ^ x. */
static latune_status read_operand(struct parser *parser, int *node) {
  int operand, constant;
  TRY(descend(parser));
  if (accept(parser, "not") || accept(parser, "!")) {
    TRY(read_binary(parser, parser->at[-1] == '!' ? UNARY : PYTHON_NOT, &operand));
    TRY(add_parent(parser, NODE_NOT, operand, node));
  } else if (accept(parser, "-") || accept(parser, "+") || accept(parser, "~")) {
    const char sign = parser->at[-1];
    TRY(read_binary(parser, UNARY, &operand));
    TRY(add_node(parser, NODE_CONSTANT, NO_NODE, INTEGER_VALUE(sign == '~' ? -1 : 0), &constant));
    TRY(add_parent(parser, NODE_CHAIN, constant, node));
    join(parser, &constant, sign == '~' ? OP_BIT_XOR : sign == '-' ? OP_SUBTRACT : OP_ADD, operand);
  } else {
    TRY(read_indexed(parser, node));
  }
  parser->depth--;
  return LATUNE_OK;
}

static const struct binary_operator *accept_operator(struct parser *parser, int least_precedence) {
  const char *before = parser->at;
  const struct binary_operator *found = operators;
  while (found < operators + COUNT_OF(operators) && !accept(parser, found->symbol)) found++;
  if (found < operators + COUNT_OF(operators) &&
      found->precedence[parser->tree->dialect] >= least_precedence &&
      (found->operation != OP_NOT_IN || accept(parser, "in")))
    return found;
  parser->at = before;
  return NULL;
}

static latune_status read_binary(struct parser *parser, int least_precedence, int *node) {
  int last = NO_NODE, chain_precedence = 0, right;
  TRY(read_operand(parser, node));
  for (const struct binary_operator *found; (found = accept_operator(parser, least_precedence));) {
    const int precedence = found->precedence[parser->tree->dialect];
    const bool from_right = found->operation == OP_POWER;
    if (from_right) TRY(descend(parser));
    TRY(read_binary(parser, from_right ? UNARY : precedence + 1, &right));
    parser->depth -= from_right;
    if (precedence != chain_precedence) {
      last = *node;
      TRY(add_parent(parser, NODE_CHAIN, last, node));
    }
    chain_precedence = precedence;
    join(parser, &last, found->operation, right);
  }
  return LATUNE_OK;
}

/* Reads `condition ? a : b`, or Python's `a if condition else b`. */
static latune_status read_choice(struct parser *parser, int *node) {
  int second, otherwise;
  TRY(read_binary(parser, 1, node));
  const bool python = is_python(parser) && accept(parser, "if");
  if (!python && !accept(parser, "?")) return LATUNE_OK;
  TRY(descend(parser));
  TRY(read_choice(parser, &second));
  TRY(expect(parser, python ? "else" : ":"));
  TRY(read_choice(parser, &otherwise));
  parser->depth--;
  const int condition = python ? second : *node;
  int last = condition;
  join(parser, &last, OP_AND, python ? *node : second);
  join(parser, &last, OP_AND, otherwise);
  return add_parent(parser, NODE_CHOICE, condition, node);
}

latune_status tree_parse(struct expression *expression) {
  struct parser parser = {expression, expression->text, 0};
  if (strlen(expression->text) > MOST_BYTES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "it is longer than the limit of %d bytes", MOST_BYTES);
  TRY(read_items(&parser, "", true, &expression->root));
  return *parser.at ? unexpected(&parser) : LATUNE_OK;
}
