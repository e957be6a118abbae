/* How much each of a key's knobs matters, and which pairs interact. */
#include "reports/sections.h"

static void write_share(FILE *file, double share) {
  if (share > 0)
    html_print(file, "<td class=share><meter value=%.3f></meter> %.1f %%", share, 100 * share);
  else
    fputs("<td class=share><span class=note>none seen</span>", file);
}

static void write_knobs(FILE *file, const struct key_group *key, const struct run *runs) {
  fputs("<div class=scroll><table class=knobs><thead><tr><th>knob", file);
  for (size_t r = 0; r < key->span.count; r++)
    if (key->effects[r].trials) html_print(file, "<th>%s", runs[r].key.device);
  fputs("<tbody>", file);
  for (size_t k = 0; k < key->knob_count; k++) {
    html_print(file, "\n<tr><td>%s", key->knobs[k].knob->name);
    for (size_t r = 0; r < key->span.count; r++) {
      const size_t knob = space_find_knob(&runs[r].space, key->knobs[k].knob->name);
      if (!key->effects[r].trials) continue;
      if (knob == NO_INDEX || runs[r].space.knobs[knob].count < 2)
        fputs("<td>–", file);
      else
        write_share(file, key->effects[r].shares[knob]);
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
      "<h3>Which knobs matter</h3>\n<p>Each knob's share of the variation in the candidates' "
      "times.%s\n",
      sampled ? " Not all of the space was searched, and the rest may differ." : "");
  write_knobs(page.file, key, runs);
  write_pairs(page.file, key, runs);
  return LATUNE_OK;
}
