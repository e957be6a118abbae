#include "advise/ptx/assemble.h"

#include "core/base/files.h"
#include "core/base/resources.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_FILE_BYTES = 1 << 30 };
enum file_kind { SOURCE, CUBIN, LOG, FILE_KINDS };

struct job {
  pid_t process; /* 0 unless it is running */
  char *paths[FILE_KINDS];
  struct binary *binary;
};

static latune_status write_source(const struct assembly *assembly, struct ptx_edit edit,
                                  const char *path) {
  char *text;
  TRY(ptx_edited(assembly->module, assembly->kernel, assembly->loads, edit, &text));
  unlink(path);
  const latune_status status = file_append(path, text, strlen(text));
  free(text);
  return status;
}

/* PTX for sm_90a assembles only for that. */
static bool is_specific(const struct ptx_module *module) {
  struct span rest = after_word((struct span){module->bare, strlen(module->bare)}, ".target");
  return rest.length && span_end(next_word(&rest))[-1] == 'a';
}

/* A relocatable cubin could not be loaded. The first word is a place for the program. */
static latune_status list_arguments(const struct assembly *assembly, const struct job *job,
                                    struct words *command) {
  TRY(words_add(command, "ptxas"));
  for (size_t i = 0; i < assembly->options->count; i++)
    if (strcmp(assembly->options->items[i], "--compile-only") != 0)
      TRY(words_add(command, assembly->options->items[i]));
  TRY(words_format(command, "--gpu-name=%s%s", assembly->architecture,
                   is_specific(assembly->module) ? "a" : ""));
  TRY(words_format(command, "--entry=%s", assembly->symbol));
  TRY(words_format(command, "--output-file=%s", job->paths[CUBIN]));
  TRY(words_add(command, "--verbose"));
  TRY(words_add(command, job->paths[SOURCE]));
  return GROW(command->items, command->count); /* the NULL at the end */
}

static latune_status spawn(char *const *arguments, struct job *job) {
  const char *home = getenv("CUDA_HOME");
  char in_toolkit[PATH_MAX];
  posix_spawn_file_actions_t actions;
  snprintf(in_toolkit, sizeof in_toolkit, "%s/bin/ptxas", home && *home ? home : "/usr/local/cuda");
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, job->paths[LOG],
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const bool runs = !posix_spawnp(&job->process, "ptxas", &actions, NULL, arguments, environ) ||
                    !posix_spawn(&job->process, in_toolkit, &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (runs) return LATUNE_OK;
  job->process = 0;
  return FAIL(LATUNE_ERROR_UNAVAILABLE,
              "that needs the toolkit's ptxas, on the PATH or in $CUDA_HOME/bin");
}

static latune_status start(const struct assembly *assembly, struct ptx_edit edit, size_t index,
                           struct job *job) {
  static const char *const suffixes[] = {"ptx", "cubin", "log"};
  latune_status status;
  struct words command = {0};
  for (size_t kind = 0; kind < FILE_KINDS; kind++)
    TRY(text_format(&job->paths[kind], "%s/edit-%zu.%s", assembly->directory, index,
                    suffixes[kind]));
  TRY(write_source(assembly, edit, job->paths[SOURCE]));
  CHECK(list_arguments(assembly, job, &command));
  CHECK(spawn(command.items, job));
done:
  words_free(&command);
  return status;
}

static int number_after(const char *log, const char *words) {
  const char *at = strstr(log, words);
  return at ? (int)strtol(at + strlen(words), NULL, 10) : 0;
}

static latune_status collect(const struct job *job, bool has_succeeded) {
  struct binary *binary = job->binary;
  size_t bytes;
  TRY(file_read(job->paths[LOG], LARGEST_FILE_BYTES, &binary->log, &bytes));
  if (!has_succeeded) return LATUNE_OK;
  TRY(file_read(job->paths[CUBIN], LARGEST_FILE_BYTES, &binary->code, &binary->bytes));
  binary->facts.code_hash = hash_bytes(HASH_START, binary->code, binary->bytes);
  binary->facts.registers = number_after(binary->log, ": Used ");
  binary->facts.spill_bytes = number_after(binary->log, " stack frame, ");
  return LATUNE_OK;
}

/* Collects those that have ended, and counts the others. */
static latune_status poll_jobs(struct job *jobs, size_t count, size_t *running) {
  *running = 0;
  for (struct job *job = jobs; job < jobs + count; job++) {
    int result = -1;
    if (!job->process) continue;
    if (waitpid(job->process, &result, WNOHANG) == 0) {
      ++*running;
      continue;
    }
    job->process = 0;
    TRY(collect(job, result == 0));
  }
  return LATUNE_OK;
}

static latune_status run_jobs(const struct assembly *assembly, const struct ptx_edit *edits,
                              size_t count, struct job *jobs) {
  const double deadline = clock_seconds() + assembly->seconds;
  const size_t cores = granted_cores();
  for (size_t started = 0, running = 0;
       (started < count || running) && clock_seconds() < deadline;) {
    for (; started < count && running < cores; started++, running++)
      TRY(start(assembly, edits[started], started, &jobs[started]));
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    TRY(progress_poll(assembly->progress));
    TRY(poll_jobs(jobs, started, &running));
  }
  return LATUNE_OK;
}

static void end_job(struct job *job) {
  if (job->process) kill(job->process, SIGKILL), waitpid(job->process, NULL, 0);
  for (size_t kind = 0; kind < FILE_KINDS && job->paths[kind]; kind++)
    unlink(job->paths[kind]), free(job->paths[kind]);
}

/* A line of the log is "ptxas FILE, line 5; error : WHAT". */
static latune_status require_any(const struct assembly *assembly, const struct binary *binaries,
                                 size_t count) {
  const char *log = NULL;
  for (size_t i = count; i-- > 0;) {
    if (binaries[i].code) return LATUNE_OK;
    if (binaries[i].log) log = binaries[i].log;
  }
  if (!log)
    return FAIL(LATUNE_ERROR_COMPILE, "ptxas takes over %.2g s for it; raise --seconds",
                assembly->seconds);
  const char *error = strstr(log, "error  "), *fatal = strstr(log, "fatal  ");
  const char *cause = error ? error : fatal ? fatal : log;
  if (error || fatal) cause += strlen("error") + strspn(cause + strlen("error"), " :");
  return FAIL(LATUNE_ERROR_COMPILE, "ptxas refuses its PTX: %.*s",
              (int)MIN(strcspn(cause, "\n"), 200), cause);
}

latune_status ptx_assemble(const struct assembly *assembly, const struct ptx_edit *edits,
                           size_t count, struct binary *binaries) {
  struct job *jobs;
  TRY(NEW(jobs, count));
  for (size_t i = 0; i < count; i++) jobs[i].binary = &binaries[i];
  const latune_status status = run_jobs(assembly, edits, count, jobs);
  for (size_t i = 0; i < count; i++) end_job(&jobs[i]);
  free(jobs);
  return status == LATUNE_OK ? require_any(assembly, binaries, count) : status;
}
