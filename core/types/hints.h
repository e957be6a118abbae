/* What a compiler may be told of a user's source beyond its knobs. Hints are stored, so they are
 * numbers and never the text of an option: a database must not be able to instruct a compiler. */
#pragma once

#include "core/base/basics.h"

/* The member that has them among a point's parameters. */
#define HINTS_NAME "compiler_hints"

/* A C compiler has no option for `restricts`, so a source may put this macro on its pointers. */
#define RESTRICT_MACRO "LATUNE_RESTRICT"

enum { HINTS_TEXT_BYTES = 32 };

/* Zero is none. */
struct hints {
  bool restricts;    /* no two pointer parameters reach the same memory */
  uint8_t registers; /* the most that a thread may have */
};

/* The kinds of hint that may be given for some arguments. */
struct hint_kinds {
  bool restricts, registers;
};

static inline bool has_hints(struct hints hints) { return hints.restricts || hints.registers; }

static inline bool hints_equal(struct hints a, struct hints b) {
  return a.restricts == b.restricts && a.registers == b.registers;
}

/* Those of the hints that are of the allowed kinds. */
static inline struct hints hints_within(struct hints hints, struct hint_kinds allowed) {
  return (struct hints){hints.restricts && allowed.restricts,
                        allowed.registers ? hints.registers : 0};
}

static inline bool hints_are_allowed(struct hints hints, struct hint_kinds allowed) {
  return hints_equal(hints, hints_within(hints, allowed));
}

/* Writes and returns a text such as "restrict,maxrregcount=96". */
const char *hints_format(struct hints hints, char text[HINTS_TEXT_BYTES]);

/* Reads that back. Any other text is LATUNE_ERROR_ARGUMENT. */
latune_status hints_parse(const char *text, struct hints *hints);
