#include "tests/support/types.h"

#include "tests/support/support.h"

void compile_default(struct device *target, latune_kernel_options options,
                     struct user_kernel *kernel, const struct binary **binary) {
  struct problem problem;
  struct candidate present = {0};
  options.size = sizeof options, options.problem[0] = 64;
  assert_ok(problem_from_options(&options, &target->logger, &problem));
  assert_ok(problem_read_sources(&problem));
  problem.code.language = device_is_gpu(target) ? LANGUAGE_CUDA : LANGUAGE_C;
  assert_ok(problem_finish(&problem));
  assert_ok(user_kernel_open(target, &problem, (struct progress){0}, kernel));
  assert_ok(source_methods.find_default(&kernel->tunable));
  assert_ok(tunable_candidate(&kernel->tunable, kernel->tunable.default_point, &present));
  *binary = present.binary;
}

static void print_type(FILE *file, const char *before, struct parameter_type type) {
  assert_int_equal(type.is_known, type.lanes > 0);
  fprintf(file, "%s%s%s%.0zu%s", before, type.is_known && type.is_const ? "const " : "",
          type.is_known ? element_name(type.element) : "?", type.lanes > 1 ? type.lanes : 0,
          type.is_known && type.is_pointer ? "*" : "");
}

const char *compiled_types(struct device *target, latune_kernel_options options) {
  static char text[1024];
  struct user_kernel kernel;
  const struct binary *binary;
  compile_default(target, options, &kernel, &binary);
  text[0] = '\0';
  FILE *file = fmemopen(text, sizeof text, "w");
  require(file, "cannot print to memory");
  for (size_t i = 0; i < binary->parameter_count; i++)
    print_type(file, i ? ", " : "", binary->parameters[i]);
  if (binary->result.is_known) print_type(file, " -> ", binary->result);
  fclose(file);
  user_kernel_close(&kernel);
  return text;
}
