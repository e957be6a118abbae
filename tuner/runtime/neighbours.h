/* What a kernel's winners at other sizes say of a new one. Close sizes share one search: a new size
 * races those winners, and searches only if it is far from every search or they do badly. */
#pragma once

#include "tuner/runtime/runtime.h"

/* Zero is none. */
struct neighbours {
  struct words params; /* of their winners, nearest first */
  bool has_close_search;
  bool met_same_checks; /* each of those has passed the hard inputs that this problem asks for */
  bool are_many;        /* so one more size is not worth keeping */
  double least_us, most_us; /* the time that the nearest one's leads to expect here */
  char searches[2][33];     /* the ids of the nearest runs that searched; else empty */
};

/* The caller frees `params`, whatever the result. */
latune_status neighbours_find(const struct winner_list *winners, const struct tunable *tunable,
                              struct neighbours *neighbours);

/* Whether only the default worked in their race, or its winner is far from the expected time, which
 * says that it suits this size badly or that the kernel does other work here. */
bool neighbours_did_badly(const struct neighbours *neighbours, const struct run *race);

/* Loads those searches, if the database has them. The caller frees the donors. */
void neighbours_load_donors(const struct neighbours *neighbours, struct runtime *runtime,
                            struct donors *donors);
