#include "core/expression.h"

#include "core/text.h"

#include <ctype.h>

enum { MOST_DEPTH = 32 };

struct parser {
  const char *at;
  const struct variable *variables;
  size_t variable_count;
  int depth;
};

/* Longer symbols come before their prefixes. */
static const struct {
  const char *symbol;
  int precedence;
  char code;
} operators[] = {{"||", 1, 'o'}, {"&&", 2, 'a'}, {"==", 4, '='}, {"!=", 4, '!'},
                 {"<<", 6, 'L'}, {">>", 6, 'R'}, {"<=", 5, 'l'}, {">=", 5, 'g'},
                 {"&", 3, '&'},  {"<", 5, '<'},  {">", 5, '>'},  {"+", 7, '+'},
                 {"-", 7, '-'},  {"*", 8, '*'},  {"/", 8, '/'},  {"%", 8, '%'}};

static int64_t apply(char code, int64_t a, int64_t b) {
  switch (code) {
  case 'o': return a || b;
  case 'a': return a && b;
  case '=': return a == b;
  case '!': return a != b;
  case 'L': return (int64_t)((uint64_t)a << (b & 63));
  case 'R': return a >> (b & 63);
  case 'l': return a <= b;
  case 'g': return a >= b;
  case '&': return a & b;
  case '<': return a < b;
  case '>': return a > b;
  case '+': return (int64_t)((uint64_t)a + (uint64_t)b);
  case '-': return (int64_t)((uint64_t)a - (uint64_t)b);
  case '*': return (int64_t)((uint64_t)a * (uint64_t)b);
  default: return b == 0 || (b == -1 && a == INT64_MIN) ? 0 : code == '/' ? a / b : a % b;
  }
}

static bool accept(struct parser *parser, const char *symbol) {
  while (isspace((unsigned char)*parser->at)) parser->at++;
  const bool found = strncmp(parser->at, symbol, strlen(symbol)) == 0;
  if (found) parser->at += strlen(symbol);
  return found;
}

static latune_status unexpected(const struct parser *parser) {
  return *parser->at ? FAIL(LATUNE_ERROR_ARGUMENT, "'%.20s' is not expected there", parser->at)
                     : FAIL(LATUNE_ERROR_ARGUMENT, "it ends too soon");
}

static latune_status read_word(struct parser *parser, int64_t *value) {
  char word[80];
  size_t length = 0, row;
  while (isalnum((unsigned char)parser->at[length]) || parser->at[length] == '_') length++;
  if (!length) return unexpected(parser);
  snprintf(word, sizeof word, "%.*s", (int)MIN(length, sizeof word), parser->at);
  parser->at += length;
  if (isdigit((unsigned char)*word)) {
    long long number;
    TRY(parse_integer(word, "the number", 0, INT64_MAX, &number));
    *value = number;
    return LATUNE_OK;
  }
  TRY(name_find(
      (struct name_table){parser->variables, parser->variable_count, sizeof *parser->variables},
      "knob", word, &row));
  *value = parser->variables[row].value;
  return LATUNE_OK;
}

static latune_status read_binary(struct parser *parser, int least_precedence, int64_t *value);

static latune_status read_operand(struct parser *parser, int64_t *value) {
  *value = 0;
  if (++parser->depth > MOST_DEPTH)
    return FAIL(LATUNE_ERROR_ARGUMENT, "it is nested more than %d deep", MOST_DEPTH);
  if (accept(parser, "(")) {
    TRY(read_binary(parser, 1, value));
    if (!accept(parser, ")")) return unexpected(parser);
  } else if (accept(parser, "!") || accept(parser, "-")) {
    const char code = parser->at[-1] == '!' ? '=' : '-';
    TRY(read_operand(parser, value));
    *value = apply(code, 0, *value);
  } else {
    TRY(read_word(parser, value));
  }
  parser->depth--;
  return LATUNE_OK;
}

static latune_status read_binary(struct parser *parser, int least_precedence, int64_t *value) {
  TRY(read_operand(parser, value));
  for (;;) {
    const char *before = parser->at;
    size_t i = 0;
    int64_t right = 0;
    while (i < COUNT_OF(operators) && !accept(parser, operators[i].symbol)) i++;
    if (i == COUNT_OF(operators) || operators[i].precedence < least_precedence) {
      parser->at = before;
      return LATUNE_OK;
    }
    TRY(read_binary(parser, operators[i].precedence + 1, &right));
    *value = apply(operators[i].code, *value, right);
  }
}

latune_status expression_evaluate(const char *text, const struct variable *variables,
                                  size_t variable_count, int64_t *results, size_t most,
                                  size_t *count) {
  latune_status status;
  struct parser parser = {text, variables, variable_count, 0};
  *count = 0;
  do CHECK(read_binary(&parser, 1, &results[(*count)++]));
  while (*count < most && accept(&parser, ","));
  accept(&parser, "");
  if (*parser.at) CHECK(unexpected(&parser));
done:
  return status == LATUNE_OK
             ? status
             : FAIL(status, "in the expression '%.100s': %s", text, error_message());
}
