/* A pool of compiler processes, which work ahead while the device times. It has no thread: it moves
 * on whenever its owner waits. */
#pragma once

#include "core/base/progress.h"
#include "core/device/binary.h"
#include "core/device/device.h"
#include "tuner/compile/recipe.h"
#include "tuner/process/working_time.h"

struct pool_entry {
  uint64_t key;         /* of its recipe; equal recipes have one entry */
  struct packet recipe; /* until it is compiled */
  enum { ENTRY_WAITING, ENTRY_RUNNING, ENTRY_DONE, ENTRY_DROPPED } state;
  struct binary binary; /* with no code once it is dropped, which bounds the pool's memory */
};

struct pool_slot {
  struct worker worker;
  struct pool_entry *entry; /* NULL if it is idle */
  struct stopwatch time;
  double paused_seconds; /* of its present compile */
};

/* Start one as {.device = ..., .jobs = ...}. */
struct pool {
  struct device *device;   /* for its logger, and its count of compiles */
  size_t jobs;             /* the most compilers at once; 0 for as many as the process is granted */
  double deadline_seconds; /* of one compile; 0 for none */
  struct pool_entry **entries, **queue;
  size_t entry_count, queue_count, queue_start;
  struct pool_slot *slots;
  size_t slot_count, running, code_bytes, oldest_kept;
  double paused_at; /* 0 unless its compilers are stopped */
  bool warned;
};

/* Gives the recipe's entry, which lasts as long as the pool. Unless it is known or cached, it joins
 * the queue. */
latune_status pool_request(struct pool *pool, struct recipe *recipe, struct pool_entry **entry);

/* Waits until the entry has its binary, which may be a failure. */
latune_status pool_wait(struct pool *pool, struct pool_entry *entry, struct progress progress);

/* Polls `progress`, and advances for a moment at most. */
latune_status pool_wait_a_little(struct pool *pool, struct progress progress);

/* Stops the compilers where they are, until it next advances. */
void pool_pause(struct pool *pool);

/* Starts what it can and collects what has finished, waiting up to `milliseconds` for that or for
 * `file`, which may be -1. `*readable` says whether that file has input. */
latune_status pool_advance(struct pool *pool, int milliseconds, int file, bool *readable);

/* The compilers that may run at once. */
size_t pool_jobs(struct pool *pool);

/* Forgets the queue, and ends the compilers that are at work. */
void pool_abandon(struct pool *pool);

/* Ends the idle ones too. The binaries stay. */
void pool_rest(struct pool *pool);
void pool_free(struct pool *pool);
