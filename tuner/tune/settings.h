/* How one key is to be tuned. */
#pragma once

#include "core/base/words.h"
#include "tuner/search/score.h"
#include "tuner/search/search.h"
#include "tuner/tune/counting.h"
#include "tuner/tune/transfer.h"
#include "tuner/tune/trials.h"

enum { THOROUGH_LEADERS = 96 };

enum approach {
  APPROACH_SEARCH,
  APPROACH_CARRY, /* from the donors, in place of the strategy's search */
  APPROACH_RACE,  /* of the earlier trials alone */
  /* For these two the known points have done well at close sizes, and need not be among the listed
     ones. */
  APPROACH_BRIEF_RACE,
  APPROACH_ADOPT /* there is one, and it wins if it is right */
};

struct tune_settings {
  struct strategy strategy;
  struct search_limits limits;
  struct scoring scoring;
  const struct donors *donors; /* to transfer from; may be NULL */
  const struct words *known;   /* parameters to time whatever the search does; may be NULL */
  const struct words
      *vouched; /* those of them that passed the hard inputs at a close size; may be NULL */
  enum approach approach;
  bool marks_runners_up; /* for ranges of sizes */
  /* If not NULL there is no race, and the trials go to a checkpoint with this note. */
  const char *skips_race;

  double seconds;          /* the search stops in time to end about then; 0 for no limit */
  bool counts_compiling;   /* in that limit */
  double began_at;         /* a time of clock_seconds, if the setting up counts too; else 0 */
  size_t least_candidates; /* to try in spite of that limit, unless they take 50 times as long */
  /* If not 0, a second limit: the time of so many default launches, in short batches. */
  int launches;

  size_t leaders; /* how many candidates race */
  enum counted_trials counted;
  double deadline_seconds; /* for one trial's launches; 0 for the usual */
  struct trial_rules trials;
  /* Told at once, before anything waits for the device, of a candidate that cost this process its
   * device or passed its deadline. The run has that one trial. */
  struct run_handler on_fault;
  struct progress progress;
  /* What the runner and the compilers poll while they wait, or NULL. It is replaced during the
   * tuning, so that a long wait does not hold up checkpoints. */
  struct progress *waiting;
};

static inline bool is_brief(const struct tune_settings *settings) {
  return settings->approach >= APPROACH_BRIEF_RACE;
}
