#include "tests/support/scratch.h"

#include "core/base/files.h"
#include "core/base/replacement.h"
#include "core/base/temporaries.h"

#include <unistd.h>

static char directory[32];

int enter_scratch(void **state) {
  snprintf(directory, sizeof directory, "/tmp/latune-test-XXXXXX");
  return !mkdtemp(directory) || chdir(directory) != 0 ? -1 : new_database(state);
}

int leave_scratch(void **state) {
  remove_tree(directory);
  return chdir("/") != 0 ? -1 : remove_database(state);
}

void write_file(const char *path, const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  require(length >= 0, "out of memory");
  assert_ok(make_parents(path));
  assert_ok(file_replace(path, text, (size_t)length));
  free(text);
}
