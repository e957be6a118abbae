#include "cli/common/command.h"
#include "cli/common/table.h"
#include "core/base/parsing.h"
#include "core/device/metrics.h"
#include "kernels/family.h"
#include "tuner/search/strategy.h"

static void list_kernels(struct table *table) {
  for (const struct operation *operation = operations; operation < operations + OPERATION_COUNT;
       operation++) {
    table_cell(table, "%s", operation->name);
    table_cell(table, "%-6s  %s%s%s%s", operation->family->group, operation->steps,
               *operation->steps && operation->sums ? "; " : "", operation->sums ? "returns " : "",
               operation->results);
  }
}

static void list_device(struct table *table, int index) {
  struct device *device;
  if (index == LATUNE_DEVICE_CPU)
    table_cell(table, "cpu");
  else
    table_cell(table, "%d", index);
  if (device_open(index, NULL, &device) != LATUNE_OK) {
    table_cell(table, "unusable: %s", error_message());
    return;
  }
  const struct device_model *model = &device->model;
  table_cell(table, "%s, %s, %zu GiB, %s, %s", model->name, model->arch, model->memory_bytes >> 30,
             model->driver, model->compiler);
  device_close(device);
}

static void list_devices(struct table *table) {
  const int count = cuda_device_count();
  if (!count) fprintf(stderr, "no GPU: %s\n", error_message());
  for (int i = 0; i < count; i++) list_device(table, i);
  list_device(table, LATUNE_DEVICE_CPU);
}

static void list_metrics(struct table *table) {
  for (const struct known_metric *metric = known_metrics;
       metric < known_metrics + known_metric_count; metric++) {
    table_cell(table, "%s", metric->name);
    table_cell(table, "%-7s  %s", metric->by_default ? "default" : "full", metric->description);
  }
}

static void list_strategies(struct table *table) {
  for (const latune_strategy *const *strategy = strategies; *strategy; strategy++) {
    char options[512] = "";
    for (const latune_strategy_option *option = (*strategy)->options; option && option->name;
         option++)
      snprintf(options + strlen(options), sizeof options - strlen(options), " %s=%g", option->name,
               option->standard);
    table_cell(table, "%s", (*strategy)->name);
    table_cell(table, "%s%s%s", (*strategy)->description, *options ? "; options:" : "", options);
  }
}

static void list_codes(struct table *table) {
  for (int operation = 0; operation < OPERATION_COUNT; operation++) {
    const struct family *family = operations[operation].family;
    if (operation + 1 < OPERATION_COUNT && operations[operation + 1].family == family) continue;
    for (uint8_t batch = 0; batch < 2; batch++) {
      const struct code_table codes = family->codes(
          &(struct operation_case){.operation = (uint8_t)operation, .later_sources = batch});
      for (size_t i = 0; i < codes.count; i++) {
        table_cell(table, "%s", codes.items[i].name);
        table_cell(table, "%s%s%s", family->group, batch ? " on a batch" : "",
                   i ? "" : " (default)");
      }
    }
  }
}

static const struct {
  const char *name;
  void (*fill)(struct table *);
} lists[] = {{"kernels", list_kernels},
             {"devices", list_devices},
             {"metrics", list_metrics},
             {"strategies", list_strategies},
             {"codes", list_codes}};

static latune_status run(const struct arguments *arguments) {
  struct table table = {.alignment = "ll"};
  size_t row;
  TRY(name_find(NAME_TABLE(lists), "list", arguments->operands.items[0], &row));
  lists[row].fill(&table);
  return table_print(&table);
}

static const struct option_spec options[] = {{0}};

const struct command list_command = {"latune list",
                                     "kernels|devices|metrics|strategies|codes",
                                     "List what is on offer, one a line",
                                     1,
                                     1,
                                     options,
                                     run};
