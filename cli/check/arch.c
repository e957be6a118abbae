#include "cli/check/arch.h"

#include "core/base/parsing.h"
#include "core/base/words.h"
#include "kernels/programs.h"

#include <limits.h>
#include <strings.h>

/* The programs that tuning itself launches. */
static const struct program helpers[] = {{.files = {"core/portable/checksum.h"}},
                                         {.files = {"core/portable/compare.h"}},
                                         {.files = {"core/portable/move_bytes.h"}}};

static latune_status parse_arch(const char *text, long long *arch) {
  const size_t prefix = strncasecmp(text, "sm_", 3) == 0 ? 3 : 0;
  return parse_integer(text + prefix, "--arch", 10, 999, arch) == LATUNE_OK
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_ARGUMENT, "'%.40s' is no architecture; write one as sm_80", text);
}

static void compile_row(int arch, const char *name, const struct program *programs, size_t count,
                        size_t *failures) {
  if (!count) return;
  const bool compiled = cuda_compile_offline(arch, programs, count) == LATUNE_OK;
  printf("%-30s %8zu  %s%s\n", name, count,
         compiled ? "ok" : "FAILED: ", compiled ? "" : error_message());
  fflush(stdout);
  *failures += !compiled;
}

latune_status check_arch(const char *arch_text, const char *code_list,
                         const struct case_list *cases) {
  latune_status status;
  const struct device any_gpu = {.texture_bytes = SIZE_MAX};
  struct program_set set = {0};
  struct words codes = {0};
  char compiler[PATH_MAX + 64];
  size_t failures = 0;
  long long arch;
  CHECK(parse_arch(arch_text, &arch));
  CHECK(words_split(&codes, code_list, ","));
  for (size_t i = 0; i < codes.count; i++) CHECK(code_name_check(codes.items[i]));
  CHECK(cuda_describe_compiler((int)arch, compiler, sizeof compiler));
  printf("%s\n%-30s %8s  result\n", compiler, "kernel", "programs");
  compile_row((int)arch, "(the tuner's own)", helpers, COUNT_OF(helpers), &failures);
  for (int kernel = 0; kernel < OPERATION_COUNT; kernel++) {
    const size_t first = set.count;
    for (const struct operation_case *c = cases->items; c < cases->items + cases->count; c++)
      if (c->operation == kernel) CHECK(case_add_programs(&any_gpu, c, &codes, &set));
    if (set.count > first)
      compile_row((int)arch, operations[kernel].name, set.programs + first, set.count - first,
                  &failures);
  }
  if (failures)
    status = FAIL(LATUNE_ERROR_COMPILE, "%zu kernels do not compile for sm_%lld", failures, arch);
done:
  program_set_free(&set);
  words_free(&codes);
  return status;
}
