/* The memory that a launch can reach, saved before it and after it. */
#pragma once

#include "advise/capture/library/allocations.h"
#include "advise/capture/library/pieces.h"

struct region {
  struct memory_range range;
  const char *symbol, *initial; /* of a variable, as its cubin has them; else NULL */
  bool is_as_loaded, is_pointed_to, holds_addresses;
  size_t first_piece;
};

/* Zero is the empty list. The caller frees `items`. A holding has the pieces of all regions before
 * the launch, and then as many after it. */
struct regions {
  struct region *items;
  size_t count, piece_count;
};

/* Finds or adds the allocation that a word points into or just past. `*index` is the count of the
 * regions if it is no address. Memory that a replay cannot stand in for is a failure. */
latune_status regions_add_allocation(struct regions *regions, CUdeviceptr word, size_t *index);

/* Adds a variable, after the parameters' allocations. */
latune_status regions_add_variable(struct regions *regions, struct region variable);

/* Whether the host may write to any of them. */
bool regions_reach_host(const struct regions *regions);

/* Each may be repeated, for pieces that did not fit. The first also adds the allocations that
 * pointers in the regions lead to. The GPU must be idle. */
latune_status regions_save_before(struct regions *regions, struct holding *holding);
latune_status regions_save_after(struct regions *regions, struct holding *holding);

/* Estimates how many words the launch changed, from one piece of each region. It is 0 only if none.
 */
latune_status regions_count_changes(const struct regions *regions, const struct holding *holding,
                                    size_t *changed_words);

/* Prints them as a JSON array, without the variables that are as the cubin gives them. */
void regions_print(FILE *file, const struct regions *regions, const struct holding *holding);
