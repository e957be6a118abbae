#include "tuner/worker/session.h"

#include "tuner/measure/bandwidth.h"

#include <omp.h>

static void send_log(latune_log_level level, const char *message, void *unused) {
  struct packet packet = {0};
  (void)unused;
  PACKET_VALUE(&packet, level);
  packet_text(&packet, (char **)&message);
  channel_send(CHANNEL_FILE, MESSAGE_LOG, &packet, -1);
}

static int compare_in_parent(size_t argument, const void *got, const void *expected, size_t bytes,
                             void *unused) {
  struct packet packet = {0};
  enum message message;
  int objection = LATUNE_STOP;
  (void)unused;
  PACKET_VALUE(&packet, argument);
  packet_blob(&packet, (char **)&got, &bytes);
  packet_blob(&packet, (char **)&expected, &bytes);
  if (channel_send(CHANNEL_FILE, MESSAGE_COMPARE, &packet, -1) == LATUNE_OK &&
      channel_receive(CHANNEL_FILE, &message, &packet, NULL) == LATUNE_OK)
    PACKET_VALUE(&packet, objection);
  packet_free(&packet);
  return objection;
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
  if (session->device_status == LATUNE_OK)
    passes_precompile(session->device);
  else
    text_set(&session->device_error, error_message());
}

static latune_status read_candidates(struct session *session, struct packet *request) {
  struct candidate_heading heading;
  PACKET_VALUE(request, heading);
  if (heading.unloads)
    device_unload_trials(session->device, session->tester.checker.truth.launch.function),
        session->tester.launched_count = 0;
  for (size_t i = 0; i < heading.count; i++, session->candidate_count++) {
    session->candidates[i].binary = &session->binaries[i];
    candidate_pack(request, &session->candidates[i], &session->binaries[i]);
  }
  return packet_status(request);
}

static void end(struct session *session) {
  if (!session->is_open) return;
  tester_close(&session->tester, LATUNE_OK);
  timer_close(&session->timer);
  device_unload_trials(session->device, NULL);
  copies_free(&session->copies);
  image_free(&session->image);
  arguments_free(&session->arguments);
  free(session->name);
  *session = (struct session){.device = session->device,
                              .counter_names = session->counter_names,
                              .counters = session->counters};
}

/* Opening counters takes over 100 ms, so they stay until a session asks for other ones. Returns
 * whether this one asks for any. */
static bool read_counter_names(struct session *session, struct packet *request) {
  struct words names = {0};
  packet_words(request, &names);
  const bool has_any = names.count;
  if (has_any && !words_equal(&names, &session->counter_names)) {
    counters_close(&session->counters);
    words_free(&session->counter_names);
    session->counter_names = names;
  } else {
    words_free(&names);
  }
  return has_any;
}

static latune_status ensure_counters(struct session *session) {
  return session->counters.profiler
             ? LATUNE_OK
             : counters_open(session->device, &session->counter_names, &session->counters);
}

/* A variable that all candidates share, and write, is watched where it is. */
static latune_status move_to_variables(struct session *session) {
  const struct function *function;
  TRY(device_binary_function(session->device, &session->binaries[0], true, &function));
  for (size_t i = 0, next = 0; i < session->arguments.count; i++) {
    const struct argument *argument = &session->arguments.items[i];
    const struct symbol *symbol = argument->symbol ? &function->symbols[next++] : NULL;
    if (!symbol || !(argument->role & LATUNE_OUT) || argument->bytes > symbol->bytes) continue;
    TRY(device_copy_now(session->device, symbol->memory, session->copies.arguments[i].data,
                        argument->bytes));
    session->copies.arguments[i].data = symbol->memory;
  }
  return LATUNE_OK;
}

static latune_status bind(struct session *session, struct trial_terms terms) {
  const struct call call = {session->device, session->name, &session->arguments,
                            session->copies.arguments, .count = session->arguments.count};
  TRY(copies_make(session->device, &session->arguments, &session->image, NULL, &session->copies));
  if (terms.traits.shares_variables) TRY(move_to_variables(session));
  if (terms.comparer) terms.comparer = compare_in_parent;
  terms.traits.survives_faults = true;
  binding_make(call, terms, &session->copies, &session->image, &session->binding);
  return LATUNE_OK;
}

static latune_status begin(struct session *session, struct packet *request, int file,
                           struct session_facts *facts) {
  struct tester *tester = &session->tester;
  struct session_settings settings;
  struct trial_terms terms;
  if (session->device_status != LATUNE_OK)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "%s", session->device_error);
  session->is_open = true;
  PACKET_VALUE(request, settings);
  PACKET_VALUE(request, terms);
  packet_text(request, &session->name);
  const bool wants_counters = read_counter_names(session, request);
  arguments_pack(request, &session->arguments);
  TRY(read_candidates(session, request));
  TRY(image_map(&session->arguments, settings.image_is_on_device ? session->device : NULL, file,
                &session->image));
  if (settings.wants_bandwidth) TRY(copy_bandwidth(session->device, &facts->copy_gbytes_per_s));
  TRY(bind(session, terms));
  if (wants_counters && !settings.defers_counters) TRY(ensure_counters(session));
  TRY(timer_open(session->device, settings.cold, &session->timer));
  session->timer.sets_alarm = true;
  *tester = (struct tester){&session->binding.rig, &session->timer, &session->counters,
                            settings.host_snapshot,
                            .pacing = {.deadline_seconds = settings.deadline_seconds}};
  TRY(tester_open(tester, &session->candidates[0],
                  session->candidate_count > 1 ? &session->candidates[1] : NULL));
  facts->reference_us = tester->pacing.default_us;
  facts->has_counters = wants_counters && (session->counters.profiler || settings.defers_counters);
  return LATUNE_OK;
}

static void serve_trial(struct session *session, struct packet *request, struct packet *reply) {
  struct tester *tester = &session->tester;
  struct trial_request asked;
  double time_us = NAN;
  PACKET_VALUE(request, asked);
  tester->pacing = asked.pacing;
  asked.trial.detail = NULL; /* which is the parent's */
  latune_status status = read_candidates(session, request);
  if (status == LATUNE_OK)
    status = tester_measure(tester, asked.step, session->candidates, &asked.trial, &time_us);
  struct trial_reply made = {asked.trial,
                             time_us,
                             tester->loading_seconds,
                             tester->energy,
                             session->timer.overdue,
                             timer_is_ungated(&session->timer)};
  packet_outcome(reply, &status);
  PACKET_VALUE(reply, made);
  packet_text(reply, &asked.trial.detail);
  free(asked.trial.detail);
}

static void serve_count(struct session *session, struct packet *request, struct packet *reply) {
  double *values = NULL;
  latune_status status = read_candidates(session, request);
  size_t bytes = session->candidate_count * session->counter_names.count * sizeof *values;
  if (status == LATUNE_OK) status = ensure_counters(session);
  if (status == LATUNE_OK && !session->counters.profiler) status = LATUNE_ERROR_UNAVAILABLE;
  if (status == LATUNE_OK) status = NEW(values, bytes / sizeof *values);
  if (status == LATUNE_OK)
    status = tester_count(&session->tester, session->candidates, session->candidate_count, values);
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
  if (message == MESSAGE_TRIAL) {
    serve_trial(session, request, &reply);
  } else if (message == MESSAGE_COUNT) {
    serve_count(session, request, &reply);
  } else {
    end(session);
    if (message == MESSAGE_BEGIN) status = begin(session, request, file, &facts);
    facts.refusal = tester_refusal(&session->tester);
    packet_outcome(&reply, &status);
    PACKET_VALUE(&reply, facts);
  }
  while (session->candidate_count) binary_free(&session->binaries[--session->candidate_count]);
  fflush(stdout); /* what a candidate printed */
  return channel_send(CHANNEL_FILE, MESSAGE_REPLY, &reply, -1);
}
