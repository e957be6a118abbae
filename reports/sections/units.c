/* Amounts, each in the unit that suits its size. */
#include "reports/sections.h"

static void write_scaled(FILE *file, double value, double step, const char *const *units) {
  while (fabs(value) >= step && units[1]) value /= step, units++;
  html_print(file, "%.1f%s", value, isfinite(value) ? *units : "");
}

void write_bytes(FILE *file, double bytes) {
  if (fabs(bytes) < 1024)
    html_print(file, "%.0f B", bytes);
  else
    write_scaled(file, bytes / 1024, 1024, (const char *[]){" KiB", " MiB", " GiB", " TiB", NULL});
}

void write_count(FILE *file, double count) {
  if (fabs(count) < 1e4)
    html_print(file, "%.1f", count);
  else
    write_scaled(file, count, 1000, (const char *[]){"", " k", " M", " G", " T", NULL});
}

void write_time(FILE *file, double time_us) {
  if (time_us >= 7200e6)
    html_print(file, "%.1f h", time_us / 3600e6);
  else if (time_us >= 120e6)
    html_print(file, "%.1f min", time_us / 60e6);
  else if (time_us >= 1e3)
    html_print(file, time_us < 1e6 ? "%.2f ms" : "%.2f s", time_us / (time_us < 1e6 ? 1e3 : 1e6));
  else
    html_print(file, isnan(time_us) ? "%.2f" : "%.2f µs", time_us);
}
