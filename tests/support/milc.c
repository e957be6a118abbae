#include "tests/support/milc.h"

#include "core/base/files.h"
#include "tests/support/stencils.h"

#include <endian.h>

enum { HEADER_BYTES = 96, REALS = MILC_SITES * 4 * 18 };
const double MILC_KAPPA = 0.12;
const double milc_correlator[8] = {772.5751, 83.48872, 16.05546, 3.097321,
                                   1.117438, 2.912819, 15.42825, 82.05466};

bool milc_read(reference_link links[4 * MILC_SITES]) {
  const char *directory = getenv("LATUNE_TEST_DATA");
  char path[4096], *data;
  size_t bytes;
  snprintf(path, sizeof path, "%s/gauge/lat.sample.l4448.gf",
           directory ? directory : "$LATUNE_TEST_DATA");
  if (file_read(path, 1 << 20, &data, &bytes) != LATUNE_OK) return false;
  for (size_t i = 0; i < REALS && HEADER_BYTES + 4 * (i + 1) <= bytes; i++) {
    uint32_t word;
    memcpy(&word, data + HEADER_BYTES + 4 * i, sizeof word);
    ((double *)links)[i] = bits_float(be32toh(word));
  }
  free(data);
  return true;
}

void milc_source(size_t component, double complex values[MILC_SITES][12]) {
  memset(values, 0, MILC_SITES * sizeof *values);
  for (size_t site = 0; site < MILC_SITES / 8; site++) {
    int at[4], square = 0;
    site_coordinates(test_lattice("4^3x8"), site, at);
    for (int mu = 0; mu < 3; mu++) square += MIN(at[mu], 4 - at[mu]) * MIN(at[mu], 4 - at[mu]);
    values[site][component] = exp(-square / 4.0);
  }
}
