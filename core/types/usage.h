/* How to build and launch a winner without latune. */
#pragma once

#include "core/base/words.h"
#include "core/types/provenance.h"
#include "core/types/run.h"

/* It owns its strings. Zero is a valid one to free. */
struct usage {
  char *kernel;           /* with the values of its template arguments */
  struct words flags;     /* for the compiler; they set the knobs */
  struct launch launch;   /* with no function; all 0 if it is not known */
  bool is_plain_call;     /* of a C function, whose launch is not worth storing */
  bool suits_other_sizes; /* it has passed at an awkward one */
  struct provenance provenance;
};

void usage_free(struct usage *usage);

/* The caller frees the text that each of these gives. */
latune_status usage_json(const struct usage *usage, char **json);
/* The flags as one line for a shell. */
latune_status usage_flags(const struct usage *usage, char **line);
/* The launch in CUDA's syntax, and a line each for a cluster and a carve-out; empty if unknown. */
latune_status usage_launch(const struct usage *usage, char **lines);

/* The usage that a run has stored, or for another tuner's space its winner's knobs as macros. Other
 * runs give no kernel, flags or launch. The caller frees `usage`, whatever the result. */
latune_status usage_of_run(const struct run *run, struct usage *usage);
