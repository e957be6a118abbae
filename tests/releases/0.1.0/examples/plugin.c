/* A search strategy of your own: coordinate descent from random starts.
 *
 *     cc -shared -fPIC plugin.c -o plugin.so
 *     latune replay --plugin plugin.so --strategy-option passes=2
 */
#include <latune/strategy.h>

#include <math.h>
#include <stdlib.h>

struct descent {
  const latune_search *search;
  unsigned random;
  size_t best, line, next; /* `line` counts the knobs scanned since the start */
  double best_us;
};

static void *start(const latune_search *search) {
  struct descent *d = calloc(1, sizeof *d);
  if (d)
    *d = (struct descent){.search = search, .random = (unsigned)search->seed, .best_us = INFINITY};
  return d;
}

/* Whether a point differs from the best one in no knob but this. */
static int on_line(const struct descent *d, size_t point, size_t knob) {
  const size_t knobs = d->search->knob_count;
  for (size_t k = 0; k < knobs; k++)
    if (k != knob && d->search->points[point * knobs + k] != d->search->points[d->best * knobs + k])
      return 0;
  return 1;
}

static size_t ask(void *state) {
  struct descent *d = state;
  const latune_search *search = d->search;
  for (; search->knob_count && d->best_us < INFINITY &&
         d->line < (size_t)search->options[0] * search->knob_count;
       d->line++, d->next = 0)
    while (d->next < search->point_count)
      if (on_line(d, d->next++, d->line % search->knob_count)) return d->next - 1;
  d->best_us = INFINITY;
  d->line = 0;
  return search->point_count ? (size_t)rand_r(&d->random) % search->point_count : LATUNE_NO_POINT;
}

static void tell(void *state, size_t point, double time_us) {
  struct descent *d = state;
  if (time_us < d->best_us) d->best = point, d->best_us = time_us; /* never for a failure's NaN */
}

static const latune_strategy_option options[] = {{"passes", 1, 1, 100}, {NULL, 0, 0, 0}};

const latune_strategy latune_plugin_strategy = {
    sizeof(latune_strategy), "descent", "coordinate descent", options, start, ask, tell, free};
