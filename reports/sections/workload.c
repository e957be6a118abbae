/* An application's kernel time on each device. */
#include "reports/sections.h"

static const struct tuning *find_tuning(const struct report *report, const struct key *key,
                                        size_t device) {
  for (const struct key_group *group = report->keys; group < report->keys + report->key_count;
       group++)
    if (key_equal_but_device(&group->span.tunings->key, key))
      return tuning_on(report, group->span, device);
  return NULL;
}

static void write_device(const struct report *report, size_t device, FILE *file) {
  const struct report_request *request = report->request;
  double default_ms = 0, tuned_ms = 0, calls = 0, covered_calls = 0;
  size_t covered = 0;
  for (const struct workload_entry *entry = request->workload;
       entry < request->workload + request->workload_count; entry++) {
    const struct tuning *tuning = find_tuning(report, &entry->key, device);
    calls += (double)entry->calls;
    if (!tuning || !(tuning->time_us > 0)) continue;
    covered++;
    covered_calls += (double)entry->calls;
    default_ms += 1e-3 * (double)entry->calls * tuning->default_time_us;
    tuned_ms += 1e-3 * (double)entry->calls * tuning->time_us;
  }
  html_print(file, "<tr><td>%s<td class=number>%.3f<td class=number>%.3f<td class=number>%.2f<td>",
             report->devices[device]->key.device, covered ? default_ms : NAN,
             covered ? tuned_ms : NAN, default_ms / tuned_ms);
  if (covered == request->workload_count)
    html_print(file, "all %zu keys\n", covered);
  else
    html_print(file, "<b>incomplete:</b> %zu of %zu keys, with %.0f %% of the calls\n", covered,
               request->workload_count, 100 * covered_calls / calls);
}

void write_workload(const struct report *report, FILE *file) {
  if (!report->request->workload_count) return;
  fputs("<h2 id=workload>The workload</h2>\n<p>Each key's time, times its calls in the profile. "
        "<code>latune sweep --keys</code> tunes the missing keys.\n"
        "<table id=workload-table><thead><tr><th>device<th class=number>default (ms)<th "
        "class=number>tuned (ms)<th class=number>gain<th>covers<tbody>\n",
        file);
  for (size_t device = 0; device < report->device_count; device++)
    write_device(report, device, file);
  fputs("</table>\n", file);
}
