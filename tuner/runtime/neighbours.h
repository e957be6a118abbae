/* What a kernel's winners at other sizes say of a new one. Close sizes share one search: a new size
 * races those winners, and searches only if it is far from every search or they do badly. */
#pragma once

#include "tuner/runtime/runtime.h"

/* Zero is none. */
struct neighbours {
  struct words params; /* of their winners, nearest first */
  bool has_close_search;
  bool has_close_race;      /* so close that its winner, the first, needs no rival here */
  struct words vouched;     /* those that have passed the hard inputs which this problem asks for */
  bool are_many;            /* so one more size is not worth keeping */
  double least_us, most_us; /* the time that the nearest one's leads to expect here */
  char searches[2][33];     /* the ids of the nearest runs that searched; else empty */
  struct donors donors;
  struct words retried; /* a few among `params` that failed in the nearest search */
};

/* Whatever the result, neighbours_free must follow. */
latune_status neighbours_find(const struct winner_list *winners, const struct tunable *tunable,
                              struct neighbours *neighbours);

/* They did badly if only the default worked in their race, or one that failed at another size works
 * here, or the winner is far from the expected time. */
latune_status neighbours_judge(const struct neighbours *neighbours, const struct run *race,
                               bool *did_badly);

/* Loads those searches as the donors, if the database has them, and adds their runners-up and a few
 * failures to the winners. */
latune_status neighbours_look_closer(struct neighbours *neighbours, struct runtime *runtime);

void neighbours_free(struct neighbours *neighbours);
