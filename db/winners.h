/* The winners of measured runs, and what checks have found, held in memory for programs. */
#pragma once

#include "core/base/words.h"
#include "core/types/run.h"
#include "core/types/tunable.h"
#include "db/mode.h"

enum verdict {
  VERDICT_WON,
  VERDICT_PASSED, /* another problem's winner, which is right for this one */
  VERDICT_WRONG,  /* or is not */
  VERDICT_FAULTED /* it cost a process its device */
};

/* A search of more candidates than this is a sweep's, and not a program's. */
enum { MOST_CANDIDATES_IN_A_MISS = 64 };

struct winner {
  struct key key;
  char *params;
  char *description; /* of its problem; empty if it has none */
  struct winner_facts {
    uint64_t source_hash;
    uint64_t own_source_hash;   /* as in the trial's code_facts */
    int generation, processors; /* the architecture's number, such as 90 */
    enum verdict verdict;
    bool thorough;     /* its search was complete, or longer than one in a miss */
    bool had_failures; /* among a user's candidates, which may work at other sizes */
    bool has_raced;    /* more than one rival of the default */
    bool has_searched; /* and did not only race its neighbours' winners */
    bool met_hard_inputs;
    double time_us;
    char run_id[33];
  } facts;
};

/* The number of an architecture such as sm_90; 0 for any other. */
int generation_of(const char *arch);

/* Of two winners for one key and source, the better run's comes first. A list goes on in
 * `rest`, which is on the heap, and does not change while several hold it. */
struct winner_list {
  struct winner *items;
  size_t count;
  struct winner_list *rest;
  size_t other_holders;
};

/* Start one with its list. */
struct winner_walk {
  const struct winner_list *list;
  size_t next;
};

/* The next entry of the list and its rest, or NULL. */
static inline const struct winner *winner_next(struct winner_walk *walk) {
  while (walk->list && walk->next == walk->list->count)
    walk->list = walk->list->rest, walk->next = 0;
  return walk->list ? &walk->list->items[walk->next++] : NULL;
}

/* What was read before a failure stays in the list, which the caller frees. */
latune_status db_winners(struct db *db, struct winner_list *list);
void winner_list_free(struct winner_list *list);

/* For a list on the heap, from any thread. The last holder to release it frees it. NULL is allowed.
 */
struct winner_list *winner_list_retain(struct winner_list *list);
void winner_list_release(struct winner_list *list);

/* As winner_list_add_run, for a list on the heap whose other holders must see no change. */
latune_status winner_list_extend(struct winner_list **list, const struct run *run);

/* Adds a copy at the end of the list's own entries. */
latune_status winner_list_add(struct winner_list *list, const struct winner *winner);

/* Puts first in the list a measured run's winner, or the only trial of a check or fault. */
latune_status winner_list_add_run(struct winner_list *list, const struct run *run);

/* Adds the parameters of the faulted candidates of a key and source. */
latune_status winners_faults(const struct winner_list *list, const struct key *key,
                             uint64_t source_hash, struct words *params);

/* The first entry with the key, parameters and hashes of `like`, or NULL. One that passed without
 * meeting the hard inputs gives way to one that met them. */
const struct winner *winners_find(const struct winner_list *list, const struct winner *like);

/* The caller frees `*packed`. Unpacking appends, and trusts its input. */
latune_status winners_pack(const struct winner_list *list, char **packed, size_t *bytes);
latune_status winners_unpack(char *packed, size_t bytes, struct winner_list *list);
