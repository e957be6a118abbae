/* Other tuners' files, to runs and back. There is no SQL here. */
#pragma once

#include "core/types/run.h"

enum { MAX_IMPORT_BYTES = 512 << 20 };

/* What the user said of a file; NULL takes the file's own word. */
struct import_labels {
  const char *device, *arch, *kernel, *volume;
};

/* Reads a file, plain or gzipped, whose format is recognised by its content. Its runs are added to
 * `runs`, each with a hash of what it holds for an id. An error names the file, and may leave part
 * of it in the list. */
latune_status import_file(const char *path, const struct import_labels *labels,
                          const struct logger *logger, struct run_list *runs);

/* The same for a file's unpacked bytes. */
typedef latune_status text_importer(const char *text, size_t bytes,
                                    const struct import_labels *labels, const struct logger *logger,
                                    struct run_list *runs);
text_importer import_text;

/* What import_text chooses between. */
text_importer import_json, import_tunecache;
bool is_tunecache(const char *text, size_t bytes);

/* Each writes one run. CSV has its heading only if `first`; the others hold one run to a file. */
typedef latune_status run_writer(const struct run *run, bool first, FILE *file);
run_writer write_kernel_tuner, write_t4, write_csv;

/* Fills in a card's name and architecture. If `arch` is NULL it is looked up among the common
 * cards, and for others is "unknown", with a warning. */
void describe_card(const char *name, const char *arch, const struct logger *logger,
                   struct device_model *model);
