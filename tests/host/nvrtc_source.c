/* Users' source as far as it goes with no GPU: its hash, its errors and its kernels' names. */
#include "core/cuda/cubin_names.h"
#include "core/files.h"
#include "tests/support/support.h"
#include "tuner/custom/source.h"

#include <unistd.h>

static struct compiler compiler;
static const char *const files[] = {"k.cu", "include/outer.h", "include/inner.h", "include"};

static void write_file(const char *path, const char *text) {
  assert_ok(make_parents(path));
  assert_ok(file_replace(path, text, strlen(text)));
}

static struct source loaded(void) {
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  struct source source;
  options.source_file = files[0];
  options.compiler_options = (const char *[]){"-Iinclude", NULL};
  assert_ok(source_load(&options, &source));
  return source;
}

static uint64_t hash_now(void) {
  struct source source = loaded();
  source_free(&source);
  return source.hash;
}

static latune_status compile(struct cubin *cubin) {
  struct source source = loaded();
  const struct program program = {
      .entry = "k",
      .user = {source.path, source.text, source.hash, &source.options, &(struct words){0}}};
  const latune_status status = compiler_compile(&compiler, &program, "sm_90", cubin, NULL);
  source_free(&source);
  return status;
}

static void the_hash_follows_includes_and_ignores_line_ends(void **state) {
  (void)state;
  write_file(
      files[0],
      "#include <outer.h>\n#include <cuda_fp16.h>\n__global__ void k(half *x) { *x = N; }\n");
  write_file(files[1], "#pragma once\n  #  include \"inner.h\"\n");
  write_file(files[2], "#include \"outer.h\"\n#define N 1\n");
  const uint64_t first = hash_now();
  write_file(files[0], "\xef\xbb\xbf#include <outer.h>\r\n#include <cuda_fp16.h>\r\n\r\n__global__ "
                       "void k(half *x) { *x = N; }");
  assert_true(hash_now() == first);
  struct cubin cubin;
  assert_ok(compile(&cubin));
  free(cubin.data);
  write_file(files[2], "#include \"outer.h\"\n#define N 2\n");
  assert_true(hash_now() != first);
}

static void an_error_has_the_users_file_and_line(void **state) {
  (void)state;
  struct cubin cubin;
  write_file(files[0], "\n\n__global__ void k() { oops; }\n");
  assert_fails(compile(&cubin), LATUNE_ERROR_COMPILE, "k.cu(3): error");
}

static void kernels_are_found_by_their_names_in_the_source(void **state) {
  (void)state;
  struct cubin cubin;
  const char *symbol;
  write_file(
      files[0],
      "extern \"C\" __global__ void plain() {}\nnamespace n { __global__ void nested(int) {} }\n"
      "__global__ void twice(int) {}\n__global__ void twice(float) {}\n");
  assert_ok(compile(&cubin));
  const char *const names[][2] = {{"plain", "plain"},
                                  {"nested", "_ZN1n6nestedEi"},
                                  {"n::nested", "_ZN1n6nestedEi"},
                                  {"_Z5twicef", "_Z5twicef"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    assert_ok(cubin_find_kernel(&cubin, names[i][0], &symbol));
    assert_string_equal(symbol, names[i][1]);
  }
  assert_fails(cubin_find_kernel(&cubin, "twice", &symbol), LATUNE_ERROR_ARGUMENT, "_Z5twicei");
  assert_fails(cubin_find_kernel(&cubin, "ested", &symbol), LATUNE_ERROR_ARGUMENT, "n::nested");
  free(cubin.data);
}

int main(void) {
  char directory[] = "/tmp/latune-test-XXXXXX";
  if (compiler_load(20, &compiler) != LATUNE_OK) {
    printf("skipped: %s\n", error_message());
    return EXIT_SKIPPED;
  }
  if (!mkdtemp(directory) || chdir(directory) != 0) return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_hash_follows_includes_and_ignores_line_ends),
      cmocka_unit_test(an_error_has_the_users_file_and_line),
      cmocka_unit_test(kernels_are_found_by_their_names_in_the_source)};
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  for (size_t i = 0; i < COUNT_OF(files); i++) remove(files[i]);
  remove(directory);
  return failures;
}
