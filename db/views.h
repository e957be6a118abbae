/* The public views' rows, as JSON. */
#pragma once

#include "core/base/basics.h"
#include "db/mode.h"

typedef latune_status json_row_visitor(void *context, const char *row);

/* Shows each row of a view; only those of `kernel`, unless that is NULL. A failure stops it. */
latune_status db_read_view(struct db *db, const char *view, const char *kernel,
                           json_row_visitor *visit, void *context);
