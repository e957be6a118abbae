#include "core/problem/likeness.h"

#include "core/base/text.h"
#include "core/expression/element.h"

#include <math.h>

/* A larger integer is a hash, a seed or an address, and no size. */
static const double LARGEST_SIZE = 0x1p40;

/* One argument of a description. A program meets hundreds at a miss, so no JSON tree is made. */
struct described {
  enum { DESCRIBED_ANY_VALUE, DESCRIBED_VALUE, DESCRIBED_BUFFER } kind;
  double size; /* a value's number or NaN; a buffer's bytes */
  enum element_type element;
  const char *text, *rest, *end; /* `rest` follows a buffer's count */
};

static struct described read_argument(const char **at) {
  char name[16] = "", *rest;
  size_t lanes;
  const char *text = *at + 1, *end = text + strcspn(text, "\"");
  struct described argument = {.size = NAN, .text = text, .rest = end, .end = end};
  *at = end + strnlen(end, 2);
  if (text_starts_with(text, "any value")) return argument;
  if (text_starts_with(text, "value")) {
    const char *colon = memchr(text, ':', (size_t)(end - text));
    argument.kind = DESCRIBED_VALUE, argument.size = colon ? fabs(strtod(colon + 1, NULL)) : NAN;
    return argument;
  }
  const double count = (double)strtoull(text + strcspn(text, " \""), &rest, 10);
  rest += *rest == ' ';
  memcpy(name, rest, MIN(strcspn(rest, ",\""), sizeof name - 1));
  if (strcmp(name, "bytes") == 0 || element_parse(name, &argument.element, &lanes) != LATUNE_OK)
    argument.element = ELEMENT_BYTE;
  argument.kind = DESCRIBED_BUFFER, argument.rest = rest;
  argument.size = count * (double)element_bytes(argument.element);
  return argument;
}

static bool is_same_text(const char *a, const char *a_end, const char *b, const char *b_end) {
  return a_end - a == b_end - b && memcmp(a, b, (size_t)(a_end - a)) == 0;
}

static int roundness(double size) {
  return size < LARGEST_SIZE ? __builtin_ctzll((uint64_t)size | 1ULL << 40) : 0;
}

static void add_sizes(double first, double second, bool is_memory, struct likeness *likeness) {
  const double doublings =
      first < LARGEST_SIZE && second < LARGEST_SIZE ? log2(fmax(second, 1) / fmax(first, 1)) : 0;
  likeness->growth = fmax(likeness->growth, doublings);
  likeness->shrinkage = fmax(likeness->shrinkage, -doublings);
  if (first < LARGEST_SIZE) likeness->is_rounder |= roundness(second) > roundness(first);
  if (is_memory) likeness->memory_distance = fmax(likeness->memory_distance, fabs(doublings));
}

/* A value is taken for a flag if it is one byte, or is 0 or 1 on either side. */
static bool is_other_kind(const struct described *a, const struct described *b) {
  if (a->kind == DESCRIBED_BUFFER)
    return a->element != b->element && element_is_real(a->element) && element_is_real(b->element);
  return !is_same_text(a->text, a->end, b->text, b->end) &&
         (text_starts_with(a->text, "value of 1 ") || fmin(a->size, b->size) <= 1);
}

static void add_arguments(const struct described *a, const struct described *b,
                          struct likeness *likeness) {
  likeness->has_same_checks &= a->kind == b->kind && is_same_text(a->rest, a->end, b->rest, b->end);
  if (a->kind == DESCRIBED_ANY_VALUE || b->kind == DESCRIBED_ANY_VALUE) return;
  const double unit = (double)MAX(element_bytes(a->element), element_bytes(b->element));
  add_sizes(a->size / unit, b->size / unit, a->kind == DESCRIBED_BUFFER, likeness);
  likeness->has_same_sizes &= a->kind == DESCRIBED_BUFFER
                                  ? a->size == b->size
                                  : is_same_text(a->text, a->end, b->text, b->end);
  if (is_other_kind(a, b))
    likeness->growth = likeness->memory_distance = INFINITY, likeness->has_same_sizes = false;
}

static double next_extent(const char **at) {
  char *end;
  const double extent = (double)strtoull(*at, &end, 10);
  *at = end + (*end != '\0');
  return extent;
}

static const char *first_argument(const char *description) {
  const char *bracket = strchr(description, '[');
  return bracket ? bracket + 1 : "";
}

/* Arguments that only one of them has, such as symbols, come last and do not count. */
struct likeness likeness_of(struct sized_problem first, struct sized_problem second) {
  struct likeness likeness = {.has_same_sizes = strcmp(first.volume, second.volume) == 0,
                              .has_same_checks = true};
  const char *a = first_argument(first.description), *b = first_argument(second.description);
  while (*first.volume || *second.volume) {
    const double extent = next_extent(&first.volume);
    add_sizes(extent, next_extent(&second.volume), true, &likeness);
  }
  while (*a == '"' && *b == '"') {
    const struct described one = read_argument(&a), other = read_argument(&b);
    add_arguments(&one, &other, &likeness);
  }
  likeness.has_same_checks &= strcmp(a, b) == 0;
  return likeness;
}
