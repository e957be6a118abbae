/* The files that a compiler read or looked for, and the cache of binaries that rests on them. */
#pragma once

#include "core/device/binary.h"
#include "tuner/compile/recipe.h"

/* Zero is the empty list. */
struct inputs {
  struct words paths;
  uint64_t *hashes; /* of each file's bytes; 0 if it was not there */
  uint64_t source_hash;
  unsigned mentions;
};

/* Starts the list with the recipe's own text and options. */
void inputs_begin(const struct recipe *recipe, struct inputs *inputs);

/* Adds a file as it is now, unless it is listed. A relative path starts at the recipe's directory.
 */
latune_status inputs_add(const struct recipe *recipe, const char *path, struct inputs *inputs);
void inputs_free(struct inputs *inputs);

/* Extends `hash` by a source's lines, so that line ends, empty lines and a byte-order mark do not
 * count. */
uint64_t hash_lines(uint64_t hash, const char *text);

/* The name under which a recipe's binary is cached. `extra` tells compilers and inputs apart where
 * the recipe does not. */
enum { ENTRY_NAME_BYTES = 48 };
latune_status entry_name(struct recipe *recipe, uint64_t extra, char name[ENTRY_NAME_BYTES]);

/* Reads a cached binary, if all of its inputs are as they were. A damaged entry is an error. */
latune_status entry_read(const char *name, const struct recipe *recipe, struct binary *binary,
                         bool *found);
latune_status entry_write(const char *name, struct inputs *inputs, struct binary *binary);
