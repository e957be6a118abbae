#include "core/device/metrics.h"

#include "core/base/parsing.h"

#include <strings.h>

const struct known_metric known_metrics[] = {
    {"dram__bytes_read.sum", "bytes read from DRAM", true},
    {"dram__bytes_write.sum", "bytes written to DRAM", true},
    {"l1tex__t_sector_hit_rate.pct", "L1 hit rate, %", true},
    {"lts__t_sector_hit_rate.pct", "L2 hit rate, %", true},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", "achieved occupancy, %", true},
    {"sm__throughput.avg.pct_of_peak_sustained_elapsed", "SM throughput, % of peak", true},
    {"smsp__inst_executed.sum", "warp instructions executed", true},
    {"smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio",
     "warps waiting for memory, for each instruction issued", true},
    {"gpu__time_duration.sum", "duration under the profiler, ns", false},
    {"dram__throughput.avg.pct_of_peak_sustained_elapsed", "DRAM throughput, % of peak", false},
    {"lts__throughput.avg.pct_of_peak_sustained_elapsed", "L2 throughput, % of peak", false},
    {"l1tex__throughput.avg.pct_of_peak_sustained_elapsed", "L1 throughput, % of peak", false},
    {"lts__t_bytes.sum", "bytes requested from L2", false},
    {"l1tex__t_bytes.sum", "bytes requested from L1", false},
    {"smsp__issue_active.avg.pct_of_peak_sustained_active", "issue slots used, %", false},
    {"smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio",
     "warps waiting at a barrier, for each instruction issued", false},
    {"smsp__average_warps_issue_stalled_math_pipe_throttle_per_issue_active.ratio",
     "warps waiting for an arithmetic unit, for each instruction issued", false},
};
const size_t known_metric_count = COUNT_OF(known_metrics);

static latune_status add_once(struct words *names, const char *name) {
  return words_contain(names, name) ? LATUNE_OK : words_add(names, name);
}

static latune_status add_item(const char *item, struct words *names) {
  const bool full = strcasecmp(item, "full") == 0, standard = strcasecmp(item, "default") == 0;
  for (const struct known_metric *metric = known_metrics;
       metric < known_metrics + known_metric_count; metric++)
    if (full || (standard && metric->by_default) || strcasecmp(item, metric->name) == 0)
      TRY(add_once(names, metric->name));
  if (full || standard || strcasecmp(item, "none") == 0) return LATUNE_OK;
  /* Only CUPTI can judge what has the form unit__counter; anything else is a slip. */
  return strstr(item, "__") ? add_once(names, item) : metric_check_known(item);
}

latune_status metrics_parse(const char *list, struct words *names) {
  latune_status status;
  struct words items = {0};
  CHECK(words_split(&items, list, ","));
  for (size_t i = 0; i < items.count; i++) CHECK(add_item(items.items[i], names));
done:
  words_free(&items);
  return status;
}

latune_status metric_check_known(const char *name) {
  const char *names[COUNT_OF(known_metrics) + 3] = {"none", "default", "full"};
  size_t row;
  for (size_t i = 0; i < known_metric_count; i++) names[3 + i] = known_metrics[i].name;
  if (name_find(NAME_TABLE(names), "metric", name, &row) == LATUNE_OK) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s `latune list metrics` shows the usual ones",
              error_message());
}

const char *metric_description(const char *name) {
  for (size_t i = 0; i < known_metric_count; i++)
    if (strcmp(known_metrics[i].name, name) == 0) return known_metrics[i].description;
  return name;
}
