#include "cli/common/command.h"
#include "core/base/parsing.h"

extern const struct command advise_command, sweep_command, show_command, report_command,
    check_command, list_command, import_command, export_command, replay_command, compare_command,
    merge_command, prune_command;

static const struct command *const commands[] = {&advise_command,  &sweep_command,  &show_command,
                                                 &report_command,  &check_command,  &list_command,
                                                 &import_command,  &export_command, &replay_command,
                                                 &compare_command, &merge_command,  &prune_command};

static const char *last_word(const struct command *command) {
  return strrchr(command->name, ' ') + 1;
}

static void print_overview(FILE *file) {
  fputs("Usage: latune COMMAND [options]\n\nFinds the fastest way to launch a GPU kernel.\n\n",
        file);
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    fprintf(file, "  %-8s %s\n", last_word(commands[i]), commands[i]->summary);
  fputs(
      "\n`latune COMMAND --help` lists a command's options, and `latune --version` the version.\n",
      file);
}

static latune_status dispatch(int argc, char **argv) {
  const char *names[COUNT_OF(commands)];
  size_t row;
  for (size_t i = 0; i < COUNT_OF(commands); i++) names[i] = last_word(commands[i]);
  TRY(name_find(NAME_TABLE(names), "command", argv[1], &row));
  return command_run(commands[row], argc - 1, argv + 1);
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
  return exit_status(status);
}
