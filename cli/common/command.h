/* Subcommands and their options. */
#pragma once

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "core/base/words.h"

enum { EXIT_USAGE = 2, MAX_OPTIONS = 64 };

/* A name of one letter is written with one dash. */
struct option_spec {
  const char *name;
  const char *argument; /* what it takes, or NULL for a flag */
  const char *help;
};

/* A row among the options that is none: a heading or a paragraph, which only --help shows. */
#define HELP_TEXT(text)                                                                            \
  { "", NULL, text }

/* What was typed. Repeating an option whose argument ends in LIST adds to the list, and one
 * whose argument ends in "..." has several values. Of any other the last counts, with a warning. */
struct arguments {
  const struct command *command;
  struct words values[MAX_OPTIONS];
  char *lists[MAX_OPTIONS];
  struct words operands;
};

struct command {
  const char *name; /* as typed, such as "latune show" */
  const char *operands, *summary;
  size_t least_operands, most_operands;
  const struct option_spec *options; /* ends with a NULL name */
  /* LATUNE_ERROR_ARGUMENT is a usage error, and any other failure exits with 1. */
  latune_status (*run)(const struct arguments *);
};

/* Runs a command, or prints its help. `argv` starts at the last word of its name. */
latune_status command_run(const struct command *command, int argc, char **argv);

/* Prints the message of a failure, and gives what the program should exit with. */
int exit_status(latune_status status);

/* An option's value, or `fallback` if it was not given. A flag that was given is "". */
const char *option_text(const struct arguments *arguments, const char *name, const char *fallback);
static inline bool option_given(const struct arguments *arguments, const char *name) {
  return option_text(arguments, name, NULL) != NULL;
}

/* All of an option's values, in order. */
const struct words *option_values(const struct arguments *arguments, const char *name);

/* Leave the result as it is if the option was not given. */
latune_status option_integer(const struct arguments *arguments, const char *name, long long least,
                             long long most, long long *value);
latune_status option_number(const struct arguments *arguments, const char *name, double *value);
latune_status option_choice(const struct arguments *arguments, const char *name,
                            struct name_table choices, size_t *row);
