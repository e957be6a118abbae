#include "reports/analysis/model.h"

#include "reports/analysis/names.h"

size_t report_device(const struct report *report, const struct tuning *tuning) {
  size_t device = 0;
  while (device < report->device_count &&
         strcmp(report->devices[device]->key.device, tuning->key.device) != 0)
    device++;
  return device;
}

const struct tuning *tuning_on(const struct report *report, struct span key, size_t device) {
  EACH_TUNING (tuning, key)
    if (strcmp(tuning->key.device, report->devices[device]->key.device) == 0) return tuning;
  return NULL;
}

static int oldest_first(const void *first, const void *second) {
  const struct tuning *a = *(const struct tuning *const *)first,
                      *b = *(const struct tuning *const *)second;
  const int order = strverscmp(a->arch, b->arch);
  return order ? order : strcmp(a->key.device, b->key.device);
}

/* A sweep measures the copy bandwidth and a program does not, so a device is described by a sweep.
 */
static latune_status note_device(struct report *report, const struct tuning *tuning) {
  const size_t device = report_device(report, tuning);
  if (device == report->device_count) {
    TRY(GROW(report->devices, report->device_count));
    report->devices[report->device_count++] = tuning;
  }
  const struct tuning *known = report->devices[device];
  const int order = COMPARE(tuning->copy_gbytes_per_s > 0, known->copy_gbytes_per_s > 0);
  if ((order ? order : strcmp(tuning->measured_at, known->measured_at)) > 0)
    report->devices[device] = tuning;
  return LATUNE_OK;
}

latune_status report_group(struct report *report) {
  TRY(NEW(report->keys, report->tunings.count));
  struct words *pages = &report->pages;
  EACH_TUNING (tuning, all_tunings(report)) {
    const struct tuning *previous = tuning > report->tunings.items ? tuning - 1 : NULL;
    if (!previous || kernels_compare_stems(previous->key.kernel, tuning->key.kernel) != 0)
      TRY(add_page_name(pages, tuning->key.kernel));
    if (!previous || !key_equal_but_device(&previous->key, &tuning->key))
      report->keys[report->key_count++] =
          (struct key_group){.span = {tuning, 0}, .page = pages->items[pages->count - 1]};
    report->keys[report->key_count - 1].span.count++;
    TRY(note_device(report, tuning));
  }
  if (report->devices)
    qsort(report->devices, report->device_count, sizeof *report->devices, oldest_first);
  return LATUNE_OK;
}
