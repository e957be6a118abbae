#include "advise/bottleneck.h"

/* Where no unit reaches this share of its peak, a kernel mostly waits. */
static const double BUSY_PERCENT = 60;

/* Starting a kernel and draining the GPU take a good part of this. */
static const double SHORT_US = 5;

static const struct {
  const char *unit, *metric;
} units[] = {{"DRAM", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
             {"L2", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
             {"L1", "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"},
             {"SM", "sm__throughput.avg.pct_of_peak_sustained_elapsed"}};

struct bottleneck bottleneck_of(const struct run *run, double time_us) {
  struct bottleneck found = {
      .occupancy_percent =
          run_metric(run, run->default_trial, "sm__warps_active.avg.pct_of_peak_sustained_active")};
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    const double percent = run_metric(run, run->default_trial, units[i].metric);
    if (isnan(percent)) return (struct bottleneck){0};
    if (!found.unit || percent > found.percent) found.unit = units[i].unit, found.percent = percent;
  }
  found.kind = found.percent >= BUSY_PERCENT ? BOTTLENECK_THROUGHPUT
               : time_us < SHORT_US          ? BOTTLENECK_START
               : run->trials[run->default_trial].grid < (unsigned)run->model.processors
                   ? BOTTLENECK_BLOCKS
                   : BOTTLENECK_LATENCY;
  return found;
}
