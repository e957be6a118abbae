/* A norm over a lattice that is split across MPI ranks: mpirun -n 4 ranks */
#include <latune/mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  const latune_lattice own_part = {{8, 8, 8, 4}};
  MPI_Comm world = MPI_COMM_WORLD;
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_context *context;
  latune_field *x;
  latune_info info = LATUNE_INFO_INIT;
  double norm;

  MPI_Init(&argc, &argv);
  const latune_ranks ranks = latune_mpi_ranks(&world);
  options.ranks = &ranks;
  if (latune_open(&options, &context) ||
      latune_field_create(context, own_part, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, &x) ||
      latune_field_randomize(context, x, (uint64_t)ranks.rank) ||
      latune_prepare(context, "norm2", &x, 1) || latune_share_tunings(context) ||
      latune_norm2(context, x, &norm) || latune_get_info(context, &info)) {
    fprintf(stderr, "rank %d: %s\n", ranks.rank, latune_error_message());
    return MPI_Abort(world, 1);
  }
  printf("|x|^2 = %.17g, launched with %s\n", norm, info.params);
  latune_close(context);
  return MPI_Finalize();
}
