/* A program that runs alone, or with one lattice over a grid of MPI ranks. */
#pragma once

#include <latune/latune.h>

#include <stdbool.h>

struct job {
  bool uses_mpi;
  latune_ranks ranks;
  int node_rank; /* among those that share this rank's memory */
};

/* `grid` is X,Y,Z,T, or NULL to run alone. Returns false if it cannot be used. */
bool job_start(const char *grid, struct job *job);
void job_end(const struct job *job);

/* Collective. Each rank takes a GPU of its own, if every node has enough. */
latune_status job_open(const struct job *job, latune_context **context);
