/* The types of a C or C++ function, as its compiler tells them, and the number that it returns. */
#include "tests/support/scratch.h"
#include "tests/support/types.h"

static struct device *cpu;

static latune_kernel_options function_in(const char *path, const char *name, const char *source) {
  write_file(path, "%s", source);
  return (latune_kernel_options){.name = name, .source_file = path};
}

static const char *types_in_c(const char *source) {
  return compiled_types(cpu, function_in("f.c", "f", source));
}

static const char *types_in_cxx(const char *name, const char *source) {
  return compiled_types(cpu, function_in("f.cpp", name, source));
}

static void typedefs_hide_nothing(void **state) {
  (void)state;
  static const char source[] =
      "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
      "typedef float real;\ntypedef const real *reals, triple[3];\n"
      "real f(real *__restrict y, reals x, triple t, const int32_t *order, const real a, size_t "
      "n,\n"
      "       bool on, uint8_t *bytes, long long unsigned *big, double _Complex *z) { return a; }";
  static const char types[] = "float*, const float*, const float*, const int*, float, ulong, bool, "
                              "uchar*, ulong*, double2* -> float";
  assert_string_equal(types_in_c(source), types);
  assert_string_equal(types_in_cxx("f", source), types);
  assert_string_equal(types_in_c("long double f(long double *x) { return *x; }"),
                      "longdouble* -> longdouble");
  const size_t compiles = cpu->compile_count;
  assert_string_equal(types_in_c(source), types);
  assert_int_equal(cpu->compile_count, compiles);
}

static void structs_and_pointers_to_other_things_are_unknown(void **state) {
  (void)state;
  static const char source[] =
      "struct pair { float a, b; };\n"
      "float *f(struct pair p, struct pair *q, void *v, float **rows, const float *const *more,\n"
      "         int n) { return *rows; }";
  assert_string_equal(types_in_c(source), "?, ?, ?, ?, ?, int");
  assert_string_equal(types_in_cxx("f", source), "?, ?, ?, ?, ?, int");
  assert_string_equal(types_in_c("void f(void) {}"), "");
  assert_string_equal(types_in_cxx("f", "void f() {}"), "");
}

static void arrays_are_pointers_to_their_elements(void **state) {
  (void)state;
  assert_string_equal(
      types_in_c(
          "void f(int n, float a[static n << 1], const double b[n][n], short (*c)[4],\n"
          "       __typeof__(*a) *d, int (*call)(int, float), __attribute__((unused)) long e) {}"),
      "int, float*, const double*, short*, float*, ?, long");
  assert_string_equal(types_in_cxx("f", "void f(float a[], const double b[][4]) {}"),
                      "float*, const double*");
}

static void templates_and_namespaces_have_their_types(void **state) {
  (void)state;
  static const char source[] =
      "#include <complex>\nnamespace { struct own { int x; }; }\n"
      "template <class T> struct wider { typedef double type; };\n"
      "namespace n { template <class T, int N> typename wider<T>::type\n"
      "f(const std::complex<T> *z, typename wider<T>::type *sum, T a, own last) noexcept {\n"
      "  return N; } }\n"
      "extern \"C\" int plain(unsigned short *x) { return *x; }";
  assert_string_equal(types_in_cxx("n::f<float,2>", source),
                      "const float2*, double*, float, ? -> double");
  assert_string_equal(types_in_cxx("plain", source), "ushort* -> int");
}

static void strict_options_and_odd_sources_still_compile(void **state) {
  (void)state;
  latune_kernel_options options =
      function_in("f.c", "f", "void f(float *y, int n);\nvoid f(float *y, int n) { y[n] = 0; }\n");
  options.compiler_options =
      (const char *[]){"-std=c89", "-pedantic-errors",     "-Wall",   "-Wextra",
                       "-Wshadow", "-Wmissing-prototypes", "-Werror", NULL};
  assert_string_equal(compiled_types(cpu, options), "float*, int");
  assert_string_equal(types_in_c("struct s { const int x; };\n"
                                 "struct s f(int n) { return (struct s){n}; }"),
                      "int");
  assert_string_equal(types_in_cxx("f", "#include <vector>\n"
                                        "std::vector<int> f(int n) { return {n}; }"),
                      "int");
  assert_string_equal(types_in_c("int latune_types;\nvoid f(int n) {}"), "");
}

static void check_result(latune_kernel_options options, const void *expected, size_t bytes) {
  struct user_kernel kernel;
  const struct binary *binary;
  struct launch launch = {0};
  const int three = 3;
  compile_default(cpu, options, &kernel, &binary);
  assert_ok(device_binary_function(cpu, binary, false, &launch.function));
  assert_ok(cpu->backend->launch(cpu, &launch, (const void *[]){&three}));
  assert_int_equal(launch.function->result.bytes, bytes);
  if (expected)
    assert_memory_equal(launch.function->result.memory, expected, bytes);
  else
    assert_null(launch.function->result.memory);
  user_kernel_close(&kernel);
}

static void a_function_leaves_the_number_that_it_returned(void **state) {
  (void)state;
  const char *const paths[] = {"f.c", "f.cpp"};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    check_result(function_in(paths[i], "f", "double f(int n) { return n / 2.; }"), &(double){1.5},
                 8);
    check_result(function_in(paths[i], "f", "const short f(int n) { return -n; }"), &(short){-3},
                 2);
    check_result(function_in(paths[i], "f", "float _Complex f(int n) { return n; }"),
                 (float[]){3, 0}, 8);
    check_result(function_in(paths[i], "f", "void f(int n) {}"), NULL, 0);
    check_result(function_in(paths[i], "f", "int *f(int n) { return 0; }"), NULL, 0);
  }
}

int main(void) {
  if (device_open(LATUNE_DEVICE_CPU, NULL, &cpu) != LATUNE_OK) return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {SCRATCH_TEST(typedefs_hide_nothing),
                                     SCRATCH_TEST(structs_and_pointers_to_other_things_are_unknown),
                                     SCRATCH_TEST(arrays_are_pointers_to_their_elements),
                                     SCRATCH_TEST(templates_and_namespaces_have_their_types),
                                     SCRATCH_TEST(strict_options_and_odd_sources_still_compile),
                                     SCRATCH_TEST(a_function_leaves_the_number_that_it_returned)};
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  device_close(cpu);
  return failures;
}
