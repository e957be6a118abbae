#include "tuner/compile/compilers/c_tokens.h"

#include <ctype.h>

/* Skips white space, and the preprocessor's markers and pragmas. */
static const char *skip_blanks(const char *at) {
  while (isspace((unsigned char)*at) || *at == '#') at += *at == '#' ? strcspn(at, "\n") : 1;
  return at;
}

const char *next_token(const char *at) {
  const char first = *at;
  if (first != '"' && first != '\'') return skip_blanks(at + MAX(identifier_length(at), !!first));
  for (at++; *at && *at != first; at++) at += *at == '\\' && at[1];
  return skip_blanks(at + !!*at);
}

const char *skip_brackets(const char *at) {
  int depth = 0;
  do {
    depth += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    at = next_token(at);
  } while (*at && depth > 0);
  return at;
}

bool is_token(const char *at, const char *word) {
  return identifier_length(at) == strlen(word) && text_starts_with(at, word);
}

const char *find_definition(const char *source, const char *name) {
  for (const char *at = skip_blanks(source); *at;) {
    const char *next = *at == '{' || *at == '(' ? skip_brackets(at) : next_token(at);
    if (is_token(at, name) && *next == '(' && *skip_brackets(next) == '{') return next;
    at = next;
  }
  return NULL;
}

const char *first_parameter(const char *list) {
  const char *first = next_token(list);
  return *first == ')' || (is_token(first, "void") && *next_token(first) == ')') ? NULL : first;
}

const char *parameter_end(const char *start) {
  while (*start && *start != ',' && *start != ')')
    start = *start == '(' || *start == '[' ? skip_brackets(start) : next_token(start);
  return start;
}

const char *next_parameter(const char *start) {
  const char *end = parameter_end(start);
  return *end == ',' ? next_token(end) : NULL;
}
