/* What a running program knows of tunings, and how it comes by more. */
#pragma once

#include "core/base/words.h"
#include "db/shared.h"
#include "latune/latune.h"
#include "tuner/process/process.h"
#include "tuner/tune/tune.h"

/* Enough for other processes' commits, and short enough that a stuck lock does not stall a job. */
enum { PROGRAM_PATIENCE_MS = 5000 };

/* Start one with its first four members. */
struct runtime {
  struct device *device;
  latune_policy policy;
  double tuning_seconds, deadline_seconds;

  char *objective;     /* normalised; for the built-in kernels, and for users' that have none */
  char *database;      /* an absolute path; NULL if there is none */
  bool announced_wait; /* for a lock, since the database was last opened */
  bool is_failing;     /* the last attempt to use it failed, and there has been a warning */
  bool warned_of_objective;
  bool reads;         /* the database itself, and is not sent its winners by another rank */
  bool is_unread;     /* loading it has failed, and not succeeded since */
  struct db *backlog; /* in memory, the runs that wait to be stored; NULL if there are none */
  struct shared_db *shared;
  struct winner_list winners; /* its own, and as their rest those that it found stored */
  struct winner_list found;   /* by this process, and not yet shared with other ranks */
  struct worker worker;       /* tries users' kernels, and ends by itself when it is left idle */
  size_t trials;
  double preparing_seconds;
  char *rejection; /* why a faster candidate lost in the latest miss; or NULL */
};

/* Takes the database at `path`, which is as in latune_options, and loads its winners if `loads`. A
 * database that cannot be used costs a warning, and is tried again later. */
void runtime_use_database(struct runtime *runtime, const char *path, bool loads);

/* The database's path; NULL if there is none, or if it has failed and fails once more. */
const char *runtime_usable_database(struct runtime *runtime);

/* Makes a last attempt to store the backlog. */
void runtime_close(struct runtime *runtime);

/* As latune_trim. */
void runtime_trim(struct runtime *runtime);

/* Adds to what is known a run's winner, or the only trial of a check or a fault. */
latune_status runtime_remember(struct runtime *runtime, const struct run *run);

/* The same, and writes the run to the database, or if that cannot be used to the backlog. */
latune_status runtime_record(struct runtime *runtime, const struct run *run);

/* The same for a run of one trial, with that origin. */
latune_status runtime_record_trial(struct runtime *runtime, const struct tunable *tunable,
                                   const char *origin, const struct trial *trial);

/* The winners in the database now, or NULL. The caller releases them with winner_list_release. */
struct winner_list *runtime_stored_now(struct runtime *runtime);
