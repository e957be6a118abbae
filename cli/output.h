/* A file that an option names. It replaces an earlier one only once it is whole. */
#pragma once

#include "cli/command.h"

struct output {
  FILE *file; /* NULL if the option was not given */
  const char *path;
  char *temporary; /* NULL for a pipe or a device, which is written directly */
};

/* Refuses to write over the database. */
latune_status output_open(const struct arguments *arguments, const char *option,
                          struct output *output);

/* Keeps the file if `status` is LATUNE_OK. Returns `status`, or else that of writing. */
latune_status output_close(struct output *output, latune_status status);
