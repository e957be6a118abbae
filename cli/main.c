#include "cli/command.h"
#include "cli/table.h"

#include <errno.h>

extern const struct command sweep_command, show_command, report_command, check_command,
    list_command, import_command, export_command, replay_command, compare_command, merge_command,
    prune_command;

static const struct command *const commands[] = {&sweep_command,  &show_command,   &report_command,
                                                 &check_command,  &list_command,   &import_command,
                                                 &export_command, &replay_command, &compare_command,
                                                 &merge_command,  &prune_command};

static void print_overview(FILE *file) {
  fputs("Usage: latune COMMAND [options]\n\nFinds the fastest way to launch a GPU kernel.\n\n",
        file);
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    fprintf(file, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
  fputs(
      "\n`latune COMMAND --help` lists a command's options, and `latune --version` the version.\n",
      file);
}

static latune_status dispatch(int argc, char **argv) {
  const char *names[COUNT_OF(commands)];
  struct arguments arguments;
  size_t row;
  bool help = false;
  for (size_t i = 0; i < COUNT_OF(commands); i++) names[i] = commands[i]->name;
  TRY(name_find(NAME_TABLE(names), "command", argv[1], &row));
  latune_status status = arguments_parse(commands[row], argc - 1, argv + 1, &arguments, &help);
  arguments.argv = argv;
  if (help)
    command_print_help(commands[row]);
  else if (status == LATUNE_OK)
    status = commands[row]->run(&arguments);
  arguments_free(&arguments);
  return status;
}

int main(int argc, char **argv) {
  latune_status status = LATUNE_OK;
  if (argc < 2) {
    print_overview(stderr);
    return EXIT_USAGE;
  }
  if (strcmp(argv[1], "--version") == 0)
    puts("latune " LATUNE_VERSION_TEXT);
  else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
           strcmp(argv[1], "help") == 0)
    print_overview(stdout);
  else
    status = dispatch(argc, argv);
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == LATUNE_OK)
    status = FAIL(LATUNE_ERROR_FILE, "cannot write the output: %s", strerror(errno));
  if (status == LATUNE_OK) return EXIT_SUCCESS;
  fputs("latune: ", stderr);
  print_plain(stderr, error_message(), status == LATUNE_ERROR_COMPILE);
  fputc('\n', stderr);
  return status == LATUNE_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}
