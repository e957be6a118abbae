#include "advise/capture/library/store.h"

#include "advise/capture/journal.h"
#include "core/base/files.h"
#include "core/base/temporaries.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char *directory;
static size_t limit_bytes;

bool store_open(void) {
  const char *limit = getenv(LIMIT_VARIABLE);
  limit_bytes = limit ? strtoull(limit, NULL, 10) : 0;
  return text_set(&directory, getenv(DIRECTORY_VARIABLE)) == LATUNE_OK && directory;
}

size_t store_limit_bytes(void) { return limit_bytes; }

static const char *path_of(const char *name, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/%s", directory, name);
  return path;
}

void store_note(const char *format, ...) {
  char path[PATH_MAX], *lines;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&lines, format, arguments);
  va_end(arguments);
  if (length < 0) return;
  file_append(path_of(JOURNAL_FILE, path), lines, (size_t)length);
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

latune_status store_create(struct stored_file *file) {
  char path[PATH_MAX];
  TRY(random_name(file->name));
  file->descriptor = open(path_of(file->name, path), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file->descriptor >= 0) return LATUNE_OK;
  *file->name = '\0';
  return disk_failure();
}

void store_close(struct stored_file *file) {
  if (*file->name && file->descriptor >= 0) close(file->descriptor);
  file->descriptor = -1;
}

void store_delete(struct stored_file *file) {
  char path[PATH_MAX];
  store_close(file);
  if (*file->name) unlink(path_of(file->name, path));
  *file->name = '\0';
}

size_t store_file_bytes(const struct stored_file *file) {
  char path[PATH_MAX];
  struct stat facts;
  return *file->name && stat(path_of(file->name, path), &facts) == 0 ? (size_t)facts.st_size : 0;
}

size_t store_used_bytes(void) {
  size_t bytes = 0;
  struct stat facts;
  DIR *listing = opendir(directory);
  for (const struct dirent *entry; listing && (entry = readdir(listing));)
    if (fstatat(dirfd(listing), entry->d_name, &facts, 0) == 0 && S_ISREG(facts.st_mode))
      bytes += (size_t)facts.st_size;
  if (listing) closedir(listing);
  return bytes;
}

/* The file grows before the others are counted, so two processes cannot take the same room. Until
 * it is written it takes none. */
latune_status store_reserve(const struct stored_file *file, size_t bytes) {
  if (bytes <= limit_bytes && ftruncate(file->descriptor, (off_t)bytes) != 0) return disk_failure();
  if (bytes <= limit_bytes && store_used_bytes() <= limit_bytes) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_MEMORY,
              "its %zu MiB did not fit in the limit of %zu MiB for all captures; raise --limit, or "
              "choose it alone with --kernel",
              divide_up(bytes, 1 << 20), limit_bytes >> 20);
}

latune_status store_write(const struct stored_file *file, size_t at, const void *data,
                          size_t bytes) {
  errno = ENOSPC; /* which is why a write is cut short */
  return pwrite(file->descriptor, data, bytes, (off_t)at) == (ssize_t)bytes ? LATUNE_OK
                                                                            : disk_failure();
}

latune_status store_read(const struct stored_file *file, size_t at, void *data, size_t bytes) {
  errno = EIO;
  return pread(file->descriptor, data, bytes, (off_t)at) == (ssize_t)bytes ? LATUNE_OK
                                                                           : disk_failure();
}

const char *store_map(const struct stored_file *file, size_t bytes) {
  char path[PATH_MAX];
  const int descriptor = open(path_of(file->name, path), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  const char *memory = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  return memory == MAP_FAILED ? NULL : memory;
}
