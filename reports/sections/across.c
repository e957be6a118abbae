/* The devices side by side. Only equal keys are compared. */
#include "reports/analysis/mean.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

enum { MOST_BARS = 28 };

struct pairing pair_devices(const struct report *report, const struct key_group *keys, size_t count,
                            size_t first, size_t second) {
  struct pairing pair = {0};
  for (const struct key_group *key = keys; key < keys + count; key++) {
    const struct tuning *a = tuning_on(report, key->span, first),
                        *b = tuning_on(report, key->span, second);
    if (!a || !b || !key->slowdowns) continue;
    const double slowdown = key->slowdowns[(size_t)(a - key->span.tunings) * key->span.count +
                                           (size_t)(b - key->span.tunings)];
    pair.keys++;
    pair.failures += isinf(slowdown) != 0;
    mean_add(&pair.speed_up, a->time_us / b->time_us, a);
    mean_add(&pair.slowdown, slowdown, a);
  }
  return pair;
}

static void write_matrix_cell(const struct pairing *pair, FILE *file) {
  fputs("<td class=number>", file);
  if (!pair->keys) {
    fputs("<span class=note>no shared key</span>", file);
    return;
  }
  if (only_equal_winners_known(pair)) {
    html_print(file, "unknown<br><span class=note>the same winner for %zu of %zu</span>",
               pair->slowdown.count, pair->keys);
    return;
  }
  write_loss(file, pair->failures && !pair->slowdown.count ? INFINITY : mean_of(&pair->slowdown));
  html_print(file, "<br><span class=note>known for %zu of %zu",
             pair->slowdown.count + pair->failures, pair->keys);
  if (pair->failures) html_print(file, "; %zu fail", pair->failures);
  if (pair->slowdown.count > 1) {
    fputs("; at worst ", file);
    write_loss(file, pair->slowdown.most);
  }
  fputs("</span>", file);
}

static void write_matrix(const struct report *report, const bool *shown, FILE *file) {
  fputs("<h3>Does a winner carry over?</h3>\n<p>The time lost by launching the row's winners on "
        "the column's device. A configuration "
        "that was never measured there is unknown.\n<div class=scroll><table "
        "id=portability><thead><tr><th>winners of",
        file);
  for (size_t b = 0; b < report->device_count; b++)
    if (shown[b]) html_print(file, "<th class=number>on %s", report->devices[b]->key.device);
  fputs("<tbody>\n", file);
  for (size_t a = 0; a < report->device_count; a++) {
    if (!shown[a]) continue;
    html_print(file, "<tr><td>%s", report->devices[a]->key.device);
    for (size_t b = 0; b < report->device_count; b++) {
      if (!shown[b]) continue;
      const struct pairing pair = pair_devices(report, report->keys, report->key_count, a, b);
      if (a == b)
        fputs("<td class=number>–", file);
      else
        write_matrix_cell(&pair, file);
    }
    fputc('\n', file);
  }
  fputs("</table></div>\n", file);
}

static bool shares_keys(const struct report *report, size_t device) {
  for (const struct key_group *key = report->keys; key < report->keys + report->key_count; key++)
    if (key->span.count > 1 && tuning_on(report, key->span, device)) return true;
  return false;
}

static void write_side_by_side_row(const struct report *report, const struct key_group *key,
                                   const bool *shown, FILE *file) {
  fputs("<tr>", file);
  write_key_cells(key, file);
  for (size_t device = 0; device < report->device_count; device++) {
    const struct tuning *tuning = tuning_on(report, key->span, device);
    if (!shown[device]) continue;
    html_print(file, "<td class=launch>%.2f%s", tuning ? tuning->time_us : NAN,
               tuning && tuning->time_us > 0 ? " µs" : "");
    if (tuning) fputs("<br>", file), write_launch(file, tuning->params);
  }
  fputs("<td class=launch>", file);
  write_loss(file, key->compromise ? key->compromise_slowdown : NAN);
  if (key->compromise) fputs(" at worst<br>", file), write_launch(file, key->compromise);
  fputc('\n', file);
}

static void write_side_by_side(const struct report *report, const bool *shown, FILE *file) {
  fputs("<h3>The best on each, and one for all</h3>\n<p><input type=search "
        "data-filters=side-by-side placeholder=Filter aria-label=Filter>\n"
        "<div class=\"scroll tall\"><table id=side-by-side class=sortable><thead><tr>" KEY_HEADINGS,
        file);
  for (size_t device = 0; device < report->device_count; device++)
    if (shown[device]) html_print(file, "<th>%s", report->devices[device]->key.device);
  fputs("<th>the configuration that loses least on all<tbody>\n", file);
  for (const struct key_group *key = report->keys; key < report->keys + report->key_count; key++)
    if (key->span.count > 1) write_side_by_side_row(report, key, shown, file);
  fputs("</table></div>\n", file);
}

/* A kernel's bars, each a device's speed over that of the oldest device that shares its keys. */
struct bars {
  const struct key_group *keys;
  size_t count, oldest;
  double first_place;
};

static double speed_up(const struct report *report, const struct bars *bars, size_t device) {
  const struct pairing pair = pair_devices(report, bars->keys, bars->count, bars->oldest, device);
  return mean_of(&pair.speed_up);
}

static size_t bars_before(const struct report *report, const struct bars *bars, size_t device) {
  size_t count = 0;
  for (size_t other = bars->oldest; other < device; other++)
    count += speed_up(report, bars, other) > 0;
  return count;
}

static latune_status plot_bars(struct page page, const struct bars *kernels, size_t count) {
  const struct report *report = page.report;
  struct plot plot;
  char name[128], last[128], subject[272];
  snprintf(subject, sizeof subject, "%s%s%s",
           short_name(kernels->keys->span.tunings->key.kernel, name), count > 1 ? " to " : "",
           count > 1 ? short_name(kernels[count - 1].keys->span.tunings->key.kernel, last) : "");
  TRY(plot_begin(&page.report->plots,
                 (struct plot_texts){"speed-up by kernel", NULL, subject,
                                     "speed over the oldest device's", ""},
                 &plot));
  for (size_t device = 0; device < report->device_count; device++) {
    bool started = false;
    for (const struct bars *bars = kernels; bars < kernels + count; bars++) {
      if (isnan(speed_up(report, bars, device))) continue;
      if (!started) plot_series(&plot, report->devices[device]->key.device, STYLE_LINE, device, 0);
      started = true;
      plot_row(&plot, speed_up(report, bars, device),
               -bars->first_place - (double)bars_before(report, bars, device), 0, NULL,
               device == bars->oldest ? short_name(bars->keys->span.tunings->key.kernel, name)
                                      : NULL);
    }
  }
  return plot_end(&plot, "bars", page.file,
                  "Speed-up of the tuned kernels, as a geometric mean over the keys shared with "
                  "the oldest device.");
}

static latune_status plot_speed_ups(struct page page) {
  const struct report *report = page.report;
  struct bars kernels[MOST_BARS];
  size_t count = 0;
  double place = 0;
  for (const struct key_group *key = report->keys, *end = key + report->key_count; key < end;) {
    struct bars bars = {.keys = key, .first_place = place};
    while (key < end && key->page == bars.keys->page) key++, bars.count++;
    while (bars.oldest < report->device_count &&
           bars_before(report, &bars, report->device_count) < 2)
      bars.oldest++;
    if (bars.oldest < report->device_count) {
      kernels[count++] = bars;
      place += (double)bars_before(report, &bars, report->device_count) + 1;
    }
    if (!count || (place < MOST_BARS && key < end)) continue;
    TRY(plot_bars(page, kernels, count));
    count = 0, place = 0;
  }
  return LATUNE_OK;
}

latune_status write_across_devices(struct page page) {
  const struct report *report = page.report;
  bool *shown, any = false;
  if (report->device_count < 2) return LATUNE_OK;
  TRY(NEW(shown, report->device_count));
  for (size_t device = 0; device < report->device_count; device++)
    any |= shown[device] = shares_keys(report, device);
  fputs(any ? "<h2 id=across>Across devices</h2>\n"
            : "<h2 id=across>Across devices</h2>\n<p>No key was tuned on more than one device.\n",
        page.file);
  const latune_status status = plot_speed_ups(page);
  if (any) {
    write_matrix(report, shown, page.file);
    write_side_by_side(report, shown, page.file);
  }
  free(shown);
  return status;
}
