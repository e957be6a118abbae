/* What `latune replay` writes. */
#pragma once

#include "core/base/own_files.h"
#include "tuner/replay/replay.h"

#include <json.h>

/* The CSV of --trace: its heading, and a row for each repeat and step. */
void trace_begin(FILE *file);
latune_status trace_write(FILE *file, const struct replay *replay);

/* Appends a key's result to a JSON array; and prints such an array as a table. */
latune_status replay_results_add(json_object *results, const char *strategy,
                                 const struct replay *replay);
latune_status replay_results_print(json_object *results);

extern const struct file_kind trace_kind;
