/* A program that sums ones with tests/support/synthetic_sum.cuh, on the test's device. */
#pragma once

#include "tests/support/scratch.h"

enum { SUM_VALUES = 512 };

/* Writes the source into the working directory, with no fault planted. */
void write_sum_source(void);

/* Gives U a fault, such as "OVERRUN", that strikes when a C condition such as "count % U" holds. */
void plant(int u, const char *fault, const char *when);

/* The kernel for U = 1, 2, 4 and 8. */
latune_kernel_options sum_options(size_t volume);

/* The total has neighbours in the same allocation. */
struct sum_memory {
  int before[4], total, after[3], values[SUM_VALUES];
};

struct summing {
  latune_context *context;
  latune_kernel *kernel;
  struct sum_memory *memory;
  int count, step;
  latune_argument arguments[4];
};

/* It must not move. The values start as ones. */
void summing_open(struct summing *summing, latune_policy policy, latune_kernel_options options);
void summing_close(struct summing *summing);
void summing_fill(struct summing *summing, int value);

/* Launches, requires the right total and all other memory as it was, and returns the launch's U. */
int summing_launch(struct summing *summing, int count);

/* A whole run of such a program, which gives the launch's U and perhaps its info. */
int sum_once(latune_policy policy, size_t volume, int count, latune_info *info);

/* Sweeps on made-up data, as the command does, and returns the winner's U. */
int sweep_sum(size_t volume, int count, const char *knobs, unsigned flags);
