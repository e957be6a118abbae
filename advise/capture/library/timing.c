#include "advise/capture/library/timing.h"

#include "advise/capture/library/fingerprints.h"
#include "advise/capture/library/overlaps.h"
#include "advise/capture/library/threads.h"

enum { BUFFER_BYTES = 1 << 20, FLUSH_NANOSECONDS = 100000000 };

/* Later versions of the record only add to its end. */
typedef CUpti_ActivityKernel9 kernel_record;

static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static bool has_ended;

static int by_name_and_shape(const void *a, const void *b) {
  const struct timed_launch *first = a, *second = b;
  const int order = first->name == second->name ? 0 : strcmp(first->name, second->name);
  return order ? order : memcmp(&first->shape, &second->shape, sizeof first->shape);
}

/* Equal launches share a line. */
static void print_launches(FILE *file, struct timed_launch *launches, size_t count) {
  qsort(launches, count, sizeof *launches, by_name_and_shape);
  for (size_t first = 0, end = 0; first < count; first = end) {
    const struct timed_launch *launch = &launches[first];
    unsigned long long nanoseconds = 0, overlapped = 0;
    for (; end < count && by_name_and_shape(launch, &launches[end]) == 0; end++) {
      nanoseconds += launches[end].end - launches[end].start;
      overlapped += launches[end].overlapped_nanoseconds;
    }
    tally_add_time(launch->name, &launch->shape.extents, end - first, nanoseconds);
    fprintf(file, "{\"event\":\"time\",\"kernel\":\"%s\",\"launches\":%zu,\"nanoseconds\":%llu",
            launch->name, end - first, nanoseconds);
    fprintf(file, ",\"overlapped_nanoseconds\":%llu", overlapped);
    print_extents(file, "grid", launch->shape.extents.grid);
    print_extents(file, "block", launch->shape.extents.block);
    fprintf(file, ",\"shared_bytes\":%u,\"graph\":%s}\n", launch->shape.shared_bytes,
            launch->shape.in_graph ? "true" : "false");
  }
}

static struct timed_launch launch_of(const kernel_record *record) {
  return (struct timed_launch){
      record->name,
      {{{(unsigned)record->gridX, (unsigned)record->gridY, (unsigned)record->gridZ},
        {(unsigned)record->blockX, (unsigned)record->blockY, (unsigned)record->blockZ}},
       (unsigned)record->dynamicSharedMemory,
       record->graphId != 0},
      record->deviceId,
      record->start,
      record->end,
      0};
}

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
  *buffer = malloc(BUFFER_BYTES);
  *bytes = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0;
}

/* A kernel that had not finished has no times. */
static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                        size_t valid_bytes) {
  struct timed_launch *launches = NULL;
  struct text_builder builder;
  char *lines = NULL;
  size_t count = 0;
  (void)context, (void)stream, (void)bytes;
  for (CUpti_Activity *record = NULL;
       calls.cuptiActivityGetNextRecord(buffer, valid_bytes, &record) == CUPTI_SUCCESS;) {
    const kernel_record *kernel = (const kernel_record *)record;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->name && kernel->start &&
        kernel->end > kernel->start && strcmp(kernel->name, FINGERPRINT_KERNEL) != 0 &&
        GROW(launches, count) == LATUNE_OK)
      launches[count++] = launch_of(kernel);
  }
  if (count && builder_open(&builder) == LATUNE_OK) {
    find_overlaps(launches, count);
    print_launches(builder.file, launches, count);
    if (builder_finish(&builder, &lines) == LATUNE_OK) store_note("%s", lines);
  }
  free(lines);
  free(launches);
  free(buffer);
}

static void flush(bool is_last) {
  pthread_mutex_lock(&flushing);
  if (!has_ended) calls.cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  has_ended |= is_last;
  pthread_mutex_unlock(&flushing);
}

static void *flush_often(void *unused) {
  for (;;) {
    nanosleep(&(struct timespec){.tv_nsec = FLUSH_NANOSECONDS}, NULL);
    flush(false);
  }
  return unused;
}

latune_status timing_start(void) {
  TRY(cupti_said(calls.cuptiActivityRegisterCallbacks(give_buffer, take_buffer)));
  TRY(cupti_said(calls.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)));
  return thread_start(flush_often, NULL);
}

/* The caller is inside a call of the driver, so it waits only briefly for the other thread's flush.
 */
void timing_catch_up(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  if (pthread_mutex_timedlock(&flushing, &deadline) != 0) return;
  if (!has_ended) calls.cuptiActivityFlushAll(0);
  pthread_mutex_unlock(&flushing);
}

void timing_end(void) { flush(true); }
