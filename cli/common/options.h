/* Options that several subcommands share. */
#pragma once

#include "cli/common/command.h"
#include "db/db.h"
#include "db/filter.h"
#include "db/tunings.h"
#include "kernels/selection.h"
#include "tuner/search/strategy.h"

/* How a command waits for a locked database: long enough for any other process's commit. */
const struct patience *command_patience(void);

#define DB_OPTION                                                                                  \
  {                                                                                                \
    "db", "PATH",                                                                                  \
        "a database file or directory (default: $LATUNE_DB, else "                                 \
        "~/.local/share/latune/tunings.db)"                                                        \
  }

#define DEVICE_OPTION                                                                              \
  { "device", "N|cpu", "the device (default: $LATUNE_DEVICE, else GPU 0, else the CPU)" }

#define FILTER_OPTIONS                                                                             \
  {"kernel", "LIST", "only these kernels, or blas, reduce, dslash"},                               \
      {"volume", "LIST", "only these volumes"}, {"precision", "LIST", "only these precisions"},    \
      {"variant", "LIST", "only these variants, such as spin=staggered"}, {                        \
    "device", "LIST", "only devices whose names contain one of these"                              \
  }

#define STRATEGY_OPTIONS                                                                           \
  {"seed", "N", "the strategy's seed (default: 1)"},                                               \
      {"strategy-option", "LIST", "NAME=VALUE for the strategy's options"},                        \
      {"plugin", "FILE", "a shared library with a strategy of your own"}, {                        \
    "transfer", NULL, "start from the kernel's results on other devices and volumes"               \
  }

/* The path that --db or the environment names, which the caller frees. */
latune_status database_path(const struct arguments *arguments, char **path);

/* The strategy that the options name; with none named, the plugin's or else `fallback`. */
latune_status read_strategy(const struct arguments *arguments, const char *fallback,
                            struct strategy *strategy);

/* A run that is partial or raced is a poor record of its space, and the second of these warns of
 * one. */
bool is_research_quality(const struct run *run);
void warn_unless_research_quality(const struct run *run);

/* Opens the database that --db or the environment names. */
latune_status open_database(const struct arguments *arguments, enum db_mode mode, struct db **db);

/* The same for a command that can do without: `*db` is NULL if there is no such file. */
latune_status open_database_if_present(const struct arguments *arguments, struct db **db);

/* Sets `*index` to the device that --device or the environment names, if either does. */
latune_status read_device(const struct arguments *arguments, int *index);

/* Opens the device that --device names, and makes it current. */
latune_status open_device(const struct arguments *arguments, const struct logger *logger,
                          struct device **device);

/* The same with the device to take if none is named. */
latune_status open_device_or(const struct arguments *arguments, int index,
                             const struct logger *logger, struct device **device);

/* The caller frees what these fill, whatever the result. */
latune_status read_filter(const struct arguments *arguments, struct filter *filter);
latune_status read_selection(const struct arguments *arguments, const char *kernel_fallback,
                             const char *volume_fallback, struct selection *selection);
