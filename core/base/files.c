#include "core/base/files.h"

#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

latune_status file_error(const char *action, const char *path) {
  return FAIL(LATUNE_ERROR_FILE, "cannot %s %s: %s", action, path, strerror(errno));
}

latune_status user_path(const char *variable, const char *fallback, const char *name, char **path) {
  const char *base = getenv(variable), *home = getenv("HOME");
  if (base && *base == '/') return text_format(path, "%s/latune/%s", base, name);
  if (home && *home) return text_format(path, "%s/%s/latune/%s", home, fallback, name);
  return FAIL(LATUNE_ERROR_FILE, "neither %s nor HOME is set; set one of them", variable);
}

latune_status absolute_path(const char *path, char **whole) {
  *whole = NULL;
  if (*path == '/') return text_set(whole, path);
  char *directory = getcwd(NULL, 0);
  if (!directory) return file_error("find the working directory for", path);
  const latune_status status = text_format(whole, "%s/%s", directory, path);
  free(directory);
  return status;
}

bool file_is_absent(const char *path) {
  return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static latune_status make_parents_with(const char *path, mode_t mode) {
  latune_status status = LATUNE_OK;
  char *copy = strdup(path);
  TRY(ALLOCATED(copy));
  for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    if (mkdir(copy, mode) != 0 && errno != EEXIST) CHECK(file_error("create the directory", copy));
  }
done:
  free(copy);
  return status;
}

latune_status make_parents(const char *path) { return make_parents_with(path, 0777); }

latune_status make_private_parents(const char *path) { return make_parents_with(path, 0700); }

void file_inherit_access(const char *path, const struct stat *earlier) {
  mode_t mode = earlier->st_mode & (S_ISDIR(earlier->st_mode) ? 07777 : 0777);
  if (chown(path, (uid_t)-1, earlier->st_gid) != 0) mode = (mode & ~070U) | (mode & 7) << 3;
  chmod(path, mode);
}

latune_status file_read(const char *path, size_t limit_bytes, char **data, size_t *bytes) {
  latune_status status;
  *data = NULL;
  *bytes = 0;
  FILE *file = fopen(path, "rbe");
  if (!file) return file_error("read", path);
  for (size_t room = 1 << 16;; room = MIN(2 * room, limit_bytes + 1)) {
    char *larger = realloc(*data, room + 1);
    CHECK(ALLOCATED(larger));
    *data = larger;
    *bytes += fread(*data + *bytes, 1, room - *bytes, file);
    if (ferror(file)) CHECK(file_error("read", path));
    if (*bytes > limit_bytes)
      CHECK(FAIL(LATUNE_ERROR_FILE, "%s is larger than the limit of %zu MiB", path,
                 limit_bytes >> 20));
    if (*bytes < room) break;
  }
  (*data)[*bytes] = '\0';
done:
  fclose(file);
  if (status != LATUNE_OK) free(*data), *data = NULL;
  return status;
}

latune_status text_file_read(const char *path, size_t limit_bytes, char **text) {
  size_t bytes;
  TRY(file_read(path, limit_bytes, text, &bytes));
  if (strlen(*text) < bytes) {
    free(*text);
    *text = NULL;
    return FAIL(LATUNE_ERROR_FILE, "%s is not UTF-8 text; save it as that", path);
  }
  if (strncmp(*text, "\xef\xbb\xbf", 3) == 0) memmove(*text, *text + 3, bytes - 2);
  return LATUNE_OK;
}

latune_status file_hash(const char *path, uint64_t *hash) {
  char piece[1 << 14];
  FILE *file = fopen(path, "rbe");
  if (!file) return file_error("read", path);
  while (!feof(file) && !ferror(file))
    *hash = hash_bytes(*hash, piece, fread(piece, 1, sizeof piece, file));
  const latune_status status = ferror(file) ? file_error("read", path) : LATUNE_OK;
  fclose(file);
  return status;
}

char *next_line(char **rest) {
  char *line = *rest, *end = line + strcspn(line, "\r\n");
  *rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
  *end = '\0';
  return line;
}

/* A write that is cut short gives no cause, which the next one does. The cut part stays only if
 * another process has appended after it. */
static latune_status append(int file, const char *path, const char *data, size_t bytes) {
  size_t done = 0;
  for (ssize_t written; done < bytes && (written = write(file, data + done, bytes - done)) > 0;)
    done += (size_t)written;
  if (done == bytes) return LATUNE_OK;
  const latune_status status = file_error("write", path);
  const off_t end = lseek(file, 0, SEEK_CUR);
  if (done && end > 0 && end == lseek(file, 0, SEEK_END) && ftruncate(file, end - (off_t)done) != 0)
    error_format("%s; its last line is cut short", error_message());
  return status;
}

latune_status file_append(const char *path, const void *data, size_t bytes) {
  const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) return file_error("write", path);
  const latune_status status = append(file, path, data, bytes);
  return close(file) != 0 && status == LATUNE_OK ? file_error("write", path) : status;
}
