#include "bench/kernels/halos.h"

#include "bench/kernels/calls.h"
#include "cli/common/table.h"
#include "core/base/statistics.h"

#include <stdio.h>

static const uint8_t splits[] = {0, 8, 12, 15};
enum { SPLITS = COUNT_OF(splits), TURNS = 3 };

static latune_status time_split(latune_context *context, const struct operation_case *c,
                                uint8_t split, double loop_seconds, double *call_us) {
  latune_status status;
  struct operands operands;
  context->place.split = split;
  CHECK(operands_create(context, c, &operands));
  CHECK(time_call(call_of(c), &operands, loop_seconds, call_us));
done:
  operands_destroy(&operands);
  return status;
}

/* The splits take turns, since a card's clock drifts under load. */
static latune_status time_splits(latune_context *context, const struct operation_case *c,
                                 double loop_seconds, double call_us[SPLITS]) {
  double times_us[SPLITS][TURNS];
  for (size_t turn = 0; turn < TURNS; turn++)
    for (size_t i = 0; i < SPLITS; i++)
      TRY(time_split(context, c, splits[i], loop_seconds / TURNS, &times_us[i][turn]));
  for (size_t i = 0; i < SPLITS; i++) call_us[i] = summarize(times_us[i], TURNS).median;
  return LATUNE_OK;
}

static void add_row(struct table *table, const struct operation_case *c, size_t split,
                    const double call_us[SPLITS]) {
  table_cell(table, "%s", case_operation(c)->name);
  table_cell(table, "%s", precision_name(c->precision));
  table_cell(table, "%d", c->lattice.extent[0]);
  table_cell(table, "%s", split_names[splits[split]]);
  table_number(table, 2, call_us[split], " us");
  table_number(table, 3, call_us[split] / call_us[0], "");
}

latune_status time_halos(latune_context *context, const struct case_list *cases,
                         double loop_seconds, const char *format) {
  latune_status status = LATUNE_OK;
  struct table table = {.alignment = "llrlrr"};
  const bool is_table = strcmp(format, "table") == 0;
  const char gap = strcmp(format, "csv") == 0 ? ',' : '\t';
  if (is_table)
    table_headings(&table, "kernel,precision,extent,split,call,of unsplit");
  else
    printf("kernel%cprecision%cextent%csplit%ccall_us\n", gap, gap, gap, gap);
  for (const struct operation_case *c = cases->items; c < cases->items + cases->count; c++) {
    double call_us[SPLITS];
    CHECK(time_splits(context, c, loop_seconds, call_us));
    for (size_t i = 0; i < SPLITS; i++)
      if (is_table)
        add_row(&table, c, i, call_us);
      else
        printf("%s%c%s%c%d%c%s%c%.3f\n", case_operation(c)->name, gap, precision_name(c->precision),
               gap, c->lattice.extent[0], gap, split_names[splits[i]], gap, call_us[i]);
    fflush(stdout);
  }
done:
  if (!is_table) return status;
  const latune_status printed = table_print(&table);
  return status == LATUNE_OK ? printed : status;
}
