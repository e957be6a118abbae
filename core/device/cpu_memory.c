#include "core/device/cpu_memory.h"

#include "core/base/mappings.h"
#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/* A buffer this close above the present frame is on the stack, with our own frames below it. */
enum { STACK_BYTES = 1 << 20 };

size_t cpu_free_bytes(struct device *device) { return device->model.memory_bytes; }

latune_status cpu_allocate(struct device *device, size_t bytes, void **memory) {
  *memory = bytes <= cpu_free_bytes(device) ? aligned_alloc(64, divide_up(bytes, 64) * 64) : NULL;
  return ALLOCATED(*memory);
}

void cpu_release(struct device *device, void *memory) {
  (void)device;
  free(memory);
}

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

/* Addresses are few under `ulimit -v`, so the fence is shorter than a GPU's. */
static size_t fence_bytes(size_t bytes) { return MAX(bytes, (size_t)16 << 20); }

latune_status cpu_allocate_fenced(struct device *device, size_t *bytes, void **memory) {
  *bytes = divide_up(*bytes, page_bytes()) * page_bytes();
  const size_t fence = fence_bytes(*bytes);
  char *all = mmap(NULL, *bytes + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *memory = NULL;
  TRY(ALLOCATED(all != MAP_FAILED));
  if (mprotect(all + fence, *bytes, PROT_READ | PROT_WRITE) == 0)
    *memory = all + fence;
  else
    cpu_release_fenced(device, all + fence, *bytes);
  return ALLOCATED(*memory);
}

void cpu_release_fenced(struct device *device, void *memory, size_t bytes) {
  (void)device;
  munmap((char *)memory - fence_bytes(bytes), bytes + 2 * fence_bytes(bytes));
}

/* Through the kernel, an address that is not mapped is an error and no crash. */
latune_status cpu_peek(struct device *device, const void *memory, void *mapped, size_t bytes) {
  const struct iovec ours = {mapped, bytes}, theirs = {(void *)memory, bytes};
  (void)device;
  if (process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0) == (ssize_t)bytes) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "cannot reach the memory at %p: %s", memory,
              strerror(errno));
}

struct allocation cpu_find_allocation(struct device *device, const void *address) {
  struct mapping mapping;
  char byte;
  const bool exists = cpu_peek(device, address, &byte, 1) == LATUNE_OK;
  return (struct allocation){exists, .is_constant = exists && mapping_find(address, &mapping) &&
                                                    !mapping.is_writable};
}

latune_status cpu_check_memory(struct device *device, const void *memory, size_t bytes) {
  (void)device, (void)memory, (void)bytes;
  return LATUNE_OK;
}

size_t cpu_reach(struct device *device, const char *edge, bool upwards, size_t most) {
  size_t reach = 0;
  if (!upwards && (uintptr_t)edge - (uintptr_t)__builtin_frame_address(0) < STACK_BYTES) return 0;
  while (reach < most) {
    const char *next = upwards ? edge + reach : edge - reach - 1;
    const size_t within = (uintptr_t)next % page_bytes();
    if (cpu_peek(device, next, &(char){0}, 1) != LATUNE_OK) break;
    reach += upwards ? page_bytes() - within : within + 1;
  }
  return MIN(reach, most);
}

latune_status cpu_copy(struct device *device, void *to, const void *from, size_t bytes) {
  const size_t chunk = 1 << 20;
#pragma omp parallel for num_threads(device->model.processors) if (bytes > chunk)
  for (size_t at = 0; at < bytes; at += chunk)
    memcpy((char *)to + at, (const char *)from + at, MIN(chunk, bytes - at));
  return LATUNE_OK;
}

latune_status cpu_fill(struct device *device, void *memory, unsigned char byte, size_t bytes) {
  (void)device;
  memset(memory, byte, bytes);
  return LATUNE_OK;
}
