/* What commands print for `--format json`. */
#pragma once

#include "core/types/key.h"

#include <json.h>

/* Appends to an array the object for a key in `--dry-run --format json`. */
latune_status add_plan_row(json_object *rows, const struct key *key, size_t points,
                           size_t memory_bytes);

/* Prints a value on standard output, indented. */
latune_status print_json(json_object *value);
