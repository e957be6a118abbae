/* The winners of measured runs, held in memory for programs to launch. */
#pragma once

#include "db/db.h"

struct winner {
  struct key key;
  uint64_t source_hash;
  char *params;
  int generation, processors; /* the architecture's number, such as 90 */
};

/* Of two winners for one key and source, the better run's comes first. */
struct winner_list {
  struct winner *items;
  size_t count;
};

/* Reads no trial. What was read before a failure stays in the list, which the caller frees. */
latune_status db_winners(struct db *db, struct winner_list *list);
void winner_list_free(struct winner_list *list);

/* Lists the winners of a kernel, precision, variant and source, closest first: the key's own, then
 * its device's by volume, then other devices' by architecture and size. Unless `others_too`, only
 * the key's own. The caller frees `*ranked`. */
latune_status winners_rank(const struct winner_list *list, const struct key *key,
                           uint64_t source_hash, bool others_too, const struct device_model *model,
                           const struct winner ***ranked, size_t *count);
