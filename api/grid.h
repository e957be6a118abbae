/* The grid of ranks that a lattice is split over. */
#pragma once

#include "kernels/fields/lattice.h"
#include "latune/ranks.h"

/* Checks the grid, and gives this rank's place in it: zero if there is none. */
latune_status grid_find_place(const latune_ranks *ranks, struct place *place);

/* Collective. Fails if the ranks' grids differ. It makes `*any` true if that is so on some rank. */
latune_status grid_compare(const latune_ranks *ranks, latune_status status, bool *any);

/* A message along mu, with no memory yet. That of side 0 goes backwards, and that of side 1
 * forwards. */
latune_message grid_message(const latune_ranks *ranks, int mu, int side);

/* As latune_lattice_part. */
latune_status grid_divide(struct place place, const int whole[4], int part[4], int origin[4]);
