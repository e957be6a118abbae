/* The containers in which nvcc puts a source file's cubins and PTX. The toolkit has no library that
 * reads them, and its cuobjdump is often not installed. */
#pragma once

#include "advise/ptx/module.h"

/* It points into its container. */
struct fatbin_entry {
  bool is_ptx;
  unsigned architecture; /* 90 for sm_90 */
  bool is_specific;      /* to that architecture, as sm_90a is */
  struct span options;   /* that ptxas was given */
  struct span payload;
  uint64_t flags, bytes; /* the latter when unpacked */
};

/* Takes the next container off `*rest`, and gives its entries. False if there is none. */
bool fatbin_next(struct span *rest, struct span *entries);

/* Takes the next entry off those. False after the last, and at a damaged one. */
bool fatbin_next_entry(struct span *entries, struct fatbin_entry *entry);

/* Gives an entry's `bytes` and a zero after them, which the caller frees. It loads the library that
 * compressed them, and is LATUNE_ERROR_UNAVAILABLE without that. */
latune_status fatbin_unpack(const struct fatbin_entry *entry, char **content);
