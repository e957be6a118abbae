/* The bounds of random expressions, against trying every value of their open variables. */
#include "core/expression/expression.h"
#include "core/portable/random.h"
#include "tests/support/support.h"

enum { VARIABLES = 3, VALUES = 3 };
static const struct value domains[][VALUES] = {
    {{VALUE_INTEGER, .integer = 0}, {VALUE_INTEGER, .integer = 1}, {VALUE_BOOLEAN, .integer = 1}},
    {{VALUE_INTEGER, .integer = 2}, {VALUE_INTEGER, .integer = 3}, {VALUE_INTEGER, .integer = 8}},
    {{VALUE_INTEGER, .integer = -5}, {VALUE_INTEGER, .integer = -1}, {VALUE_INTEGER, .integer = 4}},
    {{VALUE_REAL, .real = 0.1}, {VALUE_REAL, .real = 0.7}, {VALUE_REAL, .real = 2.5}},
    {{VALUE_INTEGER, .integer = 1},
     {VALUE_INTEGER, .integer = 3},
     {VALUE_INTEGER, .integer = INT64_MAX}},
    {{VALUE_TEXT, .text = ""}, {VALUE_TEXT, .text = "x"}, {VALUE_INTEGER, .integer = 0}}};

/* Each # stands for a smaller expression. */
static char *write_expression(char *end, int depth, uint64_t *random) {
  static const char *const leaves[] = {"A", "B", "C", "A", "B", "C", "0", "1", "3", "0.5", "'x'"};
  static const char *const forms[] = {
      "(#+#)",       "(#-#)",         "(#*#)",      "(#/#)",      "(#//#)",       "(#%#)",
      "(#<#)",       "(#<=#<#)",      "(#>#)",      "(#>=#)",     "(#==#)",       "(#!=#==#)",
      "(# && #)",    "(# || # || #)", "(!#)",       "(#?#:#)",    "(# in [#,#])", "sum([#,#,#])",
      "prod([#,#])", "min(#,#)",      "max([#,#])", "all([#,#])", "any([#])",     "(#&#)",
      "abs(#)",      "(-#)"};
  if (!depth) return stpcpy(end, leaves[random_next(random) % COUNT_OF(leaves)]);
  for (const char *at = forms[random_next(random) % COUNT_OF(forms)]; *at; at++)
    if (*at == '#')
      end = write_expression(end, (int)(random_next(random) % (uint64_t)depth), random);
    else
      *end++ = *at;
  *end = '\0';
  return end;
}

/* Tries all values of the first `open_count` variables. */
static bool ever_holds(struct expression *expression, struct variable *variables,
                       size_t open_count) {
  struct value result;
  if (!open_count)
    return expression_evaluate(expression, variables, &result) == LATUNE_OK &&
           value_is_true(result);
  for (size_t v = 0; v < VALUES; v++) {
    variables[open_count - 1].value = variables[open_count - 1].domain.items[v];
    if (ever_holds(expression, variables, open_count - 1)) return true;
  }
  return false;
}

static void what_the_bounds_rule_out_never_holds(void **state) {
  (void)state;
  uint64_t random = random_stream(1, 0);
  size_t ruled_out = 0;
  for (int round = 0; round < 200000; round++) {
    struct variable variables[VARIABLES] = {{.name = "A"}, {.name = "B"}, {.name = "C"}};
    struct bounds bounds[VARIABLES];
    const struct bounds *open[VARIABLES];
    struct expression *expression;
    const size_t open_count = 1 + random_next(&random) % VARIABLES;
    char text[2048] = PYTHON_PREFIX;
    write_expression(text + (round % 2 ? strlen(text) : 0), 4, &random);
    for (size_t k = 0; k < VARIABLES; k++) {
      variables[k].domain = LIST_VALUE(domains[random_next(&random) % COUNT_OF(domains)], VALUES);
      variables[k].value = variables[k].domain.items[random_next(&random) % VALUES];
      bounds[k] = bounds_of_list(variables[k].domain);
      open[k] = k < open_count ? &bounds[k] : NULL;
    }
    if (expression_parse(text, variables, VARIABLES, &expression) != LATUNE_OK) continue;
    if (!expression_may_hold(expression, variables, open)) {
      require(!ever_holds(expression, variables, open_count), "%s was ruled out", text);
      ruled_out++;
    }
    expression_free(expression);
  }
  assert_true(ruled_out > 10000);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(what_the_bounds_rule_out_never_holds)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
