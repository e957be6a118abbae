/* Arrays in every order and place, and gauge fields in every format, through the public interface.
 */
#include "kernels/reference/stencils.h"
#include "tests/support/contexts.h"

/* Its arrays go in several pieces, which end within a row of sites. */
enum { NX = 6, NY = 4, NZ = 10, NT = 6, VOLUME = NX * NY * NZ * NT, LINKS = 4 * VOLUME };
static const latune_lattice lattice = {{NX, NY, NZ, NT}};

static latune_context *context;
static reference_link links[LINKS], back[LINKS], reordered[LINKS];

/* Where MILC and QDP keep a site, by its lexical index. */
static int even_odd(int site) {
  const int sum = site % NX + site / NX % NY + site / (NX * NY) % NZ + site / (NX * NY * NZ);
  return site / 2 + sum % 2 * (VOLUME / 2);
}

static latune_gauge *gauge(latune_precision precision, latune_link_kind kind, int recon) {
  const latune_gauge_options options = {sizeof options, kind, recon, 1, 0.8, -0.75};
  latune_gauge *made;
  assert_ok(latune_gauge_create(context, lattice, precision, &options, &made));
  return made;
}

static void make_links(latune_link_kind kind) {
  reference_links(&(struct gauge_shape){test_lattice("6x4x10x6"), LATUNE_DOUBLE, kind, 12, 0.8,
                                        true, .naik = -0.75},
                  3, links);
}

static double error_of(const latune_gauge *field) {
  double error = 0;
  assert_ok(latune_gauge_download(context, field, back, LATUNE_DOUBLE));
  for (int i = 0; i < 9 * LINKS; i++) {
    const double own = cabs(back[i / 9][i / 3 % 3][i % 3] - links[i / 9][i / 3 % 3][i % 3]);
    error = isnan(own) ? INFINITY : fmax(error, own);
  }
  return error;
}

static void spinors_go_in_and_out_in_any_order_from_either_memory(void **state) {
  (void)state;
  static float lexical[2][VOLUME][24], split[2][VOLUME][24], got[2][VOLUME][24];
  latune_field *batch;
  void *far;
  for (int i = 0; i < 2 * VOLUME * 24; i++) {
    const int source = i / (VOLUME * 24), site = i / 24 % VOLUME;
    lexical[source][site][i % 24] = split[source][even_odd(site)][i % 24] = (float)i;
  }
  context = open_context(LATUNE_POLICY_DEFAULT);
  assert_ok(latune_field_create_batch(context, lattice, LATUNE_WILSON, LATUNE_FULL, LATUNE_DOUBLE,
                                      2, &batch));
  assert_ok(latune_field_upload_ordered(context, batch, split, LATUNE_SINGLE, LATUNE_ORDER_MILC));
  assert_ok(latune_field_download(context, batch, got, LATUNE_SINGLE));
  assert_memory_equal(got, lexical, sizeof got);

  assert_ok(latune_memory_allocate(context, sizeof got, &far));
  assert_ok(latune_memory_copy(context, far, lexical, sizeof got));
  assert_ok(latune_zero(context, batch));
  assert_ok(latune_field_upload(context, batch, far, LATUNE_SINGLE));
  assert_ok(latune_field_download_ordered(context, batch, far, LATUNE_SINGLE, LATUNE_ORDER_QDP));
  assert_ok(latune_memory_copy(context, got, far, sizeof got));
  assert_memory_equal(got, split, sizeof got);
  if (device_is_gpu(device))
    REFUSED(latune_field_download(context, batch, far, LATUNE_DOUBLE), "past the end");
  REFUSED(latune_field_upload_ordered(context, batch, got, LATUNE_SINGLE, (latune_order)3),
          "LATUNE_ORDER_MILC");
  assert_ok(latune_memory_release(context, far));
  latune_close(context);
}

/* Long links have the most factors that depend on the site. */
static void links_go_in_and_out_in_the_orders_of_milc_and_qdp(void **state) {
  (void)state;
  context = open_context(LATUNE_POLICY_DEFAULT);
  make_links(LATUNE_LONG_LINKS);
  for (latune_order order = LATUNE_ORDER_MILC; order <= LATUNE_ORDER_QDP; order++) {
    const bool milc = order == LATUNE_ORDER_MILC;
    void *parts[4], *array = milc ? (void *)reordered : parts;
    latune_gauge *field = gauge(LATUNE_DOUBLE, LATUNE_LONG_LINKS, 12);
    int places[LINKS];
    for (size_t mu = 0; mu < 4; mu++) parts[mu] = reordered[mu * VOLUME];
    for (int i = 0; i < LINKS; i++) {
      places[i] = milc ? 4 * even_odd(i / 4) + i % 4 : i % 4 * VOLUME + even_odd(i / 4);
      memcpy(reordered[places[i]], links[i], sizeof *links);
    }
    assert_ok(latune_gauge_upload_ordered(context, field, array, LATUNE_DOUBLE, order));
    assert_near(error_of(field), 0, 1e-13);
    memset(reordered, 0, sizeof reordered);
    assert_ok(latune_gauge_download_ordered(context, field, array, LATUNE_DOUBLE, order));
    for (int i = 0; i < LINKS; i++)
      assert_memory_equal(reordered[places[i]], back[i], sizeof *back);
    if (!milc)
      REFUSED(latune_gauge_upload_ordered(context, field, links, LATUNE_DOUBLE, order),
              "four pointers");
    parts[2] = NULL;
    if (!milc)
      REFUSED(latune_gauge_upload_ordered(context, field, array, LATUNE_DOUBLE, order),
              "z links is NULL");
  }
  assert_int_equal(warning_count, 0);
  latune_close(context);
}

static void links_are_copied_to_any_precision_and_format(void **state) {
  (void)state;
  static const int recons[] = {18, 12, 8};
  static const double allowed[] = {1e-11, 1e-4, 5e-3};
  context = open_context(LATUNE_POLICY_DEFAULT);
  make_links(LATUNE_WILSON_LINKS);
  latune_gauge *from = gauge(LATUNE_DOUBLE, LATUNE_WILSON_LINKS, 12),
               *wide = gauge(LATUNE_DOUBLE, LATUNE_WILSON_LINKS, 18);
  assert_ok(latune_gauge_upload(context, from, links, LATUNE_DOUBLE));
  REFUSED(latune_gauge_copy(context, wide, from), "no links yet");
  for (int i = 0; i < 9; i++) {
    latune_gauge *to = gauge(all_precisions[i / 3], LATUNE_WILSON_LINKS, recons[i % 3]);
    assert_ok(latune_gauge_copy(context, from, to));
    assert_ok(latune_gauge_copy(context, to, wide));
    assert_near(error_of(wide), 0, allowed[i / 3]);
  }
  assert_int_equal(warning_count, 0);
  REFUSED(latune_gauge_copy(context, from, gauge(LATUNE_DOUBLE, LATUNE_LONG_LINKS, 12)),
          "Wilson links on 6x4x10x6 to long");
  REFUSED(latune_gauge_copy(context, NULL, from), "NULL");

  links[5][0][0] *= 3;
  assert_ok(latune_gauge_upload(context, wide, links, LATUNE_DOUBLE));
  REFUSED(latune_gauge_copy(context, wide, from), "the y link at site (x, y, z, t) = (1, 0, 0, 0)");
  make_links(LATUNE_WILSON_LINKS);
  assert_near(error_of(from), 0, 1e-13);
  latune_close(context);
}

static void links_that_would_lose_more_than_their_precision_are_refused(void **state) {
  (void)state;
  double *numbers = (double *)links;
  context = open_context(LATUNE_POLICY_DEFAULT);
  latune_gauge *field = gauge(LATUNE_DOUBLE, LATUNE_WILSON_LINKS, 12);
  make_links(LATUNE_WILSON_LINKS);
  for (int i = 0; i < 18 * LINKS; i++) numbers[i] = (float)numbers[i];
  assert_ok(latune_gauge_upload(context, field, links, LATUNE_DOUBLE));
  const double complex kept = links[7][2][1];
  links[7][2][1] += 6e-4;
  REFUSED(latune_gauge_upload(context, field, links, LATUNE_DOUBLE), "errs by 0.0006");
  links[7][2][1] = kept;
  assert_near(error_of(field), 0, 1e-6);
  assert_int_equal(warning_count, 0);
  latune_close(context);
}

static void a_small_phase_fits_only_18_reals(void **state) {
  (void)state;
  static const double phases[] = {1e-8, 1e-4, 3e-3};
  context = open_context(LATUNE_POLICY_DEFAULT);
  for (int p = 0; p < 3; p++) {
    make_links(LATUNE_WILSON_LINKS);
    for (int i = 0; i < 9; i++) links[6][i / 3][i % 3] *= cexp(I * phases[p]);
    latune_gauge *wide = gauge(all_precisions[p], LATUNE_WILSON_LINKS, 18);
    assert_ok(latune_gauge_upload(context, wide, links, LATUNE_DOUBLE));
    for (int recon = 8; recon <= 12; recon += 4) {
      latune_gauge *narrow = gauge(all_precisions[p], LATUNE_WILSON_LINKS, recon);
      REFUSED(latune_gauge_upload(context, narrow, links, LATUNE_DOUBLE), "`recon` to 18");
      REFUSED(latune_gauge_copy(context, wide, narrow),
              "z link at site (x, y, z, t) = (1, 0, 0, 0)");
    }
  }
  latune_close(context);
}

static void the_memory_of_links_is_laid_out_as_the_manual_says(void **state) {
  (void)state;
  static float stored[4][3][VOLUME / 2][4];
  double scales[4];
  void *memory;
  context = open_context(LATUNE_POLICY_DEFAULT);
  latune_gauge *field = gauge(LATUNE_SINGLE, LATUNE_WILSON_LINKS, 12);
  make_links(LATUNE_WILSON_LINKS);
  assert_ok(latune_gauge_upload(context, field, links, LATUNE_DOUBLE));
  assert_ok(latune_gauge_memory(context, field, LATUNE_ODD, &memory, scales));
  assert_ok(latune_memory_copy(context, stored, memory, sizeof stored));
  for (int i = 0; i < 12 * LINKS; i++) {
    const int site = i / 48, mu = i / 12 % 4, real = i % 12;
    const double sign = mu == 3 && site >= VOLUME - VOLUME / NT ? -1 : 1;
    if (even_odd(site) >= VOLUME / 2)
      assert_near(sign * scales[mu] * stored[mu][real / 4][site / 2][real % 4],
                  ((double *)links[4 * site + mu])[real], 1e-6);
  }
  REFUSED(latune_gauge_memory(context, field, LATUNE_FULL, &memory, NULL), "LATUNE_EVEN");
  latune_close(context);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(spinors_go_in_and_out_in_any_order_from_either_memory),
      DATABASE_TEST(links_go_in_and_out_in_the_orders_of_milc_and_qdp),
      DATABASE_TEST(links_are_copied_to_any_precision_and_format),
      DATABASE_TEST(links_that_would_lose_more_than_their_precision_are_refused),
      DATABASE_TEST(a_small_phase_fits_only_18_reals),
      DATABASE_TEST(the_memory_of_links_is_laid_out_as_the_manual_says)};
  return RUN_ON_DEVICE(tests);
}
