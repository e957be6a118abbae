/* A page for each kernel, with a section for each of its keys. */
#include "db/runs.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"

#include <limits.h>

static latune_status write_winners(struct page page, const struct key_group *key,
                                   const struct run *runs) {
  TRY(write_answers(page.file, key, runs));
  fputs("<div class=scroll><table><thead><tr>" FIGURE_HEADINGS "<tbody>\n", page.file);
  EACH_TUNING (tuning, key->span) {
    fputs("<tr>", page.file);
    write_figure_cells(page.report, tuning, page.file);
    fputc('\n', page.file);
  }
  fputs("</table></div>\n", page.file);
  return LATUNE_OK;
}

static latune_status write_portability(struct page page, const struct key_group *key,
                                       const struct run *runs) {
  const size_t count = key->span.count;
  (void)runs;
  if (count < 2) return LATUNE_OK;
  fputs("<div class=scroll><table class=portability><thead><tr><th>time lost by the winner of",
        page.file);
  EACH_TUNING (tuning, key->span)
    html_print(page.file, "<th class=number>on %s", tuning->key.device);
  fputs("<tbody>", page.file);
  for (size_t i = 0; i < count * count; i++) {
    if (i % count == 0)
      html_print(page.file, "\n<tr><td>%s", key->span.tunings[i / count].key.device);
    fputs("<td class=number>", page.file);
    if (i / count == i % count)
      fputs("–", page.file);
    else
      write_loss(page.file, key->slowdowns[i]);
  }
  fputs("\n</table></div>\n", page.file);
  if (!key->compromise) return LATUNE_OK;
  fputs("<p>One configuration for all of them: ", page.file);
  write_launch(page.file, key->compromise);
  fputs(" loses at most ", page.file);
  write_loss(page.file, key->compromise_slowdown);
  fputs(".\n<p>", page.file);
  return LATUNE_OK;
}

static key_section *const sections[] = {write_winners,     plot_energy,       explain_winners,
                                        write_portability, write_effects,     plot_knobs,
                                        plot_heat_maps,    plot_distribution, plot_convergence,
                                        plot_registers,    write_failures,    write_costs};

static latune_status write_key(struct page page, struct key_group *key) {
  latune_status status = LATUNE_OK;
  struct run *runs;
  char anchor[24];
  TRY(progress_poll(page.report->request->progress));
  TRY(NEW(runs, key->span.count));
  CHECK(NEW(key->effects, key->span.count));
  for (size_t i = 0; i < key->span.count; i++) {
    CHECK(db_load_run(page.report->db, key->span.tunings[i].run_id, &runs[i]));
    CHECK(effects_of(&runs[i], &key->effects[i]));
  }
  CHECK(effects_rank(runs, key->effects, key->span.count, &key->knobs, &key->knob_count));
  CHECK(portability_of(key, runs));
  html_print(page.file, "<h2 id=%s>", key_anchor(&runs->key, anchor));
  write_key_name(page.file, &runs->key);
  fputs("</h2>\n", page.file);
  for (size_t i = 0; i < COUNT_OF(sections); i++) CHECK(sections[i](page, key, runs));
done:
  for (size_t i = 0; i < key->span.count; i++) run_free(&runs[i]);
  free(runs);
  free(key->effects);
  free(key->knobs);
  key->effects = NULL, key->knobs = NULL;
  return status;
}

static void write_contents(const struct key_group *keys, size_t count, FILE *file) {
  fputs("<ul class=columns>\n", file);
  for (const struct key_group *key = keys; count > 1 && key < keys + count; key++) {
    const struct key *names = &key->span.tunings->key;
    char volume[32], anchor[24];
    html_print(file, "<li><a href=#%s>%s %s %s</a>\n", key_anchor(names, anchor),
               short_volume(names->volume, volume),
               strcmp(names->precision, "unknown") != 0 ? names->precision : "", names->variant);
  }
  fputs("</ul>\n", file);
}

static latune_status write_page(struct report *report, struct key_group *keys, size_t count,
                                const char *directory) {
  latune_status status;
  const struct span last = keys[count - 1].span,
                    kernel = {keys->span.tunings,
                              (size_t)(last.tunings + last.count - keys->span.tunings)};
  struct page page = {.report = report};
  char path[PATH_MAX], name[128];
  snprintf(path, sizeof path, "%s/%s.html", directory, keys->page);
  TRY(html_open(path, short_name(kernel.tunings->key.kernel, name), &page.file));
  html_print(page.file, "<nav><a href=../index.html>latune report</a></nav>\n<h1>%s</h1>\n", name);
  CHECK(count == 1 ? write_key(page, keys) : write_opening(page, kernel));
  write_contents(keys, count, page.file);
  CHECK(plot_ranges(page, kernel));
  CHECK(plot_bandwidths(page, kernel));
  CHECK(plot_roofline(page, kernel, name));
  for (size_t i = 0; count > 1 && i < count; i++) CHECK(write_key(page, &keys[i]));
  html_include(page.file, "reports/assets/legend.html");
done:
  return html_close(page.file, status);
}

latune_status write_kernel_pages(struct report *report, const char *directory) {
  for (size_t first = 0, end = 0; first < report->key_count; first = end) {
    while (end < report->key_count && report->keys[end].page == report->keys[first].page) end++;
    TRY(write_page(report, &report->keys[first], end - first, directory));
  }
  return LATUNE_OK;
}
