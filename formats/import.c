/* Reading a file that may be gzipped, up to a limit, and passing it to its format. */
#include "core/base/words.h"
#include "formats/common/encoding.h"
#include "formats/formats.h"
#include "formats/kernel_tuner/import_json.h"
#include "formats/quda/quda.h"

#include <errno.h>
#include <sys/stat.h>
#include <zlib.h>

/* The last takes whatever is left, and says why it is not JSON. */
static const struct file_format {
  bool (*recognise)(const char *text, size_t bytes);
  text_importer *import;
} formats[] = {{is_tunecache, import_tunecache}, {NULL, import_json}};

static latune_status too_large(void) {
  return FAIL(LATUNE_ERROR_FILE,
              "unpacked, it is larger than the limit of %d MiB; share its rows among files that "
              "each have its heading",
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
    TRY(ALLOCATED(code != Z_MEM_ERROR));
    if (code != Z_OK)
      return FAIL(LATUNE_ERROR_FILE, "%s",
                  code == Z_ERRNO       ? strerror(errno)
                  : code == Z_BUF_ERROR ? "the gzip data is truncated"
                                        : "the gzip data is damaged");
    *bytes += (size_t)count;
    if (*bytes > MAX_IMPORT_BYTES) return too_large();
    if (*bytes < room) break;
  }
  char *fitted = realloc(*text, *bytes + 1);
  TRY(ALLOCATED(fitted));
  *text = fitted;
  return LATUNE_OK;
}

static latune_status check_labels(const struct import_labels *labels) {
  const char *const given[][2] = {{"device", labels->device},
                                  {"arch", labels->arch},
                                  {"kernel", labels->kernel},
                                  {"volume", labels->volume},
                                  {labels->maximize ? "maximize" : "minimize", labels->objective}};
  for (size_t i = 0; i < COUNT_OF(given); i++) {
    const char *label = given[i][1] ? given[i][1] : "";
    size_t length;
    bool cut;
    TRY(utf8_length(label, strlen(label), &length, &cut));
    if (label[length])
      return FAIL(LATUNE_ERROR_FILE, "the value of --%s is not UTF-8 text", given[i][0]);
  }
  return LATUNE_OK;
}

/* A last character that is cut short belongs to a cut row, which the formats leave out. */
latune_status import_text(const char *text, size_t bytes, const struct import_labels *labels,
                          const struct logger *logger, struct import *import) {
  size_t length;
  bool cut;
  *import = (struct import){0};
  if (bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) text += 3, bytes -= 3;
  TRY(check_labels(labels));
  TRY(utf8_length(text, bytes, &length, &cut));
  if (length < bytes && !cut)
    return FAIL(
        LATUNE_ERROR_FILE,
        "line %zu is not UTF-8 text, at the byte 0x%02x; save the file as UTF-8, plain or gzipped",
        line_number(text, text + length), (unsigned char)text[length]);
  const struct file_format *format = formats;
  while (format->recognise && !format->recognise(text, length)) format++;
  return format->import(text, length, labels, logger, import);
}

latune_status import_each_run(const struct import *import, run_visitor *visit, void *context) {
  return import->tunecache ? tunecache_each_run(import, visit, context)
                           : visit(context, &import->run);
}

void import_free(struct import *import) {
  words_free(&import->ids);
  run_free(&import->run);
  free(import->tunecache);
  *import = (struct import){0};
}

latune_status import_file(const char *path, const struct import_labels *labels,
                          const struct logger *logger, struct import *import) {
  latune_status status;
  struct stat facts;
  char *text = NULL;
  size_t bytes = 0;
  gzFile file = gzopen(path, "rbe");

  *import = (struct import){0};
  if (!file)
    CHECK(errno == ENOMEM ? FAIL_MEMORY() : FAIL(LATUNE_ERROR_FILE, "%s", strerror(errno)));
  if (stat(path, &facts) == 0 && facts.st_size > MAX_IMPORT_BYTES) CHECK(too_large());
  CHECK(read_all(file, &text, &bytes));
  CHECK(import_text(text, bytes, labels, logger, import));
done:
  if (file) gzclose(file);
  free(text);
  /* A bad name inside a file is no mistake in the command line. */
  return status == LATUNE_OK ? status
                             : FAIL(status == LATUNE_ERROR_ARGUMENT ? LATUNE_ERROR_FILE : status,
                                    "%s: %s", path, error_message());
}
