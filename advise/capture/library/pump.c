#include "advise/capture/library/pump.h"

#include "advise/capture/library/threads.h"
#include "core/base/resources.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* Waking a helper takes longer than a small piece does. */
enum { MOST_HELPERS = 12, LEAST_SHARED_BYTES = 64 << 10 };

/* Each has the buffer with its own index. */
static struct helper {
  sem_t work;
  struct holding *holding;
  size_t index, bytes;
  struct fingerprint fingerprint;
  latune_status status;
  bool has_fingerprint;
  atomic_bool is_busy;
  char message[ERROR_MESSAGE_BYTES];
} helpers[MOST_HELPERS];

static size_t helper_count;
static char *buffers;
static sem_t idle;

static void await(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0) {
  }
}

void pump_give_back(char *buffer) {
  helpers[(buffer - buffers) / PIECE_BYTES].is_busy = false;
  sem_post(&idle);
}

static void work(struct helper *helper) {
  char *buffer = buffers + (helper - helpers) * PIECE_BYTES;
  const latune_status status = holding_put(helper->holding, helper->index, buffer, helper->bytes,
                                           helper->has_fingerprint ? &helper->fingerprint : NULL);
  if (status != LATUNE_OK) {
    helper->status = status;
    snprintf(helper->message, sizeof helper->message, "%s", error_message());
  }
  pump_give_back(buffer);
}

static void *help(void *context) {
  struct helper *helper = context;
  for (;;) await(&helper->work), work(helper);
  return NULL;
}

/* With a second buffer, even one core works while the GPU copies. */
static latune_status start_helpers(void) {
  const size_t cores = granted_cores(), wanted = MIN(cores + 1, MOST_HELPERS);
  char *memory =
      mmap(NULL, wanted * PIECE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  TRY(ALLOCATED(memory != MAP_FAILED));
  buffers = memory;
  for (; helper_count < wanted; helper_count++)
    if (sem_init(&helpers[helper_count].work, 0, 0) != 0 ||
        thread_start(help, &helpers[helper_count]) != LATUNE_OK)
      break;
  sem_init(&idle, 0, (unsigned)helper_count);
  return LATUNE_OK;
}

latune_status pump_open(void **memory, size_t *bytes) {
  if (!buffers) TRY(start_helpers());
  *memory = buffers, *bytes = helper_count * PIECE_BYTES;
  return helper_count ? LATUNE_OK
                      : FAIL(LATUNE_ERROR_UNAVAILABLE, "no thread could be started to capture it");
}

bool pump_holds(uintptr_t address) {
  return address - (uintptr_t)buffers < helper_count * PIECE_BYTES;
}

char *pump_take(void) {
  size_t index = 0;
  await(&idle);
  while (helpers[index].is_busy) index++;
  helpers[index].is_busy = true;
  return buffers + index * PIECE_BYTES;
}

void pump_put(char *buffer, struct holding *holding, size_t index, size_t bytes,
              const struct fingerprint *fingerprint) {
  struct helper *helper = &helpers[(buffer - buffers) / PIECE_BYTES];
  helper->holding = holding, helper->index = index, helper->bytes = bytes;
  helper->has_fingerprint = fingerprint;
  if (fingerprint) helper->fingerprint = *fingerprint;
  if (bytes < LEAST_SHARED_BYTES)
    work(helper);
  else
    sem_post(&helper->work);
}

latune_status pump_drain(void) {
  latune_status status = LATUNE_OK;
  for (size_t i = 0; i < helper_count; i++) await(&idle);
  for (struct helper *helper = helpers; helper < helpers + helper_count; helper++) {
    if (helper->status != LATUNE_OK) status = FAIL(helper->status, "%s", helper->message);
    helper->status = LATUNE_OK;
    sem_post(&idle);
  }
  return status;
}
