/* Identities that the stencils must obey, whatever their code. Each holds in every format. */
#include "tests/support/stencils.h"

#define VOLUME "6x4x10x8"
enum { SITES = 6 * 4 * 10 * 8, LINKS = 4 * SITES, FORMATS = 9 };
static const double ANISOTROPY = 1.25, NAIK = -1.0 / 3;

static reference_link links[LINKS], fat_links[LINKS];
static double complex got[12 * SITES], expected[12 * SITES];

static struct gauge_shape format(int index, latune_link_kind kind) {
  return (struct gauge_shape){test_lattice(VOLUME),
                              all_precisions[index % 3],
                              kind,
                              (int[]){18, 12, 8}[index / 3],
                              ANISOTROPY,
                              true,
                              .naik = NAIK};
}

static double tolerance(int index) { return (double[]){1e-12, 2e-5, 3e-3}[index % 3]; }

static const double momentum[4] = {2 * M_PI / 6, -2 * M_PI / 4, 3 * 2 * M_PI / 10,
                                   3 * M_PI / 8}; /* antiperiodic in time */

static double complex plane_wave(const int at[4]) {
  return cexp(
      I * (momentum[0] * at[0] + momentum[1] * at[1] + momentum[2] * at[2] + momentum[3] * at[3]));
}

static double staggered_phase(const int at[4], int mu) {
  return pow(-1, (int[]){at[3], at[3] + at[0], at[3] + at[0] + at[1], 0}[mu]);
}

/* Unit matrices, times the anisotropy, the boundary's sign and for staggered links their phase. */
static void fill_free_field(reference_link *to, int length, double coefficient, bool staggered) {
  for (size_t link = 0; link < LINKS; link++) {
    const int mu = (int)(link % 4);
    int at[4];
    site_coordinates(test_lattice(VOLUME), link / 4, at);
    const double factor = coefficient *
                          (mu < 3                ? 1 / ANISOTROPY
                           : at[3] + length >= 8 ? -1
                                                 : 1) *
                          (staggered ? staggered_phase(at, mu) : 1);
    for (int i = 0; i < 9; i++) to[link][i / 3][i % 3] = i / 3 == i % 3 ? factor : 0;
  }
}

/* D exp(ipx) u = sum over mu of (2 cos p - 2i gamma sin p) exp(ipx) u. This fixes the gamma basis.
 */
static void the_free_wilson_stencil_has_plane_waves_as_it_should(void **state) {
  (void)state;
  const double complex entries[4][4] = {
      {I, I, -I, -I}, {-1, 1, 1, -1}, {I, -I, -I, I}, {1, 1, 1, 1}};
  const int columns[4][4] = {{4, 3, 2, 1}, {4, 3, 2, 1}, {3, 4, 1, 2}, {3, 4, 1, 2}};
  double complex *spinor = random_values(12, 1), *in = test_array(COUNT_OF(got), sizeof *in),
                 image[12] = {0};
  for (int i = 0; i < 12; i++)
    for (int mu = 0; mu < 4; mu++)
      image[i] +=
          2 / (mu < 3 ? ANISOTROPY : 1) *
          (cos(momentum[mu]) * spinor[i] - I * sin(momentum[mu]) * entries[mu][i / 3] *
                                               spinor[3 * (columns[mu][i / 3] - 1) + i % 3]);
  for (size_t i = 0; i < COUNT_OF(got); i++) {
    int at[4];
    site_coordinates(test_lattice(VOLUME), i / 12, at);
    in[i] = plane_wave(at) * spinor[i % 12];
    expected[i] = plane_wave(at) * image[i % 12];
  }
  fill_free_field(links, 1, 1, false);
  for (int index = 0; index < FORMATS; index++) {
    struct test_operator wilson = operator_create(format(index, LATUNE_WILSON_LINKS), links, NULL);
    test_operator_apply(&wilson, false, in, got);
    assert_values_near(got, expected, wilson.values, tolerance(index));
    operator_destroy(&wilson);
  }
  free(spinor);
  free(in);
}

/* D exp(ipx) = sum over mu of 2i phase(x) (sin p + naik sin 3p) exp(ipx). */
static void so_has_the_free_staggered_stencil(void **state) {
  (void)state;
  double complex *colours = random_values(3, 2), *in = test_array(SITES, 3 * sizeof *in);
  for (size_t i = 0; i < 3 * (size_t)SITES; i++) {
    int at[4];
    site_coordinates(test_lattice(VOLUME), i / 3, at);
    in[i] = plane_wave(at) * colours[i % 3];
    expected[i] = 0;
    for (int mu = 0; mu < 4; mu++)
      expected[i] += 2 * I * staggered_phase(at, mu) / (mu < 3 ? ANISOTROPY : 1) *
                     (sin(momentum[mu]) + NAIK * sin(3 * momentum[mu])) * in[i];
  }
  fill_free_field(fat_links, 1, 1, true);
  fill_free_field(links, 3, NAIK, true);
  for (int index = 0; index < FORMATS; index++) {
    struct test_operator staggered =
        operator_create(format(index, LATUNE_LONG_LINKS), links, fat_links);
    test_operator_apply(&staggered, false, in, got);
    assert_values_near(got, expected, staggered.values, tolerance(index));
    operator_destroy(&staggered);
  }
  free(colours);
  free(in);
}

static void fill_random(struct gauge_shape shape) {
  reference_links(&shape, 3, links);
  shape.kind = LATUNE_FAT_LINKS;
  reference_links(&shape, 4, fat_links);
}

static void rotate_vectors(reference_link *rotations, size_t site_values, double complex *values) {
  for (size_t i = 0; i < SITES * site_values; i += 3) {
    const double complex v[3] = {values[i], values[i + 1], values[i + 2]};
    double complex(*g)[3] = rotations[i / site_values];
    for (size_t row = 0; row < 3; row++)
      values[i + row] = g[row][0] * v[0] + g[row][1] * v[1] + g[row][2] * v[2];
  }
}

/* U(x) becomes g(x) U(x) g(x + length mu)^dagger. */
static void rotate_links(reference_link *rotations, int length, reference_link *field) {
  for (size_t link = 0; link < LINKS; link++) {
    double complex(*left)[3] = rotations[link / 4],
           (*right)[3] =
               rotations[site_ahead(test_lattice(VOLUME), link / 4, (int)(link % 4), length)];
    reference_link rotated = {{0}};
    for (int i = 0; i < 81; i++) {
      const int row = i / 27, column = i / 9 % 3, j = i / 3 % 3, k = i % 3;
      rotated[row][column] += left[row][j] * field[link][j][k] * conj(right[column][k]);
    }
    memcpy(field[link], rotated, sizeof rotated);
  }
}

static void both_stencils_are_gauge_covariant(void **state) {
  (void)state;
  static reference_link rotations[LINKS];
  reference_links(&(struct gauge_shape){.lattice = test_lattice(VOLUME), .anisotropy = 1}, 5,
                  rotations);
  for (int i = 0; i < 2 * FORMATS; i++) {
    const int index = i / 2, staggered = i % 2;
    const struct gauge_shape shape =
        format(index, staggered ? LATUNE_LONG_LINKS : LATUNE_WILSON_LINKS);
    double complex *in = random_values(COUNT_OF(got), 6);
    fill_random(shape);
    for (int rotated = 0; rotated < 2; rotated++) {
      struct test_operator stencil = operator_create(shape, links, staggered ? fat_links : NULL);
      test_operator_apply(&stencil, false, in, rotated ? got : expected);
      /* Rotated links may be ones for which 8 reals lose digits. */
      if (rotated)
        assert_values_near(got, expected, stencil.values,
                           tolerance(index) * (shape.recon == 8 ? 20 : 1));
      rotate_vectors(rotations, stencil.values / SITES, in);
      rotate_vectors(rotations, stencil.values / SITES, expected);
      rotate_links(rotations, staggered ? 3 : 1, links);
      rotate_links(rotations, 1, fat_links);
      operator_destroy(&stencil);
    }
    free(in);
  }
}

/* In this basis gamma_5 is diagonal, with the upper spins opposite in sign to the lower. */
static void times_gamma5(double complex *values) {
  for (size_t i = 0; i < COUNT_OF(got); i++) values[i] *= i % 12 < 6 ? 1 : -1;
}

/* The adjoint is gamma_5 D gamma_5 for Wilson and -D for staggered; the dagger form must be it too.
 */
static void the_adjoints_are_as_theory_says(void **state) {
  (void)state;
  for (int i = 0; i < 2 * FORMATS; i++) {
    const int index = i / 2, staggered = i % 2;
    const struct gauge_shape shape =
        format(index, staggered ? LATUNE_LONG_LINKS : LATUNE_WILSON_LINKS);
    fill_random(shape);
    struct test_operator stencil = operator_create(shape, links, staggered ? fat_links : NULL);
    const size_t count = stencil.values;
    double complex *a = random_values(count, 7), *b = random_values(count, 8);
    test_operator_apply(&stencil, false, b, got);
    const double complex direct = inner_product(a, got, count);
    test_operator_apply(&stencil, true, a, expected);
    assert_true(cabs(direct) > 30);
    assert_near(cabs(inner_product(expected, b, count) - direct), 0,
                tolerance(index) * sqrt((double)count));
    if (!staggered) times_gamma5(a);
    test_operator_apply(&stencil, false, a, got);
    if (!staggered) times_gamma5(got);
    for (size_t j = 0; staggered && j < count; j++) got[j] = -got[j];
    assert_values_near(got, expected, count, tolerance(index));
    operator_destroy(&stencil);
    free(a);
    free(b);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_free_wilson_stencil_has_plane_waves_as_it_should),
      cmocka_unit_test(so_has_the_free_staggered_stencil),
      cmocka_unit_test(both_stencils_are_gauge_covariant),
      cmocka_unit_test(the_adjoints_are_as_theory_says)};
  return RUN_ON_DEVICE(tests);
}
