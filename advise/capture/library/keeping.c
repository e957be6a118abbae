#include "advise/capture/library/keeping.h"

#include "advise/capture/journal.h"

void kept_delete(struct kept *capture) {
  store_delete(&capture->marker);
  holding_free(&capture->holding);
  capture->changed_words = 0;
}

static void withdraw(struct launch_shape *shape) {
  struct kernel *kernel = shape->kernel;
  size_t count = 0;
  for (size_t i = 0; i < kernel->kept_count; i++)
    if (kernel->kept[i] != shape) kernel->kept[count++] = kernel->kept[i];
  kernel->kept_count = count;
  kept_delete(&shape->kept);
}

/* Of the kernels that have a capture; NULL if none does. */
static const struct kernel *longest_kept(void) {
  const struct kernel *longest = NULL;
  for (const struct kernel *kernel = tally_kernels(); kernel; kernel = kernel->next)
    if (kernel->kept_count && (!longest || kernel->nanoseconds > longest->nanoseconds))
      longest = kernel;
  return longest;
}

/* A kernel that has not run yet may prove to be the longest, so only one other is safe from it. */
static bool ranks_below(const struct kernel *kernel, const struct kernel *newcomer,
                        const struct kernel *longest) {
  if (!kernel->nanoseconds) return false;
  return newcomer->nanoseconds ? kernel->nanoseconds < newcomer->nanoseconds : kernel != longest;
}

/* A kernel's main capture goes only if its time is slight, or for a longer kernel's main one. */
static bool yields_to(const struct launch_shape *shape, const struct launch_shape *newcomer,
                      const struct kernel *longest) {
  const struct kernel *kernel = shape->kernel;
  const struct launch_shape *rival = kernel_main_kept(newcomer->kernel);
  const bool would_be_main = !rival || newcomer->nanoseconds > rival->nanoseconds;
  if (shape != kernel_main_kept(kernel)) return shape != newcomer;
  if (kernel == newcomer->kernel) return would_be_main;
  return !kernel_may_have(kernel, LEAST_MINOR_SHARE) ||
         (would_be_main && ranks_below(kernel, newcomer->kernel, longest));
}

static unsigned long long worth_of(const struct launch_shape *shape) {
  return shape == kernel_main_kept(shape->kernel) ? shape->kernel->nanoseconds : 0;
}

struct yielder {
  struct launch_shape *shape;
  unsigned long long worth; /* fixed for the sort, while times go on arriving */
};

static int by_worth(const void *a, const void *b) {
  return COMPARE(((const struct yielder *)a)->worth, ((const struct yielder *)b)->worth);
}

/* The least first. The caller frees the list, whatever the result. */
static latune_status list_yielders(const struct launch_shape *newcomer, struct yielder **list,
                                   size_t *count) {
  const struct kernel *longest = longest_kept();
  for (const struct kernel *kernel = tally_kernels(); kernel; kernel = kernel->next)
    for (size_t i = 0; i < kernel->kept_count; i++) {
      if (!yields_to(kernel->kept[i], newcomer, longest)) continue;
      TRY(GROW(*list, *count));
      (*list)[(*count)++] = (struct yielder){kernel->kept[i], worth_of(kernel->kept[i])};
    }
  if (*list) qsort(*list, *count, sizeof **list, by_worth);
  return LATUNE_OK;
}

latune_status keeping_refuse(size_t bytes) {
  return FAIL(LATUNE_ERROR_MEMORY,
              "%zu MiB of it did not fit in the limit of %zu MiB for all captures; raise --limit, "
              "or choose it alone with --kernel",
              divide_up(bytes, 1 << 20), store_limit_bytes() >> 20);
}

latune_status keeping_make_room(const struct launch_shape *shape, size_t bytes) {
  latune_status status;
  struct yielder *yielders = NULL;
  struct holding **holdings = NULL;
  size_t count = 0;
  CHECK(list_yielders(shape, &yielders, &count));
  CHECK(NEW(holdings, count));
  for (size_t i = 0; i < count; i++) holdings[i] = &yielders[i].shape->kept.holding;
  if (store_free_bytes() + holdings_own_bytes(holdings, count) < bytes)
    CHECK(keeping_refuse(bytes));
  for (size_t i = 0; i < count && store_free_bytes() < bytes; i++) {
    struct launch_shape *least = yielders[i].shape;
    withdraw(least);
    least->next_due = 0;
    if (least->kernel->kept_count) continue;
    error_format("its capture made room for others within the limit; raise --limit, or choose it "
                 "alone with --kernel");
    store_note_error("refusal", least->kernel->symbol);
  }
done:
  free(holdings);
  free(yielders);
  return status;
}

/* The more a launch changes, the more its output proves. A repeated one often changes nothing. */
bool keeping_wants(const struct launch_shape *shape, const struct kept *capture) {
  return !*shape->kept.marker.name || capture->changed_words > shape->kept.changed_words;
}

/* The new shape's time may not be known yet, so it is always another that goes. */
void keeping_add(struct launch_shape *shape, struct kept *capture) {
  struct kernel *kernel = shape->kernel;
  withdraw(shape);
  if (kernel->kept_count == MOST_KEPT_SHAPES) {
    struct launch_shape *least = kernel->kept[0];
    for (size_t i = 1; i < kernel->kept_count; i++)
      if (kernel->kept[i]->nanoseconds < least->nanoseconds) least = kernel->kept[i];
    withdraw(least);
  }
  kernel->kept[kernel->kept_count++] = shape;
  shape->kept = *capture;
  *capture = (struct kept){0};
}
