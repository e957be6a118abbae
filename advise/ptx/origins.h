/* Where the addresses in a function's registers come from. The order of instructions is ignored: a
 * register may hold whatever any of them puts there. One thing is assumed, as in C: adding a number
 * to a pointer keeps it in its allocation. */
#pragma once

#include "advise/ptx/instructions.h"

/* A set of origins. Bit i stands for the function's pointer i, and the last bits for these. */
typedef uint64_t origin_set;

enum { MOST_POINTERS = 60 };
#define FROM_POINTERS ((UINT64_C(1) << MOST_POINTERS) - 1)
#define FROM_VARIABLE (UINT64_C(1) << 60) /* the address of something that has a name */
#define FROM_PRIVATE (UINT64_C(1) << 61)  /* of shared, local or constant memory */
#define FROM_NUMBER (UINT64_C(1) << 62)   /* no known address: a number, or a loaded pointer */
#define FROM_MIXTURE (UINT64_C(1) << 63)  /* made of pointers, in a way that is not followed */

/* A pointer among a kernel's arguments. */
struct ptx_pointer {
  size_t parameter, at; /* it starts at that byte of that parameter */
  size_t allocation;    /* any number, which is equal for pointers that may alias */
  bool is_written;      /* its allocation is, whatever the PTX says */
};

struct ptx_arguments {
  struct ptx_pointer pointers[MOST_POINTERS];
  size_t count;
  bool memory_has_pointers; /* so a loaded number may be made of them, and is no safe index */
};

/* Zero is a valid one to free. */
struct origins {
  struct named_value *values;
  size_t capacity;
};

/* The instructions' text must outlast the origins. Whatever the result, origins_free must follow.
 */
latune_status origins_find(const struct ptx_function *function, const struct instructions *list,
                           const struct ptx_arguments *arguments, struct origins *origins);
void origins_free(struct origins *origins);

/* All that an operand's registers, names and numbers may hold. */
origin_set origins_of(const struct origins *origins, struct span operand);
