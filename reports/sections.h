/* The parts of the pages. Each writes nothing where it has nothing to show. */
#pragma once

#include "reports/analysis/mean.h"
#include "reports/analysis/model.h"

/* The pages. The kernels' come first, since the index needs what they work out. */
latune_status write_kernel_pages(struct report *report, const char *directory);
latune_status write_index(struct report *report, const char *path);

/* Pieces of tables. A link leads from the index to a key's section. */
void write_launch(FILE *file, const char *params);
void write_key_name(FILE *file, const struct key *key);
void write_key_cells(const struct key_group *key, FILE *file);
void write_figure_cells(const struct report *report, const struct tuning *tuning, FILE *file);
void write_loss(FILE *file, double slowdown);
void write_bytes(FILE *file, double bytes);
void write_count(FILE *file, double count);
void write_time(FILE *file, double time_us);
#define KEY_HEADINGS "<th>kernel<th>volume<th>precision"
#define FIGURE_HEADINGS                                                                            \
  "<th>device<th>launch<th class=number>time (µs)<th class=number>spread (µs)<th "               \
  "class=number>ties"                                                                              \
  "<th class=number>gain<th class=number>GB/s<th class=number>of copy (%)<th>notes"

/* A tuning's bandwidth as a percentage of its device's copy bandwidth. */
double share_of_limit(const struct report *report, const struct tuning *tuning);

/* A sentence on each of a key's winners, with the launch line and the flags to copy. */
latune_status write_answers(FILE *file, const struct key_group *key, const struct run *runs);

/* The same for the tuning that gains most, after a sentence on them all. */
latune_status write_opening(struct page page, struct span span);

/* For the index. */
void write_findings(const struct report *report, FILE *file);
latune_status write_across_devices(struct page page);
void write_workload(const struct report *report, FILE *file);

/* Over the keys that two devices share: the first's time over the second's, and the slowdown of the
 * first's winners on the second. */
struct pairing {
  size_t keys, failures;
  struct mean speed_up, slowdown;
};
/* Where only winners were recorded, a slowdown is known just when they are equal, so the mean of
 * the known ones would be 1 whatever the truth. */
static inline bool only_equal_winners_known(const struct pairing *pair) {
  return pair->slowdown.count && pair->slowdown.count < pair->keys && pair->slowdown.least == 1 &&
         pair->slowdown.most == 1 && !pair->failures;
}

struct pairing pair_devices(const struct report *report, const struct key_group *keys, size_t count,
                            size_t first, size_t second);

/* For some tunings: those of a kernel, or of the whole report. */
latune_status plot_bandwidths(struct page page, struct span kernel);
latune_status plot_ranges(struct page page, struct span kernel);
latune_status plot_roofline(struct page page, struct span span, const char *subject);

/* For a key, with the run of each of its tunings. A new kind of plot is one of these and a row in
 * reports/kernel_page.c. */
typedef latune_status key_section(struct page page, const struct key_group *key,
                                  const struct run *runs);
key_section plot_knobs, plot_heat_maps, plot_distribution, explain_winners, plot_convergence,
    write_effects, plot_registers, plot_energy, write_failures, write_costs;

/* Whether a run has enough trials left to say something about its space. */
static inline bool has_landscape(const struct run *run) {
  return run->trial_count > 1 && !run_is_pruned(run);
}
