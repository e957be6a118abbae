/* A function's body as a list of instructions. */
#pragma once

#include "advise/ptx/module.h"

enum { MOST_OPERANDS = 8 };

/* What an instruction does with memory. */
enum effect {
  EFFECT_NONE,   /* it computes, branches or waits within its launch */
  EFFECT_LOAD,   /* its results come from memory */
  EFFECT_STORE,  /* at the address in its first operand */
  EFFECT_UPDATE, /* at the address in its second, from which its result comes */
  EFFECT_CALL,
};

/* Its guard is left out, since the analysis takes every instruction to run, in any order. */
struct instruction {
  struct span opcode; /* whole, as in "ld.global.f32" */
  struct span name;   /* up to the first dot */
  enum effect effect;
  struct span operands[MOST_OPERANDS]; /* empty after the last */
  bool is_inline_assembly;
};

/* Zero is the empty list. The caller frees the items. */
struct instructions {
  struct instruction *items;
  size_t count;
};

/* Anything whose effect is not known is LATUNE_ERROR_COMPILE, with a message that names it. */
latune_status instructions_read(const struct ptx_module *module,
                                const struct ptx_function *function, struct instructions *list);

/* Whether the opcode has a qualifier, such as ".global". ".shared::cta" counts as ".shared". */
static inline bool has_qualifier(const struct instruction *instruction, const char *qualifier) {
  return after_word(instruction->opcode, qualifier).start;
}

/* Whether it names a state space that no allocation is in. */
bool is_in_private_space(const struct instruction *instruction);

/* Reads "[base]" or "[base+offset]", and is false for any other operand. */
bool address_read(struct span operand, struct span *base, long long *offset);
