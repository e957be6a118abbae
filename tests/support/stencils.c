#include "tests/support/stencils.h"

#include "core/portable/random.h"

latune_status launch_call(const struct operation_call *call) {
  struct workload workload = {
      .device = device, .c = {.operation = (uint8_t)call->operation}, .call = *call};
  return workload_run(
      &workload, (struct launch_rule){128, GRID_COVER, SHARED_NONE, CARVEOUT_AUTOMATIC, 0}, NULL);
}

static struct latune_gauge *uploaded(const struct gauge_shape *shape, reference_link *links) {
  struct latune_gauge *gauge;
  assert_ok(gauge_create(device, shape, &gauge));
  assert_ok(gauge_upload(gauge, lexical_doubles(links)));
  return gauge;
}

struct test_operator operator_create(struct gauge_shape shape, reference_link *links,
                                     reference_link *fat_links) {
  const struct field_shape spinors = {shape.lattice, shape.precision,
                                      fat_links ? LATUNE_STAGGERED : LATUNE_WILSON, LATUNE_FULL, 0};
  struct test_operator stencil = {.sites = 2 * (size_t)lattice_half_volume(shape.lattice)};
  stencil.values = stencil.sites * (size_t)field_values(&spinors);
  stencil.links[fat_links != NULL] = uploaded(&shape, links);
  shape.kind = LATUNE_FAT_LINKS, shape.recon = 18;
  if (fat_links) stencil.links[0] = uploaded(&shape, fat_links);
  assert_ok(field_create(device, &spinors, 1, NULL, &stencil.in));
  assert_ok(field_create(device, &spinors, 1, NULL, &stencil.out));
  return stencil;
}

void operator_destroy(struct test_operator *stencil) {
  gauge_destroy(stencil->links[0]);
  gauge_destroy(stencil->links[1]);
  field_destroy(stencil->in);
  field_destroy(stencil->out);
}

void test_operator_apply(const struct test_operator *stencil, bool dagger, const double complex *in,
                         double complex *out) {
  assert_ok(field_upload(stencil->in, lexical_doubles(in)));
  for (int parity = 0; parity < 2; parity++)
    assert_ok(launch_call(&(struct operation_call){
        .operation = stencil->links[1] ? OPERATION_staggered_dslash : OPERATION_wilson_dslash,
        .fields = {&stencil->out->halves[parity], &stencil->in->halves[!parity]},
        .links = {stencil->links[0], stencil->links[1]},
        .dagger = dagger}));
  assert_ok(field_download(stencil->out, lexical_doubles(out)));
}

double complex *random_values(size_t count, uint64_t seed) {
  double complex *values = test_array(count, sizeof *values);
  for (size_t i = 0; i < 2 * count; i++) ((double *)values)[i] = random_signed(&seed);
  return values;
}

double complex inner_product(const double complex *a, const double complex *b, size_t count) {
  double complex sum = 0;
  for (size_t i = 0; i < count; i++) sum += conj(a[i]) * b[i];
  return sum;
}

void assert_values_near(const double complex *got, const double complex *expected, size_t count,
                        double tolerance) {
  for (size_t i = 0; i < count; i++)
    require(cabs(got[i] - expected[i]) <= tolerance, "value %zu is off by %g, not within %g", i,
            cabs(got[i] - expected[i]), tolerance);
}

void site_coordinates(struct lattice lattice, size_t site, int at[4]) {
  for (int mu = 0; mu < 4; mu++)
    at[mu] = (int)(site % lattice.extent[mu]), site /= lattice.extent[mu];
}

size_t site_ahead(struct lattice lattice, size_t site, int mu, int steps) {
  const uint16_t *extent = lattice.extent;
  int at[4];
  site_coordinates(lattice, site, at);
  at[mu] = (at[mu] + steps) % extent[mu];
  return (size_t)at[0] +
         extent[0] * ((size_t)at[1] + extent[1] * ((size_t)at[2] + extent[2] * (size_t)at[3]));
}
