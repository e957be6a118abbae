/* Reductions on several streams of one context. */
#include "api/context.h"
#include "tests/support/contexts.h"

#include <dlfcn.h>

enum { STREAMS = 4, ROUNDS = 200 };

static uint64_t capture_now;
static uint64_t synthetic_capture(struct device *unused) { return (void)unused, capture_now; }

static const void *scratch_of(struct device *card, struct sum_buffers *buffers, size_t stream,
                              uint64_t capture) {
  static char handles[16];
  card->stream = handles + stream, capture_now = capture;
  sums_choose_scratch(card, buffers);
  return buffers->scratch;
}

/* A synthetic GPU with three slots, on the test device's memory. */
static void each_stream_and_each_graph_keeps_a_scratch_of_its_own(void **state) {
  (void)state;
  struct device card = *device;
  struct device_backend backend = *device->backend;
  struct sum_buffers buffers;
  backend.capture = synthetic_capture, card.backend = &backend, card.index = 0;
  assert_ok(sum_buffers_create(&card, 3, &buffers));
  const void *const all[] = {scratch_of(&card, &buffers, 1, 0), scratch_of(&card, &buffers, 2, 0),
                             scratch_of(&card, &buffers, 1, 7), scratch_of(&card, &buffers, 2, 7),
                             scratch_of(&card, &buffers, 1, 8)};
  for (size_t i = 0; i < COUNT_OF(all); i++)
    for (size_t j = 0; j < i; j++) assert_ptr_not_equal(all[i], all[j]);
  assert_ptr_equal(scratch_of(&card, &buffers, 1, 0), all[0]);
  for (size_t stream = 3; stream < 16; stream++) {
    const void *scratch = scratch_of(&card, &buffers, stream, 0);
    assert_true(scratch != all[0] && scratch != all[2] && scratch != all[3] && scratch != all[4]);
    assert_ptr_equal(scratch_of(&card, &buffers, 1, 0), all[0]);
  }
  card.stream = NULL;
  sum_buffers_destroy(&card, &buffers);
}

/* The streams are held until all their work is queued, so that it runs at the same time. */
static void reductions_that_overlap_give_their_own_sums(void **state) {
  (void)state;
  if (!device_is_gpu(device)) skip();
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *streams[STREAMS];
  int (*create_stream)(void **, unsigned) = dlsym(driver, "cuStreamCreate");
  latune_context *context = open_context(LATUNE_POLICY_DEFAULT);
  latune_field *fields[STREAMS];
  double expected[STREAMS], *sums;
  uint32_t *gate;
  assert_ok(
      device->backend->allocate_mapped(device, sizeof *sums * STREAMS * ROUNDS, (void **)&sums));
  assert_ok(device->backend->allocate_mapped(device, sizeof *gate, (void **)&gate));
  *gate = 0;
  for (size_t s = 0; s < STREAMS; s++) {
    fields[s] = random_field(context, 8, s + 1);
    assert_ok(latune_norm2(context, fields[s], &expected[s]));
    assert_int_equal(create_stream(&streams[s], 1), 0);
  }
  for (size_t i = 0; i < (size_t)STREAMS * ROUNDS; i++) {
    assert_ok(latune_set_stream(context, streams[i % STREAMS]));
    if (i < STREAMS) assert_ok(device->backend->wait_for(context->device, gate, 1));
    assert_ok(latune_norm2_async(context, fields[i % STREAMS], &sums[i]));
  }
  *(volatile uint32_t *)gate = 1;
  latune_close(context);
  for (size_t i = 0; i < (size_t)STREAMS * ROUNDS; i++)
    assert_true(sums[i] == expected[i % STREAMS]);
  device->backend->release_mapped(device, gate);
  device->backend->release_mapped(device, sums);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_stream_and_each_graph_keeps_a_scratch_of_its_own),
      DATABASE_TEST(reductions_that_overlap_give_their_own_sums)};
  return RUN_ON_DEVICE(tests);
}
