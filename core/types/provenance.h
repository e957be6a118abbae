/* The files that a winner was compiled from. Databases get passed around, so a path has no more in
 * it than it takes to find the file again: it is relative where it can be, and a home folder is ~.
 */
#pragma once

#include "core/base/source_files.h"

/* It owns all that it points to. Zero is a valid one to free. */
struct provenance {
  char *folder; /* in which it was tuned; NULL if its files were not recorded */
  struct source_files files;
};

/* Starts one with no files. `folder` is a whole path. */
latune_status provenance_begin(const char *folder, struct provenance *provenance);

/* A relative path starts at the folder. */
latune_status provenance_add(struct provenance *provenance, const char *path, uint64_t hash);

/* Looks for a file from the working directory, and then from the folder. It gives the file's path,
 * which the caller frees, and its present hash; or NULL if the file is in neither place. */
latune_status provenance_find(const struct provenance *provenance, const struct source_file *file,
                              char **path, uint64_t *hash);

void provenance_free(struct provenance *provenance);
