/* The arguments that a launch is given. */
#pragma once

#include "core/data/arguments.h"
#include "core/device/device.h"
#include "latune/tune.h"

/* The bits of an argument's kind that say how it is compared or whether it may change. */
enum { KIND_MANNERS = ~(LATUNE_INOUT | LATUNE_REACHED) };

static inline unsigned kind_role(unsigned kind) { return kind & LATUNE_INOUT; }

/* Whether an argument has a kind that exists, and the memory that this kind needs. */
static inline bool call_argument_is_valid(const latune_argument *argument) {
  const unsigned kind = argument->kind, manner = kind & (unsigned)KIND_MANNERS;
  const unsigned reals = LATUNE_FLOATS | LATUNE_DOUBLES;
  const unsigned allowed = kind_role(kind) == LATUNE_VALUE
                               ? reals | LATUNE_VARYING
                               : reals | LATUNE_ANY_ORDER | LATUNE_SCRATCH;
  const unsigned choice = manner & ~(unsigned)LATUNE_VARYING;
  return !(manner & ~allowed) && (kind_role(kind) || !(kind & LATUNE_REACHED)) &&
         !(choice & (choice - 1)) && (argument->data || kind == LATUNE_IN) &&
         (argument->bytes || !(kind & LATUNE_OUT));
}

static inline bool call_buffers_overlap(const latune_argument *a, const latune_argument *b) {
  return kind_role(a->kind) && kind_role(b->kind) &&
         (uintptr_t)a->data < (uintptr_t)b->data + b->bytes &&
         (uintptr_t)b->data < (uintptr_t)a->data + a->bytes;
}

/* Arguments for a kernel. It borrows all that it points to. */
struct call {
  struct device *device;
  const char *name;                      /* of the kernel */
  const struct argument_list *described; /* empty, or with as many arguments */
  const latune_argument *arguments;
  size_t count;
  bool is_trial;
  bool trusts_memory; /* in a look-up, a buffer's address may only stand for one */
};

/* Lists what is known of a call's valid arguments, with the types, tolerances and symbols that are
 * described. Addresses in values are zeroed in the list, since they differ from run to run. The
 * caller frees the list, whatever the result. */
latune_status arguments_of_call(const struct call *call, struct argument_list *list);

/* Gives the buffers places in an image. They keep their overlaps and their alignment, and the gaps
 * between them close up. */
void arguments_lay_out_like(struct argument_list *list, const latune_argument *arguments);

/* Gives the described buffers the contents that are not NULL, which must last until they are made.
 */
latune_status arguments_take_contents(struct argument_list *list, const latune_content *contents);

/* Gives arguments that have no type those of the binary's parameters. Outputs among them are still
 * compared bit for bit. */
void arguments_take_types(struct argument_list *list, const struct binary *binary);
