/* The files that a compiler read or looked for. */
#pragma once

#include "core/base/words.h"
#include "tuner/compile/recipe.h"

/* Zero is the empty list. */
struct inputs {
  struct words paths;
  uint64_t *hashes;          /* of each file's bytes; 0 if it was not there */
  struct source_files found; /* those that were there */
  uint64_t source_hash;
  unsigned mentions;
};

/* Starts the list with the recipe's own text and options. */
void inputs_begin(const struct recipe *recipe, struct inputs *inputs);

/* Adds a file as it is now, unless it is listed. A relative path starts at the recipe's directory.
 */
latune_status inputs_add(const struct recipe *recipe, const char *path, struct inputs *inputs);

/* Whether each file is still as it was, or still absent. */
latune_status inputs_check(const struct recipe *recipe, const struct inputs *inputs,
                           bool *unchanged);

void inputs_free(struct inputs *inputs);
