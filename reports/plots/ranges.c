/* Time against size, for the fewest configurations that keep every size close to its best. */
#include "core/types/ranges.h"
#include "core/types/space_json.h"
#include "db/runs.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

static latune_status write_table(FILE *file, const struct served_size *sizes, size_t count) {
  html_print(file,
             "<div class=scroll><table><thead><tr><th>range on %s<th>from<th>to<th>launch"
             "<th class=number>most time lost<tbody>\n",
             sizes->run->key.device);
  for (size_t first = 0, last; first < count; first = last + 1) {
    const struct run *run = sizes[first].run;
    double loss = 0;
    char *params;
    last = range_end(sizes, count, first);
    for (size_t i = first; i <= last; i++)
      loss = fmax(loss, run_loss(sizes[i].run, sizes[i].trial));
    TRY(space_params(&run->space, run->trials[sizes[first].trial].point, &params));
    html_print(file, "<tr><td>%zu<td>%s<td>%s<td>", sizes[first].range + 1, run->key.volume,
               sizes[last].run->key.volume);
    write_launch(file, params);
    fputs("<td class=number>", file);
    write_loss(file, 1 + loss);
    fputc('\n', file);
    free(params);
  }
  fputs("</table></div>\n", file);
  return LATUNE_OK;
}

/* A range's configuration is drawn at every size where it was timed, and ringed where it serves. */
static latune_status add_range(struct plot *plot, const struct served_size *sizes, size_t count,
                               size_t first) {
  const struct served_size *own = &sizes[first];
  const size_t last = range_end(sizes, count, first);
  char title[32], volume[32];
  snprintf(title, sizeof title, "range %zu", own->range + 1);
  plot_series(plot, title, STYLE_LINE, NOT_A_DEVICE + own->range, own->range);
  for (size_t i = 0, trial; i < count; i++) {
    const struct run *run = sizes[i].run;
    TRY(run_match_trial(own->run, own->trial, run, &trial));
    if (trial != NO_INDEX && trial_is_timed(&run->trials[trial]))
      plot_row(plot, volume_size(run->key.volume), run->trials[trial].time_us, 0,
               short_volume(run->key.volume, volume), NULL);
  }
  plot_series(plot, "", STYLE_MARKER, NOT_A_DEVICE + own->range, 0);
  for (size_t i = first; i <= last; i++)
    plot_row(plot, volume_size(sizes[i].run->key.volume),
             sizes[i].run->trials[sizes[i].trial].time_us, 0,
             short_volume(sizes[i].run->key.volume, volume), NULL);
  return LATUNE_OK;
}

static latune_status draw(struct page page, const struct served_size *sizes, size_t count) {
  latune_status status = LATUNE_OK;
  const struct key key = sizes->run->key;
  struct plot plot;
  char subject[256];
  TRY(plot_begin(&page.report->plots,
                 (struct plot_texts){"time against size", key.device, kin_subject(&key, subject),
                                     "size", "time (µs)"},
                 &plot));
  plot_set(&plot, "log_x", 1);
  plot_set(&plot, "log_y", 1);
  plot_set(&plot, "labelled", count * strlen(sizes[count - 1].run->key.volume) > 48 ? 2 : 1);
  plot_set(&plot, "x_least", volume_size(key.volume) / 1.2);
  plot_set(&plot, "x_most", volume_size(sizes[count - 1].run->key.volume) * 1.2);
  for (size_t i = 0; i < count && status == LATUNE_OK; i = range_end(sizes, count, i) + 1)
    status = add_range(&plot, sizes, count, i);
  TRY(plot_end(&plot, "lines", page.file,
               "The fewest configurations that keep every size within 3 % of its best. Each is "
               "drawn where it was timed, with rings at the sizes of its range."));
  return status;
}

/* The tunings differ only in volume, problem and device. Two problems of one size lie on no line.
 */
static latune_status plot_on_device(struct page page, struct span span, size_t device) {
  latune_status status;
  struct run_list runs = {0};
  struct served_size *sizes = NULL;
  CHECK(NEW(runs.items, span.count));
  CHECK(NEW(sizes, span.count));
  EACH_TUNING (tuning, span) {
    if (report_device(page.report, tuning) != device) continue;
    if (runs.count && strcmp(runs.items[runs.count - 1].key.volume, tuning->key.volume) == 0)
      goto done;
    sizes[runs.count].run = &runs.items[runs.count];
    CHECK(db_load_run(page.report->db, tuning->run_id, &runs.items[runs.count++]));
    if (!runs.items[runs.count - 1].problem) goto done;
  }
  if (runs.count < 2) goto done;
  CHECK(ranges_find(sizes, runs.count));
  CHECK(write_table(page.file, sizes, runs.count));
  CHECK(draw(page, sizes, runs.count));
done:
  run_list_free(&runs);
  free(sizes);
  return status;
}

latune_status plot_ranges(struct page page, struct span kernel) {
  for (size_t first = 0, end = 0; first < kernel.count; first = end) {
    const struct key *key = &kernel.tunings[first].key;
    while (end < kernel.count && key_is_kin(&kernel.tunings[end].key, key)) end++;
    if (end - first < 2 || !key->variant[variant_length_without_problem(key->variant)]) continue;
    for (size_t device = 0; device < page.report->device_count; device++)
      TRY(plot_on_device(page, (struct span){kernel.tunings + first, end - first}, device));
  }
  return LATUNE_OK;
}
