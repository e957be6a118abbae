/* latune-bench: what a program pays for a call, on the cases that QUDA was timed on. */
#include "api/context.h"
#include "bench/kernels/cublas.h"
#include "bench/kernels/halos.h"
#include "bench/kernels/results.h"
#include "bench/kernels/solves.h"
#include "cli/common/options.h"
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "kernels/programs.h"
#include "kernels/workload.h"
#include "tuner/measure/bandwidth.h"

#include <math.h>

static latune_status read_cubes(const struct arguments *arguments, struct selection *selection) {
  const bool halos = option_given(arguments, "halos");
  TRY(read_selection(arguments, halos ? "dslash" : "all",
                     halos ? "16^4,32^4" : "8^4,16^4,24^4,32^4,48^4", selection));
  if (halos && !selection->chosen[AXIS_RECON]) TRY(selection_add_variants(selection, "recon=12"));
  if (halos && __builtin_popcountll(selection->chosen[AXIS_RECON]) > 1)
    return FAIL(LATUNE_ERROR_ARGUMENT, "--halos has no column for --recon, so it takes one value");
  for (size_t i = 0; i < selection->lattice_count; i++) {
    const uint16_t side = selection->lattices[i].extent[0];
    if (!lattice_equal(selection->lattices[i], (struct lattice){{side, side, side, side}}))
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "the benchmark's lattices have four equal extents, as in 32^4");
  }
  return LATUNE_OK;
}

/* Leaves out the kernels that have no call here, and unless volumes were named, stencils on 8^4. */
static latune_status list_cases(const struct arguments *arguments, struct selection *selection,
                                struct case_list *cases) {
  size_t kept = 0;
  TRY(selection_add_variants(selection, "y_precision=same,parity=one,dagger=0,fused=0"));
  selection_widen(selection);
  TRY(selection_expand(selection, cases));
  for (const struct operation_case *c = cases->items; c < cases->items + cases->count; c++)
    if (call_of(c) && (c->recon || !option_given(arguments, "halos")) &&
        (!c->recon || c->lattice.extent[0] > 8 || option_given(arguments, "volume")))
      cases->items[kept++] = *c;
  cases->count = kept;
  if (kept) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "the benchmark has none of those kernels; --help lists its own");
}

/* Compiling and loading come first and all at once, so that they are no part of a tuning's time. */
static latune_status load_kernels(struct device *device, const struct case_list *cases) {
  char *none = "";
  struct launch_target target;
  TRY(cases_precompile(device, cases->items, cases->count, &(struct words){&none, 1}));
  for (size_t i = 0; i < cases->count; i++) TRY(case_target(device, &cases->items[i], 0, &target));
  return LATUNE_OK;
}

static latune_status measure(latune_context *context, double loop_seconds, struct result *result) {
  latune_status status;
  struct operands operands;
  latune_info before = LATUNE_INFO_INIT, after = LATUNE_INFO_INIT;
  CHECK(operands_create(context, &result->c, &operands));
  CHECK(latune_synchronize(context));
  CHECK(latune_get_info(context, &before));
  CHECK(time_call(call_of(&result->c), &operands, loop_seconds, &result->call_us));
  CHECK(latune_get_info(context, &after));
  result->tuning_seconds = after.origin == LATUNE_ORIGIN_TUNED
                               ? after.preparing_seconds - before.preparing_seconds
                               : NAN;
  snprintf(result->params, sizeof result->params, "%s", after.params);
  CHECK(time_cublas(&result->c, &operands, loop_seconds, &result->cublas_us));
done:
  operands_destroy(&operands);
  return status;
}

static latune_status open_context(const struct arguments *arguments, latune_context **context) {
  latune_options options = LATUNE_OPTIONS_INIT;
  bool switched;
  options.database = option_text(arguments, "db", "");
  if (option_given(arguments, "device"))
    TRY(device_parse(option_text(arguments, "device", ""), &options.device));
  TRY(latune_open(&options, context));
  /* The device stays current, as it does in a program that uses the CUDA runtime. */
  return (*context)->device->backend->enter((*context)->device, &switched);
}

static latune_status run(const struct arguments *arguments) {
  latune_status status;
  struct case_list cases = {0};
  struct results results = {0};
  struct selection selection = {0};
  latune_context *context = NULL;
  long long loop_ms = 20;
  size_t format = 0;
  CHECK(option_choice(arguments, "format", NAME_TABLE(result_formats), &format));
  CHECK(option_integer(arguments, "loop", 1, 10000, &loop_ms));
  CHECK(read_cubes(arguments, &selection));
  CHECK(list_cases(arguments, &selection, &cases));
  CHECK(NEW(results.items, cases.count));
  CHECK(open_context(arguments, &context));
  if (option_given(arguments, "solves")) {
    status = time_solves(context, &selection, result_formats[format].name);
    goto done;
  }
  if (option_given(arguments, "halos")) {
    status = time_halos(context, &cases, 1e-3 * (double)loop_ms, result_formats[format].name);
    goto done;
  }
  CHECK(copy_bandwidth(context->device, &results.copy_gbytes_per_s));
  fprintf(stderr, "%zu cases on %s, whose copy bandwidth is %.0f GB/s\n", cases.count,
          context->device->model.name, results.copy_gbytes_per_s);
  CHECK(load_kernels(context->device, &cases));
  for (; results.count < cases.count; results.count++) {
    results.items[results.count].c = cases.items[results.count];
    CHECK(measure(context, 1e-3 * (double)loop_ms, &results.items[results.count]));
  }
  CHECK(result_formats[format].print(&results));
done:
  latune_close(context);
  free(results.items);
  free(cases.items);
  selection_free(&selection);
  return status;
}

static const struct option_spec options[] = {
    {"kernel", "LIST",
     "axpy, caxpby, axpy_zpbx, norm2, cdot, axpy_norm, wilson_dslash, staggered_dslash"},
    {"solves", NULL, "time whole solves, and not kernels"},
    {"halos", NULL, "time stencils that exchange halos with themselves, on 16^4 and 32^4"},
    {"volume", "LIST", "lattices (default: 8^4,16^4,24^4,32^4,48^4)"},
    {"precision", "LIST", "double, single, half (default: all)"},
    {"spin", "LIST", "wilson, staggered (default: both)"},
    {"recon", "LIST", "reals in a link: 18, 12, 8 (default: all)"},
    {"loop", "MS", "the length of each of the five timed loops (default: 20)"},
    {"format", "table|tsv|csv", "tsv has only the time of a call (default: table)"},
    {"db", "PATH", "tunings to use and add to (default: none, so each case is a miss)"},
    DEVICE_OPTION,
    {0}};

int main(int argc, char **argv) {
  static const struct command command = {
      "latune-bench", "", "Time kernels through the public interface", 0, 0, options, run};
  return exit_status(command_run(&command, argc, argv));
}
