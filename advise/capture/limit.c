#include "advise/capture/limit.h"

#include "core/base/resources.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/* Captures get half of the free space, and where that is memory a quarter of the machine's at most.
 * A file system that gives no size, as ramfs does, is taken to lie in memory. */
size_t usual_limit_bytes(const char *directory) {
  const size_t in_memory = granted_memory_bytes() / 4;
  struct statfs disk;
  if (statfs(directory, &disk) != 0 || !disk.f_blocks) return in_memory;
  const size_t half = disk.f_bavail / 2 * (size_t)disk.f_frsize;
  return disk.f_type == TMPFS_MAGIC ? MIN(half, in_memory) : half;
}
