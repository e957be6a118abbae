/* What the capture library notes of where a module's PTX may be. */
#include "advise/capture/library/holders.h"
#include "advise/capture/journal.h"
#include "core/base/files.h"
#include "tests/support/scratch.h"

#include <limits.h>

static char *content_of(const char *path) {
  char *text;
  assert_ok(text_file_read(path, 1 << 20, &text));
  return text;
}

static char *holders_for(const void *image) {
  struct stored_file ptx = {0};
  setenv(DIRECTORY_VARIABLE, ".", 1), setenv(LIMIT_VARIABLE, "1000000", 1);
  assert_true(store_open());
  holders_save_ptx(image, &ptx);
  holders_list(&(struct stored_file){.name = "cubin"}, &ptx);
  return content_of("cubin" HOLDERS_SUFFIX);
}

static void a_binary_module_may_come_from_the_program_or_its_libraries(void **state) {
  char *lines = holders_for("\177ELF .entry"), *rest = lines, program[PATH_MAX];
  (void)state;
  assert_non_null(realpath("/proc/self/exe", program));
  assert_string_equal(next_line(&rest), program);
  assert_non_null(strstr(rest, "/libc"));
  free(lines);
}

static void a_text_of_ptx_is_kept(void **state) {
  static const char ptx[] = "//\n.version 8.0\n.entry k() {}\n";
  char *lines = holders_for(ptx), *rest = lines, *kept = content_of(next_line(&rest));
  (void)state;
  assert_string_equal(kept, ptx);
  assert_true(!rest || !*rest);
  free(kept);
  free(lines);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_binary_module_may_come_from_the_program_or_its_libraries),
      SCRATCH_TEST(a_text_of_ptx_is_kept)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
