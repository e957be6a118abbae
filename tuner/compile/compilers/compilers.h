/* The compilers of users' source. They run in a worker, whose directory is the recipe's. */
#pragma once

#include "core/base/words.h"
#include "tuner/compile/inputs.h"

/* The lines by which latune asks a compiler for types go under this file name. A compile that fails
 * and mentions it is done again without them, so they never cost a source its binary. */
#define TYPES_MARK "latune_types"

/* One recipe on its way to a binary. Temporary files go in `scratch`, an empty directory. */
struct build {
  struct recipe *recipe;
  struct inputs inputs;
  struct binary binary;
  const char *scratch;
  uint64_t cache_extra; /* for entry_name */
  char *prepared;       /* what the first step hands to the second */
  const char *printed;  /* a file for a command's standard output; NULL for the log */
  bool is_cxx;          /* for the host's compiler, as its first step finds */
};

/* `prepare`, which may be NULL, is the quick part that finds the inputs and `cache_extra`;
 * `compile` follows unless the cache has its result. `link`, which may be NULL, makes the binary of
 * that, and is never cached. A fault of the source is LATUNE_ERROR_COMPILE, with the compiler's
 * output as the binary's log. */
struct compiler_steps {
  latune_status (*prepare)(struct build *build);
  latune_status (*compile)(struct build *build);
  latune_status (*link)(struct build *build);
};

extern const struct compiler_steps c_steps, nvrtc_steps, nvcc_steps;

/* Builds a recipe, or finds it in the cache. Failures go into the binary and never into the cache,
 * since a full disk looks like a fault of the source. `*cache_problem` is NULL unless the cache
 * could not be used; the caller frees it. */
void build_recipe(struct recipe *recipe, struct binary *binary, bool *compiled,
                  char **cache_problem);

/* Runs the build's command, after the recipe's tool, and keeps its output as the binary's log. */
latune_status build_run(struct build *build, const struct words *arguments);

/* Extends `*hash` by what shapes a command's result and does not show in preprocessed source: the
 * compiler's own file, the files that options name, and nvcc's flags from the environment. */
latune_status command_hash_surroundings(const struct recipe *recipe, uint64_t *hash);

/* Whether a compile that ended so may have failed for the lines under TYPES_MARK. */
bool build_blames_types(const struct build *build, latune_status status);

/* Forgets what the commands so far have printed; the second also what they have prepared. */
void build_forget_log(struct build *build);
void build_start_again(struct build *build);

/* Writes the source for a compiler that takes a file: the point's constants, the text under its own
 * name, and `ending`. Gives the path, which the caller frees. */
latune_status build_write_source(const struct build *build, const char *suffix, const char *ending,
                                 char **path);

/* Adds the point's macros to its constants, since nvcc would split an option at its commas. The
 * caller then leaves out the settings that start with -D. */
latune_status move_macros_to_source(struct recipe *recipe);

/* Prints the point's constants, and the text under its own name. */
void print_source(FILE *file, const struct recipe *recipe);

/* The directory of the recipe's file, as a length of its path; 0 if it has none. */
int source_directory_length(const struct recipe *recipe);

/* Reads the output of a C preprocessor: adds the files that it entered to the inputs, except the
 * system's and those under `toolkit`, which may be NULL. Extends `cache_extra` by the rest. */
latune_status build_read_preprocessed(struct build *build, const char *toolkit);
