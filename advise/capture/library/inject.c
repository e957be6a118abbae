/* The library that the driver loads into a program for `latune advise`. It only watches and copies:
 * it writes none of the program's memory, and prints nothing. */
#include "advise/capture/library/launch.h"
#include "advise/capture/library/modules.h"
#include "advise/capture/library/tally.h"
#include "advise/capture/library/timing.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_cu##name

/* Every launch passes this lock, so that other threads' launches wait for a capture. */
static pthread_mutex_t capturing = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_capturing; /* its own calls to the driver come back as callbacks */

/* Waiting for the GPU would spoil a graph that is being recorded. */
static size_t recording_graphs;

static pid_t watched_process;

static CUresult answer_of(const CUpti_CallbackData *call) {
  return *(const CUresult *)call->functionReturnValue;
}

static void on_launch(CUpti_CallbackId id, const CUpti_CallbackData *call) {
  if (call->callbackSite == CUPTI_API_ENTER) {
    const struct request request = request_read(id, call->functionParams);
    *call->correlationData = false;
    if (is_capturing || !request.function || !call->symbolName) return;
    pthread_mutex_lock(&capturing);
    is_capturing = true;
    *call->correlationData =
        !recording_graphs && launch_begin(&request, call->symbolName, call->context);
    if (*call->correlationData) return;
  } else if (*call->correlationData) {
    launch_end(answer_of(call));
  } else {
    return;
  }
  is_capturing = false;
  pthread_mutex_unlock(&capturing);
}

static void on_graph_begin(CUpti_CallbackId id, const CUpti_CallbackData *call) {
  (void)id;
  pthread_mutex_lock(&capturing);
  if (call->callbackSite == CUPTI_API_ENTER)
    recording_graphs++;
  else if (answer_of(call) != CUDA_SUCCESS)
    recording_graphs--;
  pthread_mutex_unlock(&capturing);
}

static void on_graph_end(CUpti_CallbackId id, const CUpti_CallbackData *call) {
  (void)id;
  if (call->callbackSite == CUPTI_API_ENTER || answer_of(call) == CUDA_ERROR_ILLEGAL_STATE) return;
  pthread_mutex_lock(&capturing);
  recording_graphs -= recording_graphs > 0;
  pthread_mutex_unlock(&capturing);
}

/* The first argument of each of these is where the new handle goes, and the second is the
 * code or its path. */
static void on_load(CUpti_CallbackId id, const CUpti_CallbackData *call) {
  (void)id;
  if (call->callbackSite == CUPTI_API_ENTER)
    modules_begin_load();
  else if (answer_of(call) == CUDA_SUCCESS)
    modules_end_load(**(CUmodule *const *)call->functionParams,
                     ((const void *const *)call->functionParams)[1]);
}

static void on_texture(CUpti_CallbackId id, const CUpti_CallbackData *call) {
  (void)id;
  if (call->callbackSite == CUPTI_API_ENTER || answer_of(call) != CUDA_SUCCESS) return;
  pthread_mutex_lock(&capturing);
  launch_note_texture(**(CUtexObject *const *)call->functionParams);
  pthread_mutex_unlock(&capturing);
}

static const struct {
  CUpti_CallbackId id;
  void (*handle)(CUpti_CallbackId id, const CUpti_CallbackData *call);
} other_calls[] = {{CALL(StreamBeginCapture_v2), on_graph_begin},
                   {CALL(StreamBeginCapture_v2_ptsz), on_graph_begin},
                   {CALL(StreamBeginCaptureToGraph), on_graph_begin},
                   {CALL(StreamBeginCaptureToGraph_ptsz), on_graph_begin},
                   {CALL(StreamEndCapture), on_graph_end},
                   {CALL(StreamEndCapture_ptsz), on_graph_end},
                   {CALL(ModuleLoad), on_load},
                   {CALL(ModuleLoadData), on_load},
                   {CALL(ModuleLoadDataEx), on_load},
                   {CALL(ModuleLoadFatBinary), on_load},
                   {CALL(TexObjectCreate), on_texture},
                   {CALL(SurfObjectCreate), on_texture}};

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data) {
  const int programs_errno = errno;
  size_t row = 0;
  (void)unused;
  while (row < COUNT_OF(other_calls) && other_calls[row].id != id) row++;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    (id == CUPTI_CBID_RESOURCE_MODULE_LOADED ? modules_add : modules_remove)(
        ((const CUpti_ResourceData *)data)->resourceDescriptor);
  else if (row == COUNT_OF(other_calls))
    on_launch(id, data);
  else if (!is_capturing)
    other_calls[row].handle(id, data);
  errno = programs_errno;
}

static latune_status subscribe(void) {
  CUpti_SubscriberHandle subscriber;
  TRY(cupti_said(calls.cuptiSubscribe(&subscriber, on_callback, NULL)));
  TRY(cupti_said(calls.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                           CUPTI_CBID_RESOURCE_MODULE_LOADED)));
  TRY(cupti_said(calls.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                           CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)));
  for (size_t i = 0; i < COUNT_OF(other_calls); i++)
    TRY(cupti_said(
        calls.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, other_calls[i].id)));
  for (size_t i = 0; i < COUNT_OF(launch_calls); i++)
    TRY(cupti_said(
        calls.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launch_calls[i])));
  return LATUNE_OK;
}

/* A forked child inherits this, and nothing to flush. */
static void on_exit_of_process(void) {
  if (getpid() != watched_process) return;
  timing_end();
  store_note("{\"event\":\"end\"}\n");
}

static latune_status watch(void) {
  TRY(calls_load());
  TRY(tally_open());
  launch_start_clock();
  TRY(subscribe());
  TRY(timing_start());
  watched_process = getpid();
  store_note("{\"event\":\"start\"}\n");
  return atexit(on_exit_of_process) == 0 ? LATUNE_OK : FAIL_MEMORY();
}

/* The driver calls this as it starts. The program runs on whatever happens here. */
__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void) {
  if (store_open() && watch() != LATUNE_OK) store_note_error("failure", NULL);
  return 1;
}
