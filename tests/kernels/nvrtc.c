/* Every kernel compiles for a GPU, which takes only NVRTC. */
#include "core/base/replacement.h"
#include "core/device/cuda/cubin_cache.h"
#include "kernels/family.h"
#include "tests/support/support.h"
#include "tuner/check/passes.h"

#include <ctype.h>
#include <glob.h>
#include <unistd.h>

static struct compiler compiler;

static bool compiles_within(const struct program *program, long local_bytes) {
  struct cubin cubin;
  char *report = NULL;
  const bool compiled = compiler_compile(&compiler, program, &cubin, &report) == LATUNE_OK;
  const char *frame = compiled ? strstr(report, program->entry) : NULL;
  if (frame) frame = strstr(frame, " bytes stack frame");
  while (frame && isdigit((unsigned char)frame[-1])) frame--;
  const bool clean =
      frame && strtol(frame, NULL, 10) <= local_bytes &&
      (local_bytes ||
       strstr(frame, "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")) &&
      !strstr(report, "warning");
  if (!clean)
    fprintf(stderr, "%s for %s: %s\n", program->files[0], compiler.target,
            compiled ? report : error_message());
  free(cubin.data);
  free(report);
  return clean;
}

/* Compiles every `step`-th program. Unless $LATUNE_ALL_VARIANTS is set, a kernel has its default
 * code variant. Every second kernel has one other, and a stencil every second one. */
static void compile_programs(int arch, size_t step) {
  assert_ok(compiler_choose(ANY_DRIVER, arch, &compiler));
  const bool all_variants = getenv("LATUNE_ALL_VARIANTS");
  struct case_list cases = test_cases("all", "32^4", "parity=one,dagger=0,fused=0");
  struct program_set set = {0};
  int failures = 0;
  for (const struct operation_case *c = cases.items; c < cases.items + cases.count; c++)
    for (size_t code = 0; code < case_code_table(c).count; code++)
      if (!code || all_variants ||
          (case_operation(c)->link_count ? code % 2 == (c->recon == 12)
                                         : c->operation % 2 && code == 1 + c->operation % 3U))
        assert_ok(program_set_add(&set, case_program(c, (int)code)));
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
  for (size_t i = 0; i < set.count; i += step) {
    const struct program *program = &set.programs[i];
    if (compiles_within(program, 0)) continue;
    for (int k = 0; program->constant_names[k]; k++)
      fprintf(stderr, "%s=%d\n", program->constant_names[k], program->constants[k]);
    failures++;
  }
  program_set_free(&set);
  free(cases.items);
  assert_int_equal(failures, 0);
}

static void every_kernel_compiles_for_hopper_with_no_local_memory(void **state) {
  (void)state;
  compile_programs(90, 1);
}

static void a_sample_compiles_for_other_generations(void **state) {
  (void)state;
  compile_programs(75, 67);
  compile_programs(80, 71);
  if (compiler.major * 100 + compiler.minor >= 1208) compile_programs(100, 73);
}

/* A thread with several sources may spill a few words. */
static void batches_and_transfers_compile_for_hopper(void **state) {
  (void)state;
  struct program_set set = {0};
  struct case_list cases =
      test_cases("axpy_zpbx,cdot,dslash", "32^4",
                 "sources=12,y_precision=same,spin=wilson,recon=12,parity=one,dagger=0,fused=0");
  assert_ok(compiler_choose(ANY_DRIVER, 90, &compiler));
  for (const struct operation_case *c = cases.items; c < cases.items + cases.count; c++) {
    const struct field_shape shape = case_field_shape(c, 0);
    assert_ok(program_set_add(&set, case_program(c, 0)));
    assert_ok(program_set_add(
        &set, c->recon ? gauge_transfer_program(c->precision, c->precision == LATUNE_HALF ? 18 : 8)
                       : field_transfer_program(&shape)));
  }
  int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
  for (size_t i = 0; i < set.count; i++)
    failures +=
        !compiles_within(&set.programs[i], strstr(set.programs[i].entry, "dslash") ? 16 : 0);
  program_set_free(&set);
  free(cases.items);
  assert_int_equal(failures, 0);
}

/* The choice between a field and a halo may spill a word or two. */
static void the_parts_of_split_stencils_compile_for_hopper(void **state) {
  (void)state;
  struct program_set set = {0};
  struct case_list cases =
      test_cases("dslash", "32^4",
                 getenv("LATUNE_ALL_VARIANTS")
                     ? "split=t,split=zt,split=xyzt,part=whole,part=pack,part=interior,part="
                       "boundary,dagger=0,fused=0"
                     : "split=xyzt,part=whole,part=pack,part=boundary,recon=12,dagger=0,fused=0");
  assert_ok(compiler_choose(ANY_DRIVER, 90, &compiler));
  assert_ok(program_set_add(&set, gauge_face_program(LATUNE_HALF, 18)));
  for (size_t i = 0; i < cases.count; i++)
    assert_ok(program_set_add(&set, case_program(&cases.items[i], 0)));
  int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
  for (size_t i = 0; i < set.count; i++) failures += !compiles_within(&set.programs[i], 16);
  program_set_free(&set);
  free(cases.items);
  assert_int_equal(failures, 0);
}

static void the_passes_of_the_check_compile_for_hopper(void **state) {
  (void)state;
  assert_ok(compiler_choose(ANY_DRIVER, 90, &compiler));
  for (enum pass pass = 0; pass < PASSES; pass++)
    assert_true(compiles_within(&pass_programs[pass], 64));
}

static void count_warning(latune_log_level level, const char *message, void *count) {
  (void)message;
  *(int *)count += level == LATUNE_LOG_WARNING;
}

static void the_cache_spares_a_compile_and_survives_damage(void **state) {
  (void)state;
  char directory[] = "/tmp/latune-test-XXXXXX", path[128];
  int warnings = 0;
  struct cubin_cache cache = {.compiler = &compiler,
                              .logger = &(struct logger){count_warning, &warnings}};
  const struct program program =
      field_random_program(&(struct field_shape){.precision = LATUNE_HALF, .spin = LATUNE_WILSON});
  struct cubin first, again;
  glob_t files;
  require(mkdtemp(directory), "no temporary directory");
  setenv("XDG_CACHE_HOME", directory, 1);
  assert_ok(cubin_cache_get(&cache, &program, &first));
  snprintf(path, sizeof path, "%s/latune/cubins/*", directory);
  assert_int_equal(glob(path, 0, NULL, &files), 0);
  for (size_t damaged = 0; damaged < 2; damaged++) {
    if (damaged) assert_ok(file_replace(files.gl_pathv[0], first.data, first.bytes / 2));
    assert_ok(cubin_cache_get(&cache, &program, &again));
    assert_int_equal(again.bytes, first.bytes);
    assert_memory_equal(again.data, first.data, first.bytes);
    assert_int_equal(cache.compiles, 1 + damaged);
    assert_int_equal(warnings, damaged);
    free(again.data);
  }
  for (char *name = files.gl_pathv[0]; remove(name) == 0 && strcmp(name, directory) != 0;)
    *strrchr(name, '/') = '\0';
  globfree(&files);
  free(first.data);
}

int main(int argc, char **argv) {
  if (compiler_choose(ANY_DRIVER, 90, &compiler) != LATUNE_OK) {
    printf("skipped: %s\n", error_message());
    return EXIT_SKIPPED;
  }
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_kernel_compiles_for_hopper_with_no_local_memory),
      cmocka_unit_test(batches_and_transfers_compile_for_hopper),
      cmocka_unit_test(the_parts_of_split_stencils_compile_for_hopper),
      cmocka_unit_test(the_passes_of_the_check_compile_for_hopper),
      cmocka_unit_test(a_sample_compiles_for_other_generations),
      cmocka_unit_test(the_cache_spares_a_compile_and_survives_damage)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
