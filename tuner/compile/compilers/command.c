/* Running a compiler as a program. */
#include "core/base/files.h"
#include "tuner/compile/compilers/compilers.h"
#include "tuner/compile/compilers/dialect.h"
#include "tuner/compile/compilers/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_LOG_BYTES = 64 << 20 };

static latune_status await_tool(const char *tool, pid_t child) {
  int result = 0;
  while (waitpid(child, &result, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(result))
    return FAIL(LATUNE_ERROR_DEVICE, "%s was killed by signal %d", tool, WTERMSIG(result));
  return WEXITSTATUS(result) ? FAIL(LATUNE_ERROR_COMPILE, "%s failed", tool) : LATUNE_OK;
}

/* A compiler that is killed cannot delete its temporary files, so they go with ours. */
static latune_status list_environment(const struct build *build, struct words *variables) {
  TRY(words_format(variables, "TMPDIR=%s", build->scratch));
  for (char **variable = environ; *variable; variable++)
    if (!text_starts_with(*variable, "TMPDIR=")) TRY(words_add(variables, *variable));
  return GROW(variables->items, variables->count); /* the NULL at the end */
}

latune_status build_run(struct build *build, const struct words *arguments) {
  latune_status status;
  struct words command = {0}, variables = {0};
  posix_spawn_file_actions_t actions;
  char log[PATH_MAX];
  size_t bytes;
  pid_t child;
  snprintf(log, sizeof log, "%s/log", build->scratch);
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_APPEND,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  if (build->printed)
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, build->printed,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  CHECK(words_split(&command, build->recipe->tool, " "));
  CHECK(words_extend(&command, arguments));
  CHECK(GROW(command.items, command.count)); /* the NULL at the end */
  CHECK(list_environment(build, &variables));
  const int error =
      posix_spawnp(&child, command.items[0], &actions, NULL, command.items, variables.items);
  if (error)
    CHECK(FAIL(LATUNE_ERROR_UNAVAILABLE, "cannot run the compiler '%s': %s; %s", command.items[0],
               strerror(error),
               build->recipe->by_nvcc || dialect_of(build->recipe)->only_suffix
                   ? "put it on the PATH"
                   : "install one, or name one in $CC"));
  status = await_tool(command.items[0], child);
  free(build->binary.log);
  if (file_read(log, LARGEST_LOG_BYTES, &build->binary.log, &bytes) != LATUNE_OK)
    status = LATUNE_ERROR_FILE;
  if (status == LATUNE_ERROR_COMPILE && build->printed && !bytes) { /* it gave its reason there */
    free(build->binary.log);
    file_read(build->printed, LARGEST_LOG_BYTES, &build->binary.log, &bytes);
  }
done:
  posix_spawn_file_actions_destroy(&actions);
  words_free(&variables);
  words_free(&command);
  return status;
}

/* Size and time are the same on every node that has the same package, and cost no reading. */
static bool hash_if_file(const char *path, uint64_t *hash) {
  struct stat facts;
  if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return false;
  const int64_t stamp[] = {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
  *hash = hash_bytes(*hash, stamp, sizeof stamp);
  return true;
}

static void hash_program(const char *name, uint64_t *hash) {
  const char *folders = getenv("PATH");
  char path[PATH_MAX];
  if (strchr(name, '/') && hash_if_file(name, hash)) return;
  for (const char *at = folders ? folders : ""; *at; at += *at == ':') {
    const int length = (int)strcspn(at, ":");
    snprintf(path, sizeof path, "%.*s/%s", length, at, name);
    if (access(path, X_OK) == 0 && hash_if_file(path, hash)) return;
    at += length;
  }
}

/* As in @FILE and -fprofile-use=FILE. */
static void hash_named_files(const struct words *options, uint64_t *hash) {
  for (size_t i = 0; i < options->count; i++) {
    const char *option = options->items[i], *equals = strrchr(option, '=');
    if (*option == '@' || (equals && !text_starts_with(option, "-D")))
      hash_if_file(*option == '@' ? option + 1 : equals + 1, hash);
  }
}

latune_status command_hash_surroundings(const struct recipe *recipe, uint64_t *hash) {
  static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
  struct words command = {0};
  const latune_status status = words_split(&command, recipe->tool, " ");
  for (size_t i = 0; i < command.count; i++) hash_program(command.items[i], hash);
  words_free(&command);
  hash_named_files(&recipe->options, hash);
  hash_named_files(&recipe->settings, hash);
  for (size_t i = 0; recipe->by_nvcc && i < COUNT_OF(variables); i++) {
    const char *flags = getenv(variables[i]);
    *hash = hash_text(*hash, flags ? flags : "");
  }
  return status;
}
