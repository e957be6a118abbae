/* Keeping out of a header the winners whose source has changed since they were tuned. */
#pragma once

#include "core/base/log.h"
#include "core/types/provenance.h"
#include "core/types/run.h"

/* What could not be compared, of the runs so far. Zero is the start. */
struct freshness {
  struct source_files absent; /* each path follows its kernel's name */
  struct words unrecorded;    /* the kernels of runs that list no files */
};

/* Fails if a file that the winner was compiled from has changed. A file that is not on this machine
 * draws a warning, and fails only if another winner of the kernel had another version of it. */
latune_status freshness_require(struct freshness *freshness, const struct run *run,
                                const struct provenance *provenance, const struct logger *logger);

void freshness_free(struct freshness *freshness);
