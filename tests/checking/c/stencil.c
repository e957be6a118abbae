/* A step of diffusion on a periodic grid of doubles. */
#include "candidates.h"

#define PARAMETERS double *v, const double *u, double rate, int nx, int ny

static inline double neighbours(const double *u, int x, int y, int nx, int ny) {
  return u[y * nx + (x ? x : nx) - 1] + u[y * nx + (x + 1 < nx ? x + 1 : 0)] +
         u[((y ? y : ny) - 1) * nx + x] + u[(y + 1 < ny ? y + 1 : 0) * nx + x];
}

CANDIDATE void plain(PARAMETERS) {
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++)
      v[y * nx + x] = u[y * nx + x] + rate * (neighbours(u, x, y, nx, ny) - 4 * u[y * nx + x]);
}

CANDIDATE void factored_tiles(PARAMETERS) {
  for (int first = 0; first < nx; first += 16)
    for (int y = 0; y < ny; y++)
      for (int x = first; x < MIN(first + 16, nx); x++)
        v[y * nx + x] = (1 - 4 * rate) * u[y * nx + x] + rate * neighbours(u, x, y, nx, ny);
}

CANDIDATE void by_fluxes(PARAMETERS) {
  memcpy(v, u, sizeof *v * nx * ny);
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++) {
      const int here = y * nx + x, east = y * nx + (x + 1 < nx ? x + 1 : 0),
                north = (y + 1 < ny ? y + 1 : 0) * nx + x;
      const double across = rate * (u[east] - u[here]), up = rate * (u[north] - u[here]);
      v[here] += across + up, v[east] -= across, v[north] -= up;
    }
}

CANDIDATE void float_rate(PARAMETERS) { plain(v, u, (float)rate, nx, ny); }

/* Its left and right neighbours wrap around the whole array, and not around the row. */
CANDIDATE void helical_edge(PARAMETERS) {
  const int n = nx * ny;
  for (int i = 0; i < n; i++)
    v[i] = u[i] +
           rate * (u[(i ? i : n) - 1] + u[i + 1 < n ? i + 1 : 0] + u[i < nx ? i + n - nx : i - nx] +
                   u[i + nx < n ? i + nx : i + nx - n] - 4 * u[i]);
}

void stencil(PARAMETERS) { RUN(v, u, rate, nx, ny); }
