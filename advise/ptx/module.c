#include "advise/ptx/module.h"

static bool is_word_character(char c) { return is_identifier_character(c) || c == '$' || c == '%'; }

struct span next_word(struct span *rest) {
  const char *at = rest->start, *end = span_end(*rest);
  while (at < end && !is_word_character(*at) && *at != '.') at++;
  const char *start = at;
  for (at += at < end; at < end && is_word_character(*at);) at++;
  *rest = span_between(at, end);
  return span_between(start, at);
}

struct span after_word(struct span span, const char *word) {
  while (span.length)
    if (span_is(next_word(&span), word)) return span;
  return (struct span){0};
}

/* The length of the comment or string that starts there; 0 if none does. */
static size_t aside_length(const char *at) {
  if (at[0] == '/' && at[1] == '/') return strcspn(at, "\n");
  if (at[0] == '/' && at[1] == '*') {
    const char *end = strstr(at + 2, "*/");
    return end ? (size_t)(end + 2 - at) : strlen(at);
  }
  if (at[0] != '"') return 0;
  const size_t inner = strcspn(at + 1, "\"\n");
  return 1 + inner + (at[1 + inner] == '"');
}

latune_status ptx_open(const char *text, struct ptx_module *module) {
  *module = (struct ptx_module){.text = text};
  TRY(text_set(&module->bare, text));
  for (char *at = module->bare; (at = strpbrk(at, "/\"")); at++) memset(at, ' ', aside_length(at));
  return LATUNE_OK;
}

void ptx_close(struct ptx_module *module) {
  free(module->bare);
  *module = (struct ptx_module){0};
}

/* Moves past the brackets that open at `*at`, if any do and they close, and gives what they hold.
 */
static struct span take_brackets(const char **at, const char pair[2]) {
  const char *start = skip_space(*at), *end = start;
  if (*start != pair[0]) return (struct span){0};
  for (int depth = 0; *end && (depth += (*end == pair[0]) - (*end == pair[1]));) end++;
  if (!*end) return (struct span){0};
  *at = end + 1;
  return span_between(start + 1, end);
}

bool ptx_find_function(const struct ptx_module *module, const char *kind, struct span name,
                       struct ptx_function *function) {
  for (const char *at = module->bare; (at = strstr(at, kind));) {
    if (is_word_character(*(at += strlen(kind)))) continue;
    take_brackets(&at, "()"); /* what it returns */
    at = skip_space(at);
    if (strncmp(at, name.start, name.length) != 0 || is_word_character(at[name.length])) continue;
    at += name.length;
    function->parameters = take_brackets(&at, "()");
    function->directives = (struct span){at, strcspn(at, "{;")};
    at = span_end(function->directives);
    function->body = take_brackets(&at, "{}");
    if (function->body.start) return true;
  }
  return false;
}

bool ptx_find_parameter(const struct ptx_function *function, struct span name, size_t *index) {
  size_t count = 0;
  if (!name.length || *name.start == '.' || isdigit((unsigned char)*name.start)) return false;
  for (struct span rest = function->parameters; rest.length;) {
    const struct span word = next_word(&rest);
    count += span_is(word, ".param") || span_is(word, ".reg");
    if (count && spans_equal(word, name)) return *index = count - 1, true;
  }
  return false;
}
