/* Synthetic kernels for captures on the CPU device. Each is run for every thread of its launch, and
 * then waits as long as a made-up card would take. KERNEL names the one to build. */
#include <stddef.h>
#include <stdlib.h>
#include <time.h>

#ifndef KERNEL
#define KERNEL scale
#endif

/* What a launch with the best block takes. */
#ifndef BEST_US
#define BEST_US 400
#endif

struct thread {
  unsigned index, own, block, count; /* in the launch, in its block, of its block; of all threads */
};

/* The second parameter is a struct, so that one pointer is not at a parameter's start. */
struct input {
  size_t count;
  const float *values;
};

static float factor;
static unsigned calls;

void scale(float *out, struct input in, struct thread thread) {
  if (thread.index < in.count) out[thread.index] = factor * in.values[thread.index];
}

void stride(float *out, struct input in, struct thread thread) {
  for (size_t i = thread.index; i < in.count; i += thread.count) out[i] = factor * in.values[i];
}

void fixed_block(float *out, struct input in, struct thread thread) {
  thread.index = 32 * thread.block + thread.own;
  scale(out, in, thread);
}

void unbounded(float *out, struct input in, struct thread thread) {
  out[thread.index] = factor * in.values[thread.index];
}

void fault_on_other_blocks(float *out, struct input in, struct thread thread) {
  if (thread.own >= 32) abort();
  scale(out, in, thread);
}

void hang_on_other_blocks(float *out, struct input in, struct thread thread) {
  while (thread.own >= 32) nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
  scale(out, in, thread);
}

/* Its blocks of 256 leave the last element out. */
void wrong_when_fastest(float *out, struct input in, struct thread thread) {
  if (thread.own != 255 || thread.index + 1 < in.count || thread.block != in.count / 256 - 1)
    scale(out, in, thread);
}

/* Its blocks of 256 round otherwise, as a sum in another order does. */
void rounds_when_fastest(float *out, struct input in, struct thread thread) {
  scale(out, in, thread);
  if (thread.own == 255 && thread.block == in.count / 256 - 1) out[thread.index] *= 1 + 1e-7F;
}

/* Its blocks of 256 and more lose negative numbers. */
void positive_when_fastest(float *out, struct input in, struct thread thread) {
  scale(out, in, thread);
  if (thread.own == 255 && thread.index < in.count && out[thread.index] < 0) out[thread.index] = 0;
}

/* These differ from call to call: as rounding would, and far more. */
void jitter(float *out, struct input in, struct thread thread) {
  static unsigned turn;
  scale(out, in, thread);
  if (thread.index == 1) out[1] *= 1 + 2e-7F * (float)(++turn % 3);
}

void lottery(float *out, struct input in, struct thread thread) {
  static unsigned turn;
  scale(out, in, thread);
  if (thread.index == 1) out[1] += (float)++turn;
}

void count_calls(float *out, struct input in, struct thread thread) {
  scale(out, in, thread);
  calls += thread.index == 0;
}

void follow_pointer(float *out, struct input in, struct thread thread) {
  in.values = *(const float *const *)in.values;
  scale(out, in, thread);
}

/* Its second parameter leads to the pointers to its output and its input. */
void through_a_table(float *out, struct input in, struct thread thread) {
  float *const *table = (float *const *)in.values;
  out = table[0], in.values = table[1];
  scale(out, in, thread);
}

/* With APART the struct's members are parameters of their own. */
#ifdef APART
const size_t latune_parameter_bytes[] = {sizeof(float *), sizeof(size_t), sizeof(float *), 0};
static struct input input_of(void *const *arguments) {
  return (struct input){*(size_t *)arguments[1], *(float **)arguments[2]};
}
#else
const size_t latune_parameter_bytes[] = {sizeof(float *), sizeof(struct input), 0};
static struct input input_of(void *const *arguments) { return *(struct input *)arguments[1]; }
#endif

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

/* Blocks of 256 are twice as fast as all others, and a grid-stride loop is twice as slow with fewer
 * than 16 blocks. */
void entry(void *const *arguments, const unsigned *grid, const unsigned *block) {
  const double end = microseconds() + BEST_US * (block[0] == 256 ? 1 : 2) *
                                          (KERNEL == stride && grid[0] < 16 ? 2 : 1);
  for (unsigned i = 0; i < grid[0] * block[0]; i++)
    KERNEL(*(float **)arguments[0], input_of(arguments),
           (struct thread){i, i % block[0], i / block[0], grid[0] * block[0]});
  while (microseconds() < end) {
  }
}

const struct {
  void *memory;
  size_t bytes;
} latune_symbols[] = {{&factor, sizeof factor}, {&calls, sizeof calls}};
