/* `latune advise`: runs a program as it is, and tunes the launches that it makes. */
#include "advise/capture/program.h"
#include "api/tune.h"
#include "cli/advise/output.h"
#include "cli/common/messages.h"
#include "cli/common/options.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "core/base/parsing.h"
#include "core/base/replacement.h"
#include "core/base/words.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_BUDGET = 150, RACING_LEADERS = 16 };

static const struct option_spec options[] = {
    {"kernel", "NAME...",
     "tune the kernels with this in their names (default: those with most of the time)"},
    {"save", "DIR", "keep each tuned launch there, as a problem file with its data"},
    {"limit", "MIB", "the most that captures may take in $TMPDIR (default: half of what is free)"},
    {"seconds", "N",
     "tune each kernel for about this long (default: 600 launches, and about 40 s for all)"},
    {"domain", "LEAST..MOST",
     "the inputs that a launch has to be right on, or `given` (default: any)"},
    {"same-bits", NULL, "advise only launches whose bits equal the present one's"},
    {"metrics", "LIST", "counters to record: default, full, none or CUPTI's names"},
    {"format", "table|json", "how to give the advice (default: table)"},
    {"out", "FILE",
     "write the advice there, or for - after the program's output (default: standard error)"},
    {"device", "N", "the GPU on which to tune (default: $LATUNE_DEVICE, else GPU 0)"},
    DB_OPTION,
    {0}};

struct session {
  const struct words *names;
  struct capture_settings capturing;
  struct program_run program;
  struct recording recording;
  struct adviser adviser;
  struct advice *advice;
  size_t advice_count, as_json;
  const char *out; /* the file for the advice; NULL if it goes to `stream` */
  FILE *stream;
  char *database;
  int device;
  struct progress_bar bar;
};

static latune_status read_search(const struct arguments *arguments,
                                 struct sweep_settings *settings) {
  latune_tune_options tuning = LATUNE_TUNE_OPTIONS_INIT;
  TRY(option_number(arguments, "seconds", &tuning.seconds));
  tuning.budget = tuning.seconds > 0 ? 0 : USUAL_BUDGET;
  tuning.metrics = option_text(arguments, "metrics", "default," BOTTLENECK_METRICS);
  tuning.flags = LATUNE_RETUNE;
  TRY(settings_from_options(&tuning, 0, settings));
  settings->tuning.leaders = RACING_LEADERS;
  settings->tuning.counted = COUNTED_WINNER;
  return LATUNE_OK;
}

static latune_status read_terms(const struct arguments *arguments, struct capture_terms *terms) {
  *terms = (struct capture_terms){option_text(arguments, "domain", NULL),
                                  option_given(arguments, "same-bits")};
  return problem_set_domain(&(struct problem){0}, terms->domain); /* to refuse a bad one now */
}

static struct file_kind kind_of_advice(const struct session *session) {
  return session->as_json
             ? (struct file_kind){"latune's advice as JSON",
                                  "{\n+( )\"program_seconds\": *\"gpu_time_gain\"*"}
             : (struct file_kind){
                   "latune's advice as a table",
                   "@(latune: the program ran |latune: no kernel |*\nNo kernel was tuned.)*"};
}

/* It leaves no file for the program to come across. */
static latune_status check_writable(const struct arguments *arguments,
                                    const struct session *session) {
  struct replacement trial;
  const latune_status status = output_open(arguments, "out", kind_of_advice(session), &trial);
  replacement_close(&trial, LATUNE_ERROR_INTERRUPTED);
  return status;
}

/* All that can be refused is, before the program runs. */
static latune_status prepare(const struct arguments *arguments, struct session *session) {
  static const char *const formats[] = {"table", "json"};
  const char *save = option_text(arguments, "save", NULL);
  long long limit_mib = 0;
  struct db *db = NULL;
  session->names = option_values(arguments, "kernel");
  for (size_t i = 0; i < session->names->count; i++)
    TRY(signature_add_clue(session->names->items[i], &session->capturing.clues));
  TRY(option_integer(arguments, "limit", 1, 1LL << 30, &limit_mib));
  session->capturing.limit_bytes = (size_t)limit_mib << 20;
  TRY(option_choice(arguments, "format", NAME_TABLE(formats), &session->as_json));
  TRY(read_search(arguments, &session->adviser.settings));
  TRY(read_terms(arguments, &session->adviser.terms));
  TRY(read_device(arguments, &session->device));
  TRY(database_path(arguments, &session->database));
  TRY(names_directory(session->database, DB_WRITE) ? check_directory_writable(session->database)
                                                   : check_path(session->database, DB_WRITE));
  TRY(open_database_if_present(arguments, &db));
  db_close(db);
  if (save) TRY(check_directory_writable(save));
  session->adviser.save_directory = save, session->adviser.database = session->database;
  session->out = option_text(arguments, "out", NULL);
  session->stream = stderr;
  if (!session->out || strcmp(session->out, "-") != 0) return check_writable(arguments, session);
  session->out = NULL;
  session->stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  return session->stream ? LATUNE_OK : FAIL(LATUNE_ERROR_FILE, "standard output is closed");
}

/* A kernel that prints would add to the program's output with every replay. */
static latune_status open_adviser(struct session *session) {
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (nowhere >= 0) dup2(nowhere, STDOUT_FILENO), close(nowhere);
  return device_open(session->device, &warning_printer, &session->adviser.device);
}

static latune_status advise_all(struct session *session) {
  const struct recording *recording = &session->recording;
  size_t chosen = 0;
  session->adviser.schedule = schedule_after(session->program.seconds);
  for (size_t i = 0; i < recording->kernel_count; i++) {
    const struct recorded_kernel *kernel = &recording->kernels[i];
    if (!is_chosen(kernel, session->names)) continue;
    if (kernel->capture_count) schedule_add(&session->adviser.schedule, kernel->seconds);
    chosen++;
  }
  TRY(NEW(session->advice, chosen));
  progress_begin(&session->bar, (double)chosen);
  session->adviser.recording = recording;
  session->adviser.settings.tuning.progress = (struct progress){progress_update, &session->bar};
  for (const struct recorded_kernel *kernel = recording->kernels; session->advice_count < chosen;
       kernel++) {
    if (!is_chosen(kernel, session->names)) continue;
    if (kernel->capture_count && !session->adviser.device) TRY(open_adviser(session));
    progress_start_job(&session->bar, kernel->signature.name, 1);
    const latune_status status =
        advise(&session->adviser, kernel, &session->advice[session->advice_count]);
    progress_end_job(&session->bar);
    if (status != LATUNE_OK) return advice_free(&session->advice[session->advice_count]), status;
    session->advice_count++;
  }
  return LATUNE_OK;
}

static void warn_of_gaps(const struct session *session) {
  const struct recording *recording = &session->recording;
  if (!can_capture()) print_warning("this build of latune has no CUPTI, so it sees no kernels");
  if (!recording->processes && !cuda_device_count())
    print_warning("there is no GPU: %s", error_message());
  if (recording->failure) print_warning("the program could not be watched: %s", recording->failure);
  if (recording->ended < recording->processes)
    print_warning(
        "%zu of %zu processes did not exit in good order, so their last launches may be missing",
        recording->processes - recording->ended, recording->processes);
  for (size_t i = 0; recording->kernel_count && i < session->names->count; i++) {
    const struct words name = {&session->names->items[i], 1};
    bool found = false;
    for (size_t k = 0; k < recording->kernel_count; k++)
      found |= is_chosen(&recording->kernels[k], &name);
    if (!found) print_warning("no kernel has '%.200s' in its name", *name.items);
  }
}

static latune_status write_advice(const struct arguments *arguments, const struct session *session,
                                  const char *stopped) {
  const struct advice_list list = {&session->recording, session->advice, session->advice_count,
                                   session->program.seconds, stopped};
  struct replacement out = {0};
  latune_status status =
      session->out ? output_open(arguments, "out", kind_of_advice(session), &out) : LATUNE_OK;
  if (status == LATUNE_OK)
    status = (session->as_json ? print_advice_json
                               : print_advice)(out.file ? out.file : session->stream, &list);
  fflush(session->stream);
  return replacement_close(&out, status);
}

/* After a failure, the advice so far is still given. */
static latune_status give_advice(const struct arguments *arguments, struct session *session) {
  char cause[ERROR_MESSAGE_BYTES];
  TRY(recording_read(session->program.directory, &session->recording));
  warn_of_gaps(session);
  const latune_status status = advise_all(session);
  snprintf(cause, sizeof cause, "%s", error_message());
  TRY(write_advice(arguments, session, status == LATUNE_OK ? NULL : cause));
  return status == LATUNE_OK ? status : FAIL(status, "%s", cause);
}

static void session_close(struct session *session) {
  while (session->advice_count) advice_free(&session->advice[--session->advice_count]);
  free(session->advice);
  worker_stop(&session->adviser.worker);
  replay_image_free(&session->adviser.image);
  device_close(session->adviser.device);
  words_free(&session->adviser.settings.metrics);
  recording_free(&session->recording);
  program_run_end(&session->program);
  words_free(&session->capturing.clues);
  free(session->database);
}

static _Noreturn void end_as_the_program_did(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
  }
  exit(WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct session session = {.device = LATUNE_DEVICE_AUTOMATIC};
  struct words command = {0};
  bool has_run = false;
  CHECK(prepare(arguments, &session));
  CHECK(words_extend(&command, &arguments->operands));
  CHECK(GROW(command.items, command.count)); /* the NULL at the end */
  status = program_run(command.items, &session.capturing, &session.program);
  has_run = status == LATUNE_OK || status == LATUNE_ERROR_LAUNCH;
  if (status == LATUNE_OK && !session.program.was_told_to_end)
    status = give_advice(arguments, &session);
done:
  if (has_run) exit_status(status); /* which prints a failure */
  words_free(&command);
  session_close(&session);
  if (has_run) end_as_the_program_did(session.program.wait_status);
  return status;
}

const struct command advise_command = {
    "latune advise",
    "-- PROGRAM [ARGUMENT...]",
    "Run a CUDA program as it is, and find better launches for its kernels",
    1,
    SIZE_MAX,
    options,
    run};
