/* A built-in kernel's source with its constants: what a device turns into a function. */
#pragma once

#include "core/base/basics.h"
#include "core/base/embedded.h"
#include "core/base/text.h"

enum { MAX_CONSTANTS = 16, MAX_PROGRAM_FILES = 32 };

/* A kernel lists its constants once, as X(NAME) X(NAME)...; these make an enum and names of that.
 */
#define CONSTANT_INDEX(name) FIXED_##name,
#define CONSTANT_NAME(name) "FIXED_" #name,

/* A kernel on the CPU device: `threads` threads take `chunk` items at a time. */
typedef void cpu_function(const int *fixed, const void *arguments, uint32_t chunk, int threads);

struct program {
  const char *entry;
  const struct embedded_file *library; /* where to find files besides core/portable; may be NULL */
  const char *files[2];                /* embedded files, included in this order; may end early */
  const char *macro;                   /* one more "NAME=text", or NULL */
  const char *const *constant_names;   /* ends with NULL; may be NULL */
  int constants[MAX_CONSTANTS];
  int real_bytes;
  int register_cap; /* 0 for none */
  cpu_function *cpu_entry;
};

/* Lists the program's files and all that they include. Returns how many there are. */
size_t program_files(const struct program *program,
                     const struct embedded_file *files[MAX_PROGRAM_FILES]);

/* Extends `hash` with everything that the compiled code depends on, but the compiler and target.
 * Comments, spacing and the files' paths do not count. */
uint64_t program_hash(uint64_t hash, const struct program *program);

/* Programs to compile together, each once. Zero is the empty set. */
struct program_set {
  struct program *programs;
  uint64_t *hashes;
  size_t count;
};

latune_status program_set_add(struct program_set *set, struct program program);
void program_set_free(struct program_set *set);
