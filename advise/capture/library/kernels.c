#include "advise/capture/library/kernels.h"

#include "advise/capture/journal.h"
#include "core/base/words.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>

/* Second captures stop once capturing has taken this long, and half of the program's time besides.
 */
static const double FREE_SECONDS = 5;

/* A first launch is often a small warm-up, or meets zeros. So later ones are looked at too, ever
 * more rarely, and two shapes are kept. */
struct kernel {
  char *symbol;
  atomic_ullong nanoseconds;
  bool is_wanted;
  uint64_t launches, next_due;
  double most_threads;
  struct kept largest, latest;
  struct kernel *next;
};

static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static _Atomic(struct kernel *) all;
static atomic_ullong all_nanoseconds;
static struct words wanted;
static double started_at, overhead_seconds;

latune_status kernels_open(void) {
  const char *words = getenv(KERNELS_VARIABLE);
  started_at = clock_seconds();
  return words_split(&wanted, words ? words : "", ",");
}

static int by_symbol(const void *a, const void *b) {
  return strcmp(((const struct kernel *)a)->symbol, ((const struct kernel *)b)->symbol);
}

static struct kernel *add(const char *symbol) {
  struct kernel *kernel = calloc(1, sizeof *kernel);
  if (!kernel || text_set(&kernel->symbol, symbol) != LATUNE_OK ||
      !tsearch(kernel, &tree, by_symbol)) {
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

/* NULL if memory ran out. */
static struct kernel *find(const char *symbol) {
  pthread_mutex_lock(&listing);
  struct kernel **found = tfind(&(struct kernel){.symbol = (char *)symbol}, &tree, by_symbol);
  struct kernel *kernel = found ? *found : add(symbol);
  pthread_mutex_unlock(&listing);
  return kernel;
}

void kernels_add_time(const char *symbol, unsigned long long nanoseconds) {
  struct kernel *kernel = find(symbol);
  if (kernel) kernel->nanoseconds += nanoseconds;
  all_nanoseconds += nanoseconds;
}

void kernels_add_overhead(double seconds) { overhead_seconds += seconds; }

static bool may_matter(const struct kernel *kernel) {
  return wanted.count || !kernel->nanoseconds ||
         (double)kernel->nanoseconds >= LEAST_SHARE * (double)all_nanoseconds;
}

static double threads_of(const struct kept *shape) {
  double threads = 1;
  for (size_t d = 0; d < 3; d++) threads *= (double)shape->grid[d] * shape->block[d];
  return threads;
}

struct kernel *kernels_count_launch(const char *symbol, const struct kept *shape) {
  struct kernel *kernel = find(symbol);
  if (!kernel || !kernel->is_wanted) return NULL;
  const bool is_due = ++kernel->launches >= kernel->next_due && may_matter(kernel);
  if (!is_due && threads_of(shape) <= 2 * kernel->most_threads) return NULL;
  if (*kernel->largest.data.name &&
      overhead_seconds > FREE_SECONDS + (clock_seconds() - started_at - overhead_seconds) / 2)
    return NULL;
  if (is_due) kernel->next_due = kernel->launches == 1 ? 2 : 4 * kernel->launches;
  kernel->most_threads = fmax(kernel->most_threads, threads_of(shape));
  return kernel;
}

/* A kernel's only capture goes if its time is slight, or for a longer kernel that has none. */
static bool yields_to(const struct kernel *kernel, const struct kernel *keeper) {
  return *kernel->largest.data.name && kernel != keeper &&
         (!may_matter(kernel) ||
          (kernel->nanoseconds && kernel->nanoseconds < keeper->nanoseconds &&
           !*keeper->largest.data.name));
}

static size_t withdrawable_bytes(const struct kernel *keeper) {
  size_t bytes = 0;
  for (const struct kernel *kernel = all; kernel; kernel = kernel->next) {
    bytes += store_file_bytes(&kernel->latest.data);
    if (yields_to(kernel, keeper)) bytes += store_file_bytes(&kernel->largest.data);
  }
  return bytes;
}

static bool withdraw_one(const struct kernel *keeper) {
  struct kernel *least = NULL;
  for (struct kernel *kernel = all; kernel; kernel = kernel->next) {
    const bool may_go = *kernel->latest.data.name || yields_to(kernel, keeper);
    if (may_go && (!least || kernel->nanoseconds < least->nanoseconds)) least = kernel;
  }
  if (!least) return false;
  if (!*least->latest.data.name) {
    error_format("its capture made room for others within the limit; raise --limit, or choose it "
                 "alone with --kernel");
    store_note_error("refusal", least->symbol);
    least->next_due = 0;
  }
  store_delete(*least->latest.data.name ? &least->latest.data : &least->largest.data);
  return true;
}

latune_status kernels_reserve(const struct kernel *kernel, const struct stored_file *file,
                              size_t bytes) {
  latune_status status;
  do status = store_reserve(file, bytes);
  while (status == LATUNE_ERROR_MEMORY && bytes <= store_limit_bytes() &&
         store_used_bytes() <= store_limit_bytes() + withdrawable_bytes(kernel) &&
         withdraw_one(kernel));
  return status;
}

static bool has_shape(const struct kept *kept, const struct kept *shape) {
  return *kept->data.name && memcmp(kept->grid, shape->grid, sizeof kept->grid) == 0 &&
         memcmp(kept->block, shape->block, sizeof kept->block) == 0;
}

static struct kept *place_for(struct kernel *kernel, const struct kept *capture) {
  return !*kernel->largest.data.name || has_shape(&kernel->largest, capture) ? &kernel->largest
                                                                             : &kernel->latest;
}

/* The more a launch changes, the more its output proves. A repeated one often changes nothing. */
bool kernel_wants(struct kernel *kernel, const struct kept *capture) {
  const struct kept *place = place_for(kernel, capture);
  return !*place->data.name ||
         capture->changed_words > (has_shape(place, capture) ? place->changed_words : 0);
}

void kernel_keep(struct kernel *kernel, const struct kept *capture) {
  struct kept *place = place_for(kernel, capture);
  store_delete(&place->data);
  *place = *capture;
  if (place == &kernel->latest && threads_of(capture) > threads_of(&kernel->largest))
    kernel->latest = kernel->largest, kernel->largest = *capture;
}
