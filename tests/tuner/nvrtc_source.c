/* Users' CUDA source as far as it goes with no GPU: what the compiler read, its errors, the names
 * of its kernels, and what a cubin tells. The device is a synthetic one that is never opened. */
#include "api/user_kernels.h"
#include "tests/support/offline_card.h"
#include "tests/support/scratch.h"

static struct device card = {.model = {.name = "synthetic", .arch = "sm_90", .processors = 1},
                             .shared_bytes_per_block = 48 << 10};

struct compiled {
  uint64_t source_hash;
  struct code_facts facts;
  int max_block;
  char entry[128], unfilled[32];
};

/* Compiles the default of k.cu. The lists end with NULL, and may be NULL. */
static latune_status compile(const char *name, const char *knobs, const char *const *flags,
                             struct compiled *compiled) {
  latune_status status;
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  struct user_kernel kernel = {0};
  struct problem problem;
  struct candidate present;
  options.name = name, options.source_file = "k.cu", options.problem[0] = 64, options.knobs = knobs;
  options.compiler_options = flags, options.compiler = "nvrtc";
  CHECK(problem_from_options(&options, &card.logger, &problem));
  CHECK(problem_read_sources(&problem));
  CHECK(problem_finish(&problem));
  CHECK(user_kernel_open(&card, &problem, (struct progress){0}, &kernel));
  CHECK(source_methods.find_default(&kernel.tunable));
  status = tunable_candidate(&kernel.tunable, kernel.tunable.default_point, &present);
  CHECK(status == LATUNE_ERROR_LAUNCH ? LATUNE_OK : status); /* the card has no limits to pass */
  const struct binary *binary = present.binary;
  *compiled =
      (struct compiled){kernel.tunable.source_hash, binary->facts, .max_block = binary->max_block};
  snprintf(compiled->entry, sizeof compiled->entry, "%s", binary->entry);
  snprintf(compiled->unfilled, sizeof compiled->unfilled, "%s",
           binary->unfilled ? binary->unfilled : "");
done:
  user_kernel_close(&kernel);
  problem_free(&problem);
  return status;
}

static struct compiled compiled_with(const char *const *flags) {
  struct compiled compiled;
  assert_ok(compile("k", NULL, flags, &compiled));
  return compiled;
}

static void the_hash_follows_includes_and_ignores_line_ends_and_paths(void **state) {
  (void)state;
  const char *const flags[] = {"-Iinclude", NULL};
  write_file(
      "k.cu",
      "#include <outer.h>\n#include <cuda_fp16.h>\n__global__ void k(half *x) { *x = N; }\n");
  write_file("include/outer.h", "#pragma once\n  #  include \"inner.h\"\n");
  write_file("include/inner.h", "#include \"outer.h\"\n#define N 1\n");
  const uint64_t first = compiled_with(flags).source_hash;
  write_file("k.cu", "\xef\xbb\xbf#include <outer.h>\r\n#include <cuda_fp16.h>\r\n\r\n__global__ "
                     "void k(half *x) { *x = N; }");
  assert_true(compiled_with(flags).source_hash == first);
  assert_int_equal(rename("include", "moved"), 0);
  assert_true(compiled_with((const char *[]){"-Imoved", NULL}).source_hash == first);
  write_file("moved/inner.h", "#include \"outer.h\"\n#define N 2\n");
  assert_true(compiled_with((const char *[]){"-Imoved", NULL}).source_hash != first);
}

static void an_edit_gives_new_code_however_the_header_is_included(void **state) {
  (void)state;
  const char *const ways[][2] = {
      {"#define HEADER \"n.h\"\n#include HEADER\n", "-DUNUSED"},
      {"#include HEADER\n", "-DHEADER=\"n.h\""},
      {"", "--pre-include=n.h"},
      {"#if __has_include(\"n.h\")\n#include \"n.h\"\n#endif\n", "-DUNUSED"}};
  for (size_t i = 0; i < COUNT_OF(ways); i++) {
    const char *const flags[] = {"-I.", ways[i][1], NULL};
    write_file("k.cu", "%s__global__ void k(int *x) { *x = N; }\n", ways[i][0]);
    write_file("n.h", "#define N 1\n");
    const struct compiled before = compiled_with(flags);
    const size_t compiles = card.compile_count;
    assert_true(compiled_with(flags).facts.code_hash == before.facts.code_hash);
    assert_int_equal(card.compile_count, compiles);
    write_file("n.h", "#define N 2\n");
    const struct compiled after = compiled_with(flags);
    assert_true(after.source_hash != before.source_hash &&
                after.facts.code_hash != before.facts.code_hash);
  }
}

static void an_error_has_the_users_file_and_line(void **state) {
  (void)state;
  struct compiled compiled;
  write_file("k.cu", "\n\n__global__ void k() { oops; }\n");
  assert_fails(compile("k", NULL, NULL, &compiled), LATUNE_ERROR_COMPILE, "k.cu(3): error");
  write_file("k.cu", "__global__ void k(int *x) { __shared__ volatile int s[80000]; *x = s[*x]; }");
  assert_fails(compile("k", NULL, NULL, &compiled), LATUNE_ERROR_COMPILE, "too much shared data");
}

static void kernels_are_found_by_their_names_in_the_source(void **state) {
  (void)state;
  struct compiled compiled;
  write_file(
      "k.cu",
      "extern \"C\" __global__ void plain() {}\nnamespace n { __global__ void nested(int) {} }\n"
      "__global__ void twice(int) {}\n__global__ void twice(float) {}\n"
      "template <class T, int TILE> __global__ void tiled(T *) {}\n");
  const char *const names[][2] = {{"plain", "plain"},
                                  {"nested", "_ZN1n6nestedEi"},
                                  {"n::nested", "_ZN1n6nestedEi"},
                                  {"_Z5twicef", "_Z5twicef"},
                                  {"tiled<T,TILE>", "_Z5tiledIdLi4EEvPT_"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    assert_ok(compile(names[i][0], strchr(names[i][0], '<') ? "T=double,float TILE=4,8" : NULL,
                      NULL, &compiled));
    assert_string_equal(compiled.entry, names[i][1]);
  }
  REFUSED(compile("twice", NULL, NULL, &compiled), "_Z5twicei");
  REFUSED(compile("ested", NULL, NULL, &compiled), "n::nested");
}

static void the_headers_that_kernels_include_compile(void **state) {
  (void)state;
  write_file("k.cu",
             "#include <cstdint>\n#include <stdint.h>\n#include <math.h>\n#include <cmath>\n"
             "#include <cfloat>\n#include <climits>\n#include <stdio.h>\n#include <assert.h>\n"
             "#include <type_traits>\n#include <limits>\n#include <cuda_runtime.h>\n"
             "#include <cuda_bf16.h>\n#include <cooperative_groups.h>\n#include <cuda/std/array>\n"
             "#include <cub/block/block_reduce.cuh>\n"
             "__global__ void k(std::uint32_t *x, float *y) {\n"
             "  static_assert(std::is_same<int32_t, int>::value && UINT32_MAX > INT_MAX);\n"
             "  __shared__ cub::BlockReduce<float, 64>::TempStorage storage;\n"
             "  *y = cub::BlockReduce<float, 64>(storage).Sum(std::sqrt(FLT_EPSILON * M_PI));\n"
             "  *x = cooperative_groups::this_thread_block().size();\n"
             "  assert(*y < std::numeric_limits<float>::max());\n}\n");
  assert_true(compiled_with(NULL).facts.registers > 0);
}

static void a_cubin_tells_its_resources_and_its_unfilled_constants(void **state) {
  (void)state;
  write_file("k.cu",
             "__constant__ float weights[4], given[2] = {1, 2}, unread[2];\n"
             "__global__ void __launch_bounds__(96) k(float *x) {\n"
             "  __shared__ float tile[100];\n  tile[threadIdx.x] = given[threadIdx.y] * WEIGHT;\n"
             "  __syncthreads();\n  *x = tile[threadIdx.z];\n}\n");
  const struct compiled plain = compiled_with((const char *[]){"-DWEIGHT=2", NULL});
  assert_int_equal(plain.facts.static_shared_bytes, 400);
  assert_int_equal(plain.max_block, 96);
  assert_string_equal(plain.unfilled, "");
  assert_string_equal(compiled_with((const char *[]){"-DWEIGHT=weights[1]", NULL}).unfilled,
                      "weights");
}

static void a_card_newer_than_the_compiler_gets_ptx(void **state) {
  (void)state;
  const char *target = card.compiler_target;
  write_file("k.cu", "__global__ void __launch_bounds__(96) k(int *x) { *x = 1; }");
  card.compiler_target = "compute_80";
  const struct compiled compiled = compiled_with(NULL);
  card.compiler_target = target;
  assert_string_equal(compiled.entry, "_Z1kPi");
  assert_true(compiled.max_block == 96 && compiled.facts.registers == 0);
}

static void the_headers_are_those_of_the_compiler_that_is_loaded(void **state) {
  (void)state;
  const char *path = card.compiler_path;
  struct compiled compiled;
  write_file("k.cu", "#include <cuda_fp16.h>\n#include <cuda_runtime_api.h>\n"
                     "static_assert(CUDART_VERSION / 1000 == __CUDACC_VER_MAJOR__, \"mixed\");\n"
                     "__global__ void k(__half *x) { *x = __float2half(1); }");
  if (!getenv("OLD_NVRTC")) skip();
  card.compiler_path = getenv("OLD_NVRTC");
  const latune_status status = compile("k", NULL, NULL, &compiled);
  card.compiler_path = path;
  assert_ok(status);
}

/* A synthetic libcu++, which includes its own headers as that of CUDA 12.0 does. */
static void a_stand_in_does_not_hide_an_old_toolkits_header(void **state) {
  (void)state;
  const char *path = card.compiler_path;
  struct compiled compiled;
  if (!getenv("OLD_NVRTC")) skip();
  write_file("old/cuda/std/cstddef", "#pragma once\ntypedef int its_own;\n");
  write_file("old/cuda/std/atomic", "#include \"cstddef\"\n");
  write_file("k.cu", "#include <cuda/std/atomic>\n__global__ void k(its_own *x) { *x = 1; }");
  card.compiler_path = getenv("OLD_NVRTC");
  const latune_status status = compile("k", NULL, (const char *[]){"-Iold", NULL}, &compiled);
  card.compiler_path = path;
  assert_ok(status);
}

int main(void) {
  equip_card(&card);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_hash_follows_includes_and_ignores_line_ends_and_paths),
      SCRATCH_TEST(an_edit_gives_new_code_however_the_header_is_included),
      SCRATCH_TEST(an_error_has_the_users_file_and_line),
      SCRATCH_TEST(kernels_are_found_by_their_names_in_the_source),
      SCRATCH_TEST(a_card_newer_than_the_compiler_gets_ptx),
      SCRATCH_TEST(the_headers_are_those_of_the_compiler_that_is_loaded),
      SCRATCH_TEST(a_stand_in_does_not_hide_an_old_toolkits_header),
      SCRATCH_TEST(the_headers_that_kernels_include_compile),
      SCRATCH_TEST(a_cubin_tells_its_resources_and_its_unfilled_constants)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
