/* Other tuners' files, to runs and back. There is no SQL here. */
#pragma once

#include "core/base/words.h"
#include "core/types/run.h"

enum { MAX_IMPORT_BYTES = 512 << 20 };

/* What the user said of a file; NULL takes the file's own word. */
struct import_labels {
  const char *device, *arch, *kernel, *volume;
  const char *objective; /* the measurement that decides the winner */
  bool maximize;         /* whether more of that is better */
};

/* A file that has been read and found sound. Zero is valid to free. */
struct import {
  struct words ids; /* of its runs */
  struct run run;   /* the one run of a JSON file */
  /* A tune cache's runs are many times larger than its text, so they are made as they are used. */
  char *tunecache;
  struct device_model model;
};

/* Reads a file, plain or gzipped, whose format is recognised by its content. An error names the
 * file. The caller frees `import`, whatever the result. */
latune_status import_file(const char *path, const struct import_labels *labels,
                          const struct logger *logger, struct import *import);

/* The same for a file's unpacked bytes, which need no terminator. */
typedef latune_status text_importer(const char *text, size_t bytes,
                                    const struct import_labels *labels, const struct logger *logger,
                                    struct import *import);
text_importer import_text;

/* Shows each of a file's runs to `visit`. A run's id is a hash of what it holds. */
latune_status import_each_run(const struct import *import, run_visitor *visit, void *context);

void import_free(struct import *import);

/* Each writes one run. CSV has its heading only if `first`; the others hold one run to a file. */
typedef latune_status run_writer(const struct run *run, bool first, FILE *file);
run_writer write_kernel_tuner, write_t4, write_csv;
