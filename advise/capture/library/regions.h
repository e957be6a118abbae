/* The device memory that a launch can reach, saved before it and compared after it. */
#pragma once

#include "advise/capture/library/calls.h"
#include "advise/capture/library/store.h"

struct region {
  CUdeviceptr base;
  size_t bytes;
  const char *symbol, *initial; /* of a variable, as its cubin has them; else NULL */
  bool is_as_loaded, holds_addresses;
  size_t before, after; /* places in the data file */
  size_t changed_start, changed_end;
};

/* Zero is the empty list. The caller frees `items`. */
struct regions {
  struct region *items;
  size_t count;
  size_t file_bytes; /* what the data file needs so far */
};

/* Finds or adds the allocation that a word points into or just past. `*index` is the count of the
 * regions if it is no address. Memory that a replay cannot stand in for is a failure. */
latune_status regions_add_allocation(struct regions *regions, CUdeviceptr word, size_t *index);

/* Adds a variable, after all allocations. */
latune_status regions_add_variable(struct regions *regions, struct region variable);

latune_status regions_save_before(struct regions *regions, const struct stored_file *file);

/* Finds what has changed since then, which adds to `file_bytes`; the next function saves it. */
latune_status regions_compare(struct regions *regions, const struct stored_file *file,
                              size_t *changed_words);
latune_status regions_save_after(const struct regions *regions, const struct stored_file *file);

/* Prints them as a JSON array, without the variables that are as the cubin gives them. */
void regions_print(FILE *file, const struct regions *regions);
