#include "tuner/compile/pool.h"

#include "core/base/resources.h"
#include "tuner/compile/binary_cache.h"

#include <poll.h>
#include <signal.h>

enum { MOST_WORKERS = 256, KEPT_CODE_BYTES = 256 << 20 };

/* What a compiler usually needs, which bounds their number. */
static const size_t USUAL_BYTES = (size_t)1 << 30;

size_t pool_jobs(struct pool *pool) {
  if (!pool->jobs) pool->jobs = MAX(1, MIN(granted_cores(), granted_memory_bytes() / USUAL_BYTES));
  return pool->jobs = MIN(pool->jobs, MOST_WORKERS);
}

/* Few compilers are large at the same time, so each may take more than its share. */
static size_t memory_limit(struct pool *pool) {
  const size_t granted = granted_memory_bytes();
  return MIN(granted / 4 * 3, MAX(granted / pool_jobs(pool) / 2, 4 * USUAL_BYTES));
}

static void warn_about_cache(struct pool *pool, const char *problem) {
  if (!pool->warned)
    log_line(&pool->device->logger, LATUNE_LOG_WARNING,
             "kernel cache: %s; compiling instead (XDG_CACHE_HOME moves the cache)", problem);
  pool->warned = true;
}

/* The oldest code goes first. It comes back from the cache if it is wanted again. */
static void finish(struct pool *pool, struct pool_entry *entry) {
  packet_free(&entry->recipe);
  entry->state = ENTRY_DONE;
  pool->code_bytes += entry->binary.bytes;
  for (size_t i = 0; pool->code_bytes > KEPT_CODE_BYTES && i < pool->entry_count; i++) {
    struct pool_entry *old = pool->entries[pool->oldest_kept++ % pool->entry_count];
    if (old == entry || old->state != ENTRY_DONE || !old->binary.bytes) continue;
    pool->code_bytes -= old->binary.bytes;
    binary_free(&old->binary);
    old->state = ENTRY_DROPPED;
  }
}

static latune_status enqueue(struct pool *pool, struct pool_entry *entry) {
  TRY(GROW(pool->queue, pool->queue_count));
  pool->queue[pool->queue_count++] = entry;
  entry->state = ENTRY_WAITING;
  return LATUNE_OK;
}

/* Only NVRTC's entries can be found without running anything. */
static bool find_cached(struct pool *pool, struct recipe *recipe, struct binary *binary) {
  char name[ENTRY_NAME_BYTES];
  bool found = false;
  if (recipe->language == LANGUAGE_CUDA && !recipe->by_nvcc &&
      (entry_name(recipe, HASH_START, name) || entry_read(name, recipe, binary, &found)))
    warn_about_cache(pool, error_message());
  return found;
}

static latune_status find_entry(struct pool *pool, uint64_t key, struct pool_entry **entry) {
  for (size_t i = pool->entry_count; i-- > 0;)
    if ((*entry = pool->entries[i])->key == key) return LATUNE_OK;
  TRY(GROW(pool->entries, pool->entry_count));
  TRY(NEW(*entry, 1));
  **entry = (struct pool_entry){.key = key, .state = ENTRY_DROPPED};
  pool->entries[pool->entry_count++] = *entry;
  return LATUNE_OK;
}

latune_status pool_request(struct pool *pool, struct recipe *recipe, struct pool_entry **entry) {
  latune_status status;
  struct packet packet = {0};
  recipe_pack(&packet, recipe);
  CHECK(packet_status(&packet));
  CHECK(find_entry(pool, hash_bytes(HASH_START, packet.data, packet.bytes), entry));
  if ((*entry)->state != ENTRY_DROPPED) goto done;
  if (find_cached(pool, recipe, &(*entry)->binary)) {
    finish(pool, *entry);
    goto done;
  }
  CHECK(enqueue(pool, *entry));
  (*entry)->recipe = packet;
  return LATUNE_OK;
done:
  packet_free(&packet);
  return status;
}

static latune_status dispatch(struct pool *pool, struct pool_slot *slot, struct pool_entry *entry) {
  struct packet request = {0};
  size_t limit_bytes = memory_limit(pool);
  bool fresh;
  TRY(worker_ensure(&slot->worker, &fresh));
  PACKET_VALUE(&request, limit_bytes);
  packet_bytes(&request, entry->recipe.data, entry->recipe.bytes);
  const latune_status status = channel_send(slot->worker.channel, MESSAGE_COMPILE, &request, -1);
  if (status != LATUNE_ERROR_DEVICE) TRY(status); /* a worker's end shows when it is collected */
  *slot = (struct pool_slot){slot->worker, entry, .time = working_time_start()};
  entry->state = ENTRY_RUNNING;
  pool->running++;
  return LATUNE_OK;
}

static latune_status start_waiting(struct pool *pool) {
  for (size_t i = 0; pool->queue_start < pool->queue_count && i < pool_jobs(pool); i++) {
    if (i == pool->slot_count) {
      TRY(GROW(pool->slots, pool->slot_count));
      pool->slot_count++;
    }
    if (pool->slots[i].entry) continue;
    TRY(dispatch(pool, &pool->slots[i], pool->queue[pool->queue_start]));
    pool->queue_start++;
  }
  return LATUNE_OK;
}

static latune_status read_reply(struct pool *pool, struct pool_slot *slot) {
  latune_status status;
  struct packet reply;
  enum message message;
  char *cache_problem = NULL;
  bool compiled;
  CHECK(channel_receive(slot->worker.channel, &message, &reply, NULL));
  PACKET_VALUE(&reply, compiled);
  packet_text(&reply, &cache_problem);
  binary_pack(&reply, &slot->entry->binary);
  CHECK(packet_status(&reply));
  pool->device->compile_count += compiled;
  if (compiled && slot->entry->binary.compile_seconds > slot->paused_seconds)
    slot->entry->binary.compile_seconds -= slot->paused_seconds;
  if (cache_problem) warn_about_cache(pool, cache_problem);
  slot->worker.idle_since = clock_seconds();
done:
  free(cache_problem);
  packet_free(&reply);
  return status;
}

/* A compiler that crashed, ran out of memory or is `overdue` costs only its entry. */
static latune_status collect(struct pool *pool, struct pool_slot *slot, bool overdue) {
  struct binary *binary = &slot->entry->binary;
  latune_status status = overdue ? LATUNE_ERROR_DEVICE : read_reply(pool, slot);
  if (status != LATUNE_OK) {
    binary_free(binary);
    worker_explain_end(&slot->worker, "the compiler");
    if (overdue)
      error_format("the compiler was still running at its deadline of %.3g s",
                   pool->deadline_seconds);
    binary->status = LATUNE_ERROR_COMPILE;
    status =
        status == LATUNE_ERROR_DEVICE ? text_set(&binary->log, error_message()) : FAIL_MEMORY();
  }
  finish(pool, slot->entry);
  if (status != LATUNE_OK) slot->entry->state = ENTRY_DROPPED;
  slot->entry = NULL;
  pool->running--;
  return status;
}

void pool_pause(struct pool *pool) {
  if (pool->paused_at > 0 || !pool->running) return;
  pool->paused_at = clock_seconds();
  for (struct pool_slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++)
    if (slot->entry) worker_signal(&slot->worker, SIGSTOP);
}

static void resume(struct pool *pool) {
  for (size_t i = 0; pool->paused_at > 0 && i < pool->slot_count; i++) {
    struct pool_slot *slot = &pool->slots[i];
    if (!slot->entry) continue;
    worker_signal(&slot->worker, SIGCONT);
    slot->paused_seconds += clock_seconds() - pool->paused_at;
    stopwatch_skip(&slot->time);
  }
  pool->paused_at = 0;
}

/* A process that was being forked during a pause can get its SIGSTOP and miss its SIGCONT. The time
 * of a stopped compiler does not count, so no deadline would end that wait. */
static void wake_stragglers(struct pool *pool) {
  for (size_t i = 0; i < pool->slot_count; i++)
    if (pool->slots[i].entry && pool->slots[i].paused_seconds > 0)
      worker_signal(&pool->slots[i].worker, SIGCONT);
}

latune_status pool_advance(struct pool *pool, int milliseconds, int file, bool *readable) {
  struct pollfd files[MOST_WORKERS + 1];
  *readable = false;
  resume(pool);
  TRY(start_waiting(pool));
  const size_t count = pool->slot_count;
  for (size_t i = 0; i < count; i++)
    files[i] =
        (struct pollfd){pool->slots[i].entry ? pool->slots[i].worker.channel : -1, POLLIN, 0};
  files[count] = (struct pollfd){file, POLLIN, 0};
  const int ready = poll(files, count + 1, milliseconds);
  if (ready < 0) return LATUNE_OK; /* a signal came first */
  if (!ready) wake_stragglers(pool);
  *readable = files[count].revents;
  for (size_t i = 0; i < count; i++) {
    struct pool_slot *slot = &pool->slots[i];
    if (slot->entry && (files[i].revents ||
                        (pool->deadline_seconds > 0 &&
                         working_time_read(&slot->time, &slot->worker) > pool->deadline_seconds)))
      TRY(collect(pool, slot, !files[i].revents));
  }
  return start_waiting(pool);
}

latune_status pool_wait_a_little(struct pool *pool, struct progress progress) {
  bool unused;
  TRY(progress_poll(progress));
  return pool_advance(pool, READING_MILLISECONDS, -1, &unused);
}

latune_status pool_wait(struct pool *pool, struct pool_entry *entry, struct progress progress) {
  for (size_t i = pool->queue_start; entry->state == ENTRY_WAITING && i < pool->queue_count; i++)
    if (pool->queue[i] == entry) { /* it goes first */
      struct pool_entry **first = &pool->queue[pool->queue_start];
      memmove(first + 1, first, (i - pool->queue_start) * sizeof *first);
      *first = entry;
      break;
    }
  while (entry->state < ENTRY_DONE) TRY(pool_wait_a_little(pool, progress));
  return LATUNE_OK;
}

void pool_abandon(struct pool *pool) {
  resume(pool);
  for (size_t i = 0; i < pool->slot_count; i++) {
    if (pool->slots[i].entry) worker_stop(&pool->slots[i].worker);
    pool->slots[i].entry = NULL;
  }
  for (size_t i = 0; i < pool->entry_count; i++) {
    if (pool->entries[i]->state >= ENTRY_DONE) continue;
    packet_free(&pool->entries[i]->recipe);
    pool->entries[i]->state = ENTRY_DROPPED;
  }
  pool->running = pool->queue_count = pool->queue_start = 0;
}

void pool_rest(struct pool *pool) {
  pool_abandon(pool);
  for (size_t i = 0; i < pool->slot_count; i++) worker_stop(&pool->slots[i].worker);
  free(pool->slots);
  free(pool->queue);
  pool->slots = NULL, pool->queue = NULL, pool->slot_count = 0;
}

void pool_free(struct pool *pool) {
  pool_rest(pool);
  while (pool->entry_count) {
    binary_free(&pool->entries[--pool->entry_count]->binary);
    free(pool->entries[pool->entry_count]);
  }
  free(pool->entries);
}
