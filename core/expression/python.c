/* Writing an expression in Python's notation, with the meaning that it has in C's. */
#include "core/base/words.h"
#include "core/expression/tree.h"

enum { MOST_BYTES = 1 << 16 };

static const char *const symbols[] = {
    [OP_OR] = "or",          [OP_AND] = "and",    [OP_EQUAL] = "==",   [OP_UNEQUAL] = "!=",
    [OP_LESS] = "<",         [OP_AT_MOST] = "<=", [OP_GREATER] = ">",  [OP_AT_LEAST] = ">=",
    [OP_BIT_OR] = "|",       [OP_BIT_XOR] = "^",  [OP_BIT_AND] = "&",  [OP_SHIFT_LEFT] = "<<",
    [OP_SHIFT_RIGHT] = ">>", [OP_ADD] = "+",      [OP_SUBTRACT] = "-", [OP_MULTIPLY] = "*"};

struct writer {
  const struct expression *tree;
  const struct variable *variables;
  struct words texts; /* of every phrase so far */
};

/* A part of the result, with what its values may be. Division is where the notations differ. */
struct phrase {
  const char *text;
  bool is_compound;
  bool real, negative, zero;
  bool
      is_operand; /* it is `a and b` or `a or b`, which in Python is one of those, and not 0 or 1 */
};

#define SET_TEXT(phrase, ...)                                                                      \
  do {                                                                                             \
    TRY(words_format(&writer->texts, __VA_ARGS__));                                                \
    (phrase)->text = writer->texts.items[writer->texts.count - 1];                                 \
    if (strlen((phrase)->text) > MOST_BYTES) return FAIL(LATUNE_ERROR_ARGUMENT, "it is too long"); \
  } while (0)

static latune_status write_node(struct writer *writer, int index, struct phrase *phrase);

/* A phrase in brackets if it needs them, and as 0 or 1 unless only its truth counts. */
static latune_status enclose(struct writer *writer, bool as_truth, struct phrase *phrase) {
  if (phrase->is_operand && !as_truth)
    SET_TEXT(phrase, "(1 if %s else 0)", phrase->text);
  else if (phrase->is_compound)
    SET_TEXT(phrase, "(%s)", phrase->text);
  phrase->is_compound = phrase->is_operand = false;
  return LATUNE_OK;
}

static void note_value(struct value value, struct phrase *phrase) {
  if (!value_is_number(value)) return;
  phrase->real |= value.kind == VALUE_REAL;
  phrase->negative |= value_real(value) < 0;
  phrase->zero |= value_real(value) == 0;
}

static latune_status write_constant(struct writer *writer, struct value value,
                                    struct phrase *phrase) {
  note_value(value, phrase);
  if (value.kind == VALUE_TEXT)
    SET_TEXT(phrase, strchr(value.text, '\'') ? "\"%s\"" : "'%s'", value.text);
  else if (value.kind == VALUE_REAL)
    SET_TEXT(phrase, value.real == floor(value.real) ? "%.1f" : "%.17g", value.real);
  else
    SET_TEXT(phrase, "%lld", (long long)value.integer);
  return LATUNE_OK;
}

static bool names_axis(const char *name, const char *stem) {
  return text_starts_with(name, stem) && strlen(name) == strlen(stem) + 1 &&
         strchr("XYZ", name[strlen(stem)]);
}

/* A constant that is no knob is written as its value, since other tuners do not know its name. */
static latune_status write_variable(struct writer *writer, const struct variable *variable,
                                    struct phrase *phrase) {
  const bool is_knob = variable->domain.kind == VALUE_LIST;
  for (size_t i = 0; is_knob && i < variable->domain.count; i++)
    note_value(variable->domain.items[i], phrase);
  note_value(variable->value, phrase);
  if (!is_knob && names_axis(variable->name, "SIZE_"))
    SET_TEXT(phrase, "ProblemSize[%d]", variable->name[5] - 'X');
  else if (!is_knob && value_is_whole(variable->value) && !names_axis(variable->name, "BLOCK_"))
    return write_constant(writer, variable->value, phrase);
  else
    phrase->text = variable->name;
  return LATUNE_OK;
}

/* C rounds a quotient towards zero, and latune's C gives 0 for a division by zero. */
static latune_status write_division(struct writer *writer, bool remainder, struct phrase *left,
                                    const struct phrase *right) {
  const char *a = left->text, *b = right->text;
  if (!remainder && (left->real || right->real))
    SET_TEXT(left, "%s / %s", a, b);
  else if (!left->negative && !right->negative)
    SET_TEXT(left, "%s %s %s", a, remainder ? "%" : "//", b);
  else if (remainder)
    SET_TEXT(left, "%s - int(%s / %s) * %s", a, a, b, b);
  else
    SET_TEXT(left, "int(%s / %s)", a, b);
  if (right->zero) SET_TEXT(left, "%s if %s else 0", left->text, b);
  return LATUNE_OK;
}

static latune_status write_chain(struct writer *writer, int index, struct phrase *left) {
  const struct node *nodes = writer->tree->nodes;
  TRY(write_node(writer, index, left));
  for (int next = nodes[index].next; next != NO_NODE; next = nodes[next].next) {
    const enum operator_kind link = nodes[next].link;
    const bool repeats =
        next != nodes[index].next && (link <= OP_AND || link == OP_ADD || link == OP_SUBTRACT);
    struct phrase right;
    TRY(write_node(writer, next, &right));
    if (!repeats) TRY(enclose(writer, link <= OP_AND, left));
    TRY(enclose(writer, link <= OP_AND, &right));
    if (link == OP_DIVIDE || link == OP_REMAINDER)
      TRY(write_division(writer, link == OP_REMAINDER, left, &right));
    else if (link == OP_INDEX)
      SET_TEXT(left, "%s[%s]", left->text, right.text);
    else
      SET_TEXT(left, "%s %s %s", left->text, symbols[link], right.text);
    left->real = link > OP_NOT_IN && (left->real || right.real);
    left->negative = link > OP_NOT_IN && (left->negative || right.negative || link == OP_SUBTRACT);
    left->zero = link != OP_MULTIPLY || left->zero || right.zero;
    left->is_compound = true, left->is_operand = link <= OP_AND;
  }
  return LATUNE_OK;
}

/* Writes the children, of which `parts` gets the first three, and joins them all by commas. */
static latune_status write_children(struct writer *writer, const struct node *node,
                                    struct phrase parts[3], struct phrase *joined) {
  size_t count = 0;
  for (int child = node->child; child != NO_NODE;
       child = writer->tree->nodes[child].next, count++) {
    struct phrase part;
    TRY(write_node(writer, child, &part));
    TRY(enclose(writer, !count && (node->kind == NODE_NOT || node->kind == NODE_CHOICE), &part));
    SET_TEXT(joined, "%s%s%s", joined->text, count ? ", " : "", part.text);
    joined->real |= part.real && (count || node->kind != NODE_CHOICE);
    joined->negative |= part.negative;
    if (count < 3) parts[count] = part;
  }
  joined->zero = true;
  return LATUNE_OK;
}

static latune_status write_node(struct writer *writer, int index, struct phrase *phrase) {
  const struct node *node = &writer->tree->nodes[index];
  struct phrase parts[3] = {{.text = ""}, {.text = ""}, {.text = ""}};
  *phrase = (struct phrase){.text = ""};
  const bool is_domain = node->constant.kind == VALUE_LIST; /* of a knob, inside min or max */
  if (node->kind == NODE_CONSTANT && !is_domain)
    return write_constant(writer, node->constant, phrase);
  if (node->kind == NODE_VARIABLE || is_domain)
    return write_variable(writer, &writer->variables[node->slot], phrase);
  if (node->kind == NODE_CHAIN) return write_chain(writer, node->child, phrase);
  TRY(write_children(writer, node->kind == NODE_CALL ? &writer->tree->nodes[node->child] : node,
                     parts, phrase));
  const struct builtin_function *function =
      node->kind == NODE_CALL ? &builtin_functions[node->slot] : NULL;
  const bool divides = function && strcmp(function->name, "ceil_div") == 0;
  if (node->kind == NODE_NOT) SET_TEXT(phrase, "not %s", parts[0].text);
  if (node->kind == NODE_CHOICE)
    SET_TEXT(phrase, "%s if %s else %s", parts[1].text, parts[0].text, parts[2].text);
  if (node->kind == NODE_LIST) SET_TEXT(phrase, "[%s]", phrase->text);
  if (divides) SET_TEXT(phrase, "-(-%s // %s)", parts[0].text, parts[1].text);
  if (divides && parts[1].zero) SET_TEXT(phrase, "%s if %s else 0", phrase->text, parts[1].text);
  if (function && !divides) SET_TEXT(phrase, "%s(%s)", function->name, phrase->text);
  if (node->kind == NODE_NOT) phrase->real = false;
  if (function && (function->real || strcmp(function->name, "float") == 0))
    phrase->real = !function->real || function->real == sqrt || function->real == log2;
  phrase->is_compound = divides || node->kind == NODE_NOT || node->kind == NODE_CHOICE;
  return LATUNE_OK;
}

latune_status expression_in_python(const char *text, const struct variable *variables,
                                   size_t variable_count, bool as_truth, char **python) {
  latune_status status;
  struct expression *tree;
  struct phrase phrase;
  if (expression_body(text) != text) return text_format(python, "%s", expression_body(text));
  TRY(expression_parse(text, variables, variable_count, &tree));
  struct writer writer = {tree, variables, {0}};
  CHECK(write_node(&writer, tree->root, &phrase));
  if (phrase.is_operand && !as_truth) CHECK(enclose(&writer, false, &phrase));
  CHECK(text_format(python, "%s", phrase.text));
done:
  words_free(&writer.texts);
  expression_free(tree);
  return status;
}
