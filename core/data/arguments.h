/* What is known of each argument of a launch: from its description, or from a program's call. */
#pragma once

#include "core/base/packet.h"
#include "core/data/tensor_map.h"
#include "core/expression/element.h"
#include "latune/custom.h"

/* The failure that a callback's LATUNE_STOP becomes. */
#define FAIL_STOPPED() FAIL(LATUNE_ERROR_INTERRUPTED, "a callback asked to stop")

enum { MAX_ARGUMENTS = 128 };

enum comparison {
  COMPARE_BITS,
  COMPARE_NUMBERS,   /* each element, within a tolerance */
  COMPARE_ANY_ORDER, /* as a collection of 4-byte words */
  COMPARE_SUM,       /* the sum of the elements: for partial sums, of which each block has one */
  COMPARE_NOTHING
};

/* Where a buffer's data come from. */
struct content {
  enum { CONTENT_NONE, CONTENT_RANDOM, CONTENT_FORMULA, CONTENT_FILE, CONTENT_MEMORY } kind;
  double below;       /* the bound on random values; 0 for the type's usual one */
  char *text;         /* a path, or an expression: for that bound, or in the element's index `i` */
  const void *memory; /* the caller's, for as long as it tunes */
};

/* The numbers that a kernel has to take. */
struct domain {
  bool is_stated;
  double least, most;
};

struct argument {
  unsigned role; /* LATUNE_VALUE, LATUNE_IN, LATUNE_OUT or LATUNE_INOUT */
  enum element_type element;
  size_t lanes; /* the length of a vector type, and else 1; 0 for a struct */
  enum comparison comparison;
  /* If either is a number, an error may be `absolute + relative * |expected|`. If both are NaN, the
   * problem's tolerance holds. */
  double absolute_tolerance, relative_tolerance;
  bool bounds_total;    /* the absolute one is for the sum of the errors */
  struct domain domain; /* if it is not stated, the problem's holds */
  bool guesses_element; /* an output of no known type, which is compared as reals if it looks like
                           them */
  bool is_reached;      /* nobody listed it, but a pointer in another argument leads to it */
  bool may_be_input;    /* it has its role only if the reference writes it */
  bool varies;          /* a value that does not decide which candidates are right */
  char *symbol;         /* a variable of the source that the buffer is copied to; or NULL */
  bool is_programs;     /* it comes from a program's call, and is not made from its description */
  bool is_parameter;    /* false if it only fills that symbol */
  char *expression;     /* a buffer's count, or a value's parts; NULL if a program passed it */
  struct content initial, expected; /* no initial content means zeros */
  struct tensor_map map;

  size_t bytes;
  char *value; /* a value's bytes */
  /* A buffer's places in the image of the problem's data. Buffers that overlap do so there too. */
  size_t offset, expected_offset;
};

/* A pointer within a value or a buffer: its 8 bytes from `at` on get the address of a place in a
 * buffer. */
struct address {
  size_t value, at, buffer, offset; /* `value` and `buffer` are indices of arguments */
};

/* It owns all that it points to, but for contents in memory. Zero is the empty list. */
struct argument_list {
  struct argument *items;
  size_t count;
  struct address *addresses;
  size_t address_count;
};

/* Appends a parameter of which nothing is known yet. */
latune_status arguments_add(struct argument_list *list, struct argument **added);
void arguments_free(struct argument_list *list);

/* Appends a pointer to a list that is no copy. Those of one holder have to follow each other. */
latune_status arguments_add_address(struct argument_list *list, struct address address);

/* Writes a list, or reads one into an empty list. The caller frees what is read or copied, whatever
 * the result. */
void arguments_pack(struct packet *packet, struct argument_list *list);
latune_status arguments_copy(const struct argument_list *from, struct argument_list *to);

/* The sum of the buffers' sizes. */
size_t arguments_bytes(const struct argument_list *list);

static inline bool argument_is_buffer(const struct argument *argument) {
  return argument->role != LATUNE_VALUE;
}

static inline bool argument_is_map(const struct argument *argument) {
  return argument->map.rank != 0;
}

static inline bool arguments_overlap(const struct argument *a, const struct argument *b) {
  return argument_is_buffer(a) && argument_is_buffer(b) && a->offset < b->offset + b->bytes &&
         b->offset < a->offset + a->bytes;
}
