/* What a point comes to, whatever the kind of kernel: code, and a launch of it. */
#pragma once

#include "core/data/call.h"
#include "core/types/space.h"

/* The point of a problem's reference kernel. */
#define REFERENCE_POINT (NO_INDEX - 1)

/* How launches have to be made and judged. It is plain data, which can be sent to a worker. */
struct launch_traits {
  bool untrusted;     /* as in a tunable */
  bool one_at_a_time; /* it may be unsafe on its own output, so that is restored before each launch
                       */
  bool may_wait;      /* for the device, and is then timed without the gate */
  bool any_stream;    /* it may queue work on other streams too, so a check waits for them all */
  bool is_proven;     /* whoever describes it has seen what its output proves */
  bool always_compares; /* `compare` knows the right output, so it is asked about equal bits too */
  bool survives_faults; /* a launch that crashes costs the program nothing */
  bool watches_edges;   /* of buffers that are in place */
  bool needs_same_bits; /* as the reference's, whatever the tolerances */
  bool keeps_to_own_data; /* a winner meets no hard inputs */
  bool default_is_peer;  /* it is no reference unless it repeats its output and keeps to its buffers
                          */
  bool compares_nothing; /* only the memory that a launch must leave alone is watched */
  bool varies_its_work;  /* so a candidate may write more of its outputs than the default does */
  bool shares_variables; /* candidates that write variables all have the default's binary */
  bool finds_sums;       /* as with LATUNE_FINDS_SUMS */
};

/* It borrows all that it points to. */
struct candidate {
  bool is_default;
  struct launch launch;
  struct map_tile tiles[MAX_TENSOR_MAPS]; /* of the arguments that are tensor maps, in order */
  const struct binary *binary;            /* NULL if nothing has to be loaded */
  uint64_t identity; /* candidates with equal ones do the very same; 0 if it is not known */
                     /* What launches it, if that is the program's own code. */
  struct callback {
    latune_launcher launcher;
    void *user_data;
    int knobs[MAX_KNOBS];
    const char *labels[MAX_KNOBS];
    struct code_facts facts; /* as far as its builder has told */
    double compile_seconds;
  } callback;
};

/* Loads a candidate's binary, which it needs no more after that. It fails unless the function takes
 * the call's arguments and can have the block. */
latune_status candidate_load(struct candidate *candidate, const struct call *call);

/* Queues the copies into a loaded candidate's variables. */
latune_status candidate_fill_symbols(const struct candidate *candidate, const struct call *call);

/* Queues one launch of a loaded candidate. It allocates nothing. */
latune_status candidate_launch(const struct candidate *candidate, const struct call *call);
