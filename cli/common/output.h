/* A file that an option names. */
#pragma once

#include "cli/common/command.h"
#include "core/base/files.h"
#include "core/base/own_files.h"
#include "core/base/replacement.h"

/* Fails if the file is the database. */
latune_status output_spare_database(const struct arguments *arguments, const char *option);

/* As replacement_open, but `file` is NULL if the option was not given. It refuses to write over the
 * database, or over any file of another kind. */
latune_status output_open(const struct arguments *arguments, const char *option,
                          struct file_kind kind, struct replacement *output);
