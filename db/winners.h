/* The winners of measured runs, held in memory for programs to launch. */
#pragma once

#include "db/db.h"

struct winner {
  struct key key;
  uint64_t source_hash;
  char *params;
  int generation, processors; /* the architecture's number, such as 90 */
  bool faulted;               /* no winner, but a candidate never to launch again */
};

/* Of two winners for one key and source, the better run's comes first. */
struct winner_list {
  struct winner *items;
  size_t count;
};

/* Reads no trial. What was read before a failure stays in the list, which the caller frees. */
latune_status db_winners(struct db *db, struct winner_list *list);
void winner_list_free(struct winner_list *list);

/* Appends a copy. */
latune_status winner_list_add(struct winner_list *list, const struct winner *winner);

/* Appends the configuration of one of a run's trials. */
latune_status winner_list_add_trial(struct winner_list *list, const struct run *run, size_t trial);

/* Adds the parameters of the faulted candidates of a key and source. */
latune_status winners_faults(const struct winner_list *list, const struct key *key,
                             uint64_t source_hash, struct words *params);

/* The caller frees `*packed`. Unpacking appends, and trusts its input. */
latune_status winners_pack(const struct winner_list *list, char **packed, size_t *bytes);
latune_status winners_unpack(char *packed, size_t bytes, struct winner_list *list);

/* Lists the winners of a kernel, precision, variant and source, closest first: the key's own, then
 * its device's by volume, then other devices' by architecture and size. Unless `others_too`, only
 * the key's own. The caller frees `*ranked`. */
latune_status winners_rank(const struct winner_list *list, const struct key *key,
                           uint64_t source_hash, bool others_too, const struct device_model *model,
                           const struct winner ***ranked, size_t *count);
