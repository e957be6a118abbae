/* The call that tunes leaves the program's memory as one plain launch would. */
#include "api/context.h"
#include "core/portable/random.h"
#include "tests/support/scratch.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LENGTH = 24, FLOATS = 1024, CALLS = 12 };

struct pair {
  float *x;
  const float *v;
};

/* All of a program's memory. Its pointers lead into `floats`. */
struct arena {
  float floats[FLOATS];
  struct pair inner, *table[2];
  int others[64]; /* which another thread owns */
};

static latune_kernel_options source_of(const char *parameters, const char *body) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  options.name = "step", options.problem[0] = 1, options.block_size = "1", options.knobs = "U=1,2";
  options.source_file = device_is_gpu(device) ? "step.cu" : "step.c";
  write_file(options.source_file,
             "struct pair { float *x; const float *v; };\n%s void step(%s) {\n%s\n}\n",
             device_is_gpu(device) ? "__global__" : "", parameters, body);
  return options;
}

static latune_kernel *create(latune_context **context, latune_kernel_options options) {
  latune_kernel *kernel;
  *context = open_context(LATUNE_POLICY_TUNE);
  (*context)->runtime.tuning_seconds = 60;
  assert_ok(latune_kernel_create(*context, &options, &kernel));
  return kernel;
}

static void step(float *out, struct pair outer, struct pair inner) {
  for (int i = 0; i < LENGTH; i++)
    outer.x[i] += outer.v[i], inner.x[i] -= inner.v[i], out[i] = outer.x[i] + inner.x[i];
}

static int step_by_callback(const latune_launch *launch) {
  struct pair *const *table = launch->arguments[2].data;
  step((float *)launch->arguments[0].data, *(const struct pair *)launch->arguments[1].data,
       *table[1]);
  return 0;
}

static atomic_bool is_busy;

static void *count_up(void *others) {
  size_t rounds = 0;
  for (; is_busy; rounds++, usleep(50))
    for (int i = 0; i < 64; i++) ((volatile int *)others)[i]++;
  return (void *)rounds; /* NOLINT(*-int-to-ptr) */
}

/* Five views at random places, which often overlap, are reached directly, through a struct, and
 * through a table and a struct. */
static void run_generated_call(latune_context *context, latune_kernel *kernel, uint64_t seed) {
  static struct arena expected, got;
  struct arena *arena;
  size_t at[5];
  pthread_t other;
  void *rounds = NULL;
  assert_ok(latune_memory_allocate(context, sizeof *arena, (void **)&arena));
  const size_t spread = seed % 2 ? 3 * LENGTH : FLOATS - LENGTH;
  for (size_t i = 0; i < COUNT_OF(at); i++) at[i] = random_next(&seed) % spread;
  float *const floats = arena->floats, *const mirror = expected.floats;
  const struct pair outer = {floats + at[1], floats + at[2]};
  expected =
      (struct arena){.inner = {floats + at[3], floats + at[4]}, .table = {NULL, &arena->inner}};
  for (size_t i = 0; i < FLOATS; i++) mirror[i] = (float)(random_next(&seed) % 64 + 1);
  assert_ok(latune_memory_copy(context, arena, &expected, sizeof expected));
  const size_t bytes = LENGTH * sizeof(float);
  const unsigned written = LATUNE_INOUT | LATUNE_FLOATS | LATUNE_REACHED,
                 read = LATUNE_IN | LATUNE_REACHED;
  const latune_argument arguments[] = {{floats + at[0], bytes, LATUNE_OUT | LATUNE_FLOATS},
                                       {&outer, sizeof outer, LATUNE_VALUE},
                                       {arena->table, sizeof arena->table, LATUNE_IN},
                                       {&arena->inner, sizeof arena->inner, read},
                                       {outer.x, bytes, written},
                                       {outer.v, bytes, read},
                                       {floats + at[3], bytes, written},
                                       {floats + at[4], bytes, read}};
  is_busy = !device_is_gpu(device);
  assert_int_equal(pthread_create(&other, NULL, count_up, arena->others), 0);
  const latune_status status =
      latune_kernel_launch(context, kernel, arguments, COUNT_OF(arguments));
  is_busy = false;
  pthread_join(other, &rounds);
  assert_ok(status);
  assert_int_not_equal(info_of(context).origin, LATUNE_ORIGIN_DEFAULT);
  step(mirror + at[0], (struct pair){mirror + at[1], mirror + at[2]},
       (struct pair){mirror + at[3], mirror + at[4]});
  for (int i = 0; i < 64; i++) expected.others[i] = (int)(uintptr_t)rounds;
  assert_ok(latune_memory_copy(context, &got, arena, sizeof got));
  assert_memory_equal(&got, &expected, sizeof got);
  assert_ok(latune_memory_release(context, arena));
}

/* A context for each call has no winner to take over, so every call tunes. */
static void generated_calls_change_what_one_launch_would(void **state) {
  latune_kernel_options options = source_of(
      "float *out, struct pair outer, struct pair *const *table",
      "const struct pair inner = *table[1];\n"
      "for (int i = 0; i < 24; i += U) for (int j = i; j < i + U; j++)\n"
      "  outer.x[j] += outer.v[j], inner.x[j] -= inner.v[j], out[j] = outer.x[j] + inner.x[j];");
  const uint64_t calls = device_is_gpu(device) ? 4 : 2 * CALLS;
  for (uint64_t seed = 0; seed < calls; seed++) {
    latune_context *context;
    if (seed == CALLS)
      options.source_file = NULL, options.launcher = step_by_callback, options.version = "1";
    remove(test_database);
    latune_kernel *kernel = create(&context, options);
    run_generated_call(context, kernel, seed);
    latune_close(context);
  }
  (void)state;
  assert_int_equal(warning_count, 0);
}

/* A GPU knows the extent of each allocation, and the CPU does not. */
static void memory_that_nobody_listed_is_copied_or_the_default_runs_untuned(void **state) {
  latune_context *context;
  latune_kernel *kernel =
      create(&context, source_of("struct pair p, float *out",
                                 "for (int i = 0; i < 24; i++) p.x[i] += p.v[i] * (U == 2 && i == "
                                 "7 ? 2 : 1), out[i] = p.v[i];"));
  float host[LENGTH];
  void *memory[3];
  for (int i = 0; i < LENGTH; i++) host[i] = 1;
  for (size_t i = 0; i < COUNT_OF(memory); i++) {
    assert_ok(latune_memory_allocate(context, sizeof host, &memory[i]));
    assert_ok(latune_memory_copy(context, memory[i], host, sizeof host));
  }
  const struct pair pair = {memory[0], memory[1]};
  const latune_argument arguments[] = {{&pair, sizeof pair, LATUNE_VALUE},
                                       {memory[2], sizeof host, LATUNE_OUT | LATUNE_FLOATS}};
  for (int call = 0; call < 5; call++)
    assert_ok(latune_kernel_launch(context, kernel, arguments, 2));
  assert_ok(latune_memory_copy(context, host, memory[0], sizeof host));
  for (int i = 0; i < LENGTH; i++) assert_true(host[i] == 6);
  if (device_is_gpu(device))
    assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE detail LIKE 'what its pointers%'"),
                     1);
  else
    assert_true(warning_count == 1 && strstr(last_warning, "unknown size"));
  for (size_t i = 0; i < COUNT_OF(memory); i++)
    assert_ok(latune_memory_release(context, memory[i]));
  latune_close(context);
  (void)state;
}

static void a_default_that_overruns_is_not_launched(void **state) {
  latune_context *context;
  latune_kernel *kernel =
      create(&context, source_of("int *out", "for (int i = 0; i <= 4; i++) out[i] = 7;"));
  int host[5] = {0};
  void *memory;
  assert_ok(latune_memory_allocate(context, sizeof host, &memory));
  assert_ok(latune_memory_copy(context, memory, host, sizeof host));
  assert_fails(latune_kernel_launch(context, kernel,
                                    &(latune_argument){memory, 4 * sizeof(int), LATUNE_OUT}, 1),
               LATUNE_ERROR_CHECK, "past the end of argument 1");
  assert_ok(latune_memory_copy(context, host, memory, sizeof host));
  assert_true(host[0] == 0 && host[4] == 0);
  assert_ok(latune_memory_release(context, memory));
  latune_close(context);
  (void)state;
}

static float shared[2 * 64];

static int add_one(const latune_launch *launch) {
  for (int i = 0; i < 64; i++) ((float *)launch->arguments->data)[i]++;
  return usleep(200);
}

static void another_thread_may_write_the_rest_of_a_callbacks_buffer(void **state) {
  latune_context *context;
  latune_kernel_options options = source_of("", "");
  pthread_t other;
  void *rounds;
  if (device_is_gpu(device)) skip();
  options.source_file = NULL, options.launcher = add_one, options.version = "1";
  latune_kernel *kernel = create(&context, options);
  is_busy = true;
  assert_int_equal(pthread_create(&other, NULL, count_up, shared + 64), 0);
  assert_ok(latune_kernel_launch(context, kernel,
                                 &(latune_argument){shared, sizeof shared, LATUNE_INOUT}, 1));
  is_busy = false;
  pthread_join(other, &rounds);
  assert_memory_equal(shared + 64, &(int){(int)(uintptr_t)rounds}, sizeof(int));
  assert_true(*shared == 1 && info_of(context).origin == LATUNE_ORIGIN_TUNED);
  latune_close(context);
  (void)state;
}

struct __attribute__((packed)) header {
  char tag;
  char *data;
};

static int count_behind_header(const latune_launch *launch) {
  return ++((const struct header *)launch->arguments->data)->data[0] == 0;
}

static void the_data_right_behind_a_packed_header_are_not_tried_on(void **state) {
  latune_context *context;
  latune_kernel_options options = source_of("", "");
  char block[sizeof(struct header) + 1] = {0};
  if (device_is_gpu(device)) skip();
  memcpy(block, &(struct header){1, block + sizeof(struct header)}, sizeof(struct header));
  options.source_file = NULL, options.launcher = count_behind_header, options.version = "1";
  latune_kernel *kernel = create(&context, options);
  assert_ok(latune_kernel_launch(
      context, kernel, &(latune_argument){block, sizeof(struct header), LATUNE_INOUT}, 1));
  assert_true(block[sizeof(struct header)] == 1 && strstr(last_warning, "LATUNE_REACHED"));
  latune_close(context);
  (void)state;
}

static int *mapped, most_seen;

static int count_in_file(const latune_launch *launch) {
  most_seen = MAX(most_seen, *mapped + 1);
  ++*(launch->user_data ? mapped : (int *)launch->arguments[0].data);
  return 0;
}

/* The callback sees what a kill would leave in the file. */
static void a_mapped_file_never_holds_a_trial(void **state) {
  if (device_is_gpu(device)) skip();
  for (int own = 0; own < 2; own++) {
    latune_context *context;
    latune_kernel_options options = source_of("", "");
    options.source_file = NULL, options.launcher = count_in_file,
    options.version = own ? "own" : "";
    options.user_data = own ? &mapped : NULL;
    latune_kernel *kernel = create(&context, options);
    const int file = open(own ? "own" : "given", O_RDWR | O_CREAT, 0600);
    assert_int_equal(ftruncate(file, sizeof *mapped), 0);
    mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert_ok(latune_kernel_launch(context, kernel,
                                   &(latune_argument){mapped, sizeof *mapped, LATUNE_INOUT}, 1));
    assert_true(*mapped == 1 && most_seen == 1 && warning_count == own);
    assert_int_equal(info_of(context).origin, own ? LATUNE_ORIGIN_DEFAULT : LATUNE_ORIGIN_TUNED);
    latune_close(context);
    munmap(mapped, sizeof *mapped), close(file);
  }
  (void)state;
}

enum { LARGE_BYTES = 64 << 20, MIDDLE = LARGE_BYTES / 2 };

static size_t copied_bytes, launches;

static latune_status count_copy(struct device *own, void *to, const void *from, size_t bytes) {
  copied_bytes += bytes;
  return device->backend->copy(own, to, from, bytes);
}

static int write_a_little(const latune_launch *launch) {
  char *memory = (char *)launch->arguments[0].data;
  launches++;
  return device->backend->fill(device, memory + MIDDLE, 1, 4096) ||
         (launch->knobs[0] == 3 && device->backend->fill(device, memory, 1, 1));
}

static void a_trial_restores_only_the_part_that_is_written(void **state) {
  latune_context *context;
  latune_kernel_options options = source_of("", "");
  struct device_backend counting = *device->backend;
  void *memory;
  options.source_file = NULL, options.launcher = write_a_little, options.version = "1",
  options.knobs = "U=1:8";
  latune_kernel *kernel = create(&context, options);
  assert_ok(device_allocate_zeroed(device, LARGE_BYTES, &memory));
  counting.copy = count_copy, context->device->backend = &counting;
  assert_ok(latune_kernel_launch(context, kernel,
                                 &(latune_argument){memory, LARGE_BYTES, LATUNE_INOUT}, 1));
  context->device->backend = device->backend;
  assert_true(launches > 16 && copied_bytes < 10 * (size_t)LARGE_BYTES);
  assert_int_equal(run_sql("SELECT json_extract(params, '$.U') FROM trials WHERE status = 'wrong'"),
                   3);
  latune_close(context);
  device->backend->release(device, memory);
  (void)state;
}

/* On a GPU such data reach the worker without passing through the host. */
static void a_large_buffer_reaches_the_worker_whole(void **state) {
  latune_context *context;
  latune_kernel *kernel = create(
      &context,
      source_of("int *x",
                "x[1 << 23] += x[(1 << 24) - 1] + (U == 2 && x[(1 << 24) - 1] == 0x01010101);"));
  int *memory, got;
  assert_ok(latune_memory_allocate(context, LARGE_BYTES, (void **)&memory));
  assert_ok(device->backend->fill(device, memory, 1, LARGE_BYTES));
  assert_ok(latune_kernel_launch(context, kernel,
                                 &(latune_argument){memory, LARGE_BYTES, LATUNE_INOUT}, 1));
  assert_ok(latune_memory_copy(context, &got, memory + (1 << 23), sizeof got));
  assert_int_equal(got, 0x02020202);
  assert_int_not_equal(context->runtime.worker.process, 0);
  assert_int_equal(run_sql("SELECT count(*) FROM trials WHERE status = 'wrong'"), 1);
  assert_ok(latune_memory_release(context, memory));
  latune_close(context);
  (void)state;
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(generated_calls_change_what_one_launch_would),
      SCRATCH_TEST(memory_that_nobody_listed_is_copied_or_the_default_runs_untuned),
      SCRATCH_TEST(a_default_that_overruns_is_not_launched),
      SCRATCH_TEST(another_thread_may_write_the_rest_of_a_callbacks_buffer),
      SCRATCH_TEST(the_data_right_behind_a_packed_header_are_not_tried_on),
      SCRATCH_TEST(a_mapped_file_never_holds_a_trial),
      SCRATCH_TEST(a_trial_restores_only_the_part_that_is_written),
      SCRATCH_TEST(a_large_buffer_reaches_the_worker_whole)};
  return RUN_ON_DEVICE(tests);
}
