#include "job.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_MPI
#include <latune/mpi.h>

static bool join(const char *grid, struct job *job) {
  static MPI_Comm world;
  MPI_Comm node;
  int counts[4];
  for (int mu = 0; mu < 4; mu++) {
    char *end;
    counts[mu] = (int)strtol(grid, &end, 10);
    if (counts[mu] < 1 || *end != (mu < 3 ? ',' : '\0')) return false;
    grid = end + 1;
  }
  MPI_Init(NULL, NULL);
  world = MPI_COMM_WORLD;
  job->ranks = latune_mpi_ranks(&world);
  for (int mu = 0; mu < 4; mu++) job->ranks.grid[mu] = counts[mu];
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &job->node_rank);
  MPI_Comm_free(&node);
  return true;
}

void job_end(const struct job *job) {
  if (job->uses_mpi) MPI_Finalize();
}
#else
static bool join(const char *grid, struct job *job) {
  (void)grid, (void)job;
  fputs("--ranks needs a build with MPI and -DWITH_MPI\n", stderr);
  return false;
}

void job_end(const struct job *job) { (void)job; }
#endif

bool job_start(const char *grid, struct job *job) {
  *job = (struct job){.uses_mpi = grid, .ranks = LATUNE_RANKS_INIT};
  return !grid || join(grid, job);
}

latune_status job_open(const struct job *job, latune_context **context) {
  latune_options options = LATUNE_OPTIONS_INIT;
  options.ranks = &job->ranks;
  options.device = job->node_rank;
  if (job->uses_mpi && !getenv("LATUNE_DEVICE") && latune_open(&options, context) == LATUNE_OK)
    return LATUNE_OK;
  options.device = LATUNE_DEVICE_AUTOMATIC;
  return latune_open(&options, context);
}
