#include "tuner/search/effort.h"

#include <math.h>
#include <stdlib.h>

/* A value that has been seen so often is half believed. */
static const double DOUBT = 2;

/* The sums are of logarithms. There is a tally for each value of each knob. */
struct effort {
  const latune_search *search;
  struct tally {
    double sum, count;
  } all, values[];
};

struct effort *effort_create(const latune_search *search) {
  size_t count = 0;
  for (size_t k = 0; k < search->knob_count; k++) count += search->knobs[k].count;
  struct effort *effort = calloc(1, sizeof *effort + count * sizeof *effort->values);
  if (effort) effort->search = search;
  return effort;
}

void effort_note(struct effort *effort, size_t point) {
  const latune_search *search = effort->search;
  if (!(search->compile_seconds[point] > 0)) return;
  const double size = log(search->compile_seconds[point]);
  effort->all.sum += size, effort->all.count++;
  for (size_t k = 0, first = 0; k < search->knob_count; first += search->knobs[k++].count) {
    struct tally *tally = &effort->values[first + search->points[point * search->knob_count + k]];
    tally->sum += size, tally->count++;
  }
}

double effort_of(const struct effort *effort, size_t point) {
  const latune_search *search = effort->search;
  const double usual = effort->all.sum / fmax(effort->all.count, 1);
  double excess = 0;
  for (size_t k = 0, first = 0; k < search->knob_count; first += search->knobs[k++].count) {
    const struct tally *tally =
        &effort->values[first + search->points[point * search->knob_count + k]];
    excess += (tally->sum - usual * tally->count) / (tally->count + DOUBT);
  }
  return exp(excess);
}
