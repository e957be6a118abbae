/* How much each of a key's knobs matters, and which pairs interact. */
#include "reports/sections.h"

/* A smaller factor leaves a knob's plot nearly level. */
static const double VISIBLE_FACTOR = 1.1;

static void write_share(FILE *file, double share) {
  html_print(file, "<td class=share><meter value=%.3f></meter> %.1f %%", share, 100 * share);
}

static void write_effect(FILE *file, double share, double factor) {
  if (share > 0)
    write_share(file, share);
  else
    html_print(file, "<td class=\"share note\">%s",
               factor < VISIBLE_FACTOR ? "none seen" : "unclear");
  html_print(file, "<td class=number>%.2f×", factor);
}

static void write_knobs(FILE *file, const struct key_group *key, const struct run *runs) {
  fputs("<div class=scroll><table class=knobs><thead><tr><th>knob", file);
  for (size_t r = 0; r < key->span.count; r++)
    if (key->effects[r].trials)
      html_print(file, "<th>share on %s<th class=number>factor", runs[r].key.device);
  fputs("<tbody>", file);
  for (size_t k = 0; k < key->knob_count; k++) {
    html_print(file, "\n<tr><td>%s", key->knobs[k].knob->name);
    for (size_t r = 0; r < key->span.count; r++) {
      const size_t knob = space_find_knob(&runs[r].space, key->knobs[k].knob->name);
      if (!key->effects[r].trials) continue;
      if (knob == NO_INDEX || runs[r].space.knobs[knob].count < 2)
        fputs("<td>–<td class=number>–", file);
      else
        write_effect(file, key->effects[r].shares[knob], key->effects[r].factors[knob]);
    }
  }
  fputs("\n</table></div>\n", file);
}

static void write_pairs(FILE *file, const struct key_group *key, const struct run *runs) {
  size_t rows = 0;
  for (size_t r = 0; r < key->span.count; r++)
    for (size_t i = 0; i < MOST_PAIRS && key->effects[r].pairs[i].share > 0; i++) {
      const struct knob_pair *pair = &key->effects[r].pairs[i];
      if (!rows++)
        fputs("<p>These pairs interact: what one knob does depends on the other, so tune them "
              "together.\n<div class=scroll><table class=pairs><thead><tr><th>pair<th>beyond each "
              "alone<th>device<tbody>",
              file);
      html_print(file, "\n<tr><td>%s × %s", runs[r].space.knobs[pair->knobs[0]].name,
                 runs[r].space.knobs[pair->knobs[1]].name);
      write_share(file, pair->share);
      html_print(file, "<td class=device>%s", runs[r].key.device);
    }
  fputs(rows ? "\n</table></div>\n" : "<p>No pair of knobs was seen to interact.\n", file);
}

latune_status write_effects(struct page page, const struct key_group *key, const struct run *runs) {
  bool any = false, sampled = false;
  for (size_t r = 0; r < key->span.count; r++) {
    any |= key->effects[r].trials > 0;
    sampled |= key->effects[r].trials && !run_is_complete(&runs[r]);
  }
  if (!any || key->knob_count < 2) return LATUNE_OK;
  html_print(
      page.file,
      "<h3>Which knobs matter</h3>\n<p>A knob's <b>share</b> is of the variation in all the "
      "candidates' "
      "times. Its <b>factor</b> is the best time with its worst value over that with its best. A "
      "share is unclear if the trials cannot tell that knob's effect from the others'.%s\n",
      sampled ? " Not all of the space was searched, and the rest may differ." : "");
  write_knobs(page.file, key, runs);
  write_pairs(page.file, key, runs);
  return LATUNE_OK;
}
