/* Table cells that several sections use. */
#include "core/types/space_json.h"
#include "reports/analysis/names.h"
#include "reports/sections.h"
#include "reports/writing/staging.h"

void write_launch(FILE *file, const char *params) {
  char *text;
  html_print(file, "<code>%s</code>", params_describe(params, &text) == LATUNE_OK ? text : params);
  free(text);
}

void write_key_name(FILE *file, const struct key *key) {
  char volume[32];
  html_print(file, "%s at %s%s%s", key->kernel, short_volume(key->volume, volume),
             strcmp(key->precision, "unknown") != 0 ? " in " : "",
             strcmp(key->precision, "unknown") != 0 ? key->precision : "");
  if (*key->variant) html_print(file, " <span class=note>(%s)</span>", key->variant);
}

void write_key_cells(const struct key_group *key, FILE *file) {
  const struct key *names = &key->span.tunings->key;
  char name[128], volume[32], anchor[24];
  html_print(file,
             "<td class=name title=\"%s %s\"><a href=\"" ASSETS_FOLDER
             "/%s.html#%s\">%s</a> <span class=note>%s</span>",
             names->kernel, names->variant, key->page, key_anchor(names, anchor),
             short_name(names->kernel, name), names->variant);
  html_print(file, "<td data-order=%.0f title=\"%s\">%s<td>%s", volume_size(names->volume),
             names->volume, short_volume(names->volume, volume), names->precision);
}

double share_of_limit(const struct report *report, const struct tuning *tuning) {
  const struct tuning *ceiling =
      tuning->copy_gbytes_per_s > 0 ? tuning : report->devices[report_device(report, tuning)];
  return 100 * tuning->gbytes_per_s / ceiling->copy_gbytes_per_s;
}

void write_figure_cells(const struct report *report, const struct tuning *tuning, FILE *file) {
  const bool measured = strcmp(tuning->origin, ORIGIN_MEASURED) == 0;
  html_print(file, "<td class=device>%s<td class=launch>", tuning->key.device);
  write_launch(file, tuning->params);
  html_print(file, "<td class=number>%.2f", tuning->time_us);
  if (tuning->cold_us > 0) html_print(file, " <span class=note>%.2f cold</span>", tuning->cold_us);
  html_print(file,
             "<td class=number>%.2f<td class=number>%.0f<td "
             "class=number>%.2f<td class=number>%.1f<td class=number>%.0f",
             tuning->spread_us, measured ? (double)tuning->ties : NAN, tuning_gain(tuning),
             tuning->gbytes_per_s, share_of_limit(report, tuning));
  html_print(file, "<td class=\"note tags\">%s%s%s%s%s%s", measured ? "" : tuning->origin,
             tuning_fits_in_l2(tuning) ? " in L2" : "",
             tuning->partial && measured ? " partial" : "", tuning->disturbed ? " disturbed" : "",
             tuning->with_host ? " with the host" : "",
             tuning->sustained ? " sustained clock" : "");
}

void write_loss(FILE *file, double slowdown) {
  if (isfinite(slowdown))
    html_print(file, "%.1f %%", fabs(slowdown - 1) < 5e-4 ? 0 : 100 * (slowdown - 1));
  else
    fputs(isnan(slowdown) ? "unknown" : "fails", file);
}
