/* Ranks, played by threads with a context each. The checks come after they have joined. */
#include "tests/support/contexts.h"

#include "api/context.h"
#include <pthread.h>

enum { MOST_RANKS = 4, EXTENT = 4, REALS = EXTENT * EXTENT * EXTENT * EXTENT / 2 * 24 };

static struct member {
  latune_ranks ranks;
  void *offered;
  const char *database;
  double norm, ratios[3], batch_norms[3];
  int device, part; /* which random field it holds */
  int sources;
  latune_status opened, summed, batch_summed, named_summed, stencil, shared;
  latune_origin first_origin, last_origin, own_origin;
  bool faulty;
  char params[200];
} members[MOST_RANKS];
static pthread_barrier_t barrier;

static int sum(int64_t *values, size_t count, void *data) {
  struct member *self = data;
  int64_t totals[256] = {0};
  self->offered = values;
  pthread_barrier_wait(&barrier);
  for (int r = 0; r < self->ranks.count; r++)
    for (size_t i = 0; i < count; i++) totals[i] += ((int64_t *)members[r].offered)[i];
  pthread_barrier_wait(&barrier);
  memcpy(values, totals, count * sizeof *values);
  return 0;
}

static int broadcast(void *bytes, size_t count, int root, void *data) {
  struct member *self = data;
  self->offered = bytes;
  pthread_barrier_wait(&barrier);
  if (self->ranks.rank != root) memcpy(bytes, members[root].offered, count);
  pthread_barrier_wait(&barrier);
  return 0;
}

static int write_one(const latune_launch *launch) {
  const latune_argument *out = launch->arguments;
  struct device *used = launch->user_data;
  return used->backend->fill(used, (void *)out->data, 1, out->bytes) != LATUNE_OK;
}

static latune_kernel *own_kernel(latune_context *context) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  latune_kernel *kernel = NULL;
  options.name = "one", options.problem[0] = 1000, options.launcher = write_one;
  options.user_data = context->device;
  options.version = "1", options.knobs = "BLOCK_X=32,64";
  latune_kernel_create(context, &options, &kernel);
  return kernel;
}

static void *play(void *data) {
  struct member *self = data;
  const latune_lattice lattice = {{EXTENT, EXTENT, EXTENT, EXTENT}};
  latune_options options = LATUNE_OPTIONS_INIT;
  latune_info info = LATUNE_INFO_INIT;
  latune_context *context;
  latune_field *x = NULL;
  options.device = self->device, options.database = self->database, options.ranks = &self->ranks;
  if ((self->opened = latune_open(&options, &context))) return NULL;
  latune_field_create(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, &x);
  latune_field_randomize(context, x, (uint64_t)self->part + 1);
  self->summed = latune_norm2(context, self->faulty ? NULL : x, &self->norm);
  latune_get_info(context, &info);
  self->first_origin = info.origin;
  if (self->sources) {
    latune_field *batch = NULL;
    latune_field_create_batch(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE,
                              self->sources, &batch);
    latune_field_randomize(context, batch, (uint64_t)self->part);
    self->batch_summed =
        latune_apply(context, "norm2", NULL, self->faulty, &batch, 1, self->batch_norms);
    self->named_summed =
        latune_apply(context, "norm2", NULL, 0, self->faulty ? NULL : &x, 1, &(double){0});
  }
  latune_heavy_quark_residual_norm(context, x, x, self->ratios);
  if (latune_wilson_dslash(context, NULL, LATUNE_NO_DAGGER, x, x) &&
      strstr(latune_error_message(), "halos") &&
      latune_prepare_dslash(context, NULL, NULL, LATUNE_NO_DAGGER, NULL, x, x) &&
      strstr(latune_error_message(), "halos"))
    self->stencil = LATUNE_ERROR_ARGUMENT;
  latune_kernel *own = own_kernel(context);
  latune_argument out = {NULL, sizeof(int), LATUNE_OUT};
  latune_memory_allocate(context, out.bytes, (void **)&out.data);
  if (self->ranks.rank == 1) latune_kernel_prepare(context, own, &out, 1);
  self->shared = latune_share_tunings(context);
  latune_kernel_prepare(context, own, &out, 1);
  latune_get_info(context, &info);
  latune_memory_release(context, (void *)out.data);
  self->own_origin = info.origin;
  latune_prepare(context, "norm2", &x, 1);
  latune_get_info(context, &info);
  self->last_origin = info.origin;
  snprintf(self->params, sizeof self->params, "%s", info.params);
  latune_close(context);
  return NULL;
}

static void cast(int count) {
  for (int r = 0; r < count; r++)
    members[r] = (struct member){
        .ranks = {sizeof(latune_ranks), r, count, sum, broadcast, .user_data = &members[r]},
        .database = test_database,
        .device = device->index,
        .part = r};
}

static void perform(void) {
  const int count = members->ranks.count;
  pthread_t threads[MOST_RANKS];
  assert_int_equal(pthread_barrier_init(&barrier, NULL, (unsigned)count), 0);
  for (int r = 0; r < count; r++)
    assert_int_equal(pthread_create(&threads[r], NULL, play, &members[r]), 0);
  for (int r = 0; r < count; r++) pthread_join(threads[r], NULL);
  pthread_barrier_destroy(&barrier);
}

static double reference_norm(int parts) {
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  static float reals[REALS];
  long double total = 0;
  for (int part = 0; part < parts; part++) {
    assert_ok(latune_field_download(context, random_field(context, EXTENT, (uint64_t)part + 1),
                                    reals, LATUNE_SINGLE));
    for (int i = 0; i < REALS; i++) total += (long double)reals[i] * reals[i];
  }
  latune_close(context);
  return (double)total;
}

static void a_sum_is_global_with_the_same_bits_in_any_rank_order(void **state) {
  (void)state;
  for (int count = 2; count <= MOST_RANKS; count *= 2) {
    const double reference = reference_norm(count);
    double first = 0;
    for (int turn = 0; turn < 2; turn++) {
      cast(count);
      for (int r = 0; r < count; r++) members[r].part = (r + turn) % count;
      perform();
      if (!turn) first = members->norm;
      assert_near(first, reference, 1e-12 * reference);
      for (int r = 0; r < count; r++) {
        assert_ok(members[r].summed);
        assert_memory_equal(&members[r].norm, &first, sizeof first);
        assert_near(members[r].ratios[2], 1, 1e-6);
        assert_int_equal(members[r].stencil, LATUNE_ERROR_ARGUMENT);
      }
    }
  }
}

static void a_batch_is_summed_source_by_source_if_all_ranks_have_as_many(void **state) {
  (void)state;
  for (int differ = 0; differ < 2; differ++) {
    cast(3);
    for (int r = 0; r < 3; r++) members[r].sources = differ ? r + 1 : 2;
    perform();
    for (int r = 0; r < 3; r++) {
      assert_int_equal(members[r].batch_summed, differ ? LATUNE_ERROR_RANK : LATUNE_OK);
      if (!differ)
        assert_memory_equal(&members[r].batch_norms[1], &members[r].norm, sizeof(double));
    }
  }
}

static void ranks_adopt_one_launch_and_rank_0_reads_for_all(void **state) {
  (void)state;
  for (int job = 0; job < 2; job++) {
    cast(3);
    members[1].database = "";
    perform();
    for (int r = 0; r < 3; r++) {
      assert_ok(members[r].shared);
      assert_int_equal(members[r].first_origin, job ? LATUNE_ORIGIN_EXACT : LATUNE_ORIGIN_TUNED);
      assert_int_equal(members[r].last_origin, LATUNE_ORIGIN_EXACT);
      assert_string_equal(members[r].params, members->params);
      assert_int_equal(members[r].own_origin, LATUNE_ORIGIN_EXACT); /* which only rank 1 tuned */
    }
  }
}

static void a_rank_that_fails_hangs_nobody(void **state) {
  (void)state;
  cast(2);
  members[0].faulty = true;
  members[0].sources = members[1].sources = 2;
  perform();
  assert_int_equal(members[0].batch_summed, LATUNE_ERROR_ARGUMENT);
  assert_int_equal(members[1].batch_summed, LATUNE_ERROR_RANK);
  assert_int_equal(members[0].named_summed, LATUNE_ERROR_ARGUMENT);
  assert_int_equal(members[1].named_summed, LATUNE_ERROR_RANK);
  assert_int_equal(members[0].summed, LATUNE_ERROR_ARGUMENT);
  assert_int_equal(members[1].summed, LATUNE_ERROR_RANK);
  assert_int_equal(members[0].last_origin, LATUNE_ORIGIN_EXACT); /* what only rank 1 found */
  cast(2);
  members[1].device = 9999;
  perform();
  assert_int_equal(members[0].opened, LATUNE_ERROR_RANK);
  assert_int_not_equal(members[1].opened, LATUNE_OK);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      DATABASE_TEST(a_sum_is_global_with_the_same_bits_in_any_rank_order),
      DATABASE_TEST(a_batch_is_summed_source_by_source_if_all_ranks_have_as_many),
      DATABASE_TEST(ranks_adopt_one_launch_and_rank_0_reads_for_all),
      DATABASE_TEST(a_rank_that_fails_hangs_nobody)};
  return RUN_ON_DEVICE(tests);
}
