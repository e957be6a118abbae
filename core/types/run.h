/* The result of tuning one key. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"
#include "core/device/device.h"
#include "core/types/key.h"
#include "core/types/space.h"

#include <math.h>

enum trial_status {
  TRIAL_OK,
  TRIAL_COMPILE_FAILED,
  TRIAL_LAUNCH_FAILED,
  TRIAL_WRONG,
  TRIAL_INVALID,
  TRIAL_TIMEOUT,
  TRIAL_FAILED,
  TRIAL_UNMEASURED
};

/* Whatever was not measured is NaN, or 0 for counts. */
struct trial {
  size_t point;
  enum trial_status status;
  char *detail; /* why it failed, or NULL */
  char *extra;  /* what else an imported row had, or a mark of ranges.h, as JSON; or NULL */
  double time_us, spread_us;
  double cold_us; /* on an emptied cache, if it raced on both; else 0 */
  int samples;
  unsigned block, grid, shared_bytes; /* as launched; the product where there are dimensions */
  bool finalist;                      /* checked, and raced to the end */
  bool tied;                          /* not measurably slower than the fastest */
  double compile_us, benchmark_us;    /* the wall-clock time that trying it took */
  struct code_facts code;             /* of a user's source; else zero */
  double rejected_us; /* roughly, of a wrong one; 0 if it is not known. It is not stored. */
  size_t reference;   /* one more than the point whose output it has to give; 0 for the usual one */
  bool is_vouched;    /* it has passed the hard inputs at another size */
  bool met_hard_inputs; /* and passed them, unless it is not OK */
  enum { SIZE_UNPROVEN, SIZE_PASSED, SIZE_FAILED } awkward_size; /* how it fared at one */
  double objective; /* what was minimised, if that is not the time */
};

struct metric {
  size_t trial, name; /* indices into the run's trials and metric names */
  double value;
};

/* The origins of latune's own runs. Only a measured one has a winner. */
#define ORIGIN_MEASURED "measured"
#define ORIGIN_QUDA "quda"   /* a line of a tune cache, which has only its winner */
#define ORIGIN_FAULT "fault" /* one trial, which cost the process its device */
#define ORIGIN_CHECK "check" /* one trial: another problem's winner, checked for this one */
#define ORIGIN_CHECKPOINT "checkpoint" /* trials of a sweep that has not finished */

/* The strategy of a run that only raced the winners of close sizes. */
#define STRATEGY_NEIGHBOURS "neighbours"
/* That of one that went on from the searches at a larger and a smaller size. */
#define STRATEGY_CARRIED "carried"

/* A run owns all that it points to. Start one with run_begin. */
struct run {
  char id[33], origin[16], measured_at[32];
  struct key key;
  struct device_model model;
  uint64_t source_hash;
  double flops, bytes, footprint_bytes, copy_gbytes_per_s;
  double stated_gflops, stated_gbytes_per_s; /* an import's word for its winner's rates */
  struct space space; /* has only the points that have trials, if latune measured it */
  size_t space_size;  /* how many points could be searched, if that is more than the space has */
  char *problem;      /* the description of a user's problem; else NULL */
  char *usage;        /* of the winner of a user's source, as usage_json gives it; else NULL */
  char *objective; /* NULL for time; in an import, a name after a minus sign if it was maximised */
  char *note;      /* of a checkpoint: whose finished share of a search it is; else NULL */
  struct words
      replaces; /* ids of checkpoints that it took over, and of runs whose winners it timed */

  char strategy[96];
  size_t budget; /* 0 for none */
  uint64_t seed;
  size_t evaluated; /* points of the searched space that were tried */
  int samples;      /* of every candidate, if that was asked for in place of a race */
  bool narrowed, raced, disturbed;
  bool is_ungated;   /* its launches wait for the GPU, so its times include the host's part */
  bool is_sustained; /* the card slowed under load, so the finalists raced at the clock that it held
                      */
  bool met_hard_inputs; /* its winner has, or the only trial of a check */
  double tuning_seconds;

  struct trial *trials;
  size_t trial_count, winner, default_trial; /* NO_INDEX where there is none */
  struct words metric_names;
  bool metrics_for_all;
  struct metric *metrics;
  size_t metric_count;
};

struct run_list {
  struct run *items;
  size_t count;
};

void run_list_free(struct run_list *list);

/* Is shown a run, which lasts only for the call. A failure stops whoever shows it. */
typedef latune_status run_visitor(void *context, const struct run *run);

/* Starts an empty measured run, with a random id and the present time. */
latune_status run_begin(struct run *run);

/* A trial of a point, with nothing measured. */
struct trial trial_at(size_t point);

/* Gives a trial a failure, whose detail is the thread's error message. */
latune_status trial_fail(struct trial *trial, enum trial_status status);

/* The same for a `status` that costs only the candidate: LATUNE_ERROR_COMPILE or
 * LATUNE_ERROR_LAUNCH. Any other is returned. */
latune_status trial_absorb(struct trial *trial, latune_status status);

/* Copies all of a trial but its point, and frees the texts that `to` had. */
latune_status trial_copy(const struct trial *from, struct trial *to);

void trial_set_launch(struct trial *trial, const struct launch *launch);

/* Copies a run with `count` of its trials from `first` on, and with only their points. The winner
 * and the counters come along if those are all the trials. The caller frees `part`, whatever the
 * result. */
latune_status run_extract(const struct run *run, size_t first, size_t count, struct run *part);

/* Gives a run a new id, the present time and that origin. */
latune_status run_stamp(struct run *run, const char *origin);

/* Appends a trial with nothing measured. Earlier pointers to trials are then invalid. */
latune_status run_add_trial(struct run *run, size_t point, struct trial **trial);

latune_status run_add_metric(struct run *run, size_t trial, size_t name, double value);

/* NaN if the trial has no metric of that name. */
double run_metric(const struct run *run, size_t trial, const char *name);

/* Whether every point of the searched space was tried. */
static inline bool run_is_complete(const struct run *run) {
  return run->evaluated >= MAX(run->space_size, run->space.searched);
}

/* Whether it comes from Kernel Tuner's or T4's format. */
static inline bool run_is_imported_space(const struct run *run) {
  return strcmp(run->origin, "kernel-tuner") == 0 || strcmp(run->origin, "t4") == 0;
}

/* Whether `latune prune` has removed trials. */
static inline bool run_is_pruned(const struct run *run) {
  return run->trial_count < run->evaluated;
}

/* Whether a trial differs from the winner in nothing but its first block knob. */
bool run_on_winners_line(const struct run *run, size_t trial);

static inline bool run_is_partial(const struct run *run) {
  return run->narrowed || !run_is_complete(run);
}

static inline bool trial_is_timed(const struct trial *trial) {
  return trial->status == TRIAL_OK && trial->time_us > 0;
}

/* NaN unless it raced on both caches. */
static inline double trial_cold_us(const struct trial *trial) {
  return trial->cold_us > 0 ? trial->cold_us : NAN;
}

/* The point of another space that has a trial's settings, or NO_INDEX. */
latune_status run_find_trial(const struct run *run, size_t trial, const struct space *space,
                             size_t *point);

/* That is the plain point. This gives it with the trial's hints, and adds that if it is new. */
latune_status run_adopt_trial(const struct run *run, size_t trial, struct space *space,
                              size_t *point);

/* What a trial's compiler was told beyond the knobs. */
static inline struct hints run_hints(const struct run *run, size_t trial) {
  return space_hints(&run->space, run->trials[trial].point);
}

/* How many other trials are not measurably slower than the winner. */
size_t run_ties(const struct run *run);

/* The least time of any trial, which after a race need not be the winner's; NaN if there is none.
 */
double run_best_time(const struct run *run);

void run_free(struct run *run);

/* For people, and for the database. */
const char *trial_status_phrase(enum trial_status status);
const char *trial_status_name(enum trial_status status);
latune_status trial_status_parse(const char *name, enum trial_status *status);
