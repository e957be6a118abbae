/* What one row of a tune cache means. */
#pragma once

#include "core/types/run.h"

enum { MOST_COLUMNS = 40 };

/* A line's cells, without their quotes and outer spaces. A heading's are in lower case. */
struct row {
  char *cells[MOST_COLUMNS];
  size_t count;
};

/* The cell in the column that `heading` calls `name`, in any letter case; else "". */
const char *cell_of(const struct row *heading, const struct row *row, const char *name);

/* Makes a row's run. The caller frees `run`, which starts as zero, whatever the result. */
latune_status run_of_row(const struct row *heading, const struct row *row,
                         const struct device_model *model, struct run *run);
