#include "advise/capture/library/tally.h"

#include "advise/capture/journal.h"
#include "core/base/words.h"

#include <pthread.h>
#include <search.h>

/* Some programs give every launch another grid. */
enum { MOST_SHAPES = 4096 };

static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static void *kernels, *shapes;
static _Atomic(struct kernel *) all;
static atomic_ullong all_nanoseconds;
static struct words wanted;

latune_status tally_open(void) {
  const char *words = getenv(KERNELS_VARIABLE);
  return words_split(&wanted, words ? words : "", ",");
}

static int by_symbol(const void *a, const void *b) {
  return strcmp(((const struct kernel *)a)->symbol, ((const struct kernel *)b)->symbol);
}

static struct kernel *find_kernel(const char *symbol) {
  struct kernel **found = tfind(&(struct kernel){.symbol = (char *)symbol}, &kernels, by_symbol);
  if (found) return *found;
  struct kernel *kernel = calloc(1, sizeof *kernel);
  if (!kernel || text_set(&kernel->symbol, symbol) != LATUNE_OK ||
      !tsearch(kernel, &kernels, by_symbol)) {
    if (kernel) free(kernel->symbol);
    free(kernel);
    return NULL;
  }
  kernel->is_wanted = !wanted.count;
  for (size_t i = 0; i < wanted.count; i++)
    kernel->is_wanted |= strstr(symbol, wanted.items[i]) != NULL;
  kernel->next = all;
  all = kernel;
  return kernel;
}

static int by_kernel_and_extents(const void *a, const void *b) {
  const struct launch_shape *first = a, *second = b;
  const int order = COMPARE((uintptr_t)first->kernel, (uintptr_t)second->kernel);
  return order ? order : memcmp(&first->extents, &second->extents, sizeof first->extents);
}

static struct launch_shape *find_shape(struct kernel *kernel, const struct extents *extents) {
  const struct launch_shape key = {kernel, .extents = *extents};
  struct launch_shape **found = tfind(&key, &shapes, by_kernel_and_extents), *shape;
  if (found) return *found;
  if (!kernel || kernel->known_shapes == MOST_SHAPES || NEW(shape, 1) != LATUNE_OK) return NULL;
  shape->kernel = kernel, shape->extents = *extents;
  if (!tsearch(shape, &shapes, by_kernel_and_extents)) return free(shape), NULL;
  kernel->known_shapes++;
  return shape;
}

struct launch_shape *tally_find(const char *symbol, const struct extents *extents) {
  pthread_mutex_lock(&listing);
  struct launch_shape *shape = find_shape(find_kernel(symbol), extents);
  pthread_mutex_unlock(&listing);
  return shape;
}

void tally_add_time(const char *symbol, const struct extents *extents, size_t launches,
                    unsigned long long nanoseconds) {
  pthread_mutex_lock(&listing);
  struct kernel *kernel = find_kernel(symbol);
  struct launch_shape *shape = find_shape(kernel, extents);
  all_nanoseconds += nanoseconds;
  if (kernel) kernel->nanoseconds += nanoseconds;
  if (kernel && shape) {
    shape->nanoseconds += nanoseconds;
    shape->timed_launches += launches;
    kernel->heaviest_nanoseconds = MAX(kernel->heaviest_nanoseconds, shape->nanoseconds);
  }
  pthread_mutex_unlock(&listing);
}

struct kernel *tally_kernels(void) {
  return all;
}

bool tally_has_names(void) { return wanted.count; }

bool kernel_may_have(const struct kernel *kernel, double share) {
  return wanted.count || !kernel->nanoseconds ||
         (double)kernel->nanoseconds >= share * (double)all_nanoseconds;
}

struct launch_shape *kernel_main_kept(const struct kernel *kernel) {
  struct launch_shape *longest = NULL;
  for (size_t i = 0; i < kernel->kept_count; i++)
    if (!longest || kernel->kept[i]->nanoseconds > longest->nanoseconds) longest = kernel->kept[i];
  return longest;
}
