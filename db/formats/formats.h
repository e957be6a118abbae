/* Other tuners' files, to runs and back. There is no SQL here. */
#pragma once

#include "core/run.h"

enum { MAX_IMPORT_BYTES = 512 << 20 };

/* What the user said of a file; NULL takes the file's own word. */
struct import_labels {
  const char *device, *arch, *kernel, *volume;
};

/* Reads a file, plain or gzipped, whose format is recognised by its content. The run's id is a hash
 * of what it holds. An error names the file. The caller frees `run`, whatever the result. */
latune_status import_file(const char *path, const struct import_labels *labels,
                          const struct logger *logger, struct run *run);

/* The same for a file's unpacked bytes. */
latune_status import_text(const char *text, size_t bytes, const struct import_labels *labels,
                          const struct logger *logger, struct run *run);

/* Each writes one run. CSV has its heading only if `first`; the others hold one run to a file. */
typedef latune_status run_writer(const struct run *run, bool first, FILE *file);
run_writer write_kernel_tuner, write_t4, write_csv;

/* The architecture of a common card, such as "sm_80" or "gfx90a", or NULL. */
const char *card_architecture(const char *name);
