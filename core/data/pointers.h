/* Following the pointers in a call's values and buffers, so that a copy can cover what they lead
 * to. */
#pragma once

#include "core/data/call.h"

/* All that a call can reach. Zero is a valid one to free. */
struct reach {
  struct argument_list
      list; /* the call's, then the allocations that its pointers lead to, laid out */
  latune_argument arguments[MAX_ARGUMENTS];
  bool host_reaches; /* some of a GPU's memory, so the host may be using it and a copy would not do
                      */
};

/* The call describes every argument. `is_contained` says that a stray pointer could do no harm,
 * since trials run in another process. What cannot be copied is LATUNE_ERROR_CHECK, with the
 * remedy. Whatever the result, the caller frees the list. */
latune_status call_find_reach(const struct call *call, bool is_contained, struct reach *reach);
