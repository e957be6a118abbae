/* Energy against time, and the candidates that no other beats in both: the Pareto front. */
#include "core/types/energy.h"
#include "core/types/space_json.h"
#include "reports/analysis/mean.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

struct metered {
  size_t trial;
  double time_us, millijoules;
  bool is_on_front;
};

static int by_time(const void *a, const void *b) {
  const struct metered *first = a, *second = b;
  return first->time_us != second->time_us ? COMPARE(first->time_us, second->time_us)
                                           : COMPARE(first->millijoules, second->millijoules);
}

static latune_status list_metered(const struct run *run, struct metered **list, size_t *count) {
  double least = INFINITY;
  for (const struct metric *m = run->metrics; m < run->metrics + run->metric_count; m++) {
    if (strcmp(run->metric_names.items[m->name], ENERGY_METRIC) != 0 || !(m->value > 0) ||
        !trial_is_timed(&run->trials[m->trial]))
      continue;
    TRY(GROW(*list, *count));
    (*list)[(*count)++] =
        (struct metered){m->trial, run->trials[m->trial].time_us, 1e3 * m->value, false};
  }
  if (*count) qsort(*list, *count, sizeof **list, by_time);
  for (size_t i = 0; i < *count; i++) {
    (*list)[i].is_on_front = (*list)[i].millijoules < least;
    least = fmin(least, (*list)[i].millijoules);
  }
  return LATUNE_OK;
}

static latune_status write_row(FILE *file, const struct run *run, const struct metered *metered) {
  const struct energy energy = run_energy(run, metered->trial);
  const struct reading *readings = energy.readings;
  char *params;
  TRY(space_params(&run->space, run->trials[metered->trial].point, &params));
  fputs("<tr><td class=launch>", file);
  write_launch(file, params);
  html_print(file, "<td class=number>%.2f<td class=number>%.4g<td class=number>%.2g",
             metered->time_us, metered->millijoules, 1e3 * readings[QUANTITY_ENERGY].uncertainty);
  for (size_t q = QUANTITY_POWER; q < QUANTITIES; q++)
    html_print(file, "<td class=number>%.0f", readings[q].value);
  html_print(file, "<td class=\"note tags\">%s%s%s%s\n",
             metered->trial == run->winner ? " winner" : "",
             metered->trial == run->default_trial ? " default" : "",
             metered->is_on_front ? "" : " beaten", energy.throttled ? " throttled" : "");
  free(params);
  return LATUNE_OK;
}

static latune_status write_front(FILE *file, const struct run *run, const struct metered *list,
                                 size_t count) {
  html_print(
      file,
      "<p>On %s, %zu candidate%s a stored energy. Unless marked as beaten, these are the ones that "
      "no other beats in both time and energy.\n"
      "<div class=scroll><table class=front><thead><tr><th>launch<th class=number>time "
      "(µs)<th class=number>energy (mJ)"
      "<th class=number>± (mJ)<th class=number>power (W)<th class=number>clock (MHz)<th "
      "class=number>°C<th>notes<tbody>\n",
      run->key.device, count, count == 1 ? " has" : "s have");
  for (const struct metered *m = list; m < list + count; m++)
    if (m->is_on_front || m->trial == run->winner || m->trial == run->default_trial)
      TRY(write_row(file, run, m));
  fputs("</table></div>\n", file);
  return LATUNE_OK;
}

static latune_status plot_front(struct page page, const struct run *run, const struct metered *list,
                                size_t count) {
  struct mean energies = {0};
  struct plot plot;
  char subject[256];
  const struct plot_texts texts = {"energy against time", run->key.device,
                                   plot_subject(&run->key, true, subject), "time (µs)",
                                   "energy of a launch (mJ)"};
  TRY(plot_begin(&page.report->plots, texts, &plot));
  for (size_t i = 0; i < count; i++) mean_add(&energies, list[i].millijoules, NULL);
  plot_set(&plot, "x_least", 0.95 * list->time_us);
  plot_set(&plot, "x_most", 1.05 * list[count - 1].time_us);
  plot_set(&plot, "y_least", 0.9 * energies.least);
  plot_set(&plot, "y_most", 1.05 * energies.most);
  for (size_t beaten = 0; beaten < 2; beaten++)
    for (size_t i = 0, drawn = 0; i < count; i++) {
      if (list[i].is_on_front == beaten) continue;
      if (!drawn++)
        plot_series(&plot, beaten ? "beaten in both" : "Pareto front",
                    beaten ? STYLE_POINTS : STYLE_LINE, NOT_A_DEVICE + 4 + beaten, beaten);
      plot_point(&plot, list[i].time_us, list[i].millijoules);
    }
  plot_series(&plot, "", STYLE_MARKER, NOT_A_DEVICE, 0);
  plot_point(&plot, run->trials[run->winner].time_us,
             1e3 * run_metric(run, run->winner, ENERGY_METRIC));
  return plot_end(&plot, "lines", page.file,
                  "The candidates that were metered. A ring marks the winner.");
}

latune_status plot_energy(struct page page, const struct key_group *key, const struct run *runs) {
  latune_status status = LATUNE_OK;
  for (size_t i = 0; i < key->span.count && status == LATUNE_OK; i++) {
    struct metered *list = NULL;
    size_t count = 0;
    status = list_metered(&runs[i], &list, &count);
    if (status == LATUNE_OK && count) status = write_front(page.file, &runs[i], list, count);
    if (status == LATUNE_OK && count > 1) status = plot_front(page, &runs[i], list, count);
    free(list);
  }
  return status;
}
