#include "tuner/worker/program/session.h"

#include "core/base/words.h"
#include "tuner/measure/bandwidth.h"

#include <omp.h>

/* Past this many points the loaded code is dropped, which bounds a long sweep's memory. */
enum { MOST_POINTS = 256 };

static void send_log(latune_log_level level, const char *message, void *unused) {
  struct packet packet = {0};
  (void)unused;
  PACKET_VALUE(&packet, level);
  packet_text(&packet, (char **)&message);
  channel_send(CHANNEL_FILE, MESSAGE_LOG, &packet, -1);
}

/* Sends a question to the parent, and leaves its answer in the same packet. */
static latune_status ask(enum message message, struct packet *packet) {
  TRY(channel_send(CHANNEL_FILE, message, packet, -1));
  return channel_receive(CHANNEL_FILE, &message, packet, NULL);
}

static latune_status fetch_function(void *context, size_t point, const struct function **function) {
  latune_status status;
  struct session *session = context;
  const struct space *space = &session->binding.tunable.space;
  bool is_reference = point == REFERENCE_POINT;
  struct packet packet = {0};
  struct binary binary = {0};
  if (session->problem.language == LANGUAGE_BINARY) point = session->binding.tunable.default_point;
  *function = !is_reference && point < session->function_count ? session->functions[point] : NULL;
  if (*function) return LATUNE_OK;
  PACKET_VALUE(&packet, is_reference);
  if (!is_reference) packet_indices(&packet, space, space_point(space, point));
  CHECK(ask(MESSAGE_NEED_BINARY, &packet));
  packet_outcome(&packet, &status);
  CHECK(status);
  binary_pack(&packet, &binary);
  CHECK(packet_status(&packet));
  CHECK(device_binary_function(session->device, &binary, function));
  for (; !is_reference && session->function_count <= point; session->function_count++)
    CHECK(GROW(session->functions, session->function_count));
  if (!is_reference) session->functions[point] = *function;
done:
  binary_free(&binary);
  packet_free(&packet);
  return status;
}

static latune_status compare_in_parent(const struct tunable *tunable,
                                       const struct written_buffer *buffer, const void *got,
                                       const void *expected, bool *agrees) {
  struct packet packet = {0};
  size_t argument = buffer->argument - 1, bytes = buffer->bytes;
  (void)tunable;
  PACKET_VALUE(&packet, argument);
  packet_blob(&packet, (char **)&got, &bytes);
  packet_blob(&packet, (char **)&expected, &bytes);
  const latune_status status = ask(MESSAGE_COMPARE, &packet);
  if (status == LATUNE_OK) PACKET_VALUE(&packet, *agrees);
  packet_free(&packet);
  return status;
}

static void open_device(struct session *session, struct packet *request) {
  int index, threads;
  bool switched;
  PACKET_VALUE(request, index);
  PACKET_VALUE(request, threads);
  if (index == LATUNE_DEVICE_CPU) omp_set_num_threads(threads);
  session->device_status = device_open(index, &(struct logger){send_log, NULL}, &session->device);
  if (session->device_status == LATUNE_OK)
    session->device_status = session->device->backend->enter(session->device, &switched);
  if (session->device_status != LATUNE_OK) text_set(&session->device_error, error_message());
}

/* The space has only the points that were asked for, after the default. */
static latune_status read_point(struct session *session, struct packet *request, size_t *point) {
  struct space *space = &session->binding.tunable.space;
  uint16_t indices[MAX_KNOBS];
  packet_indices(request, space, indices);
  TRY(packet_status(request));
  return space_intern_point(space, indices, 0, point);
}

static void forget_points(struct session *session, size_t kept_points) {
  device_unload_binaries(session->device);
  session->binding.tunable.space.point_count = kept_points;
  session->runner.launched_count = 0;
  free(session->functions);
  session->functions = NULL;
  session->function_count = 0;
}

static void end(struct session *session) {
  if (!session->is_open) return;
  local_runner_close(&session->runner, LATUNE_OK);
  timer_close(&session->timer);
  counters_close(&session->counters);
  forget_points(session, 0);
  private_buffers_free(&session->buffers);
  binding_close(&session->binding);
  image_free(&session->image);
  problem_free(&session->problem);
  words_free(&session->counter_names);
  *session = (struct session){.device = session->device};
}

/* All points of a binary share their variables, so one that it writes is watched where it is. */
static latune_status move_to_variables(struct session *session) {
  const struct function *function;
  TRY(fetch_function(session, 0, &function));
  for (size_t i = 0, next = 0; i < session->problem.argument_count; i++) {
    const struct argument *argument = &session->problem.arguments[i];
    const struct symbol *symbol = argument->symbol ? &function->symbols[next++] : NULL;
    if (!symbol || !(argument->role & LATUNE_OUT) || argument->bytes > symbol->bytes) continue;
    TRY(device_copy_now(session->device, symbol->memory, session->buffers.arguments[i].data,
                        argument->bytes));
    session->buffers.arguments[i].data = symbol->memory;
  }
  return LATUNE_OK;
}

static latune_status bind(struct session *session, struct packet *request) {
  struct tunable *tunable = &session->binding.tunable;
  TRY(binding_open(session->device, &session->problem,
                   (struct code_supply){fetch_function, session}, &session->binding));
  tunable->space.point_count = 0; /* the parent's default may be another point than the problem's */
  TRY(read_point(session, request, &tunable->default_point));
  TRY(private_buffers_make(session->device, &session->problem, &session->image, &session->buffers));
  if (session->problem.language == LANGUAGE_BINARY) TRY(move_to_variables(session));
  TRY(binding_attach(&session->binding, session->buffers.arguments, session->image.memory,
                     &session->buffers.bands));
  if (session->problem.comparer) tunable->compare = compare_in_parent;
  return LATUNE_OK;
}

static latune_status begin(struct session *session, struct packet *request, int file,
                           struct session_facts *facts) {
  struct session_settings settings;
  if (session->device_status != LATUNE_OK)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "%s", session->device_error);
  session->is_open = true;
  PACKET_VALUE(request, settings);
  packet_words(request, &session->counter_names);
  problem_pack(request, &session->problem);
  TRY(packet_status(request));
  TRY(image_map(&session->problem, file, &session->image));
  if (settings.wants_bandwidth) TRY(copy_bandwidth(session->device, &facts->copy_gbytes_per_s));
  TRY(bind(session, request));
  TRY(counters_open(session->device, &session->counter_names, &session->counters));
  TRY(timer_open(session->device, settings.cold, &session->timer));
  session->timer.sets_alarm = true;
  local_runner_make(&session->binding.tunable, &session->timer, &session->counters,
                    settings.host_snapshot, &session->runner);
  struct runner *runner = &session->runner.runner;
  runner->pacing.deadline_seconds = settings.deadline_seconds;
  TRY(runner->methods->open(runner));
  facts->reference_us = runner->pacing.default_us;
  facts->has_counters = runner->counter_names;
  return LATUNE_OK;
}

static void serve_trial(struct session *session, struct packet *request, struct packet *reply) {
  struct runner *runner = &session->runner.runner;
  struct trial_request asked;
  struct trial trial = trial_at(0);
  double time_us = NAN;
  PACKET_VALUE(request, asked);
  runner->pacing = asked.pacing;
  latune_status status = read_point(session, request, &trial.point);
  if (status == LATUNE_OK) status = runner->methods->measure(runner, asked.step, &trial, &time_us);
  packet_outcome(reply, &status);
  PACKET_VALUE(reply, trial);
  packet_text(reply, &trial.detail);
  PACKET_VALUE(reply, time_us);
  PACKET_VALUE(reply, runner->overdue);
  PACKET_VALUE(reply, runner->energy);
  free(trial.detail);
}

static void serve_count(struct session *session, struct packet *request, struct packet *reply) {
  struct runner *runner = &session->runner.runner;
  size_t points[COUNTED_AT_ONCE], count;
  double *values = NULL;
  PACKET_VALUE(request, count);
  size_t bytes = count * session->counter_names.count * sizeof *values;
  latune_status status = NEW(values, count * session->counter_names.count);
  for (size_t i = 0; i < count && status == LATUNE_OK; i++)
    status = read_point(session, request, &points[i]);
  if (status == LATUNE_OK) status = runner->methods->count(runner, points, count, values);
  packet_outcome(reply, &status);
  if (status == LATUNE_OK) packet_blob(reply, (char **)&values, &bytes);
  free(values);
}

latune_status session_serve(struct session *session, enum message message, struct packet *request,
                            int file) {
  struct packet reply = {0};
  struct session_facts facts = {.copy_gbytes_per_s = NAN};
  latune_status status = LATUNE_OK;
  if (message == MESSAGE_OPEN_DEVICE) return open_device(session, request), LATUNE_OK;
  if (problem_has_source(&session->problem) &&
      session->binding.tunable.space.point_count > MOST_POINTS)
    forget_points(session, 1);
  if (message == MESSAGE_TRIAL) {
    serve_trial(session, request, &reply);
  } else if (message == MESSAGE_COUNT) {
    serve_count(session, request, &reply);
  } else {
    end(session);
    if (message == MESSAGE_BEGIN) status = begin(session, request, file, &facts);
    packet_outcome(&reply, &status);
    PACKET_VALUE(&reply, facts);
  }
  fflush(stdout); /* what a candidate printed */
  return channel_send(CHANNEL_FILE, MESSAGE_REPLY, &reply, -1);
}
