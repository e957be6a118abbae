/* Which stored winners are closest to a key. */
#pragma once

#include "db/winners.h"

struct winner_query {
  const struct key *key;
  const struct device_model *model;
  uint64_t source_hash;
  bool anywhere; /* other volumes and devices too */
};

/* Whether two keys have the same device and volume. */
bool keys_share_place(const struct key *a, const struct key *b);

/* Lists the winners of a kernel, precision, variant and source, closest first: those of the key's
 * device and volume, then its device's by volume, then other devices' by architecture and size.
 * Among problems, a thorough search comes first and then the key's own. The caller frees `*ranked`,
 * whose entries last until the list changes. */
latune_status winners_rank(const struct winner_list *list, struct winner_query query,
                           const struct winner ***ranked, size_t *count);
