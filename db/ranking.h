/* Which stored winners are closest to a key. */
#pragma once

#include "core/problem/likeness.h"
#include "db/winners.h"

struct winner_query {
  const struct key *key;
  const struct device_model *model;
  uint64_t source_hash;
  const char *description; /* of a user's problem; else NULL */
  bool anywhere;           /* other volumes and devices too */
};

struct ranked_winner {
  const struct winner *winner;
  struct likeness likeness; /* of its problem, as the first, to the query's */
  bool is_on_device;
  double size_distance; /* in doublings */
  size_t place;         /* in the list */
};

/* Whether it was timed on this very device, sizes and integers. */
static inline bool ranked_is_exact(const struct ranked_winner *ranked) {
  return ranked->is_on_device && ranked->likeness.has_same_sizes;
}

/* Whether two keys have the same device and volume. */
bool keys_share_place(const struct key *a, const struct key *b);

/* Lists the winners of a kernel, precision, variant and source, closest first: the key's device's
 * by their sizes, then other devices' by architecture and size. Among problems of the same sizes, a
 * thorough search comes first and then the key's own. The caller frees `*ranked`, whose entries
 * last until the list changes. */
latune_status winners_rank(const struct winner_list *list, struct winner_query query,
                           struct ranked_winner **ranked, size_t *count);
