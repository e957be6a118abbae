#include "kernels/reference/steps.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

typedef long double complex number;

/* Every letter is a variable: a to c are scalars, the kernel names its fields, and others are
 * temporaries. A step is `y = a x + B z`, with `=`, `+=` or `-=`; an empty sum is written 0. */
struct term {
  int sign, scalar, field; /* letters; `scalar` is 0 if there is none */
};

struct step {
  int target;
  struct term terms[6];
  size_t count;
};

/* One result: `|x|^2`, `Re(x,y)`, either part of `(x,y)`, or `mean(|r|^2/|x|^2)` over sites. */
struct result {
  enum { REAL_PART, IMAGINARY_PART, SITE_MEAN } kind;
  int left, right;
};

struct recipe {
  struct step steps[4];
  struct result results[4];
  size_t step_count, result_count;
};

static bool read_step(const char **text, struct step *step) {
  const char *at = *text;
  step->target = (unsigned char)*at;
  at += 2;
  const int sign = *at == '-' ? -1 : 1;
  if (*at != '=') step->terms[step->count++] = (struct term){1, 0, step->target}, at++;
  if (*at++ != '=') return false;
  for (struct term term = {sign, 0, 0}; *at && *at != ';'; at++) {
    const int letter = tolower((unsigned char)*at);
    if (*at == '-') {
      term.sign = -sign;
    } else if (letter >= 'a' && letter <= 'c') {
      term.scalar = letter;
    } else if (isalpha(letter)) {
      if (step->count == COUNT_OF(step->terms)) return false;
      term.field = letter;
      step->terms[step->count++] = term;
      term = (struct term){sign, 0, 0};
    }
  }
  *text = at + strspn(at, "; ");
  return islower(step->target);
}

static bool read_result(const char **text, struct recipe *recipe) {
  struct result *next = &recipe->results[recipe->result_count++];
  char left = 0, right = 0;
  int length = 0;
  if (sscanf(*text, "|%c|^2%n", &left, &length) == 1) {
    *next = (struct result){REAL_PART, left, left};
  } else if (sscanf(*text, "Re(%c,%c)%n", &left, &right, &length) == 2) {
    *next = (struct result){REAL_PART, left, right};
  } else if (sscanf(*text, "(%c,%c)%n", &left, &right, &length) == 2) {
    next[0] = (struct result){REAL_PART, left, right};
    next[1] = (struct result){IMAGINARY_PART, left, right};
    recipe->result_count++;
  } else if (sscanf(*text, "mean(|%c|^2/|%c|^2)%n", &left, &right, &length) == 2) {
    *next = (struct result){SITE_MEAN, left, right};
  }
  *text += length;
  *text += strspn(*text, ", ");
  return length > 0 && islower(next->left) && islower(next->right);
}

static bool read_recipe(const struct operation *operation, struct recipe *recipe) {
  for (const char *at = operation->steps; *at;)
    if (recipe->step_count == COUNT_OF(recipe->steps) ||
        !read_step(&at, &recipe->steps[recipe->step_count++]))
      return false;
  for (const char *at = operation->results; *at;)
    if (recipe->result_count >= 3 || !read_result(&at, recipe)) return false;
  return recipe->result_count == (size_t)operation->sums && recipe->result_count <= 3;
}

static void take_steps(const struct recipe *recipe, number *variables) {
  for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
    number total = 0;
    for (const struct term *term = step->terms; term < step->terms + step->count; term++)
      total += (long double)term->sign * (term->scalar ? variables[term->scalar] : 1) *
               variables[term->field];
    variables[step->target] = total;
  }
}

/* Adds one element's terms to its site's: the sum itself, and what it is measured against. */
static void add_terms(const struct result *result, const number *variables, long double site[2]) {
  const number left = variables[result->left], right = variables[result->right],
               dot = conjl(left) * right;
  if (result->kind == SITE_MEAN) {
    site[0] += creall(conjl(left) * left);
    site[1] += creall(conjl(right) * right);
  } else {
    site[0] += result->kind == REAL_PART ? creall(dot) : cimagl(dot);
    site[1] += fabsl(creall(dot)) + fabsl(cimagl(dot));
  }
}

latune_status reference_steps(const struct operation *operation, const double scalars[3][2],
                              double complex *const *fields, size_t sites, size_t site_values,
                              struct reference_sums *sums) {
  struct recipe recipe = {0};
  number variables['z' + 1] = {0};
  long double totals[3][2] = {{0}};
  if (!read_recipe(operation, &recipe))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the steps or results in the row of %s are not understood",
                operation->name);
  for (int i = 0; i < 3; i++) variables['a' + i] = scalars[i][0] + I * scalars[i][1];
  for (size_t site = 0; site < sites; site++) {
    long double terms[3][2] = {{0}};
    for (size_t i = site * site_values; i < (site + 1) * site_values; i++) {
      for (int f = 0; f < operation->field_count; f++)
        variables[(int)operation->fields[f]] = fields[f][i];
      take_steps(&recipe, variables);
      for (int f = 0; f < operation->field_count; f++)
        fields[f][i] = (double complex)variables[(int)operation->fields[f]];
      for (int s = 0; s < operation->sums; s++) add_terms(&recipe.results[s], variables, terms[s]);
    }
    for (int s = 0; s < operation->sums; s++) {
      if (recipe.results[s].kind == SITE_MEAN)
        terms[s][0] = terms[s][1] =
            (terms[s][1] == 0 ? 1 : terms[s][0] / terms[s][1]) / (long double)sites;
      totals[s][0] += terms[s][0];
      totals[s][1] += terms[s][1];
    }
  }
  for (int s = 0; s < 3; s++)
    sums->values[s] = (double)totals[s][0], sums->magnitudes[s] = (double)totals[s][1];
  return LATUNE_OK;
}
