#include "kernels/check.h"

#include "kernels/fields/transfer.h"
#include "kernels/reference/stencils.h"
#include "kernels/reference/steps.h"

#include <math.h>

/* The extremes of each rule, and sizes that divide nothing. */
static const struct launch_rule shapes[] = {{256, GRID_COVER, SHARED_NONE, CARVEOUT_AUTOMATIC, 0},
                                            {32, 1, SHARED_NONE, CARVEOUT_AUTOMATIC, 0},
                                            {1024, 2, 1, CARVEOUT_AUTOMATIC, 0},
                                            {96, 3, SHARED_NONE, 50, 0},
                                            {32, GRID_COVER, 4, CARVEOUT_AUTOMATIC, 0},
                                            {672, 1, SHARED_NONE, 0, 0}};

/* A few roundings of the format, relative to the largest number in the field. */
static double tolerance_of(int precision) {
  return precision == LATUNE_DOUBLE ? 1e-14 : precision == LATUNE_SINGLE ? 2e-6 : 4e-5;
}

static void note_error(struct check_result *result, double error, double tolerance) {
  if (isnan(error)) error = INFINITY;
  if (error * result->tolerance >= result->error * tolerance)
    result->error = error, result->tolerance = tolerance;
}

static double largest_error(const double complex *got, const double complex *expected,
                            size_t count) {
  double error = 0, size = 0;
  for (size_t i = 0; i < count; i++) {
    const double distance = cabs(got[i] - expected[i]);
    error = isnan(distance) ? INFINITY : fmax(error, distance);
    size = fmax(size, cabs(expected[i]));
  }
  return error == 0 ? 0 : error / size;
}

/* Links come from the host, so that their packing and their factors are checked too. */
static latune_status expect_stencil(struct workload *workload, double complex *const *fields,
                                    size_t count) {
  latune_status status = LATUNE_OK;
  const struct operation_case *c = &workload->c;
  const int parity = (int)workload->fields[STENCIL_OUT]->shape.parity;
  reference_link *links[2] = {0};
  for (int which = 0; which < case_operation(c)->link_count; which++) {
    CHECK(NEW(links[which], 8 * (size_t)case_sites(c)));
    reference_links(&workload->links[which]->shape, (uint64_t)which, links[which]);
    CHECK(gauge_upload(workload->links[which], lexical_doubles(links[which])));
  }
  if (c->operation == OPERATION_wilson_dslash)
    reference_wilson(c->lattice, parity, c->dagger, links[0], fields[STENCIL_IN],
                     fields[STENCIL_OUT]);
  else
    reference_staggered(c->lattice, parity, c->dagger, links[0], links[1], fields[STENCIL_IN],
                        fields[STENCIL_OUT]);
  for (size_t i = 0; fields[STENCIL_X] && i < count; i++)
    fields[STENCIL_OUT][i] =
        fields[STENCIL_X][i] + workload->call.scalars[0][0] * fields[STENCIL_OUT][i];
done:
  free(links[0]);
  free(links[1]);
  return status;
}

/* The reference starts from the numbers as stored, so only the kernel's own rounding counts. Of a
 * batch it sees the first source alone; compare_launches ties the rest to that. */
static latune_status compare_with_reference(struct workload *workload,
                                            struct check_result *result) {
  latune_status status;
  const struct operation_case *c = &workload->c;
  const struct operation *operation = case_operation(c);
  const size_t site_values = 3 * (size_t)c->spin, count = case_sites(c) * site_values;
  double complex *expected[MAX_FIELDS] = {0}, *got;
  struct reference_sums expected_sums = {0};
  double sums[MAX_SUMS];
  const struct operation_call alone = workload_source_call(workload, 0), *call = &alone;
  CHECK(NEW(got, count));
  for (int f = 0; f < case_field_count(c); f++) {
    CHECK(NEW(expected[f], count));
    CHECK(field_download(call->fields[f], lexical_doubles(expected[f])));
  }
  CHECK(operation->link_count ? expect_stencil(workload, expected, count)
                              : reference_steps(operation, call->scalars, expected, case_sites(c),
                                                site_values, &expected_sums));
  CHECK(workload_run_call(workload, call, shapes[0], sums));
  const double link_allowance = c->recon == 8 ? 10 : c->recon ? 3 : 1; /* for the links' rounding */
  for (int f = 0; f < case_field_count(c); f++) {
    CHECK(field_download(call->fields[f], lexical_doubles(got)));
    note_error(result, largest_error(got, expected[f], count),
               link_allowance * tolerance_of((int)workload->fields[f]->shape.precision));
  }
  for (int s = 0; s < operation->sums; s++)
    note_error(result, fabs(sums[s] - expected_sums.values[s]) / expected_sums.magnitudes[s],
               tolerance_of(MAX(c->y_precision, LATUNE_SINGLE)));
done:
  for (int f = 0; f < MAX_FIELDS; f++) free(expected[f]);
  free(got);
  return status;
}

static latune_status checksum_fields(struct workload *workload, uint64_t *hash) {
  for (int f = 0; f < MAX_FIELDS && workload->fields[f]; f++) {
    const struct storage *storage = &workload->fields[f]->storage;
    uint64_t sum;
    TRY(device_checksum(workload->device, storage->records.data, storage->bytes, &sum));
    *hash = hash_bytes(*hash, &sum, sizeof sum);
  }
  return LATUNE_OK;
}

static latune_status note_bits(struct workload *workload, const double *sums,
                               struct check_result *result) {
  uint64_t hash =
      hash_bytes(HASH_START, sums, sizeof *sums * MAX_SUMS * case_sources(&workload->c));
  TRY(checksum_fields(workload, &hash));
  if (result->launches++ == 0) result->checksum = hash;
  result->same_bits &= hash == result->checksum;
  return LATUNE_OK;
}

static latune_status launch_each_source_alone(struct workload *workload,
                                              struct check_result *result) {
  const size_t sum_count = (size_t)case_operation(&workload->c)->sums;
  double sums[MAX_SOURCES * MAX_SUMS] = {0};
  TRY(workload_refill(workload));
  for (uint32_t source = 0; source < case_sources(&workload->c); source++) {
    const struct operation_call alone = workload_source_call(workload, source);
    TRY(workload_run_call(workload, &alone, shapes[0], sums + source * sum_count));
  }
  return note_bits(workload, sums, result);
}

static latune_status compare_launches(struct workload *workload, struct check_result *result) {
  const size_t codes = case_codes(workload->device, &workload->c).count;
  /* The CPU is slow and has few ways to launch, so it gives each code variant just one shape. */
  const size_t shape_count = device_is_gpu(workload->device) ? COUNT_OF(shapes) : 1;
  if (!case_is_plain(&workload->c)) TRY(launch_each_source_alone(workload, result));
  for (size_t i = 0; i < codes * shape_count; i++) {
    struct launch_rule rule = shapes[i % COUNT_OF(shapes)];
    double sums[MAX_SOURCES * MAX_SUMS] = {0};
    rule.code = (int)(i / shape_count);
    TRY(workload_refill(workload));
    TRY(workload_run(workload, rule, sums));
    TRY(note_bits(workload, sums, result));
  }
  return LATUNE_OK;
}

latune_status operation_check(struct device *device, const struct operation_case *c,
                              enum workload_layout layout, struct check_result *result) {
  latune_status status;
  struct workload workload;
  uint64_t before = HASH_START, after = HASH_START;
  *result = (struct check_result){.tolerance = tolerance_of(c->precision), .same_bits = true};
  CHECK(workload_create(device, c, layout, &workload));
  CHECK(checksum_fields(&workload, &before));
  CHECK(compare_with_reference(&workload, result));
  CHECK(compare_launches(&workload, result));
  /* Refilling rewrites the sites alone, so any difference that is left is in the padding. */
  CHECK(workload_refill(&workload));
  CHECK(checksum_fields(&workload, &after));
  result->padding_intact = before == after;
done:
  workload_destroy(&workload);
  return status;
}
