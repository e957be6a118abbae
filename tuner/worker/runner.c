#include "tuner/worker/runner.h"

#include "core/base/words.h"
#include "core/types/space_json.h"
#include "tuner/process/working_time.h"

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

/* Runners may take turns with one worker, and each one's session ends the last one's. */
static bool has_session(const struct worker_runner *remote) {
  return remote->in_session && remote->job.worker->user == remote;
}

static bool is_loaded(const struct worker_runner *remote, uint64_t hash) {
  for (size_t i = 0; i < remote->loaded_count; i++)
    if (remote->loaded[i] == hash) return true;
  return false;
}

/* `hashes` gets those of the binaries, for note_loaded. */
static latune_status pack_candidates(struct worker_runner *remote, const size_t *points,
                                     size_t count, struct packet *packet, uint64_t *hashes) {
  struct candidate_heading heading = {count, remote->loaded_count + count > MOST_LOADED};
  if (heading.unloads) remote->loaded_count = 0;
  PACKET_VALUE(packet, heading);
  for (size_t i = 0; i < count; i++) {
    struct candidate candidate;
    TRY(tunable_candidate(remote->runner.tunable, points[i], &candidate));
    struct binary binary = *candidate.binary;
    binary.log = NULL, binary.headers = (struct source_files){0};
    if (is_loaded(remote, hashes[i] = binary_hash(&binary))) binary.bytes = 0;
    candidate_pack(packet, &candidate, &binary);
  }
  return LATUNE_OK;
}

static void note_loaded(struct worker_runner *remote, const uint64_t *hashes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!is_loaded(remote, hashes[i])) remote->loaded[remote->loaded_count++] = hashes[i];
}

static latune_status answer_comparison(const struct worker_job *job, struct packet *question) {
  latune_status status;
  struct packet answer = {0};
  size_t argument, bytes;
  char *got, *expected;
  PACKET_VALUE(question, argument);
  packet_blob(question, &got, &bytes);
  packet_blob(question, &expected, &bytes);
  CHECK(packet_status(question));
  int objection = job->terms.comparer(argument, got, expected, bytes, job->terms.user_data);
  if (objection == LATUNE_STOP) CHECK(FAIL_STOPPED());
  PACKET_VALUE(&answer, objection);
  CHECK(channel_send(job->worker->channel, MESSAGE_REPLY, &answer, -1));
done:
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
    log_line(&remote->runner.tunable->device->logger, level, "%s", text);
  free(text);
  return packet_status(packet);
}

static latune_status await_input(struct worker_runner *remote, double patience_seconds) {
  const struct worker_job *job = &remote->job;
  struct stopwatch time = working_time_start();
  for (bool readable = false;;) {
    TRY(job->wait(job->wait_context, job->worker->channel, &readable));
    if (readable) return LATUNE_OK;
    remote->runner.overdue =
        patience_seconds > 0 && working_time_read(&time, job->worker) > patience_seconds;
    if (remote->runner.overdue) return LATUNE_ERROR_DEVICE;
  }
}

/* Sends a request, and leaves the reply in the same packet with its outcome read. After
 * LATUNE_ERROR_DEVICE, or a failure of this side, the worker has been stopped. */
static latune_status call(struct worker_runner *remote, enum message message, struct packet *packet,
                          int file, double deadline_seconds) {
  latune_status status;
  const bool is_first = message == MESSAGE_BEGIN;
  const char *subject = is_first ? "the default launch failed: it" : "it";
  const int channel = remote->job.worker->channel;
  remote->runner.overdue = false;
  CHECK(channel_send(channel, message, packet, file));
  for (;; packet_free(packet)) {
    CHECK(await_input(remote, deadline_seconds > 0 ? 4 * deadline_seconds + STUCK_SECONDS : 0));
    CHECK(channel_receive(channel, &message, packet, NULL));
    if (message == MESSAGE_REPLY) break;
    CHECK(message == MESSAGE_LOG ? pass_on_log(remote, packet)
                                 : answer_comparison(&remote->job, packet));
  }
  packet_outcome(packet, &status);
  if (status != LATUNE_ERROR_DEVICE) return status;
  remote->in_session = false;
  worker_stop(remote->job.worker);
  return status;
done:
  packet_free(packet);
  remote->in_session = false;
  if (status == LATUNE_ERROR_DEVICE)
    remote->runner.overdue |= worker_explain_end(remote->job.worker, subject);
  if (remote->runner.overdue)
    error_format("%s was still running at its deadline of %g s", subject,
                 is_first ? remote->job.settings.deadline_seconds : deadline_seconds);
  worker_stop(remote->job.worker);
  return status;
}

static latune_status begin_session(struct worker_runner *remote, struct session_facts *facts) {
  latune_status status;
  const struct tunable *tunable = remote->runner.tunable;
  const struct words *counters = remote->runner.counter_names;
  const double start = clock_seconds();
  const size_t points[] = {tunable->default_point, REFERENCE_POINT},
               count = 1 + tunable->has_reference_kernel;
  uint64_t hashes[2];
  struct packet packet = {0};
  CHECK(ensure_worker(remote->job.worker, tunable->device));
  remote->job.settings.image_is_on_device = remote->job.image->device;
  PACKET_VALUE(&packet, remote->job.settings);
  PACKET_VALUE(&packet, remote->job.terms);
  packet_text(&packet, (char **)&tunable->key.kernel);
  packet_words(&packet, counters ? (struct words *)counters : &(struct words){0});
  arguments_pack(&packet, (struct argument_list *)remote->job.arguments);
  remote->loaded_count = 0;
  CHECK(pack_candidates(remote, points, count, &packet, hashes));
  remote->in_session = true, remote->job.worker->user = remote;
  remote->trials_in_session = remote->runner.reference = 0;
  status = call(remote, MESSAGE_BEGIN, &packet, remote->job.image->file, 0);
  if (packet.data) PACKET_VALUE(&packet, *facts), remote->runner.refusal = facts->refusal;
  CHECK(status == LATUNE_ERROR_DEVICE ? LATUNE_ERROR_LAUNCH : status);
  note_loaded(remote, hashes, count);
  if (!facts->has_counters) remote->runner.counter_names = NULL;
  remote->job.settings.wants_bandwidth = false,
  remote->job.settings.defers_counters = facts->has_counters;
done:
  remote->runner.setup_seconds += clock_seconds() - start;
  packet_free(&packet);
  return status;
}

static latune_status open_runner(struct runner *runner) {
  struct worker_runner *remote = (struct worker_runner *)runner;
  struct session_facts facts = {0};
  TRY(begin_session(remote, &facts));
  runner->pacing.default_us = facts.reference_us;
  remote->copy_gbytes_per_s = facts.copy_gbytes_per_s;
  return LATUNE_OK;
}

static latune_status resume(struct worker_runner *remote) {
  struct session_facts facts = {0};
  remote->is_restarting = true;
  const latune_status status = has_session(remote) ? LATUNE_OK : begin_session(remote, &facts);
  remote->is_restarting = false;
  return status;
}

static latune_status ask_for_trial(struct runner *runner, enum trial_step step, struct trial *trial,
                                   double *time_us) {
  latune_status status;
  struct worker_runner *remote = (struct worker_runner *)runner;
  struct trial_request request = {step, runner->pacing, *trial};
  struct trial_reply reply;
  struct packet packet = {0};
  uint64_t hash;
  PACKET_VALUE(&packet, request);
  status = pack_candidates(remote, &trial->point, 1, &packet, &hash);
  if (status != LATUNE_OK) return packet_free(&packet), trial_absorb(trial, status);
  remote->trials_in_session += step != STEP_REFER;
  status = call(remote, MESSAGE_TRIAL, &packet, -1, request.pacing.deadline_seconds);
  if (!packet.data) goto done;
  PACKET_VALUE(&packet, reply);
  runner->overdue = reply.overdue, runner->energy = reply.energy,
  runner->is_ungated = reply.is_ungated;
  runner->setup_seconds += reply.loading_seconds;
  CHECK(status);
  packet_text(&packet, &reply.trial.detail);
  CHECK(packet_status(&packet));
  if (reply.trial.status == TRIAL_OK) note_loaded(remote, &hash, 1);
  free(trial->detail);
  *trial = reply.trial, *time_us = reply.time_us;
done:
  packet_free(&packet);
  return status;
}

static latune_status note_fault(struct worker_runner *remote, struct trial *trial) {
  const struct tunable *tunable = remote->runner.tunable;
  char *params;
  TRY(trial_fail(trial, remote->runner.overdue ? TRIAL_TIMEOUT : TRIAL_FAILED));
  if (trial->point == tunable->default_point && remote->runner.pacing.input) return LATUNE_OK;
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
    status = runner_take_step(runner, ask_for_trial, step, trial, time_us);
  } while (status == LATUNE_ERROR_DEVICE && !device_is_gpu(runner->tunable->device) &&
           !runner->overdue && step != STEP_PREPARE && remote->trials_in_session > 1);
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
  uint64_t hashes[COUNTED_AT_ONCE];
  latune_status status = pack_candidates(remote, points, point_count, &packet, hashes);
  if (status == LATUNE_OK) status = call(remote, MESSAGE_COUNT, &packet, -1, 0);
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
  if (has_session(remote)) call(remote, MESSAGE_END, &packet, -1, 1);
  remote->in_session = false;
  if (remote->job.worker->process) remote->job.worker->idle_since = clock_seconds();
  packet_free(&packet);
  return status == LATUNE_OK ? status : FAIL(status, "%s", cause);
}

void worker_runner_make(struct tunable *tunable, struct worker_job job,
                        const struct words *counters, struct worker_runner *remote) {
  static const struct runner_methods methods = {open_runner, measure, count, close_runner};
  *remote = (struct worker_runner){
      {&methods, tunable, .counter_names = counters, .survives_faults = true},
      job,
      .copy_gbytes_per_s = NAN};
}
