/* Why a winner wins: its hardware counters beside the default's, and along the block sizes. */
#include "core/device/metrics.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

#define STALLS "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio"
#define OCCUPANCY "sm__warps_active.avg.pct_of_peak_sustained_active"

/* The other metrics are a meter's. */
static bool is_counter(const char *name) { return strstr(name, "__"); }

static bool has_counters(const struct run *run) {
  for (size_t i = 0; i < run->metric_count; i++)
    if (is_counter(run->metric_names.items[run->metrics[i].name])) return true;
  return false;
}

static double traffic_percent(const struct run *run, size_t trial) {
  return 100 *
         (run_metric(run, trial, "dram__bytes_read.sum") +
          run_metric(run, trial, "dram__bytes_write.sum")) /
         run->bytes;
}

static void write_counter_cells(FILE *file, const char *name, double winner, double standard) {
  const bool is_bytes = strstr(name, "bytes") && !strstr(name, "pct") && !strstr(name, "ratio");
  const double values[] = {winner, standard};
  for (size_t i = 0; i < COUNT_OF(values); i++) {
    fputs("<td class=number>", file);
    (is_bytes ? write_bytes : write_count)(file, values[i]);
  }
}

/* Only what changed by a tenth or more is worth a sentence. */
static void write_reasons(const struct run *run, FILE *file) {
  const size_t winner = run->winner, standard = run->default_trial;
  const double traffic[2] = {traffic_percent(run, winner), traffic_percent(run, standard)};
  const struct {
    const char *phrase;
    double ratio;
  } changes[] = {
      {"DRAM traffic", traffic[1] > 10 ? traffic[0] / traffic[1] : 1},
      {"instructions", run_metric(run, winner, "smsp__inst_executed.sum") /
                           run_metric(run, standard, "smsp__inst_executed.sum")},
      {"memory stalls", run_metric(run, winner, STALLS) / run_metric(run, standard, STALLS)},
      {"occupancy", run_metric(run, winner, OCCUPANCY) / run_metric(run, standard, OCCUPANCY)}};
  size_t named = 0;
  html_print(file, "<p>On %s ", run->key.device);
  if (winner == standard || standard == NO_INDEX) {
    fputs("nothing beat the default beyond the noise.", file);
  } else {
    html_print(file, "the winner is %.2f× as fast as the default",
               run->trials[standard].time_us / run->trials[winner].time_us);
    for (size_t i = 0; i < COUNT_OF(changes); i++)
      if (fabs(changes[i].ratio - 1) >= 0.1)
        html_print(file, "%s %.2f× its %s", named++ ? " and" : ", with", changes[i].ratio,
                   changes[i].phrase);
    fputs(named ? "."
                : "; its traffic, instructions, stalls and occupancy are within a tenth of the "
                  "default's, "
                  "or were not counted.",
          file);
  }
  if (traffic[0] >= 0)
    html_print(file, " It moves %.0f %% of the least traffic through DRAM%s.", traffic[0],
               traffic[0] < 90    ? ", since L2 holds the rest"
               : traffic[0] > 110 ? ", so some data is read more than once"
                                  : "");
  fputc('\n', file);
}

static void write_counters(const struct run *run, FILE *file) {
  html_print(file,
             "<table class=counters><thead><tr><th>%s<th class=number>winner<th "
             "class=number>default<tbody>\n<tr><td>DRAM traffic, %% of the least",
             run->key.device);
  write_counter_cells(file, "", traffic_percent(run, run->winner),
                      traffic_percent(run, run->default_trial));
  for (char *const *name = run->metric_names.items;
       name < run->metric_names.items + run->metric_names.count; name++) {
    if (!is_counter(*name)) continue;
    html_print(file, "\n<tr><td title=\"%s\">%s", *name, metric_description(*name));
    write_counter_cells(file, *name, run_metric(run, run->winner, *name),
                        run_metric(run, run->default_trial, *name));
  }
  fputs("\n</table>\n", file);
}

static int by_block(const void *a, const void *b, void *trials) {
  return COMPARE(((struct trial *)trials)[*(const size_t *)a].block,
                 ((struct trial *)trials)[*(const size_t *)b].block);
}

static latune_status plot_along_blocks(struct page page, const struct run *run) {
  static const char *const lines[][2] = {
      {"speed, of the winner's", NULL},
      {"DRAM traffic, of the least", ""},
      {"occupancy", OCCUPANCY},
      {"L2 hit rate", "lts__t_sector_hit_rate.pct"},
      {"SM throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed"}};
  size_t trials[64], count = 0;
  struct plot plot;
  char subject[256];
  for (size_t i = 0; i < run->trial_count && count < COUNT_OF(trials); i++)
    if (trial_is_timed(&run->trials[i]) && run_on_winners_line(run, i)) trials[count++] = i;
  if (count < 3 || run_is_pruned(run)) return LATUNE_OK;
  qsort_r(trials, count, sizeof *trials, by_block, run->trials);
  const struct plot_texts texts = {"counters", run->key.device,
                                   plot_subject(&run->key, true, subject), "block size (threads)",
                                   "share (%)"};
  TRY(plot_begin(&page.report->plots, texts, &plot));
  plot_set(&plot, "y_least", 0);
  plot_set(&plot, "x_step", run->trials[trials[count - 1]].block > 256 ? 128 : 32);
  for (size_t line = 0; line < COUNT_OF(lines); line++)
    for (size_t i = 0, drawn = 0; i < count; i++) {
      const char *name = lines[line][1];
      const double value =
          !name   ? 100 * run->trials[run->winner].time_us / run->trials[trials[i]].time_us
          : *name ? run_metric(run, trials[i], name)
                  : traffic_percent(run, trials[i]);
      if (!isfinite(value)) continue;
      if (!drawn++) plot_series(&plot, lines[line][0], STYLE_LINE, NOT_A_DEVICE + line, line);
      plot_point(&plot, run->trials[trials[i]].block, value);
    }
  return plot_end(&plot, "lines", page.file,
                  "Counters along the block sizes, with the winner's other knobs.");
}

latune_status explain_winners(struct page page, const struct key_group *key,
                              const struct run *runs) {
  const struct run *end = runs + key->span.count;
  size_t without = 0;
  for (const struct run *run = runs; run < end; run++)
    if (has_counters(run)) write_reasons(run, page.file);
  for (const struct run *run = runs; run < end; run++)
    if (!has_counters(run))
      html_print(page.file, without++ ? ", %s" : "<p class=note>No counters were recorded on %s",
                 run->key.device);
  fputs(without ? ", so the cause of the win is not known.\n<div>" : "<div>", page.file);
  for (const struct run *run = runs; run < end; run++)
    if (has_counters(run)) write_counters(run, page.file);
  fputs("</div>\n", page.file);
  for (const struct run *run = runs; run < end; run++)
    if (has_counters(run)) TRY(plot_along_blocks(page, run));
  return LATUNE_OK;
}
