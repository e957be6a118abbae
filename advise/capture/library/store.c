#include "advise/capture/library/store.h"

#include "advise/capture/journal.h"
#include "core/base/files.h"
#include "core/base/temporaries.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static char *directory;
static size_t limit_bytes;
static atomic_size_t own_bytes, *used_bytes = &own_bytes;

static const char *path_of(const char *name, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/%s", directory, name);
  return path;
}

/* The count gets its place on the disk first, or a full disk would give the program a signal. If
 * that fails, this process counts alone. */
static void share_count(void) {
  char path[PATH_MAX];
  const int file = open(path_of("used", path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return;
  void *count = limit_bytes >= sizeof own_bytes && posix_fallocate(file, 0, sizeof own_bytes) == 0
                    ? mmap(NULL, sizeof own_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                    : MAP_FAILED;
  close(file);
  if (count != MAP_FAILED) used_bytes = count;
}

bool store_open(void) {
  const char *limit = getenv(LIMIT_VARIABLE);
  limit_bytes = limit ? strtoull(limit, NULL, 10) : 0;
  if (text_set(&directory, getenv(DIRECTORY_VARIABLE)) != LATUNE_OK || !directory) return false;
  share_count();
  return true;
}

size_t store_limit_bytes(void) { return limit_bytes; }

static size_t limit_of(enum stored_kind kind) {
  return limit_bytes - (kind == STORED_DATA ? limit_bytes / 16 : 0);
}

size_t store_free_bytes(void) {
  const size_t used = *used_bytes, limit = limit_of(STORED_DATA);
  return limit - MIN(used, limit);
}

void store_note(const char *format, ...) {
  char path[PATH_MAX], *lines;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&lines, format, arguments);
  va_end(arguments);
  if (length < 0) return;
  if (file_append(path_of(JOURNAL_FILE, path), lines, (size_t)length) == LATUNE_OK)
    *used_bytes += (size_t)length;
  free(lines);
}

void store_append(const char *name, const char *text) {
  char path[PATH_MAX];
  file_append(path_of(name, path), text, strlen(text));
}

/* Symbols are identifiers and reasons are plain sentences, so neither needs escapes. */
void store_note_error(const char *event, const char *kernel) {
  store_note("{\"event\":\"%s\",\"kernel\":\"%s\",\"reason\":\"%s\"}\n", event,
             kernel ? kernel : "", error_message());
}

void print_extents(FILE *file, const char *name, const unsigned extents[3]) {
  fprintf(file, ",\"%s\":[%u,%u,%u]", name, extents[0], extents[1], extents[2]);
}

static latune_status disk_failure(void) {
  return FAIL(LATUNE_ERROR_FILE, "it could not be saved (%s); set TMPDIR to a place with room",
              strerror(errno));
}

static latune_status take_room(enum stored_kind kind, size_t bytes) {
  size_t used = *used_bytes;
  do
    if (bytes && used + bytes > limit_of(kind))
      return FAIL(LATUNE_ERROR_MEMORY, "it did not fit in the limit for all captures");
  while (!atomic_compare_exchange_weak(used_bytes, &used, used + bytes));
  return LATUNE_OK;
}

static latune_status write_file(const char *name, const void *data, size_t bytes) {
  char path[PATH_MAX];
  const int file = open(path_of(name, path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return disk_failure();
  errno = ENOSPC; /* which is why a write is cut short */
  const latune_status status =
      write(file, data, bytes) == (ssize_t)bytes ? LATUNE_OK : disk_failure();
  return close(file) == 0 ? status : disk_failure();
}

latune_status store_add(enum stored_kind kind, const void *data, size_t bytes,
                        struct stored_file *file) {
  *file = (struct stored_file){0};
  TRY(take_room(kind, bytes));
  file->bytes = bytes;
  latune_status status = random_name(file->name);
  if (status == LATUNE_OK) status = write_file(file->name, data, bytes);
  if (status != LATUNE_OK) store_delete(file);
  return status;
}

void store_delete(struct stored_file *file) {
  char path[PATH_MAX];
  if (*file->name) unlink(path_of(file->name, path));
  *used_bytes -= file->bytes;
  *file = (struct stored_file){0};
}

latune_status store_read(const struct stored_file *file, void *data) {
  char path[PATH_MAX];
  const int descriptor = open(path_of(file->name, path), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return disk_failure();
  errno = EIO;
  const latune_status status =
      read(descriptor, data, file->bytes) == (ssize_t)file->bytes ? LATUNE_OK : disk_failure();
  close(descriptor);
  return status;
}

const char *store_map(const struct stored_file *file) {
  char path[PATH_MAX];
  const int descriptor = open(path_of(file->name, path), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  const char *memory = mmap(NULL, file->bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  return memory == MAP_FAILED ? NULL : memory;
}
