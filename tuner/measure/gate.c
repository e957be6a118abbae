#include "tuner/measure/gate.h"

#include <pthread.h>

enum { TICK_NS = 4000000, SECOND_NS = 1000000000 };

struct gate {
  struct device *device;
  volatile uint32_t *opened; /* mapped: the stream waits until this reaches `closed`; the device's
                                gates share it */
  uint32_t closed;
  double deadline; /* a time of clock_seconds */
  bool forced, quitting;
  pthread_t watchdog;
  pthread_mutex_t lock;
  pthread_cond_t wake;
};

static void *watch(void *argument) {
  struct gate *gate = argument;
  pthread_mutex_lock(&gate->lock);
  while (!gate->quitting) {

    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + TICK_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + TICK_NS) % SECOND_NS;
    pthread_cond_timedwait(&gate->wake, &gate->lock, &deadline);
    if ((int32_t)(gate->closed - *gate->opened) > 0 && clock_seconds() > gate->deadline) {
      *gate->opened = gate->closed;
      gate->forced = true;
    }
  }
  pthread_mutex_unlock(&gate->lock);
  return NULL;
}

latune_status gate_create(struct device *device, struct gate **gate) {
  latune_status status;

  *gate = NULL;
  if (!device->backend->wait_for) return LATUNE_OK;
  CHECK(NEW(*gate, 1));
  CHECK(device_prepare_words(device));
  **gate = (struct gate){.device = device,
                         .opened = &device->words->gate,
                         .closed = device->words->gate,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&(*gate)->wake, &monotonic);
  pthread_condattr_destroy(&monotonic);

  if (pthread_create(&(*gate)->watchdog, NULL, watch, *gate) != 0)
    CHECK(FAIL(LATUNE_ERROR_MEMORY,
               "cannot start the timing watchdog's thread; raise the limit on processes"));
done:
  if (status != LATUNE_OK) {

    free(*gate);
    *gate = NULL;
  }
  return status;
}

void gate_destroy(struct gate *gate) {
  if (!gate) return;
  pthread_mutex_lock(&gate->lock);
  gate->quitting = true;
  pthread_cond_signal(&gate->wake);
  pthread_mutex_unlock(&gate->lock);
  pthread_join(gate->watchdog, NULL);

  free(gate);
}

void gate_abandon(struct gate *gate, const char *reason) {
  gate->device->ungated = true;
  log_line(&gate->device->logger, LATUNE_LOG_WARNING,
           "%s; timing goes on without the gate, so very short kernels will seem slower", reason);
}

void gate_close(struct gate *gate, double patience_seconds) {
  if (!gate || gate->device->ungated) return;
  pthread_mutex_lock(&gate->lock);
  const uint32_t ticket = gate->closed = *gate->opened + 1;
  gate->deadline = clock_seconds() + patience_seconds;
  pthread_mutex_unlock(&gate->lock);
  if (gate->device->backend->wait_for(gate->device, (void *)gate->opened, ticket) != LATUNE_OK)
    gate_abandon(gate, error_message());
}

bool gate_open(struct gate *gate) {
  if (!gate) return true;
  pthread_mutex_lock(&gate->lock);
  const bool forced = gate->forced;
  *gate->opened = gate->closed;
  gate->forced = false;
  pthread_mutex_unlock(&gate->lock);
  return !forced;
}
