/* Reading a file that may be gzipped, up to a limit, and passing it to its format. */
#include "formats/formats.h"

#include <errno.h>
#include <sys/stat.h>
#include <zlib.h>

/* The last takes whatever is left, and says why it is not JSON. */
static const struct file_format {
  bool (*recognise)(const char *text, size_t bytes);
  text_importer *import;
} formats[] = {{is_tunecache, import_tunecache}, {NULL, import_json}};

static latune_status too_large(void) {
  return FAIL(LATUNE_ERROR_FILE, "unpacked, it is larger than the limit of %d MiB; split it",
              MAX_IMPORT_BYTES >> 20);
}

static latune_status read_all(gzFile file, char **text, size_t *bytes) {
  for (size_t room = 1 << 20;; room = MIN(2 * room, (size_t)MAX_IMPORT_BYTES + 1)) {
    char *larger = realloc(*text, room);
    TRY(ALLOCATED(larger));
    *text = larger;
    const int count = gzread(file, *text + *bytes, (unsigned)(room - *bytes));
    int code;
    gzerror(file, &code);
    if (code != Z_OK)
      return FAIL(LATUNE_ERROR_FILE, "%s",
                  code == Z_ERRNO       ? strerror(errno)
                  : code == Z_BUF_ERROR ? "the gzip data is truncated"
                                        : "the gzip data is damaged");
    *bytes += (size_t)count;
    if (*bytes > MAX_IMPORT_BYTES) return too_large();
    if (*bytes < room) return LATUNE_OK;
  }
}

latune_status import_text(const char *text, size_t bytes, const struct import_labels *labels,
                          const struct logger *logger, struct run_list *runs) {
  if (bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) text += 3, bytes -= 3;
  const struct file_format *format = formats;
  while (format->recognise && !format->recognise(text, bytes)) format++;
  return format->import(text, bytes, labels, logger, runs);
}

latune_status import_file(const char *path, const struct import_labels *labels,
                          const struct logger *logger, struct run_list *runs) {
  latune_status status;
  struct stat facts;
  char *text = NULL;
  size_t bytes = 0;
  gzFile file = gzopen(path, "rbe");

  if (!file) CHECK(FAIL(LATUNE_ERROR_FILE, "%s", strerror(errno)));
  if (stat(path, &facts) == 0 && facts.st_size > MAX_IMPORT_BYTES) CHECK(too_large());
  CHECK(read_all(file, &text, &bytes));
  CHECK(import_text(text, bytes, labels, logger, runs));
done:
  if (file) gzclose(file);
  free(text);
  /* A bad name inside a file is no mistake in the command line. */
  return status == LATUNE_OK ? status
                             : FAIL(status == LATUNE_ERROR_ARGUMENT ? LATUNE_ERROR_FILE : status,
                                    "%s: %s", path, error_message());
}
