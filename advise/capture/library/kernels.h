/* Which launches are captured, and which captures are kept. The program runs once, so which kernels
 * matter is known only afterwards: all are captured, and the slightest make room.
 *
 * Any thread may add times. The rest is for the thread that may capture. */
#pragma once

#include "advise/capture/library/store.h"

/* A capture that is kept, or might be. */
struct kept {
  struct stored_file data;
  unsigned grid[3], block[3];
  size_t changed_words;
};

struct kernel;

/* Reads which kernels are wanted. */
latune_status kernels_open(void);

void kernels_add_time(const char *symbol, unsigned long long nanoseconds);

/* Counts a launch of that shape. Gives its kernel if it should be captured, and else NULL. */
struct kernel *kernels_count_launch(const char *symbol, const struct kept *shape);

/* Counts time that went on capturing, of which the program should not get too much. */
void kernels_add_overhead(double seconds);

/* As store_reserve, but it withdraws lesser captures if that makes room for one of `kernel`. */
latune_status kernels_reserve(const struct kernel *kernel, const struct stored_file *file,
                              size_t bytes);

/* Whether a capture is better than the one whose place it would take. */
bool kernel_wants(struct kernel *kernel, const struct kept *capture);

/* Takes over a capture that it wants, whose file is closed. */
void kernel_keep(struct kernel *kernel, const struct kept *capture);
