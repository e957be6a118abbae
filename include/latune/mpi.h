/* Ranks from an MPI communicator. This is only a header, so latune itself links no MPI. */
#ifndef LATUNE_MPI_H
#define LATUNE_MPI_H

#include "latune.h"

#include <limits.h>
#include <mpi.h>

/* The two callbacks, for latune_mpi_ranks. */
static inline int latune_mpi_sum(int64_t *values, size_t count, void *communicator) {
  return MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, MPI_SUM,
                       *(MPI_Comm *)communicator);
}

static inline int latune_mpi_broadcast(void *bytes, size_t count, int root, void *communicator) {
  if (count > INT_MAX) return MPI_ERR_COUNT;
  return MPI_Bcast(bytes, (int)count, MPI_BYTE, root, *(MPI_Comm *)communicator);
}

/* `*communicator` must last as long as the contexts that are opened with the result. */
static inline latune_ranks latune_mpi_ranks(MPI_Comm *communicator) {
  latune_ranks ranks = {sizeof ranks, 0, 0, latune_mpi_sum, latune_mpi_broadcast, communicator};
  MPI_Comm_rank(*communicator, &ranks.rank);
  MPI_Comm_size(*communicator, &ranks.count);
  return ranks;
}

#endif
