/* Where the time of tuning went. */
#include "core/base/statistics.h"
#include "reports/sections.h"

/* Each is NaN if no trial recorded it. */
struct costs {
  double compile_us, working_us, failed_us;
};

static void add_known(double *sum, double value) {
  if (value >= 0) *sum = fmax(*sum, 0) + value;
}

/* Candidates of latune's that share a binary each have its compile time, which counts once. */
static latune_status costs_of(const struct run *run, struct costs *costs) {
  double *compiles;
  size_t count = 0;
  *costs = (struct costs){NAN, NAN, NAN};
  TRY(NEW(compiles, run->trial_count));
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    add_known(trial->status == TRIAL_OK ? &costs->working_us : &costs->failed_us,
              trial->benchmark_us);
    if (trial->compile_us >= 0) compiles[count++] = trial->compile_us;
  }
  sort_ascending(compiles, count);
  for (size_t i = 0; i < count; i++)
    if (!run->problem || !i || compiles[i] != compiles[i - 1])
      add_known(&costs->compile_us, compiles[i]);
  free(compiles);
  return LATUNE_OK;
}

latune_status write_costs(struct page page, const struct key_group *key, const struct run *runs) {
  size_t rows = 0;
  for (const struct run *run = runs; run < runs + key->span.count; run++) {
    struct costs costs;
    TRY(costs_of(run, &costs));
    if (!has_landscape(run) || isnan(fmax(costs.compile_us, costs.working_us))) continue;
    if (!rows++)
      fputs("<h3>Where the tuning time went</h3>\n<div class=scroll><table class=costs><thead><tr>"
            "<th>device<th class=number>candidates<th class=number>by the clock<th "
            "class=number>compiling<th class=number>checking and timing<th class=number>running "
            "those that failed<tbody>",
            page.file);
    html_print(page.file, "\n<tr><td class=device>%s<td class=number>%zu", run->key.device,
               run->trial_count);
    const double times_us[] = {1e6 * run->tuning_seconds, costs.compile_us, costs.working_us,
                               costs.failed_us};
    for (size_t i = 0; i < COUNT_OF(times_us); i++) {
      fputs("<td class=number>", page.file);
      write_time(page.file, times_us[i]);
    }
  }
  if (rows)
    fputs(
        "\n</table></div>\n<p class=note>Compiling is summed over compilers that may run at once, "
        "and cached code counts as long as it first took, so it can pass the clock's time. The "
        "final race and the counters count only by the "
        "clock.\n<p>",
        page.file);
  return LATUNE_OK;
}
