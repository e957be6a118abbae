#include "cli/common/command.h"

#include "cli/common/messages.h"
#include "cli/common/signals.h"

#include <errno.h>
#include <getopt.h>

/* getopt_long returns this plus an option's index; smaller values are letters. */
enum { FIRST_OPTION = 256 };

static size_t option_count(const struct command *command) {
  size_t count = 0;
  while (command->options[count].name) count++;
  return count;
}

static latune_status reject(const struct command *command, int result, char *typed) {
  const struct name_table names = {command->options, option_count(command),
                                   sizeof *command->options};
  size_t row;
  if (result == ':')
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s needs a value; see `%s --help`", typed, command->name);
  typed[strcspn(typed, "=")] = '\0';
  if (!names.count) return FAIL(LATUNE_ERROR_ARGUMENT, "`%s` takes no options", command->name);
  TRY(name_find(names, "option", typed + strspn(typed, "-"), &row));
  return FAIL(LATUNE_ERROR_ARGUMENT, "write --%s %s", command->options[row].name,
              command->options[row].argument ? command->options[row].argument : "with no value");
}

/* This comes after the command's work, so that a failure stays one line. */
static void warn_of_repeats(const struct arguments *arguments) {
  for (size_t i = 0; i < option_count(arguments->command); i++) {
    const struct option_spec *option = &arguments->command->options[i];
    const struct words *values = &arguments->values[i];
    if (!option->argument || arguments->lists[i] || text_ends_with(option->argument, "..."))
      continue;
    for (size_t v = 1; v < values->count; v++)
      if (strcmp(values->items[v - 1], values->items[v]) != 0)
        print_warning("--%s takes one value, so '%.100s' replaced '%.100s'", option->name,
                      values->items[v], values->items[v - 1]);
  }
}

static latune_status join_lists(struct arguments *arguments) {
  for (size_t i = 0; i < option_count(arguments->command); i++) {
    const char *argument = arguments->command->options[i].argument;
    if (argument && strstr(argument, "LIST") && arguments->values[i].count)
      TRY(words_join(&arguments->values[i], ",", &arguments->lists[i]));
  }
  return LATUNE_OK;
}

static latune_status arguments_parse(const struct command *command, int argc, char **argv,
                                     struct arguments *arguments, bool *help) {
  struct option options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
  char letters[2 * MAX_OPTIONS + 3] = ":h";
  *arguments = (struct arguments){.command = command};
  for (const struct option_spec *option = command->options; option->name; option++)
    if (!option->name[1]) snprintf(letters + strlen(letters), 3, "%c:", *option->name);
  for (size_t i = 0; i < option_count(command); i++)
    options[i + 1] = (struct option){command->options[i].name,
                                     command->options[i].argument ? required_argument : no_argument,
                                     NULL, FIRST_OPTION + (int)i};
  opterr = 0;
  for (int result; (result = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
    *help = result == 'h';
    if (*help) return LATUNE_OK;
    if (result == '?' && optopt > 0 && optopt < FIRST_OPTION)
      return FAIL(LATUNE_ERROR_ARGUMENT, "unknown option -%c; see `%s --help`", optopt,
                  command->name);
    for (int i = 0; command->options[i].name; i++)
      if (*command->options[i].name == result && !command->options[i].name[1])
        result = FIRST_OPTION + i;
    if (result < FIRST_OPTION) return reject(command, result, argv[optind - 1]);
    TRY(words_add(&arguments->values[result - FIRST_OPTION], optarg ? optarg : ""));
  }
  for (int i = optind; i < argc; i++) TRY(words_add(&arguments->operands, argv[i]));
  if (arguments->operands.count > command->most_operands)
    return FAIL(LATUNE_ERROR_ARGUMENT, "unexpected argument '%.100s'; see `%s --help`",
                arguments->operands.items[command->most_operands], command->name);
  if (arguments->operands.count < command->least_operands)
    return FAIL(LATUNE_ERROR_ARGUMENT, "an argument is missing; write `%s %s`", command->name,
                command->operands);
  return join_lists(arguments);
}

static void arguments_free(struct arguments *arguments) {
  for (size_t i = 0; i < MAX_OPTIONS; i++) {
    words_free(&arguments->values[i]);
    free(arguments->lists[i]);
  }
  words_free(&arguments->operands);
}

static void print_help(const struct command *command) {
  printf("Usage: %s%s%s%s\n\n%s.\n", command->name, option_count(command) ? " [options]" : "",
         *command->operands ? " " : "", command->operands, command->summary);
  for (const struct option_spec *option = command->options; option->name; option++) {
    char usage[64];
    if (!*option->name || option == command->options) putchar('\n');
    if (!*option->name) {
      puts(option->help);
      continue;
    }
    snprintf(usage, sizeof usage, "%s%s %s", option->name[1] ? "--" : "-", option->name,
             option->argument ? option->argument : "");
    printf("  %-25s %s\n", usage, option->help);
  }
}

/* The command without its rows of text. `options` is zeroed room for the rest. */
static struct command only_options(struct command command, struct option_spec *options) {
  size_t count = 0;
  for (const struct option_spec *row = command.options; row->name; row++)
    if (*row->name && count < MAX_OPTIONS) options[count++] = *row;
  command.options = options;
  return command;
}

latune_status command_run(const struct command *command, int argc, char **argv) {
  struct option_spec options[MAX_OPTIONS + 1] = {{0}};
  const struct command parsed = only_options(*command, options);
  struct arguments arguments;
  bool help = false;
  signals_install();
  latune_status status = arguments_parse(&parsed, argc, argv, &arguments, &help);
  if (help)
    print_help(command);
  else if (status == LATUNE_OK)
    status = command->run(&arguments);
  if (!help && status == LATUNE_OK) warn_of_repeats(&arguments);
  arguments_free(&arguments);
  return status;
}

int exit_status(latune_status status) {
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == LATUNE_OK)
    status = FAIL(LATUNE_ERROR_FILE, "cannot write the output: %s", strerror(errno));
  if (status == LATUNE_OK) return EXIT_SUCCESS;
  fputs("latune: ", stderr);
  print_plain(stderr, error_message(), status == LATUNE_ERROR_COMPILE);
  fputc('\n', stderr);
  return status == LATUNE_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}

const char *option_text(const struct arguments *arguments, const char *name, const char *fallback) {
  for (size_t i = 0; i < option_count(arguments->command); i++) {
    const struct words *values = &arguments->values[i];
    if (values->count && strcmp(arguments->command->options[i].name, name) == 0)
      return arguments->lists[i] ? arguments->lists[i] : values->items[values->count - 1];
  }
  return fallback;
}

latune_status option_integer(const struct arguments *arguments, const char *name, long long least,
                             long long most, long long *value) {
  const char *text = option_text(arguments, name, NULL);
  return text ? parse_integer(text, name, least, most, value) : LATUNE_OK;
}

const struct words *option_values(const struct arguments *arguments, const char *name) {
  size_t i = 0;
  while (arguments->command->options[i].name &&
         strcmp(arguments->command->options[i].name, name) != 0)
    i++;
  return &arguments->values[i];
}

latune_status option_number(const struct arguments *arguments, const char *name, double *value) {
  const char *text = option_text(arguments, name, NULL);
  return text ? parse_number(text, name, 0, value) : LATUNE_OK;
}

latune_status option_choice(const struct arguments *arguments, const char *name,
                            struct name_table choices, size_t *row) {
  const char *text = option_text(arguments, name, NULL);
  return text ? name_find(choices, name, text, row) : LATUNE_OK;
}
