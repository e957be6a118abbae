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
    bool has_searched; /* and did not only race its neighbours' winners */
    double time_us;
    char run_id[33];
  } facts;
};

/* The number of an architecture such as sm_90; 0 for any other. */
int generation_of(const char *arch);

/* Of two winners for one key and source, the better run's comes first. */
struct winner_list {
  struct winner *items;
  size_t count;
};

/* What was read before a failure stays in the list, which the caller frees. */
latune_status db_winners(struct db *db, struct winner_list *list);
void winner_list_free(struct winner_list *list);

/* Appends a copy. */
latune_status winner_list_add(struct winner_list *list, const struct winner *winner);

/* Puts first in the list a measured run's winner, or the only trial of a check or fault. */
latune_status winner_list_add_run(struct winner_list *list, const struct run *run);

/* Adds the parameters of the faulted candidates of a key and source. */
latune_status winners_faults(const struct winner_list *list, const struct key *key,
                             uint64_t source_hash, struct words *params);

/* The first entry with the key, parameters and hashes of `like`, or NULL. */
const struct winner *winners_find(const struct winner_list *list, const struct winner *like);

/* The caller frees `*packed`. Unpacking appends, and trusts its input. */
latune_status winners_pack(const struct winner_list *list, char **packed, size_t *bytes);
latune_status winners_unpack(char *packed, size_t bytes, struct winner_list *list);
