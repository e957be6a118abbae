/* Ranks from an MPI communicator. This is only a header, so latune itself links no MPI. */
#ifndef LATUNE_MPI_H
#define LATUNE_MPI_H

#include "latune.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Halos travel on the communicator under this tag and the next seven. */
#define LATUNE_MPI_FIRST_TAG 32752

/* The callbacks, for latune_mpi_ranks. */
static inline int latune_mpi_sum(int64_t *values, size_t count, void *communicator) {
  return MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, MPI_SUM,
                       *(MPI_Comm *)communicator);
}

static inline int latune_mpi_broadcast(void *bytes, size_t count, int root, void *communicator) {
  if (count > INT_MAX) return MPI_ERR_COUNT;
  return MPI_Bcast(bytes, (int)count, MPI_BYTE, root, *(MPI_Comm *)communicator);
}

static inline int latune_mpi_exchange(const latune_message *messages, size_t count,
                                      void *communicator) {
  MPI_Request requests[16];
  MPI_Status statuses[16];
  int result = MPI_SUCCESS, started = 0;
  for (size_t i = 0; i < count; i++)
    if (i >= 8 || messages[i].bytes / 8 > INT_MAX) return MPI_ERR_COUNT;
  for (size_t i = 0; i < 2 * count && result == MPI_SUCCESS; i++) {
    const latune_message *m = &messages[i % count];
    const int words = (int)(m->bytes / 8), tag = LATUNE_MPI_FIRST_TAG + m->tag;
    result = i < count ? MPI_Irecv(m->received, words, MPI_INT64_T, m->from, tag,
                                   *(MPI_Comm *)communicator, &requests[started])
                       : MPI_Isend(m->sent, words, MPI_INT64_T, m->to, tag,
                                   *(MPI_Comm *)communicator, &requests[started]);
    started += result == MPI_SUCCESS;
  }
  /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it cannot count the requests */
  return result == MPI_SUCCESS ? MPI_Waitall(started, requests, statuses) : result;
}

/* Open MPI and MPICH can be asked, and Cray's MPICH is told by a variable. */
static inline int latune_mpi_takes_device_memory(void) {
#if defined(CRAY_MPICH_VERSION)
  const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
  return enabled && *enabled == '1';
#elif defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support();
#else
  return 0;
#endif
}

/* `*communicator` must last as long as the contexts that are opened with the result. For stencils,
 * set the result's grid. */
static inline latune_ranks latune_mpi_ranks(MPI_Comm *communicator) {
  latune_ranks ranks = LATUNE_RANKS_INIT;
  MPI_Comm_rank(*communicator, &ranks.rank);
  MPI_Comm_size(*communicator, &ranks.count);
  ranks.sum = latune_mpi_sum, ranks.broadcast = latune_mpi_broadcast;
  ranks.exchange = latune_mpi_exchange, ranks.user_data = communicator;
  ranks.takes_device_memory = latune_mpi_takes_device_memory();
  return ranks;
}

#endif
