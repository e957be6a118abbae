/* The trials of a tuning in progress: each point is tried once, and none is lost. */
#pragma once

#include "core/base/words.h"
#include "core/types/objective.h"
#include "tuner/tune/work_classes.h"

enum { MAX_FIXED_SAMPLES = 1000 };

struct run_handler {
  latune_status (*call)(void *context, const struct run *run); /* may be NULL */
  void *context;
};

struct trial_rules {
  int samples;      /* if not 0 there is no race: each candidate is checked, and timed this often */
  int most_samples; /* as in the options */
  const struct words *faults; /* parameters never to launch; may be NULL */
  const bool *share; /* a flag for each point that this process is to search; NULL for all */

  const struct run_list *earlier;   /* checkpoints whose trials need no repeating; may be NULL */
  struct run_handler on_checkpoint; /* gets the new trials every few seconds */
};

/* `run.space` is the tunable's own, and only borrowed. */
struct trials {
  struct runner *runner;
  const struct trial_rules *rules;
  struct run run;
  uint32_t *after;         /* for each point, one more than its trial's index; 0 if it has none */
  uint64_t *launch_hashes; /* for each trial; 0 if it is not known */
  size_t *twins;           /* as in race_rules */
  size_t *faults, fault_count;
  const struct objective
      *objective; /* twins agree in the knobs that it reads; set before a trial */
  struct work_classes classes;
  double best_us;
  bool is_trying;              /* so the last trial is not whole yet */
  size_t saved_count;          /* of the trials that some checkpoint has */
  double started_at, saved_at; /* the start is moved back by the time that earlier trials took */
};

/* Takes over `described`, a run with no space and no trials. Whatever the result, trials_free must
 * follow. */
latune_status trials_begin(struct runner *runner, const struct trial_rules *rules,
                           struct run *described, struct trials *trials);
void trials_free(struct trials *trials);

/* Gives the point's trial, which is made unless it has been. It lasts until the next is made. */
latune_status trials_get(struct trials *trials, size_t point, struct trial **trial);
latune_status trials_anticipate(struct trials *trials, size_t point);

/* Gives a plain point with these hints, which is added to the tunable's space if it is new. */
latune_status trials_hint_point(struct trials *trials, size_t plain, struct hints hints,
                                size_t *point);

/* Appends a copy of a trial that was made aside, of a point that has none. */
latune_status trials_add(struct trials *trials, const struct trial *made);

/* Whether an anticipated point's trial would wait for no compiler. The tunable must have
 * `is_ready`. */
bool trials_is_ready(struct trials *trials, size_t point);

struct summary;

/* The median and spread of `count` new samples, at most MAX_FIXED_SAMPLES; NaN if the trial fails.
 */
latune_status trials_sample(struct trials *trials, struct trial *trial, int count,
                            struct summary *summary);

/* Gives each twin what has been learnt of the trial that stands for it. */
latune_status trials_update_twins(struct trials *trials);

static inline void trials_note_seconds(struct trials *trials) {
  trials->run.tuning_seconds = clock_seconds() - trials->started_at;
}

/* Makes a checkpoint of the new trials if one is due. */
latune_status trials_save_if_due(struct trials *trials);

/* Makes one of all trials as they are now, in place of the earlier ones. `note` may be NULL. */
latune_status trials_save_all(struct trials *trials, const char *note);

/* Copies the run with only the points that it tried. The caller frees it, whatever the result. */
latune_status trials_finish(const struct trials *trials, struct run *run);
