/* From a program that nvcc has built to other code for one of its kernels, with no GPU. */
#include "advise/capture/journal.h"
#include "advise/ptx/sections.h"
#include "advise/variants.h"
#include "core/base/files.h"
#include "tests/support/scratch.h"

#include <cuda.h>
#include <unistd.h>

#define KERNEL "_Z4sumsPfPKfS1_i"

static const char summing_in_memory[] =
    "__constant__ float factor;\n"
    "__global__ void BOUNDS sums(float *out, const float *a, const float *b, int n) {\n"
    "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  for (int row = 0; row < n; row++) out[i] += b[row] * a[(size_t)row * n + i];\n"
    "}\n";

static const char summing_in_a_register[] =
    "__global__ void BOUNDS sums(float *out, const float *a, const float *b, int n) {\n"
    "  float sum = 0;\n"
    "  for (int row = 0; row < n; row++) sum += b[row] * a[(size_t)row * n + threadIdx.x];\n"
    "  out[threadIdx.x] = sum;\n"
    "}\n";

static const char *source = summing_in_memory;
static struct variants variants;
static struct code_findings findings;
static struct captured_region regions[3];

static void run(const char *command) {
  require(system(command) == 0, "%s failed", command); /* NOLINT(cert-env33-c) */
}

/* Builds a library, and the cubin that a capture of it would have. */
static void build(const char *bounds, const char *options) {
  char command[256];
  write_file("k.cu", "#define BOUNDS %s\n%s", bounds, source);
  snprintf(command, sizeof command,
           "nvcc -w %s -Xcompiler -fPIC -c k.cu --keep && cc -shared k.o -o k.so && "
           "{ ! ls k*.cubin >/dev/null 2>&1 || mv k*.cubin code; } && touch code",
           options);
  run(command);
  write_file("code" HOLDERS_SUFFIX, "/nonexistent\n/bin/sh\nk.cu\nk.so\n");
}

/* `second` is the region that the second parameter points into. */
static void make(size_t second, double seconds) {
  char zeros[8] = {0};
  struct captured_parameter parameters[] = {{zeros, 8}, {zeros, 8}, {zeros, 8}, {zeros, 4}};
  struct address addresses[] = {
      {.value = 0}, {.value = 1, .buffer = second}, {.value = 2, .buffer = 2}};
  struct capture capture = {.signature = &(struct signature){0},
                            .parameters = parameters,
                            .regions = regions,
                            .addresses = addresses,
                            .parameter_count = 4,
                            .region_count = 3,
                            .address_count = 3};
  variants_free(&variants);
  code_findings_free(&findings);
  assert_ok(file_read("code", 1 << 24, &capture.binary.code, &capture.binary.bytes));
  assert_ok(text_set(&capture.binary.entry, KERNEL));
  assert_ok(words_add(&capture.binary.symbols, "factor"));
  assert_ok(variants_make(&(struct variant_request){&capture, ".", "code", "sm_90", seconds, {0}},
                          &variants, &findings));
  binary_free(&capture.binary);
}

static const struct binary *named(const char *name) {
  const size_t index = variants_find_name(&variants, name);
  return index < variants.count ? &variants.binaries[index].binary : NULL;
}

static void assert_untried(const char *part) {
  require(findings.untried && strstr(findings.untried, part) && !variants.count, "it gave %s",
          findings.untried ? findings.untried : "variants");
}

static struct span machine_code(const char *cubin, size_t bytes) {
  return elf_section((struct span){cubin, bytes}, ".text.", KERNEL);
}

/* The variant has to be what nvcc makes of the source with the advice in it. */
static void assert_is_built(const char *name, const char *bounds) {
  const struct binary *variant = named(name);
  char *cubin;
  size_t bytes;
  require(variant, "there is no %s", name);
  write_file("typed.cu", "#define BOUNDS %s\n%s", bounds, source);
  run("nvcc -w -arch=sm_90 -cubin typed.cu");
  assert_ok(file_read("typed.cubin", 1 << 24, &cubin, &bytes));
  assert_true(machine_code(cubin, bytes).length > 0);
  assert_true(spans_equal(machine_code(cubin, bytes), machine_code(variant->code, variant->bytes)));
  free(cubin);
}

static void a_plain_kernel_gets_read_only_loads_and_more_registers(void **state) {
  (void)state;
  build("", "-arch=sm_90");
  make(1, 60);
  assert_null(findings.untried);
  assert_null(named("rebuilt"));
  require(named("restrict") && named("restrict_maxnreg_128"), "variants are missing");
  assert_true(named("restrict_maxnreg_128")->facts.registers > named("restrict")->facts.registers);
  assert_string_equal(named("restrict")->symbols.items[0], "factor");
  assert_non_null(memmem(named("restrict")->code, named("restrict")->bytes, "factor", 7));
  assert_int_equal(findings.read_only.count, 2);
  assert_int_not_equal(access("edit-0.ptx", F_OK), 0);

  make(0, 60);
  assert_int_equal(findings.read_only.count, 1);
  assert_int_equal(findings.read_only.pointers[0].parameter, 2);
  regions[2].written_bytes = 4;
  make(0, 60);
  assert_null(named("restrict"));
  assert_null(findings.untried);
  regions[2].symbol = "counter";
  make(1, 60);
  assert_untried("__device__ variable");
  regions[2] = (struct captured_region){0};
}

static void a_limit_gives_the_code_that_its_attribute_does(void **state) {
  (void)state;
  source = summing_in_a_register;
  build("", "-arch=sm_90");
  make(1, 60);
  assert_is_built("maxnreg_128", "__maxnreg__(128)");
  build("__launch_bounds__(256)", "-arch=sm_90");
  make(1, 60);
  assert_int_equal(findings.bounded_threads, 256);
  assert_is_built("blocks_2", "__launch_bounds__(256, 2)");
  source = summing_in_memory;
}

static void the_programs_options_for_ptxas_are_kept(void **state) {
  (void)state;
  build("", "-arch=sm_90 -maxrregcount=24 -Xptxas -dlcm=cg");
  make(1, 60);
  assert_null(named("rebuilt"));
  assert_true(named("restrict")->facts.registers <= 24);
  assert_true(named("restrict_maxnreg_128")->facts.registers > 24);
}

static void ptx_is_found_however_it_is_held(void **state) {
  static const char *const options[] = {
    "-arch=sm_80",
    "-arch=sm_90 -Xfatbin -compress=false",
    "-arch=sm_90 -rdc=true",
#if CUDA_VERSION >= 12080
    "-arch=sm_90 -compress-mode=speed",
#endif
    "-gencode arch=compute_90a,code=compute_90a"
  };
  (void)state;
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    build("", options[i]);
    make(1, 60);
    require(named("restrict"), "with %s: %s", options[i], findings.untried);
  }
  write_file("code", "%s", "");
  write_file("code" HOLDERS_SUFFIX, "k.ptx\n");
  make(1, 60);
  assert_true(named("restrict") && named("rebuilt"));
}

static void what_stands_in_the_way_is_told(void **state) {
  char *path = NULL;
  (void)state;
  build("", "-gencode arch=compute_90,code=sm_90");
  make(1, 60);
  assert_untried("-gencode arch=compute_90,code=compute_90");
  build("", "-arch=sm_90 -G");
  make(1, 60);
  assert_untried("-G");
  build("", "-arch=sm_90");
  make(1, 0);
  assert_untried("--seconds");
  assert_ok(text_set(&path, getenv("PATH")));
  setenv("PATH", "/nonexistent", 1), setenv("CUDA_HOME", "/nonexistent", 1);
  make(1, 60);
  setenv("PATH", path, 1), unsetenv("CUDA_HOME");
  free(path);
  assert_untried("needs the toolkit's ptxas");
  run("sed -i 's/^.version .*/.version 99.0/' k.ptx && head -c 9000 k.so >cut.so");
  write_file("code" HOLDERS_SUFFIX, "cut.so\nk.ptx\n");
  make(1, 60);
  assert_untried("ptxas refuses its PTX: Unsupported .version");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_plain_kernel_gets_read_only_loads_and_more_registers),
      SCRATCH_TEST(a_limit_gives_the_code_that_its_attribute_does),
      SCRATCH_TEST(the_programs_options_for_ptxas_are_kept),
      SCRATCH_TEST(ptx_is_found_however_it_is_held), SCRATCH_TEST(what_stands_in_the_way_is_told)};
  if (system("nvcc --version >/dev/null 2>&1") != 0) return EXIT_SKIPPED; /* NOLINT(cert-env33-c) */
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  variants_free(&variants);
  code_findings_free(&findings);
  return failures;
}
