/* Applying stencils to host arrays over the whole lattice. */
#pragma once

#include "kernels/reference/stencils.h"
#include "kernels/workload.h"
#include "tests/support/support.h"

/* Runs a call once, in a plain shape. */
latune_status launch_call(const struct operation_call *call);

/* Wilson links, or fat and long ones, on the test's device. */
struct test_operator {
  struct latune_gauge *links[2];
  struct latune_field *in, *out;
  size_t sites, values; /* of the whole lattice */
};

/* `shape` is that of the Wilson links or the long ones. `fat_links` is NULL for Wilson. */
struct test_operator operator_create(struct gauge_shape shape, reference_link *links,
                                     reference_link *fat_links);
void operator_destroy(struct test_operator *stencil);

/* out = D in, or its dagger, on both parities. */
void test_operator_apply(const struct test_operator *stencil, bool dagger, const double complex *in,
                         double complex *out);

/* Random numbers, which the caller frees. */
double complex *random_values(size_t count, uint64_t seed);

double complex inner_product(const double complex *a, const double complex *b, size_t count);

/* Requires every number to be within `tolerance` of its counterpart. */
void assert_values_near(const double complex *got, const double complex *expected, size_t count,
                        double tolerance);

void site_coordinates(struct lattice lattice, size_t site, int at[4]);
size_t site_ahead(struct lattice lattice, size_t site, int mu, int steps);
