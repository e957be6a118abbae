/* Time against the registers that a candidate uses, and whether it spills. */
#include "reports/analysis/mean.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

enum { MOST_DOTS = 1500 };

static bool has_registers(const struct trial *trial) {
  return trial_is_timed(trial) && trial->code.registers > 0;
}

/* A crowd is thinned, but not near the winner. */
static void add_dots(struct plot *plot, const struct run *run, bool spilling) {
  const size_t one_in = divide_up(run->trial_count, MOST_DOTS);
  for (size_t i = 0, drawn = 0; i < run->trial_count; i++) {
    const struct trial *trial = &run->trials[i];
    const bool is_near = trial->time_us < 1.05 * run->trials[run->winner].time_us;
    if (!has_registers(trial) || (trial->code.spill_bytes > 0) != spilling ||
        (!is_near && (hash_bytes(HASH_START, &i, sizeof i) >> 32) % one_in))
      continue;
    if (!drawn++)
      plot_series(plot, spilling ? "spills" : "does not spill", STYLE_DOTS,
                  NOT_A_DEVICE + (spilling ? 5 : 4), spilling);
    plot_row(plot, trial->code.registers, trial->time_us, trial->code.spill_bytes, NULL, NULL);
  }
}

static void write_spills(FILE *file, const struct run *run, const struct mean times[2]) {
  const struct code_facts *code = &run->trials[run->winner].code;
  html_print(file, "<p>On %s the winner uses %zu registers, and %s", run->key.device,
             (size_t)code->registers, code->spill_bytes ? "spills " : "does not spill");
  if (code->spill_bytes) write_bytes(file, code->spill_bytes);
  if (times[0].count && times[1].count)
    html_print(file,
               ". The %zu candidates that spill take %.2f× as long as the other %zu, on average",
               times[1].count, mean_of(&times[1]) / mean_of(&times[0]), times[0].count);
  fputs(".\n<p>", file);
}

static latune_status plot_run(struct page page, const struct run *run) {
  const struct trial *winner = &run->trials[run->winner];
  struct mean times[2] = {0}, all = {0}, registers = {0};
  struct plot plot;
  char subject[256];
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    if (!has_registers(trial)) continue;
    mean_add(&times[trial->code.spill_bytes > 0], trial->time_us, NULL);
    mean_add(&all, trial->time_us, NULL);
    mean_add(&registers, trial->code.registers, NULL);
  }
  if (!has_registers(winner) || !has_landscape(run) || registers.least == registers.most)
    return LATUNE_OK;
  write_spills(page.file, run, times);
  const struct plot_texts texts = {"time against registers", run->key.device,
                                   plot_subject(&run->key, true, subject),
                                   "registers for each thread", "time (µs)"};
  TRY(plot_begin(&page.report->plots, texts, &plot));
  plot_set(&plot, "log_y", all.most > 10 * all.least);
  plot_set(&plot, "x_least", registers.least - 2);
  plot_set(&plot, "x_most", registers.most + 2);
  plot_set(&plot, "y_least", all.least * 0.9);
  add_dots(&plot, run, false);
  add_dots(&plot, run, true);
  plot_series(&plot, "", STYLE_MARKER, NOT_A_DEVICE, 0);
  plot_point(&plot, winner->code.registers, winner->time_us);
  return plot_end(&plot, "lines", page.file,
                  "The candidates that work, by their registers. A ring marks the winner.");
}

latune_status plot_registers(struct page page, const struct key_group *key,
                             const struct run *runs) {
  for (size_t i = 0; i < key->span.count; i++) TRY(plot_run(page, &runs[i]));
  return LATUNE_OK;
}
