/* What compiling a user's source for one point gives. */
#pragma once

#include "core/base/packet.h"
#include "core/base/source_files.h"
#include "core/base/words.h"
#include "core/device/signature.h"

enum language { LANGUAGE_CUDA, LANGUAGE_C };

/* What is known of a candidate before it runs. Counts that the compiler did not give are 0. */
struct code_facts {
  uint64_t source_hash; /* of the source, and the user's headers and libraries that went into it */
  uint64_t code_hash;
  int registers, spill_bytes, static_shared_bytes;
};

/* A binary owns all that it points to. Zero is a valid one to free. */
struct binary {
  latune_status status; /* of compiling */
  char *log;            /* the error, or the compiler's warnings; may be NULL */
  char *code;           /* a cubin, or a shared library for the CPU device */
  size_t bytes;
  char *entry;          /* the kernel's symbol */
  struct words symbols; /* those of the variables that the problem fills */
  char *unfilled; /* a __constant__ variable that the kernel reads and nothing sets; or NULL */
  struct parameter_type *parameters; /* one for each; none if the compiler did not tell */
  size_t parameter_count;
  struct parameter_type result; /* known only if the function returns a number */
  struct code_facts facts;
  struct source_files headers; /* the user's, by the paths that the compiler had */
  int max_block;               /* by its registers and launch bounds; 0 if there is no such limit */
  unsigned mentions; /* bit i says that what was read has one of the recipe's probe i's names */
  char compiler[48];
  int compiler_major;
  double compile_seconds;
};

/* What binaries that load as the same function have in common. */
uint64_t binary_hash(const struct binary *binary);

/* Writes a binary, or reads one into a zeroed struct, which must then be freed. */
void binary_pack(struct packet *packet, struct binary *binary);
void binary_free(struct binary *binary);
