/* One lattice over MPI ranks, beside the whole lattice on each: halos SCENARIO X Y Z T.
 * tests/cli/halos.py runs it. */
#include "api/context.h"
#include "latune/mpi.h"
#include "tests/support/milc.h"
#include "tests/support/support.h"

static latune_ranks ranks;

/* Side 0 has the whole lattice, and side 1 this rank's part. */
static struct side {
  latune_context *context;
  latune_lattice lattice;
  int origin[4];
  size_t sites;
} sides[2];

static void divide(latune_lattice whole) {
  for (struct side *side = sides; side < sides + 2; side++) {
    assert_ok(latune_lattice_part(side->context, whole, &side->lattice, side->origin));
    side->sites = 1;
    for (int mu = 0; mu < 4; mu++) side->sites *= (size_t)side->lattice.extent[mu];
  }
}

/* Split directions have the least extent that long links allow, or a little more. */
static void divide_awkwardly(void) {
  const int *grid = ranks.grid;
  divide((latune_lattice){{4 * grid[0], grid[1] > 1 ? 6 * grid[1] : 2, 4 * grid[2],
                           grid[3] > 1 && grid[0] == 1 ? 8 * grid[3] : 4 * grid[3]}});
}

/* A copy of this rank's sites of a lexical array, for the caller to free. */
static double *cut(const void *whole, size_t site_reals, size_t sources) {
  double *part = test_array(sources * sides[1].sites * site_reals, sizeof *part);
  for (size_t site = 0; site < sources * sides[1].sites; site++) {
    size_t rest = site, index = 0, step = 1;
    for (int mu = 0; mu < 4; mu++) {
      const size_t extent = (size_t)sides[1].lattice.extent[mu];
      index += step * (rest % extent + (size_t)sides[1].origin[mu]);
      rest /= extent, step *= (size_t)sides[0].lattice.extent[mu];
    }
    memcpy(part + site * site_reals, (const double *)whole + (index + rest * step) * site_reals,
           site_reals * sizeof *part);
  }
  return part;
}

static latune_gauge *new_gauge(int side, latune_link_kind kind, int recon,
                               latune_precision precision) {
  const latune_gauge_options options = {sizeof options, kind, recon, 1, 0.8, -0.75};
  latune_gauge *gauge;
  assert_ok(
      latune_gauge_create(sides[side].context, sides[side].lattice, precision, &options, &gauge));
  return gauge;
}

/* With 18 reals the links grow along the lattice, so each rank has another largest number. */
static void upload_links(latune_gauge *gauges[2]) {
  const struct gauge_shape *shape = &gauges[0]->shape;
  const size_t reals = 72 * sides[0].sites;
  latune_gauge *exact = new_gauge(0, shape->kind, shape->recon, LATUNE_DOUBLE);
  double *whole = test_array(reals, sizeof *whole);
  assert_ok(latune_gauge_randomize(sides[0].context, exact, shape->kind));
  assert_ok(latune_gauge_download(sides[0].context, exact, whole, LATUNE_DOUBLE));
  for (size_t i = 0; i < reals && shape->recon == 18; i++)
    whole[i] *= 1 + (double)i / (double)reals;
  double *part = cut(whole, 72, 1);
  assert_ok(latune_gauge_upload(sides[0].context, gauges[0], whole, LATUNE_DOUBLE));
  assert_ok(latune_gauge_upload(sides[1].context, gauges[1], part, LATUNE_DOUBLE));
  free(whole), free(part);
}

enum filling { UPLOADED, RANDOM, COPIED };

static void make_links(latune_link_kind kind, int recon, latune_precision precision,
                       enum filling filling, latune_gauge *gauges[2]) {
  for (int side = 0; side < 2; side++) {
    gauges[side] = new_gauge(side, kind, recon, precision);
    latune_gauge *first =
        filling == COPIED ? new_gauge(side, kind, recon, LATUNE_DOUBLE) : gauges[side];
    if (filling == UPLOADED) continue;
    assert_ok(latune_gauge_randomize(sides[side].context, first, kind));
    assert_ok(latune_gauge_copy(sides[side].context, first, gauges[side]));
  }
  if (filling == UPLOADED) upload_links(gauges);
}

struct full_field {
  latune_field *all, *halves[2];
};

static struct full_field new_field(int side, latune_spin spin, latune_precision precision,
                                   int sources, uint64_t seed) {
  latune_context *context = sides[side].context;
  struct full_field field;
  assert_ok(latune_field_create_batch(context, sides[side].lattice, spin, LATUNE_FULL, precision,
                                      sources, &field.all));
  assert_ok(latune_field_view(context, field.all, LATUNE_EVEN, &field.halves[0]));
  assert_ok(latune_field_view(context, field.all, LATUNE_ODD, &field.halves[1]));
  assert_ok(latune_field_randomize(context, field.all, seed));
  return field;
}

struct form {
  latune_gauge *links[2][2]; /* by kind and side; Wilson's has one kind */
  latune_dagger dagger;
  bool fused;
  int sources;
};

/* The second parity takes the result of the first, and the fused form adds in place. */
static double *apply(const struct form *form, int side) {
  latune_context *context = sides[side].context;
  const latune_gauge *first = form->links[0][side], *second = form->links[1][side];
  const latune_spin spin = second ? LATUNE_STAGGERED : LATUNE_WILSON;
  const struct full_field field = new_field(side, spin, first->shape.precision, form->sources, 7);
  double *result = test_array((size_t)form->sources * sides[side].sites * 6 * spin, sizeof *result);
  for (int parity = 0; parity < 2; parity++) {
    latune_field *out = field.halves[parity], *in = field.halves[!parity];
    if (form->fused)
      assert_ok(second
                    ? latune_staggered_dslash_xpay(context, first, second, form->dagger, 0.3, out,
                                                   in, out)
                    : latune_wilson_dslash_xpay(context, first, form->dagger, 0.3, out, in, out));
    else
      assert_ok(second ? latune_staggered_dslash(context, first, second, form->dagger, in, out)
                       : latune_wilson_dslash(context, first, form->dagger, in, out));
  }
  assert_ok(latune_field_download(context, field.all, result, LATUNE_DOUBLE));
  assert_ok(latune_field_destroy(context, field.all));
  return result;
}

static void expect_same_bits(const struct form *form) {
  const size_t reals = form->links[1][0] ? 6 : 24, sources = (size_t)form->sources;
  const struct gauge_shape *shape = &form->links[form->links[1][0] != NULL][0]->shape;
  double *whole = apply(form, 0), *got = apply(form, 1), *expected = cut(whole, reals, sources);
  require(*got != 0 && isfinite(*got) &&
              memcmp(got, expected, sources * sides[1].sites * reals * sizeof *got) == 0,
          "rank %d differs with %s links of %d reals in %s precision", ranks.rank,
          link_kind_name(shape->kind), shape->recon, precision_name(shape->precision));
  free(whole), free(got), free(expected);
}

/* The 18 formats take turns at the forms and fillings. */
static void compare_formats(int first, int step) {
  divide_awkwardly();
  for (int i = first; i < 18; i += step) {
    const int recon = (int[]){18, 12, 8}[i / 6], turn = i + ranks.count + ranks.grid[0];
    const latune_precision precision = all_precisions[i / 2 % 3];
    const enum filling filling =
        recon == 18 && precision == LATUNE_HALF ? UPLOADED : (enum filling)(turn / 2 % 3);
    struct form form = {.dagger = (latune_dagger)(turn / 2 % 2),
                        .fused = turn / 4 % 2,
                        .sources = turn % 5 ? 1 : 3};
    if (i % 2) make_links(LATUNE_FAT_LINKS, 18, precision, filling, form.links[0]);
    make_links(i % 2 ? LATUNE_LONG_LINKS : LATUNE_WILSON_LINKS, recon, precision, filling,
               form.links[i % 2]);
    expect_same_bits(&form);
  }
}

static void every_format(void) { compare_formats(0, 1); }

static void two_formats(void) { compare_formats(10, 7); }

static void correlator(void) {
  static reference_link links[4 * MILC_SITES];
  static double complex values[MILC_SITES][12];
  latune_gauge_options options = LATUNE_GAUGE_OPTIONS_INIT;
  latune_context *context = sides[1].context;
  latune_gauge *gauge;
  double sums[8] = {0};
  require(milc_read(links), "%s", error_message());
  divide((latune_lattice){{4, 4, 4, 8}});
  double *own_links = cut(links, 72, 1);
  assert_ok(latune_gauge_create(context, sides[1].lattice, LATUNE_SINGLE, &options, &gauge));
  assert_ok(latune_gauge_upload(context, gauge, own_links, LATUNE_DOUBLE));
  const struct full_field b = new_field(1, LATUNE_WILSON, LATUNE_SINGLE, 1, 0),
                          x = new_field(1, LATUNE_WILSON, LATUNE_SINGLE, 1, 0);
  const size_t slice_reals = 24 * sides[1].sites / (size_t)sides[1].lattice.extent[3];
  for (size_t component = 0; component < 12; component++) {
    milc_source(component, values);
    double *own = cut(values, 24, 1);
    assert_ok(latune_field_upload(context, b.all, own, LATUNE_DOUBLE));
    assert_ok(latune_field_upload(context, x.all, own, LATUNE_DOUBLE));
    for (int i = 0; i < 2 * 30; i++)
      assert_ok(latune_wilson_dslash_xpay(context, gauge, LATUNE_NO_DAGGER, MILC_KAPPA,
                                          b.halves[i % 2], x.halves[!(i % 2)], x.halves[i % 2]));
    assert_ok(latune_field_download(context, x.all, own, LATUNE_DOUBLE));
    for (size_t i = 0; i < 24 * sides[1].sites; i++)
      sums[(size_t)sides[1].origin[3] + i / slice_reals] += own[i] * own[i];
    free(own);
  }
  MPI_Allreduce(MPI_IN_PLACE, sums, 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (int t = 0; t < 8; t++) assert_near(sums[t] / milc_correlator[t], 1, 1e-4);
  free(own_links);
}

/* The last rank must fail for its own reason, and the others because of it. */
static void expect_one_failure(latune_status status, const char *reason) {
  if (ranks.rank == ranks.count - 1)
    REFUSED(status, reason);
  else
    require(status == LATUNE_ERROR_RANK &&
                strtol(error_message() + strlen("rank"), NULL, 10) == ranks.count - 1,
            "%s", error_message());
}

static void refuse_links(latune_gauge *gauge, bool last) {
  latune_context *context = sides[1].context;
  double *links = test_array(72 * sides[1].sites, sizeof *links);
  latune_gauge *other = new_gauge(1, LATUNE_WILSON_LINKS, last ? 8 : 12, LATUNE_SINGLE);
  assert_fails(latune_gauge_randomize(context, other, 1), LATUNE_ERROR_RANK, "reals in a link");
  other = new_gauge(1, LATUNE_WILSON_LINKS, 12, LATUNE_SINGLE);
  assert_ok(latune_gauge_randomize(context, other, 99));
  assert_ok(latune_gauge_download(context, other, links, LATUNE_DOUBLE));
  expect_one_failure(latune_gauge_upload(context, last ? NULL : gauge, links, LATUNE_DOUBLE),
                     "NULL");
  expect_one_failure(latune_gauge_copy(context, last ? NULL : other, gauge), "NULL");
  if (last) links[3] = 5;
  expect_one_failure(latune_gauge_upload(context, gauge, links, LATUNE_DOUBLE), "does not fit");
  char origin[64];
  snprintf(origin, sizeof origin, "(%d, %d, %d, %d)", sides[1].origin[0], sides[1].origin[1],
           sides[1].origin[2], sides[1].origin[3]);
  require(!last || strstr(error_message(), origin), "%s", error_message());
  free(links);
}

static void refuse_calls(latune_gauge *gauge, bool last) {
  latune_context *context = sides[1].context;
  const struct full_field one = new_field(1, LATUNE_WILSON, LATUNE_SINGLE, 1, 1),
                          some = new_field(1, LATUNE_WILSON, LATUNE_SINGLE, 1 + last, 1);
  latune_field *even = one.halves[0], *odd = one.halves[1];
  double *sum, sums[1];
  expect_one_failure(latune_wilson_dslash(context, gauge, 0, last ? even : odd, even),
                     "share memory");
  expect_one_failure(latune_wilson_dslash_xpay(context, gauge, 0, 1, last ? NULL : even, odd, even),
                     "x is NULL");
  assert_fails(latune_wilson_dslash(context, gauge, last, odd, even), LATUNE_ERROR_RANK, "dagger");
  assert_fails(latune_wilson_dslash(context, gauge, 0, one.halves[!last], one.halves[last]),
               LATUNE_ERROR_RANK, "parity");
  assert_fails(latune_wilson_dslash(context, gauge, 0, some.halves[1], some.halves[0]),
               LATUNE_ERROR_RANK, "sources");
  assert_fails(last ? latune_prepare_dslash(context, gauge, NULL, 0, NULL, odd, even)
                    : latune_wilson_dslash(context, gauge, 0, odd, even),
               LATUNE_ERROR_RANK, "prepare");
  assert_fails(last ? latune_norm2(context, even, sums)
                    : latune_wilson_dslash(context, gauge, 0, odd, even),
               LATUNE_ERROR_RANK, "the call");
  assert_fails(last ? latune_share_tunings(context) : latune_norm2(context, even, sums),
               LATUNE_ERROR_RANK, "the call");
  assert_fails(last ? latune_re_dot(context, even, even, sums) : latune_norm2(context, even, sums),
               LATUNE_ERROR_RANK, "the call");
  assert_fails(latune_norm2(context, last ? one.all : even, sums), LATUNE_ERROR_RANK, "parity");
  expect_one_failure(latune_apply(context, last ? "nrom2" : "norm2", NULL, 0, &even, 1, sums),
                     "unknown");
  assert_ok(latune_memory_allocate(context, sizeof *sum, (void **)&sum));
  expect_one_failure(latune_norm2_async(context, last ? NULL : even, sum), "NULL");
  assert_ok(latune_memory_release(context, sum));
}

/* The calls are refused both before and after their way has been chosen. */
static void failures(void) {
  const bool last = ranks.rank == ranks.count - 1;
  struct form form = {.sources = 1};
  divide_awkwardly();
  make_links(LATUNE_WILSON_LINKS, 12, LATUNE_SINGLE, RANDOM, form.links[0]);
  refuse_links(form.links[0][1], last);
  for (int turn = 0; turn < 2; turn++)
    refuse_calls(form.links[0][1], last), expect_same_bits(&form);
  const latune_gauge_options options = {sizeof options, LATUNE_LONG_LINKS, 18, 0, 1, 0};
  REFUSED(latune_gauge_create(sides[1].context, (latune_lattice){{2, 2, 2, 2}}, LATUNE_HALF,
                              &options, &form.links[1][1]),
          "at least 4");
}

/* Only the last rank asks where its links are, and it writes them after a first stencil. */
static void written_links(void) {
  latune_context *context = sides[1].context;
  const bool last = ranks.rank == ranks.count - 1;
  struct form form = {.sources = 1};
  void *memory[2] = {0};
  divide_awkwardly();
  make_links(LATUNE_WILSON_LINKS, 12, LATUNE_SINGLE, RANDOM, form.links[0]);
  latune_gauge *gauge = form.links[0][1],
               *other = new_gauge(1, LATUNE_WILSON_LINKS, 12, LATUNE_SINGLE);
  for (int parity = 0; parity < 2; parity++) memory[parity] = gauge->parities[parity].records.data;
  if (last) assert_ok(latune_gauge_memory(context, gauge, LATUNE_EVEN, memory, NULL));
  expect_same_bits(&form);
  assert_ok(latune_gauge_randomize(sides[0].context, form.links[0][0], 5));
  assert_ok(latune_gauge_randomize(context, other, 5));
  for (int parity = 0; parity < 2; parity++)
    assert_ok(latune_memory_copy(context, memory[parity], other->parities[parity].records.data,
                                 other->parities[parity].bytes));
  expect_same_bits(&form);
}

/* An MPI that claims to take device memory, and delivers nothing there. */
static int exchange_on_host_only(const latune_message *messages, size_t count, void *world) {
  return messages->received == sides[1].context->halos.on_device.received
             ? 0
             : latune_mpi_exchange(messages, count, world);
}

static void false_claim(void) {
  sides[1].context->ranks.exchange = exchange_on_host_only;
  sides[1].context->halos.must_stage = false;
  compare_formats(8, 18);
}

static const struct {
  const char *name;
  void (*run)(void);
} scenarios[] = {{"every_format", every_format}, {"two_formats", two_formats},
                 {"correlator", correlator},     {"failures", failures},
                 {"false_claim", false_claim},   {"written_links", written_links}};

int main(int argc, char **argv) {
  MPI_Comm world = MPI_COMM_WORLD;
  latune_options alone = LATUNE_OPTIONS_INIT, split = LATUNE_OPTIONS_INIT;
  require(argc == 6, "usage: halos SCENARIO X Y Z T");
  MPI_Init(&argc, &argv);
  ranks = latune_mpi_ranks(&world);
  for (int mu = 0; mu < 4; mu++) ranks.grid[mu] = (int)strtol(argv[2 + mu], NULL, 10);
  alone.database = "", alone.policy = LATUNE_POLICY_DEFAULT;
  split.ranks = &ranks, split.tuning_seconds = 0.05;
  if (getenv("UNTUNED")) split.policy = LATUNE_POLICY_DEFAULT;
  assert_ok(latune_open(&alone, &sides[0].context));
  assert_ok(latune_open(&split, &sides[1].context));
  for (size_t i = 0; i < COUNT_OF(scenarios); i++)
    if (strstr(argv[1], scenarios[i].name))
      scenarios[i].run(), printf("%s passed\n", scenarios[i].name);
  latune_close(sides[0].context);
  latune_close(sides[1].context);
  return MPI_Finalize();
}
