/* The main findings, as sentences computed from the data. */
#include "reports/analysis/mean.h"
#include "reports/sections.h"

static void write_device_findings(const struct report *report, size_t device, FILE *file) {
  const char *name = report->devices[device]->key.device;
  struct mean gain = {0}, share = {0}, rate = {0};
  size_t keys = 0, measured = 0, tied = 0, disturbed = 0;
  EACH_TUNING (tuning, all_tunings(report)) {
    if (report_device(report, tuning) != device) continue;
    keys++;
    measured += strcmp(tuning->origin, ORIGIN_MEASURED) == 0;
    tied += tuning->ties > 0;
    disturbed += tuning->disturbed;
    mean_add(&gain, tuning_gain(tuning), tuning);
    mean_add(&rate, tuning->gbytes_per_s, tuning);
    /* Up to a few times L2, much of the traffic still never reaches DRAM. */
    if (tuning->l2_bytes > 0 && tuning->footprint_bytes >= 4 * tuning->l2_bytes)
      mean_add(&share, share_of_limit(report, tuning), tuning);
  }
  html_print(file, "<li><b>%s</b> has %zu tuning%s.", name, keys, keys == 1 ? "" : "s");
  if (gain.count) {
    html_print(file,
               " Tuning gains %.2f× over the default launch on average, and at most %.2f×, for ",
               mean_of(&gain), gain.most);
    write_key_name(file, &gain.most_at->key);
    fputc('.', file);
  }
  if (share.count) {
    html_print(file,
               " On fields far larger than its cache, kernels reach %.0f %% of the copy bandwidth "
               "on average; furthest from it, at %.0f %%, is ",
               mean_of(&share), share.least);
    write_key_name(file, &share.least_at->key);
    fputc('.', file);
  } else if (rate.count && !measured) {
    html_print(file, " Its kernels report %.0f GB/s on average, and at most %.0f GB/s.",
               mean_of(&rate), rate.most);
  }
  if (measured)
    html_print(file, " For %zu of %zu keys another finalist ties with the winner.", tied, measured);
  if (disturbed)
    html_print(file, " The device's speed drifted during %zu, so their winners are less sure.",
               disturbed);
  fputc('\n', file);
}

static void write_pair_findings(const struct report *report, size_t older, size_t newer,
                                FILE *file) {
  const struct pairing pair = pair_devices(report, report->keys, report->key_count, older, newer);
  const char *first = report->devices[older]->key.device,
             *second = report->devices[newer]->key.device;
  html_print(file, "<li>Over %zu shared key%s, <b>%s</b> runs at %.2f× the speed of <b>%s</b>",
             pair.speed_up.count, pair.speed_up.count == 1 ? "" : "s", second,
             mean_of(&pair.speed_up), first);
  if (pair.speed_up.count > 1)
    html_print(file, " (from %.2f× to %.2f×)", pair.speed_up.least, pair.speed_up.most);
  fputc('.', file);
  if (pair.slowdown.count && !only_equal_winners_known(&pair)) {
    html_print(file, " Keeping the winners of %s there would cost ", first);
    write_loss(file, mean_of(&pair.slowdown));
    if (pair.slowdown.count > 1) {
      fputs(" on average, and ", file);
      write_loss(file, pair.slowdown.most);
      fputs(" at worst, for ", file);
      write_key_name(file, &pair.slowdown.most_at->key);
    }
    fputc('.', file);
  }
  if (pair.failures)
    html_print(file, " For %zu of the keys its winner does not run there.", pair.failures);
  fputc('\n', file);
}

void write_findings(const struct report *report, FILE *file) {
  fputs("<ul class=findings>\n", file);
  for (size_t device = 0; device < report->device_count; device++)
    write_device_findings(report, device, file);
  for (size_t newer = 1; newer < report->device_count; newer++)
    for (size_t older = newer; older-- > 0;)
      if (pair_devices(report, report->keys, report->key_count, older, newer).speed_up.count) {
        write_pair_findings(report, older, newer, file);
        break;
      }
  fputs("</ul>\n<p class=note>Averages are geometric means over keys.\n", file);
}
