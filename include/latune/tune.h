/* Tuning a kernel of your own now, as `latune sweep` does, and reading what was found. Include
 * <latune/latune.h>, not this. */
#ifndef LATUNE_TUNE_H
#define LATUNE_TUNE_H

#include "custom.h"
#include "strategy.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct latune_result latune_result;

/* Gives what the search is to minimise for a candidate that works, in place of its time: any
 * number, or NaN to count it as failed. `params` is its knobs as JSON. It must not call latune. The
 * winner is still chosen by the kernel's objective. */
typedef double (*latune_scorer)(const char *params, double time_us, void *user_data);

/* Host memory with a described buffer's first and expected contents. Where one is NULL, the
 * description holds. These go in arrays, so the struct never grows. */
typedef struct latune_content {
  const void *initial, *expected;
} latune_content;

enum {
  LATUNE_RETUNE = 1,          /* tune even if the database has a run that searched as much */
  LATUNE_TRANSFER = 2,        /* start from the kernel's results on other devices and volumes */
  LATUNE_COLD_CACHE = 4,      /* empty the cache before each launch */
  LATUNE_METRICS_FOR_ALL = 8, /* read counters for every candidate, and not only the finalists */
  LATUNE_HOST_SNAPSHOT = 16,  /* save buffers on the host, as happens when the device is full */
  LATUNE_CHECK_ALL = 32       /* every working trial meets the hard inputs, so any may be chosen */
};

/* Start from LATUNE_TUNE_OPTIONS_INIT. */
typedef struct latune_tune_options {
  size_t size;
  /* The data to tune on, as for latune_kernel_launch; they are left as they were. If NULL, data are
   * made from the `arguments` or the `problem_file` of the kernel's options. */
  const latune_argument *arguments;
  size_t argument_count;

  /* A problem file's Search and Budget stand in for a strategy and limits that are not given. */
  const char *strategy; /* NULL: the plugin's, else "auto" with a limit, else "exhaustive" */
  const char *strategy_options; /* "NAME=VALUE,NAME=VALUE" */
  const char *plugin;           /* a shared library with a strategy; see strategy.h */
  size_t budget;                /* the most candidates to try; 0 for no limit */
  double seconds;               /* roughly the most to spend, compiling included; 0 for no limit */
  uint64_t seed;                /* of the strategy, and of generated data */
  size_t jobs;                  /* compilers at once; 0 for the cores that the process may use */
  size_t batch;                 /* points that a strategy is asked for ahead; 0 to suit `jobs` */
  int samples;         /* if not 0, every candidate is timed this often, and there is no race */
  const char *metrics; /* "default", "full" or CUPTI's names, with commas; NULL for none */
  unsigned flags;
  /* Processes with one database may split the space: each takes part `shard`, from 0, of `shards`.
   */
  int shard, shards;

  latune_progress_callback progress;   /* may be NULL */
  void *user_data;                     /* for `progress` and `scorer` */
  latune_scorer scorer;                /* may be NULL */
  const latune_strategy *own_strategy; /* as a plugin's, but in this program; may be NULL */
  /* NULL, or one for each described argument. As with a program's data, a problem's identity does
   * not depend on what they hold. */
  const latune_content *contents;
  double fraction; /* a budget as a share of the allowed points, up to 1; 0 for none */
  /* The knobs that the scorer reads, with commas between. They may set a launch's work. */
  const char *scored_knobs;
  /* If not 0, no candidate gets more samples than this, and its `extra` has them as "times", in
   * milliseconds. */
  int most_samples;
} latune_tune_options;

#define LATUNE_TUNE_OPTIONS_INIT                                                                   \
  {                                                                                                \
    sizeof(latune_tune_options), NULL, 0, NULL, NULL, NULL, 0, 0, 1, 0, 0, 0, NULL, 0, 0, 1, NULL, \
        NULL, NULL, NULL, NULL, 0, NULL, 0                                                         \
  }

/* Searches the kernel's space, checks every candidate, stores the run, and makes later launches use
 * its winner. `options` may be NULL. So may `result`; if it is not, the caller frees `*result`,
 * which is NULL after a failure. LATUNE_ERROR_CHECK says that these data cannot tell a right
 * candidate from a wrong one. */
LATUNE_API latune_status latune_tune(latune_context *context, latune_kernel *kernel,
                                     const latune_tune_options *options, latune_result **result);

/* Tunes one kernel at several sizes, which share their compiles and their search. `kernels` has it
 * once for each size, in any order. `options` is NULL, or has a pointer for each size, which may be
 * NULL. Unless they name a strategy or a limit, the largest and the smallest size are searched in
 * full, and the others from what did well there. A size's `progress` is called before anything of
 * it runs. `results` gets one for each size. The caller frees them after a failure too, when those
 * of the unfinished sizes are NULL. */
LATUNE_API latune_status latune_tune_sizes(latune_context *context, latune_kernel *const *kernels,
                                           const latune_tune_options *const *options, size_t count,
                                           latune_result **results);

/* A result may outlive its kernel and its context. NULL is allowed. */
LATUNE_API void latune_result_destroy(latune_result *result);

#define LATUNE_NO_TRIAL SIZE_MAX

/* Start from LATUNE_SUMMARY_INIT. The strings last as long as the result. */
typedef struct latune_summary {
  size_t size;
  size_t points, trials; /* how many the space allows, and how many were tried */
  /* Indices of trials. There is no winner in a shard that finished before the others. */
  size_t winner, default_trial;
  double seconds;
  int was_stored; /* the database had this run already, so nothing was measured */
  int disturbed;  /* the default's time drifted, so the finalists raced twice */
  /* How to build and launch the winner without latune. */
  const char *kernel; /* its name, with the values of template arguments */
  const char *compiler_flags;
  unsigned block[3], grid[3], shared_bytes;
  const char *stored_params; /* a better winner of an earlier run, which programs get; or NULL */
  /* Why a faster candidate did not win, and by how much it was faster; or NULL. */
  const char *rejection;
  int with_host; /* the launches wait for the GPU, so their times include the host's part */
  int sustained; /* the finalists raced at the lower clock that the card held under load */
} latune_summary;

#define LATUNE_SUMMARY_INIT                                                                        \
  {                                                                                                \
    sizeof(latune_summary), 0, 0, 0, 0, 0, 0, 0, NULL, NULL, {0, 0, 0}, {0, 0, 0}, 0, NULL, NULL,  \
        0, 0                                                                                       \
  }

LATUNE_API latune_status latune_result_summary(const latune_result *result,
                                               latune_summary *summary);

/* Start from LATUNE_TRIAL_INIT. The strings last as long as the result. What was not measured is
 * NaN, or 0 for counts. */
typedef struct latune_trial {
  size_t size;
  const char *params; /* its knobs, as JSON */
  /* "ok", "wrong", "compile_failed", "launch_failed", "failed" or "timeout"; in a replay also
   * "invalid" or "unmeasured". */
  const char *status;
  const char *detail; /* why it is not ok; else NULL */
  double time_us, spread_us, compile_us;
  int samples;
  int tied; /* it is not measurably slower than the winner */
  int registers, spill_bytes, static_shared_bytes;
  double benchmark_us; /* the wall-clock time that checking and timing it took */
  const char *extra;   /* what else an imported row had, as a JSON object; else NULL */
  double objective;    /* its value, unless that is the time */
  double energy_j;     /* of one launch, if the objective reads energy and this could win */
  double cold_us;      /* on an emptied cache, if it raced on both */
} latune_trial;

#define LATUNE_TRIAL_INIT                                                                          \
  { sizeof(latune_trial), NULL, NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL, 0, 0, 0 }

/* Reads trial number `index`, in the order in which they were made. */
LATUNE_API latune_status latune_result_trial(const latune_result *result, size_t index,
                                             latune_trial *trial);

/* Gives a counter of trial number `index`, by its full name; NaN if it was not read. */
LATUNE_API latune_status latune_result_metric(const latune_result *result, size_t index,
                                              const char *name, double *value);

/* Sizes in a row that one configuration serves, each within 3 % of its best. There are as few
 * ranges as can be. Start from LATUNE_RANGE_INIT. The strings last as long as the result. */
typedef struct latune_range {
  size_t size;
  size_t index;             /* from 0, for the range with the smallest sizes */
  const char *first, *last; /* its least and greatest size, such as "512x512" */
  const char *params;       /* its configuration, as JSON */
  size_t trial;             /* of that configuration, in this result */
  double loss;              /* what it costs here beyond the winner, as a fraction */
} latune_range;

#define LATUNE_RANGE_INIT                                                                          \
  { sizeof(latune_range), 0, NULL, NULL, NULL, 0, 0 }

/* Gives the range that holds the size of a result of latune_tune_sizes. */
LATUNE_API latune_status latune_result_range(const latune_result *result, latune_range *range);

/* Finds the working trial that `scorer` gives the least. With no scorer, that is the trial with the
 * least time or objective, where the winner may be one that is tied with it and preferred.
 * `*index` is LATUNE_NO_TRIAL if there is none. */
LATUNE_API latune_status latune_result_best(const latune_result *result, latune_scorer scorer,
                                            void *user_data, size_t *index);

#ifdef __cplusplus
}
#endif

#endif
