/* QUDA's tunecache.tsv. Each row becomes a run with one trial, for comparison only. */
#pragma once

#include "formats/formats.h"

/* Whether a text has a tune cache's first line or heading, on any of its lines. */
bool is_tunecache(const char *text, size_t bytes);

/* Checks every row, and keeps the text. A last row that is cut short is left out, with a warning.
 */
text_importer import_tunecache;

/* Shows `visit` a run for each whole row of a tune cache that has been imported. */
latune_status tunecache_each_run(const struct import *import, run_visitor *visit, void *context);
