#include "core/base/resources.h"

#include "core/base/basics.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

/* The number that a file starts with, over its second if it has one. Infinity if it has none or is
 * not positive, which is how a control group says that there is no limit. */
static double read_limit(const char *directory, const char *name) {
  char path[PATH_MAX + 32], line[64] = "", *end;
  snprintf(path, sizeof path, "%s/%s", directory, name);
  FILE *file = fopen(path, "re");
  if (file && !fgets(line, sizeof line, file)) *line = '\0';
  if (file) fclose(file);
  const double first = strtod(line, &end), second = strtod(end, NULL);
  return first > 0 ? first / (second > 0 ? second : 1) : INFINITY;
}

static double cores_of(const char *directory) {
  return fmin(read_limit(directory, "cpu.max"), read_limit(directory, "cpu.cfs_quota_us") /
                                                    read_limit(directory, "cpu.cfs_period_us"));
}

static double memory_of(const char *directory) {
  return fmin(read_limit(directory, "memory.max"), read_limit(directory, "memory.limit_in_bytes"));
}

/* The least limit of this process's groups and of those above them. A line of the list is
 * "ID:CONTROLLERS:PATH", with no controllers in version 2. */
static double group_limit(double (*limit_of)(const char *directory)) {
  static const char root[] = "/sys/fs/cgroup";
  char line[1024], directory[PATH_MAX];
  double least = INFINITY;
  FILE *list = fopen("/proc/self/cgroup", "re");
  while (list && fgets(line, sizeof line, list)) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
    if (!path) continue;
    snprintf(directory, sizeof directory, "%s/%s%s", root, controllers, path);
    for (; strlen(directory) > strlen(root); *strrchr(directory, '/') = '\0')
      least = fmin(least, limit_of(directory));
  }
  if (list) fclose(list);
  return least;
}

static double variable_limit(const char *name) {
  const char *text = getenv(name);
  return text && strtod(text, NULL) > 0 ? strtod(text, NULL) : INFINITY;
}

size_t granted_cores(void) {
  cpu_set_t allowed[16]; /* enough for 16,384 */
  const double cores = sched_getaffinity(0, sizeof allowed, allowed) == 0
                           ? CPU_COUNT_S(sizeof allowed, allowed)
                           : (double)sysconf(_SC_NPROCESSORS_ONLN);
  return (size_t)fmax(
      1, ceil(fmin(fmin(cores, group_limit(cores_of)), variable_limit("SLURM_CPUS_PER_TASK"))));
}

size_t granted_memory_bytes(void) {
  const double machine = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  return (size_t)fmin(fmin(machine, group_limit(memory_of)),
                      variable_limit("SLURM_MEM_PER_NODE") * (1 << 20));
}
