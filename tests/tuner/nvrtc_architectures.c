/* Which architecture NVRTC and nvcc compile users' source for. The card is a synthetic one that is
 * never opened. */
#include "api/user_kernels.h"
#include "tests/support/offline_card.h"
#include "tests/support/scratch.h"

static struct device card = {.model = {.name = "synthetic", .arch = "sm_90", .processors = 1},
                             .shared_bytes_per_block = 48 << 10};

/* Compiles k.cu with options that have '|' between them, and gives its shared memory's size. */
static latune_status compile(const char *compiler, const char *flags, int *shared_bytes) {
  latune_status status;
  latune_kernel_options options = LATUNE_KERNEL_OPTIONS_INIT;
  struct user_kernel kernel = {0};
  struct problem problem;
  struct candidate present;
  options.name = "k", options.source_file = "k.cu", options.problem[0] = 64;
  options.compiler = compiler;
  CHECK(problem_from_options(&options, &card.logger, &problem));
  CHECK(words_split(&problem.options, flags, "|"));
  CHECK(problem_read_sources(&problem));
  CHECK(problem_finish(&problem));
  CHECK(user_kernel_open(&card, &problem, (struct progress){0}, &kernel));
  CHECK(source_methods.find_default(&kernel.tunable));
  CHECK(tunable_candidate(&kernel.tunable, kernel.tunable.default_point, &present));
  *shared_bytes = present.binary->facts.static_shared_bytes;
done:
  user_kernel_close(&kernel);
  problem_free(&problem);
  return status;
}

/* The size of the kernel's shared memory tells the architecture: 900 for sm_90 and 901 for sm_90a.
 * PTX tells no size. */
static int architecture_with(const char *compiler, const char *flags) {
  int shared_bytes = -1;
  write_file("k.cu", "#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n#define BYTES (__CUDA_ARCH__ + 1)\n"
                     "#else\n#define BYTES __CUDA_ARCH__\n#endif\n"
                     "__global__ void k(char *x) {\n#ifdef __CUDA_ARCH__\n"
                     "  __shared__ volatile char bytes[BYTES];\n  *x = bytes[*x];\n#endif\n}\n");
  assert_ok(compile(compiler, flags, &shared_bytes));
  return shared_bytes;
}

#define SEVERAL                                                                                    \
  "-gencode|arch=compute_80,code=sm_80|-gencode=arch=compute_90a,code=[sm_90a,compute_90a]|"       \
  "--generate-code|arch=compute_90,code=sm_90|-gencode arch=compute_100a,code=sm_100a"

static void nvrtc_takes_nvccs_spellings(void **state) {
  (void)state;
  const struct {
    const char *flags;
    int architecture;
  } cases[] = {{"", 901},
               {"-arch=native", 901},
               {"-arch|sm_90a", 901},
               {"-arch sm_90", 900},
               {"-arch=sm_90a|--gpu-architecture=sm_90", 900},
               {"-arch=compute_90a|-code|sm_90a", 901},
               {"-gencode arch=compute_90,code=sm_90", 900},
               {SEVERAL, 901},
               {"-arch=sm_80", 0}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_int_equal(architecture_with("nvrtc", cases[i].flags), cases[i].architecture);
}

static void nvcc_compiles_for_one_architecture(void **state) {
  (void)state;
  int shared_bytes;
  write_file("k.cu", "__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }");
  const latune_status status = compile("nvcc", "", &shared_bytes);
  if (status == LATUNE_ERROR_UNAVAILABLE) skip();
  assert_ok(status);
  assert_int_equal(architecture_with("nvcc", SEVERAL), 901);
  assert_int_equal(architecture_with("nvcc", "-arch=sm_80"), 800);
}

static void options_that_leave_out_the_card_are_refused(void **state) {
  (void)state;
  int shared_bytes;
  write_file("k.cu", "__global__ void k() {}");
  assert_fails(compile("nvrtc", "-gencode=arch=compute_100a,code=sm_100a", &shared_bytes),
               LATUNE_ERROR_COMPILE, "no architecture that runs on sm_90");
  assert_fails(compile("nvrtc", "-arch=hopper", &shared_bytes), LATUNE_ERROR_COMPILE, "'hopper'");
  assert_fails(compile("nvrtc", "-gencode", &shared_bytes), LATUNE_ERROR_COMPILE, "-gencode arch=");
}

static void hoppers_own_instructions_and_tensor_maps_need_no_option(void **state) {
  (void)state;
  int shared_bytes;
  write_file(
      "k.cu",
      "#include <cuda.h>\n#include <cuda/barrier>\n"
      "static_assert(sizeof(CUtensorMap) == 128 && CUDA_VERSION >= 12000, \"\");\n"
      "__global__ void __launch_bounds__(384, 1) k(const __grid_constant__ CUtensorMap m) {\n"
      "  asm volatile(\"setmaxnreg.dec.sync.aligned.u32 24; wgmma.fence.sync.aligned;\");\n"
      "  asm volatile(\"prefetch.tensormap [%%0];\" :: \"l\"(&m));\n}\n");
  assert_ok(compile("nvrtc", "", &shared_bytes));
  assert_fails(compile("nvrtc", "-arch=sm_90", &shared_bytes), LATUNE_ERROR_COMPILE, "sm_90");
}

int main(void) {
  equip_card(&card);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(nvrtc_takes_nvccs_spellings), SCRATCH_TEST(nvcc_compiles_for_one_architecture),
      SCRATCH_TEST(options_that_leave_out_the_card_are_refused),
      SCRATCH_TEST(hoppers_own_instructions_and_tensor_maps_need_no_option)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
