/* Expressions in both notations, against the compiler's and Python's own answers; and a fuzzer. */
#include "core/base/source_hash.h"
#include "core/expression/expression.h"
#include "core/portable/random.h"
#include "tests/support/support.h"

#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"

enum { A = 7, B = -3 };
static const struct value sizes[] = {
    {VALUE_INTEGER, .integer = 7}, {VALUE_INTEGER, .integer = 0}, {VALUE_INTEGER, .integer = 12}};
static const struct variable variables[] = {
    {"A", {VALUE_INTEGER, .integer = A}, {VALUE_LIST, 3, .items = sizes}},
    {"B", {VALUE_INTEGER, .integer = B}, {0}}};

static latune_status number_of(const char *text, double *number) {
  struct value value;
  TRY(expression_number(text, variables, COUNT_OF(variables), &value));
  *number = value_real(value);
  return LATUNE_OK;
}

static void expect(const char *text, double expected) {
  double got;
  assert_ok(number_of(text, &got));
  require(got == expected, "%s is %g, not %g", text, got, expected);
}

/* It must also mean the same once it is translated. */
static void expect_in_c(const char *text, double expected) {
  char *python, *prefixed;
  expect(text, expected);
  assert_ok(expression_in_python(text, variables, COUNT_OF(variables), false, &python));
  assert_ok(text_format(&prefixed, PYTHON_PREFIX "%s", python));
  expect(prefixed, expected);
  free(prefixed);
  free(python);
}

/* NOLINTBEGIN: the point is that these are written carelessly. */
#define AS_IN_C(expression) expect_in_c(#expression, expression)

static void c_expressions_mean_what_they_do_in_c(void **state) {
  (void)state;
  AS_IN_C(1 + 2 * A - 3 - 1), AS_IN_C(100 / A / 2 % 4), AS_IN_C(1 << A - 4), AS_IN_C(A / B),
      AS_IN_C(-A % 4);
  AS_IN_C(-A < 0 == 1 && !(A & 8) || 0), AS_IN_C(A > 2 ? B ? 10 : 20 : 30),
      AS_IN_C(A | 8 ^ 0xF & ~A);
  AS_IN_C((A && B) + (0 || A)), AS_IN_C(A / 2.0), AS_IN_C(A & 1 == 1), AS_IN_C(A - (B - 1) - -1);
  expect_in_c("3 > 2 > 1", 0), expect_in_c("A / (A - 7) + 8 % (A - 7)", 0);
  expect_in_c("min(A, 4) + max(B, 1, 0) + ceil_div(A, 2) + max(A)", 4 + 1 + 4 + 12);
}
/* NOLINTEND */

/* The answers are CPython's. */
static void python_expressions_mean_what_they_do_in_python(void **state) {
  (void)state;
  static const struct {
    const char *text;
    double value;
  } cases[] = {{"A / 2", 3.5},
               {"A // B", -3},
               {"A % B", -2},
               {"-2 ** 2", -4},
               {"2 ** 3 ** 2", 512},
               {"2 ** -1", 0.5},
               {"3 > 2 > 1", 1},
               {"A & 1 == 1", 1},
               {"not A == 3", 1},
               {"0 or A and B", -3},
               {"1 if B > 0 else 2 if A else 3", 2},
               {"A in [1, 7] and B not in (1, 2)", 1},
               {"sum([1] + [2 * i for i in range(1, 11) if i % 3])", 75},
               {"len(list(range(32, 1024 + 1, 32)))", 32},
               {"[i * j for i in range(3) for j in (1, 5)][-1]", 10},
               {"min(A) + max(A)", 12},
               {"True + (A == 7.0)", 2},
               {"2 ** 64 > 100000", 1},
               {"(2 ** 64 - 1) % 1000", 615},
               {"(1 << 100) >> 98", 4},
               {"B >> 200", -1},
               {"0 << 500", 0},
               {"(-1) ** 1001", -1},
               {"-(3 ** 70) // 10 ** 30", -2504},
               {"-(3 ** 70) % 1000", 151},
               {"-2 ** 63 // -1 == 9223372036854775808", 1},
               {"0xFFFFFFFFFFFFFFFF + 1 == 4294967296 * 4294967296", 1},
               {"2 ** 53 + 1 > 2.0 ** 53", 1},
               {"int(1e20) % 7", 2},
               {"prod([2 ** 32] * 3) / 2 ** 95", 2}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char text[128];
    snprintf(text, sizeof text, PYTHON_PREFIX "%s", cases[i].text);
    expect(text, cases[i].value);
  }
}

static void an_integer_that_is_too_large_is_refused_and_never_wraps(void **state) {
  (void)state;
  double unused;
  REFUSED(number_of(PYTHON_PREFIX "2 ** 200 > 0", &unused), "128 bits");
  REFUSED(number_of(PYTHON_PREFIX "1 << 127", &unused), "128 bits");
  REFUSED(number_of(PYTHON_PREFIX "2 ** 126 + 2 ** 126", &unused), "128 bits");
  REFUSED(number_of(PYTHON_PREFIX "10 ** 20 * -10 ** 20", &unused), "128 bits");
  REFUSED(number_of(PYTHON_PREFIX "1 << B", &unused), "negative");
  REFUSED(number_of(PYTHON_PREFIX "0 ** B", &unused), "zero");
  REFUSED(number_of("18446744073709551616", &unused), "too large");
  expect("9223372036854775807 + 1", -0x1p63);
}

static void nothing_runs_as_code_and_nothing_runs_for_long(void **state) {
  (void)state;
  double unused;
  REFUSED(number_of(PYTHON_PREFIX "__import__('os')", &unused), "__import__");
  REFUSED(number_of(PYTHON_PREFIX "len(range(10 ** 12))", &unused), "limit");
  REFUSED(
      number_of(PYTHON_PREFIX "len([0 for i in range(9999) for j in range(9999) if 0])", &unused),
      "limit");
}

static void no_string_of_tokens_crashes_the_parser(void **state) {
  (void)state;
  static const char *const tokens[] = {"A",
                                       "B",
                                       "a",
                                       "i",
                                       "0",
                                       "1",
                                       "64",
                                       "-1",
                                       "2.5",
                                       "1e308",
                                       "9223372036854775807",
                                       "0x",
                                       "'",
                                       "'x'",
                                       "(",
                                       "(",
                                       ")",
                                       ")",
                                       "[",
                                       "]",
                                       ",",
                                       "+",
                                       "-",
                                       "*",
                                       "**",
                                       "/",
                                       "//",
                                       "%",
                                       "<<",
                                       ">>",
                                       "<",
                                       "==",
                                       "&",
                                       "|",
                                       "^",
                                       "~",
                                       "!",
                                       "?",
                                       ":",
                                       ".",
                                       "&&",
                                       "not",
                                       "and",
                                       "in",
                                       "if",
                                       "else",
                                       "for i in",
                                       "range(",
                                       "min(",
                                       "max(",
                                       "sum(",
                                       "int(",
                                       "ceil_div(",
                                       "log2(",
                                       "\xff"};
  uint64_t random = random_stream(1, 0);
  size_t accepted = 0;
  for (int round = 0; round < 400000; round++) {
    char text[400] = PYTHON_PREFIX, *end = text + (round % 2 ? strlen(text) : 0), *python;
    double number;
    for (uint64_t left = 1 + random_next(&random) % 9; left > 0; left--)
      end = stpcpy(
          stpcpy(
              end,
              tokens[random_next(&random) % (left % 2 && round % 4 < 2 ? 11 : COUNT_OF(tokens))]),
          " ");
    const latune_status status = number_of(text, &number);
    require(status == LATUNE_OK || status == LATUNE_ERROR_ARGUMENT || status == LATUNE_ERROR_LAUNCH,
            "%s: %s", text, error_message());
    accepted += status == LATUNE_OK;
    if (expression_in_python(text, variables, COUNT_OF(variables), false, &python) == LATUNE_OK)
      free(python);
  }
  assert_true(accepted > 10000);
}

static void a_source_hash_ignores_comments_spacing_and_paths_but_no_token(void **state) {
  (void)state;
  const char *const same[] = {
      "#include \"a/b.h\"\n#define F(x) (x - -1)\nint f(char *s) { return s == \"a b\"; }",
      "/* \" */ #include \"c.h\" // d\n# define F( x ) \\\n ( x- -1 )\n\nint\nf (char*s){return "
      "s==\"a b\";}\n"};
  const char *const different[] = {"#define F(x) 1\n",
                                   "#define F (x) 1\n",
                                   "#define F(x)\n1",
                                   "a - -b",
                                   "a--b",
                                   "int a",
                                   "inta",
                                   "\"a b\"",
                                   "\"ab\"",
                                   "\"/* */\"",
                                   "\"\"",
                                   "#include <a>\n",
                                   "#include <b>\n"};
  assert_true(hash_source_code(HASH_START, same[0]) == hash_source_code(HASH_START, same[1]));
  for (size_t i = 0; i < COUNT_OF(different); i++)
    for (size_t j = 0; j < i; j++)
      require(hash_source_code(HASH_START, different[i]) !=
                  hash_source_code(HASH_START, different[j]),
              "%s and %s", different[i], different[j]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(c_expressions_mean_what_they_do_in_c),
      cmocka_unit_test(python_expressions_mean_what_they_do_in_python),
      cmocka_unit_test(an_integer_that_is_too_large_is_refused_and_never_wraps),
      cmocka_unit_test(nothing_runs_as_code_and_nothing_runs_for_long),
      cmocka_unit_test(no_string_of_tokens_crashes_the_parser),
      cmocka_unit_test(a_source_hash_ignores_comments_spacing_and_paths_but_no_token)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
