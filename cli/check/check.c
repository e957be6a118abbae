#include "kernels/check.h"
#include "cli/check/arch.h"
#include "cli/common/options.h"
#include "core/base/words.h"
#include "kernels/programs.h"
#include "kernels/workload.h"

struct verdict {
  struct check_result worst;
  struct operation_case worst_case;
  size_t cases;
};

/* Keeps a failure if there is one, and else the case nearest to its tolerance. */
static latune_status check_case(struct device *device, const struct operation_case *c,
                                struct verdict *verdict) {
  for (enum workload_layout layout = LAYOUT_PLAIN; layout <= LAYOUT_AWKWARD; layout++) {
    struct check_result result;
    const struct check_result *worst = &verdict->worst;
    TRY(operation_check(device, c, layout, &result));
    if (!worst->launches ||
        (check_passed(worst) && (!check_passed(&result) || result.error / result.tolerance >
                                                               worst->error / worst->tolerance)))
      verdict->worst = result, verdict->worst_case = *c;
  }
  verdict->cases++;
  return LATUNE_OK;
}

static latune_status print_verdict(const struct verdict *verdict) {
  const struct check_result *worst = &verdict->worst;
  struct key key;
  TRY(case_key(&verdict->worst_case, "", false, NULL, &key));
  printf("%-30s %-9s %5zu  %13.1e  %9.0e  ", key.kernel, key.precision, verdict->cases,
         worst->error, worst->tolerance);
  if (check_passed(worst))
    puts("ok");
  else
    printf("FAILED at %s %s: %s\n", key.volume, key.variant,
           !worst->same_bits        ? "launches differ in their bits"
           : !worst->padding_intact ? "padding was written"
                                    : "the error is too large");
  fflush(stdout);
  key_free(&key);
  return LATUNE_OK;
}

static latune_status check_all(struct device *device, const struct case_list *cases) {
  size_t failures = 0;
  fprintf(stderr, "checking %zu cases on %s\n", cases->count, device->model.name);
  TRY(cases_precompile(device, cases->items, cases->count, &(struct words){0}));
  printf("%-30s %-9s %5s  %13s  %9s  result\n", "kernel", "precision", "cases", "largest error",
         "tolerance");
  for (int kernel = 0; kernel < OPERATION_COUNT; kernel++)
    for (int precision = LATUNE_DOUBLE; precision >= LATUNE_HALF; precision /= 2) {
      struct verdict verdict = {0};
      for (const struct operation_case *c = cases->items; c < cases->items + cases->count; c++)
        if (c->operation == kernel && c->precision == precision)
          TRY(check_case(device, c, &verdict));
      if (!verdict.cases) continue;
      TRY(print_verdict(&verdict));
      failures += !check_passed(&verdict.worst);
    }
  return failures ? FAIL(LATUNE_ERROR_DEVICE, "%zu checks failed; do not trust results from %s",
                         failures, device->model.name)
                  : LATUNE_OK;
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct selection selection;
  struct case_list cases = {0};
  struct device *device = NULL;
  CHECK(read_selection(arguments, "all", "6x4x10x8", &selection));
  selection_widen(&selection);
  CHECK(selection_expand(&selection, &cases));
  CHECK(selection_expand_forms(&selection, &cases));
  if (option_given(arguments, "arch")) {
    status =
        check_arch(option_text(arguments, "arch", ""), option_text(arguments, "code", ""), &cases);
    goto done;
  }
  if (option_given(arguments, "code")) CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "--code needs --arch"));
  CHECK(open_device(arguments, NULL, &device));
  CHECK(check_all(device, &cases));
done:
  device_close(device);
  free(cases.items);
  selection_free(&selection);
  return status;
}

static const struct option_spec options[] = {
    {"kernel", "LIST", "kernels, or blas, reduce, dslash, all (default: all)"},
    {"volume", "LIST", "lattices (default: 6x4x10x8)"},
    {"precision", "LIST", "double, single, half (default: all)"},
    {"spin", "LIST", "wilson, staggered (default: both)"},
    {"recon", "LIST", "reals in a link: 18, 12, 8 (default: all)"},
    {"variant", "LIST", "as for sweep (default: all)"},
    {"arch", "NAME", "only compile, for an architecture such as sm_80; it needs no GPU"},
    {"code", "LIST", "with --arch, the code variants beside each kernel's first (default: all)"},
    DEVICE_OPTION,
    {0}};

const struct command check_command = {
    "latune check", "", "Compare the kernels with their references", 0, 0, options, run};
