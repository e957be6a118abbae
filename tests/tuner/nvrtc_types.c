/* The types of a CUDA kernel's parameters, as NVRTC and nvcc tell them. The device is a synthetic
 * one that is never opened. */
#include "tests/support/offline_card.h"
#include "tests/support/scratch.h"
#include "tests/support/types.h"

static struct device card = {.model = {.name = "synthetic", .arch = "sm_90", .processors = 1},
                             .shared_bytes_per_block = 48 << 10};

static const char *types_of(const char *name, const char *compiler) {
  return compiled_types(
      &card, (latune_kernel_options){.name = name, .source_file = "k.cu", .compiler = compiler});
}

static void check_every_kind_of_name(const char *compiler) {
  write_file("k.cu", "typedef float real;\nstruct pair { int a, b; };\n"
                     "#define PARAMETERS(T) T *__restrict__ y, const float4 *x, const T a, size_t "
                     "n, pair p, void *v\n"
                     "extern \"C\" __global__ void plain_too(int) {}\n"
                     "extern \"C\" __global__ void plain(PARAMETERS(real)) {}\n"
                     "__device__ int plain(int n) { return n; }\n"
                     "namespace n { __global__ void nested(PARAMETERS(real)) {} }\n"
                     "template <class T, int TILE> __global__ void tiled(PARAMETERS(T)) {}\n");
  const char *const names[] = {"plain", "nested", "tiled<real,4>"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    assert_string_equal(types_of(names[i], compiler), "float*, const float4*, float, ulong, ?, ?");
}

static void nvrtc_tells_the_types_of_every_kind_of_name(void **state) {
  (void)state;
  check_every_kind_of_name("nvrtc");
}

static void so_does_nvcc(void **state) {
  (void)state;
  check_every_kind_of_name("nvcc");
}

static void so_does_the_oldest_nvrtc(void **state) {
  (void)state;
  const char *path = card.compiler_path;
  if (!getenv("OLD_NVRTC")) skip();
  card.compiler_path = getenv("OLD_NVRTC");
  check_every_kind_of_name("nvrtc");
  card.compiler_path = path;
}

static void narrow_and_complex_types_have_their_lanes(void **state) {
  (void)state;
  write_file(
      "k.cu",
      "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cuda/std/complex>\n"
      "extern \"C\" __global__ void k(half *, const half2 *, __nv_bfloat162 *, half,\n"
      "                               cuda::std::complex<double> *, uchar3, longlong2 *) {}\n");
  assert_string_equal(types_of("k", "nvrtc"),
                      "half*, const half2*, bfloat162*, half, double2*, uchar3, long2*");
}

static void reals_of_8_bits_are_known(void **state) {
  (void)state;
  write_file("k.cu",
             "#include <cuda_fp8.h>\n__global__ void k(__nv_fp8_e4m3 *, __nv_fp8x4_e5m2 *) {}");
  assert_string_equal(types_of("k", "nvrtc"), "float8_e4m3*, float8_e5m24*");
}

static void a_name_that_means_more_than_the_kernel_still_compiles(void **state) {
  (void)state;
  write_file("k.cu",
             "namespace blur { __global__ void blur(float *) {} }\n"
             "namespace n { __global__ void used(int *) {} }\nusing namespace n;\n"
             "extern \"C\" __global__ void twice(float *) {}\n__device__ void twice(int) {}\n");
  assert_string_equal(types_of("blur", "nvrtc"), "float*");
  assert_string_equal(types_of("used", "nvrtc"), "int*");
  assert_string_equal(types_of("twice", "nvrtc"), "");
}

static void a_comparison_in_a_type_gives_no_short_list(void **state) {
  (void)state;
  write_file("k.cu",
             "template <bool> struct real { typedef float type; };\n"
             "template <int N> __global__ void k(typename real<(N < 4)>::type *, int) {}\n");
  assert_string_equal(types_of("k<2>", "nvrtc"), "");
}

/* A kernel that is named by its symbol is not asked about. */
static void asking_changes_no_byte_of_the_cubin(void **state) {
  (void)state;
  const char *const names[] = {"k", "_Z1kPf"};
  uint64_t hashes[2];
  write_file("k.cu", "__global__ void k(float *x) { *x = 1; }");
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    struct user_kernel kernel;
    const struct binary *binary;
    compile_default(&card, (latune_kernel_options){.name = names[i], .source_file = "k.cu"},
                    &kernel, &binary);
    hashes[i] = binary->facts.code_hash;
    assert_string_equal(binary->log, "");
    user_kernel_close(&kernel);
  }
  assert_true(hashes[0] == hashes[1]);
}

int main(void) {
  equip_card(&card);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(nvrtc_tells_the_types_of_every_kind_of_name),
      SCRATCH_TEST(so_does_nvcc),
      SCRATCH_TEST(so_does_the_oldest_nvrtc),
      SCRATCH_TEST(narrow_and_complex_types_have_their_lanes),
      SCRATCH_TEST(reals_of_8_bits_are_known),
      SCRATCH_TEST(a_comparison_in_a_type_gives_no_short_list),
      SCRATCH_TEST(a_name_that_means_more_than_the_kernel_still_compiles),
      SCRATCH_TEST(asking_changes_no_byte_of_the_cubin)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
