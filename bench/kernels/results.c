#include "bench/kernels/results.h"

#include "cli/common/table.h"
#include "core/base/csv.h"
#include "kernels/family.h"

#include <math.h>

static double gbytes_per_s(const struct result *result) {
  return 1e-3 * case_cost(&result->c).bytes / result->call_us;
}

static void print_case(FILE *file, const struct operation_case *c, char gap) {
  fprintf(file, "%s%c%s%c%s%c%d%c%d%c", case_operation(c)->name, gap, spin_name(c->spin), gap,
          precision_name(c->precision), gap, c->recon, gap, c->lattice.extent[0], gap);
}

static latune_status print_table(const struct results *results) {
  struct table table = {.alignment = "lllrrrrrrr"};
  table_headings(&table, "kernel,spin,precision,recon,extent,call,bandwidth,of copy,cuBLAS,tuning");
  for (const struct result *r = results->items; r < results->items + results->count; r++) {
    table_cell(&table, "%s", case_operation(&r->c)->name);
    table_cell(&table, "%s", spin_name(r->c.spin));
    table_cell(&table, "%s", precision_name(r->c.precision));
    table_number(&table, 0, r->c.recon ? (double)r->c.recon : NAN, "");
    table_cell(&table, "%d", r->c.lattice.extent[0]);
    table_number(&table, 2, r->call_us, " us");
    table_number(&table, 0, gbytes_per_s(r), " GB/s");
    table_number(&table, 0, 100 * gbytes_per_s(r) / results->copy_gbytes_per_s, " %");
    table_number(&table, 2, r->cublas_us, " us");
    table_number(&table, 1, 1e3 * r->tuning_seconds, " ms");
  }
  return table_print(&table);
}

/* cuBLAS has no column here, so its times go to standard error. */
static latune_status print_tsv(const struct results *results) {
  puts("kernel\tspin\tprecision\trecon\textent\tcall_us");
  for (const struct result *r = results->items; r < results->items + results->count; r++) {
    print_case(stdout, &r->c, '\t');
    printf("%.3f\n", r->call_us);
    if (isnan(r->cublas_us)) continue;
    print_case(stderr, &r->c, ' ');
    fprintf(stderr, "takes cuBLAS %.3f us, %.2f times as long\n", r->cublas_us,
            r->cublas_us / r->call_us);
  }
  return LATUNE_OK;
}

static latune_status print_csv(const struct results *results) {
  puts("kernel,spin,precision,recon,extent,call_us,gbytes_per_s,copy_gbytes_per_s,cublas_us,tuning_"
       "seconds,params");
  for (const struct result *r = results->items; r < results->items + results->count; r++) {
    const double numbers[] = {r->call_us, gbytes_per_s(r), results->copy_gbytes_per_s, r->cublas_us,
                              r->tuning_seconds};
    print_case(stdout, &r->c, ',');
    for (size_t i = 0; i < COUNT_OF(numbers); i++) csv_number(stdout, numbers[i], ',');
    csv_text(stdout, r->params, '\n');
  }
  return LATUNE_OK;
}

const struct result_format result_formats[] = {
    {"table", print_table}, {"tsv", print_tsv}, {"csv", print_csv}};
