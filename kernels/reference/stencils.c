#include "kernels/reference/stencils.h"

#include "core/portable/random.h"

static const double complex gammas[4][4][4] = {
    {{0, 0, 0, I}, {0, 0, I, 0}, {0, -I, 0, 0}, {-I, 0, 0, 0}},
    {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
    {{0, 0, I, 0}, {0, 0, 0, -I}, {-I, 0, 0, 0}, {0, I, 0, 0}},
    {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}},
};

static size_t volume_of(struct lattice lattice) { return 2 * (size_t)lattice_half_volume(lattice); }

/* Returns the site's parity. */
static int coordinates_of(struct lattice lattice, size_t site, int at[4]) {
  for (int mu = 0; mu < 4; site /= lattice.extent[mu++]) at[mu] = (int)(site % lattice.extent[mu]);
  return (at[0] + at[1] + at[2] + at[3]) % 2;
}

static size_t site_beside(struct lattice lattice, const int at[4], int direction, int hop) {
  size_t site = 0;
  for (int mu = 3; mu >= 0; mu--) {
    const int extent = lattice.extent[mu];
    site = site * (size_t)extent +
           (size_t)((at[mu] + (mu == direction ? hop : 0) + 2 * extent) % extent);
  }
  return site;
}

/* A product of rotations in the three planes of colour space. */
static void random_su3(uint64_t *random, reference_link u) {
  for (int i = 0; i < 9; i++) u[i / 3][i % 3] = i / 3 == i % 3;
  for (int turn = 0; turn < 6; turn++) {
    const double angle = M_PI * random_unit(random);
    const double complex a = cos(angle) * cexp(I * M_PI * random_signed(random));
    const double complex b = sin(angle) * cexp(I * M_PI * random_signed(random));
    for (int column = 0, p = turn % 3, q = (turn + 1) % 3; column < 3; column++) {
      const double complex first = u[p][column], second = u[q][column];
      u[p][column] = a * first + b * second;
      u[q][column] = conj(a) * second - conj(b) * first;
    }
  }
}

static double link_factor(const struct gauge_shape *shape, const int at[4], int mu) {
  const int length = shape->kind == LATUNE_LONG_LINKS ? 3 : 1;
  const int phases[4] = {at[3], at[3] + at[0], at[3] + at[0] + at[1], 0};
  const int crossings =
      mu == 3 && shape->antiperiodic ? (at[3] + length) / shape->lattice.extent[3] : 0;
  return (mu < 3 ? 1 / shape->anisotropy : 1) * (crossings % 2 ? -1 : 1) *
         (length == 1      ? 1
          : phases[mu] % 2 ? -shape->naik
                           : shape->naik);
}

void reference_links(const struct gauge_shape *shape, uint64_t seed, reference_link *links) {
#pragma omp parallel for
  for (size_t link = 0; link < 4 * volume_of(shape->lattice); link++) {
    uint64_t random = random_stream(seed, link);
    double complex(*u)[3] = links[link];
    int at[4];
    coordinates_of(shape->lattice, link / 4, at);
    /* Eight reals lose digits near these ends, which would call for a loose tolerance. */
    do random_su3(&random, u);
    while (cabs(u[0][0]) < 0.2 || cabs(u[1][0]) < 0.2 || cabs(u[1][0]) > 0.85);
    for (int i = 0; i < 9; i++)
      u[i / 3][i % 3] *= link_factor(shape, at, (int)(link % 4)) *
                         (shape->kind == LATUNE_FAT_LINKS ? 1 + random_unit(&random) : 1);
  }
}

/* Adds to `sum` the colour vector from `hop` sites away, carried to `at` and times `weight`. */
static void add_carried(struct lattice lattice, reference_link *links, const int at[4], int mu,
                        int hop, double complex weight, const double complex *vector,
                        double complex *sum) {
  double complex(*u)[3] = links[4 * site_beside(lattice, at, mu, hop > 0 ? 0 : hop) + (size_t)mu];
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      sum[row] += weight * (hop > 0 ? u[row][column] : conj(u[column][row])) * vector[column];
}

void reference_wilson(struct lattice lattice, int parity, bool dagger, reference_link *links,
                      const double complex *in, double complex *out) {
#pragma omp parallel for
  for (size_t site = 0; site < volume_of(lattice); site++) {
    int at[4];
    if (coordinates_of(lattice, site, at) != parity) continue;
    double complex *sum = memset(out + site / 2 * 12, 0, 12 * sizeof *out);
    for (int mu = 0; mu < 4; mu++)
      for (int hop = -1; hop <= 1; hop += 2)
        for (size_t row = 0; row < 4; row++)
          for (size_t column = 0; column < 4; column++) {
            const double complex weight =
                (row == column) - (dagger ? -hop : hop) * gammas[mu][row][column];
            if (weight != 0)
              add_carried(lattice, links, at, mu, hop, weight,
                          in + site_beside(lattice, at, mu, hop) / 2 * 12 + 3 * column,
                          sum + 3 * row);
          }
  }
}

void reference_staggered(struct lattice lattice, int parity, bool dagger, reference_link *fat_links,
                         reference_link *long_links, const double complex *in,
                         double complex *out) {
#pragma omp parallel for
  for (size_t site = 0; site < volume_of(lattice); site++) {
    int at[4];
    if (coordinates_of(lattice, site, at) != parity) continue;
    double complex *sum = memset(out + site / 2 * 3, 0, 3 * sizeof *out);
    for (int mu = 0; mu < 4; mu++)
      for (int hop = -3; hop <= 3; hop += 2)
        add_carried(lattice, abs(hop) == 3 ? long_links : fat_links, at, mu, hop,
                    (hop > 0) == dagger ? -1 : 1, in + site_beside(lattice, at, mu, hop) / 2 * 3,
                    sum);
  }
}
