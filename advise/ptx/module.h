/* The functions in a PTX text. */
#pragma once

#include "core/base/text.h"

/* A part of a text that something else owns. */
struct span {
  const char *start;
  size_t length;
};

static inline const char *span_end(struct span span) { return span.start + span.length; }

static inline struct span span_between(const char *start, const char *end) {
  return (struct span){start, (size_t)(end - start)};
}

static inline bool spans_equal(struct span a, struct span b) {
  return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static inline bool span_is(struct span span, const char *text) {
  return spans_equal(span, (struct span){text, strlen(text)});
}

/* Takes the next word off `*rest`: a name, a number, or one of those after a dot, which is part of
 * the word. It is empty if there is none. */
struct span next_word(struct span *rest);

/* What follows the first `word` in `span`; it has no start if the word is not there. */
struct span after_word(struct span span, const char *word);

static inline const char *skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

/* Zero is a valid one to close. */
struct ptx_module {
  const char *text;
  char *bare; /* the same with spaces for its comments and strings; all spans are in this */
};

/* The text must outlast the module. Whatever the result, ptx_close must follow. */
latune_status ptx_open(const char *text, struct ptx_module *module);
void ptx_close(struct ptx_module *module);

/* The text between the outer brackets of its parameters and body, and between those two. */
struct ptx_function {
  struct span parameters, directives, body;
};

/* Finds a definition. `kind` is ".entry" or ".func". */
bool ptx_find_function(const struct ptx_module *module, const char *kind, struct span name,
                       struct ptx_function *function);

/* The place of a parameter in the function's list; false if it has none of that name. */
bool ptx_find_parameter(const struct ptx_function *function, struct span name, size_t *index);
