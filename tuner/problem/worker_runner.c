#include "tuner/problem/worker_runner.h"

#include "core/base/words.h"
#include "core/types/space_json.h"

#include <poll.h>

enum { PATIENCE_MILLISECONDS = 100 };

/* A worker keeps its own deadlines. If it stays silent this much longer, it is stuck. */
static const double STUCK_SECONDS = 120;

static latune_status ensure_worker(struct worker *worker, const struct device *device) {
  struct packet packet = {0};
  int index = device->index, threads = device->model.processors;
  bool fresh;
  TRY(worker_ensure(worker, &fresh));
  if (!fresh) return LATUNE_OK;
  PACKET_VALUE(&packet, index);
  PACKET_VALUE(&packet, threads);
  const latune_status status = channel_send(worker->channel, MESSAGE_OPEN_DEVICE, &packet, -1);
  if (status != LATUNE_OK) worker_stop(worker);
  return status == LATUNE_ERROR_DEVICE ? LATUNE_ERROR_UNAVAILABLE : status;
}

latune_status worker_warm_up(struct worker *worker, const struct device *device) {
  TRY(ensure_worker(worker, device));
  worker->idle_since = clock_seconds();
  return LATUNE_OK;
}

static const struct space *space_of(const struct worker_runner *remote) {
  return &remote->runner.tunable->space;
}

static latune_status answer_for_binary(struct worker_runner *remote, struct packet *question,
                                       struct packet *answer) {
  const struct space *space = space_of(remote);
  const struct binary *binary;
  uint16_t indices[MAX_KNOBS];
  bool is_reference;
  PACKET_VALUE(question, is_reference);
  size_t point = is_reference ? REFERENCE_POINT : remote->runner.tunable->default_point;
  if (!is_reference) packet_indices(question, space, indices);
  for (size_t i = 0; !is_reference && i < remote->asked_count; i++)
    if (memcmp(indices, space_point(space, remote->asked[i]),
               space->knob_count * sizeof *indices) == 0)
      point = remote->asked[i];
  latune_status status = user_kernel_binary(remote->kernel, point, &binary);
  if (status == LATUNE_ERROR_INTERRUPTED) return status;
  packet_outcome(answer, &status);
  if (status == LATUNE_OK) binary_pack(answer, (struct binary *)binary);
  return LATUNE_OK;
}

static latune_status answer_comparison(const struct tunable *tunable, struct packet *question,
                                       struct packet *answer) {
  size_t argument, bytes;
  char *got, *expected;
  PACKET_VALUE(question, argument);
  packet_blob(question, &got, &bytes);
  packet_blob(question, &expected, &bytes);
  const struct written_buffer buffer = {.bytes = bytes, .argument = argument + 1};
  bool agrees = false;
  latune_status status = packet_status(question);
  if (status == LATUNE_OK) status = tunable->compare(tunable, &buffer, got, expected, &agrees);
  PACKET_VALUE(answer, agrees);
  free(expected);
  free(got);
  return status;
}

/* A worker that follows a fault repeats the first one's warnings, so those are not passed on. */
static latune_status pass_on_log(const struct worker_runner *remote, struct packet *packet) {
  latune_log_level level;
  char *text;
  PACKET_VALUE(packet, level);
  packet_text(packet, &text);
  if (text && !remote->is_restarting)
    log_line(&remote->kernel->pool.device->logger, level, "%s", text);
  free(text);
  return packet_status(packet);
}

static latune_status serve(struct worker_runner *remote, enum message message,
                           struct packet *question) {
  struct packet answer = {0};
  if (message == MESSAGE_LOG) return pass_on_log(remote, question);
  const latune_status status = message == MESSAGE_NEED_BINARY
                                   ? answer_for_binary(remote, question, &answer)
                                   : answer_comparison(remote->runner.tunable, question, &answer);
  if (status == LATUNE_OK) return channel_send(remote->worker->channel, MESSAGE_REPLY, &answer, -1);
  packet_free(&answer);
  return status;
}

/* The compilers go on meanwhile, unless they would take the cores that are being timed. */
static latune_status await_input(struct worker_runner *remote, double patience_seconds) {
  struct pool *pool = &remote->kernel->pool;
  struct pollfd channel = {.fd = remote->worker->channel, .events = POLLIN};
  const double start = clock_seconds();
  for (bool readable = false;;) {
    if (device_is_gpu(pool->device))
      TRY(pool_advance(pool, PATIENCE_MILLISECONDS, channel.fd, &readable));
    else
      readable = poll(&channel, 1, PATIENCE_MILLISECONDS) > 0;
    if (readable) return LATUNE_OK;
    TRY(progress_poll(remote->kernel->progress));
    remote->runner.overdue = patience_seconds > 0 && clock_seconds() - start > patience_seconds;
    if (remote->runner.overdue) return LATUNE_ERROR_DEVICE;
  }
}

/* Sends a request, and leaves the reply in the same packet with its outcome read. After
 * LATUNE_ERROR_DEVICE, or a failure of this side, the worker has been stopped. */
static latune_status call(struct worker_runner *remote, enum message message, struct packet *packet,
                          int file, double deadline_seconds) {
  latune_status status;
  const int channel = remote->worker->channel;
  remote->runner.overdue = false;
  CHECK(channel_send(channel, message, packet, file));
  for (;; packet_free(packet)) {
    CHECK(await_input(remote, deadline_seconds > 0 ? 4 * deadline_seconds + STUCK_SECONDS : 0));
    CHECK(channel_receive(channel, &message, packet, NULL));
    if (message == MESSAGE_REPLY) break;
    CHECK(serve(remote, message, packet));
  }
  packet_outcome(packet, &status);
  if (status != LATUNE_ERROR_DEVICE) return status;
  remote->in_session = false;
  worker_stop(remote->worker);
  return status;
done:
  packet_free(packet);
  remote->in_session = false;
  if (status == LATUNE_ERROR_DEVICE)
    remote->runner.overdue |= worker_explain_end(remote->worker, "it");
  if (remote->runner.overdue)
    error_format("it was still running at its deadline of %g s", deadline_seconds);
  worker_stop(remote->worker);
  return status;
}

static latune_status begin_session(struct worker_runner *remote, struct session_facts *facts) {
  latune_status status;
  const struct tunable *tunable = remote->runner.tunable;
  const struct words *counters = remote->runner.counter_names;
  const double start = clock_seconds();
  struct packet packet = {0};
  CHECK(ensure_worker(remote->worker, tunable->device));
  PACKET_VALUE(&packet, remote->settings);
  packet_words(&packet, counters ? (struct words *)counters : &(struct words){0});
  problem_pack(&packet, &remote->kernel->problem);
  packet_indices(&packet, &tunable->space, space_point(&tunable->space, tunable->default_point));
  remote->asked = &tunable->default_point, remote->asked_count = 1;
  remote->in_session = true;
  remote->trials_in_session = 0;
  status = call(remote, MESSAGE_BEGIN, &packet, remote->image->file, 0);
  if (status == LATUNE_ERROR_DEVICE && !strstr(error_message(), " failed: "))
    error_format("the default launch failed: %s", error_message());
  CHECK(status == LATUNE_ERROR_DEVICE ? LATUNE_ERROR_LAUNCH : status);
  PACKET_VALUE(&packet, *facts);
  if (!facts->has_counters) remote->runner.counter_names = NULL;
  remote->settings.wants_bandwidth = false;
done:
  remote->runner.setup_seconds += clock_seconds() - start;
  packet_free(&packet);
  return status;
}

static latune_status open_runner(struct runner *runner) {
  struct worker_runner *remote = (struct worker_runner *)runner;
  struct session_facts facts;
  TRY(begin_session(remote, &facts));
  runner->pacing.default_us = facts.reference_us;
  remote->copy_gbytes_per_s = facts.copy_gbytes_per_s;
  return LATUNE_OK;
}

static latune_status resume(struct worker_runner *remote) {
  struct session_facts facts;
  remote->is_restarting = true;
  const latune_status status = remote->in_session ? LATUNE_OK : begin_session(remote, &facts);
  remote->is_restarting = false;
  return status;
}

static latune_status ask_for_trial(struct worker_runner *remote, enum trial_step step,
                                   struct trial *trial, double *time_us) {
  struct trial_request request = {step, remote->runner.pacing};
  struct packet packet = {0};
  struct trial made = {0};
  PACKET_VALUE(&packet, request);
  packet_indices(&packet, space_of(remote), space_point(space_of(remote), trial->point));
  remote->asked = &trial->point, remote->asked_count = 1;
  remote->trials_in_session++;
  const latune_status status =
      call(remote, MESSAGE_TRIAL, &packet, -1, request.pacing.deadline_seconds);
  if (packet.data) {
    PACKET_VALUE(&packet, made);
    packet_text(&packet, &made.detail);
    PACKET_VALUE(&packet, *time_us);
    PACKET_VALUE(&packet, remote->runner.overdue);
    PACKET_VALUE(&packet, remote->runner.energy);
  }
  const latune_status reading = packet_status(&packet);
  packet_free(&packet);
  made.point = trial->point, made.code = trial->code;
  if (status == LATUNE_OK && step == STEP_SCREEN) {
    *trial = made;
  } else if (status == LATUNE_OK && made.status != TRIAL_OK) {
    trial->status = made.status, trial->detail = made.detail;
    trial->time_us = trial->spread_us = NAN;
  } else {
    free(made.detail);
  }
  return status == LATUNE_OK ? reading : status;
}

static latune_status note_fault(struct worker_runner *remote, struct trial *trial) {
  const struct tunable *tunable = remote->runner.tunable;
  char *params;
  TRY(trial_fail(trial, remote->runner.overdue ? TRIAL_TIMEOUT : TRIAL_FAILED));
  TRY(space_params(&tunable->space, trial->point, &params));
  log_line(&tunable->device->logger, LATUNE_LOG_INFO, "%s faulted with %s: %s", tunable->key.kernel,
           params, trial->detail);
  free(params);
  return LATUNE_OK;
}

/* On the CPU an earlier candidate may have damaged the worker, so a crash counts only in a new one.
 */
static latune_status measure(struct runner *runner, enum trial_step step, struct trial *trial,
                             double *time_us) {
  struct worker_runner *remote = (struct worker_runner *)runner;
  latune_status status;
  do {
    TRY(resume(remote));
    status = ask_for_trial(remote, step, trial, time_us);
  } while (status == LATUNE_ERROR_DEVICE && !device_is_gpu(runner->tunable->device) &&
           !runner->overdue && remote->trials_in_session > 1);
  return status == LATUNE_ERROR_DEVICE ? note_fault(remote, trial) : status;
}

static latune_status count(struct runner *runner, const size_t *points, size_t point_count,
                           double *values) {
  struct worker_runner *remote = (struct worker_runner *)runner;
  struct packet packet = {0};
  char *read = NULL;
  size_t bytes = 0;
  TRY(resume(remote));
  if (!runner->counter_names) return LATUNE_ERROR_UNAVAILABLE;
  PACKET_VALUE(&packet, point_count);
  for (size_t i = 0; i < point_count; i++)
    packet_indices(&packet, space_of(remote), space_point(space_of(remote), points[i]));
  remote->asked = points, remote->asked_count = point_count;
  latune_status status = call(remote, MESSAGE_COUNT, &packet, -1, 0);
  if (status == LATUNE_OK) packet_blob(&packet, &read, &bytes);
  if (status == LATUNE_OK) status = packet_status(&packet);
  if (read)
    memcpy(values, read, MIN(bytes, point_count * runner->counter_names->count * sizeof *values));
  free(read);
  packet_free(&packet);
  if (status != LATUNE_ERROR_DEVICE) return status;
  log_line(&runner->tunable->device->logger, LATUNE_LOG_WARNING, "no counters are recorded: %s",
           error_message());
  return LATUNE_ERROR_UNAVAILABLE;
}

/* The data are copies, so nothing needs restoring. */
static latune_status close_runner(struct runner *runner, latune_status status) {
  struct worker_runner *remote = (struct worker_runner *)runner;
  struct packet packet = {0};
  char cause[ERROR_MESSAGE_BYTES];
  snprintf(cause, sizeof cause, "%s", error_message());
  if (remote->in_session) call(remote, MESSAGE_END, &packet, -1, 1);
  remote->in_session = false;
  if (remote->worker->process) remote->worker->idle_since = clock_seconds();
  packet_free(&packet);
  return status == LATUNE_OK ? status : FAIL(status, "%s", cause);
}

void worker_runner_make(struct user_kernel *kernel, struct worker *worker,
                        const struct image *image, struct session_settings settings,
                        const struct words *counters, struct worker_runner *remote) {
  static const struct runner_methods methods = {open_runner, measure, count, close_runner};
  *remote = (struct worker_runner){.runner = {.methods = &methods,
                                              .tunable = &kernel->binding.tunable,
                                              .counter_names = counters},
                                   .kernel = kernel,
                                   .worker = worker,
                                   .image = image,
                                   .settings = settings,
                                   .copy_gbytes_per_s = NAN};
}
