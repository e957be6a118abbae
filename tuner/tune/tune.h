/* Tuning one key. This runs no SQL, and knows nothing of what the kernel does. */
#pragma once

#include "core/base/words.h"
#include "tuner/search/score.h"
#include "tuner/search/search.h"
#include "tuner/tune/transfer.h"
#include "tuner/tune/trials.h"

enum { THOROUGH_LEADERS = 96 };

struct tune_settings {
  struct strategy strategy;
  struct search_limits limits;
  struct scoring scoring;
  const struct donors *donors; /* to transfer from; may be NULL */
  const struct words *known;   /* parameters to time whatever the search does; may be NULL */
  bool skips_search;           /* only the earlier trials race */
  /* The known points have done well at close sizes. They need not be among the listed ones, and
   * race with few samples. With `adopts_known` there is one, and it wins if it is right. */
  bool is_brief, adopts_known;
  const struct words *vouched; /* those of them that passed the hard inputs there; may be NULL */
  bool is_carried;             /* from the donors, in place of the strategy's search */
  bool marks_runners_up;       /* for ranges of sizes */
  /* If not NULL there is no race, and the trials go to a checkpoint with this note. */
  const char *skips_race;

  double seconds;          /* the search stops in time to end about then; 0 for no limit */
  bool counts_compiling;   /* in that limit */
  size_t least_candidates; /* to try in spite of that limit, unless they take 50 times as long */
  /* If not 0, a second limit: the time of so many default launches, in short batches. */
  int launches;

  size_t leaders;          /* how many candidates race */
  bool counters_for_all;   /* else for the finalists, and the winner's line along the block size */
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

/* Searches, races and counts, and closes the runner, which may be open already.
 * Known parameters may add points to the tunable's space. The written buffers get their bits back,
 * after a failure too unless the device was lost. The caller frees `run` in either case. */
latune_status tune(struct runner *runner, const struct tune_settings *settings, struct run *run);

/* Makes a run of one trial of the tunable, with that origin. The caller frees it, whatever the
 * result. */
latune_status run_of_one_trial(const struct tunable *tunable, const char *origin,
                               const struct trial *trial, struct run *run);
