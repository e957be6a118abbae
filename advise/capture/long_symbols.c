#include "advise/capture/long_symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_PLAIN_SYMBOL = 1024 };

/* Gives its process, or 0. */
static pid_t start_filter(const char *symbol, int output) {
  char *const command[] = {"c++filt", "--no-recurse-limit", (char *)symbol, NULL};
  posix_spawn_file_actions_t actions;
  pid_t filter = 0;
  if (posix_spawn_file_actions_init(&actions) != 0) return 0;
  if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
      posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
      posix_spawnp(&filter, *command, &actions, NULL, command, environ) != 0)
    filter = 0;
  posix_spawn_file_actions_destroy(&actions);
  return filter;
}

/* Gives NULL unless the filter prints a whole line. */
static char *demangle_outside(const char *symbol) {
  char *line = NULL;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return NULL;
  const pid_t filter = start_filter(symbol, ends[1]);
  close(ends[1]);
  FILE *output = fdopen(ends[0], "r");
  const ssize_t length = output ? getline(&line, &(size_t){0}, output) : 0;
  output ? fclose(output) : close(ends[0]);
  while (filter && waitpid(filter, NULL, 0) < 0 && errno == EINTR) {
  }
  if (length < 2 || line[length - 1] != '\n') return free(line), NULL;
  line[length - 1] = '\0';
  return line;
}

latune_status long_signature_read(const char *symbol, struct signature *signature) {
  const bool is_long = text_starts_with(symbol, "_Z") && strlen(symbol) > LONGEST_PLAIN_SYMBOL;
  char *text = is_long ? demangle_outside(symbol) : NULL;
  const latune_status status =
      text ? signature_parse(text, signature) : signature_read(symbol, signature);
  free(text);
  return status;
}
