#include "kernels/operation.h"

#include "core/base/parsing.h"
#include "kernels/cpu/entries.h"
#include "kernels/family.h"

enum { X = 1, Y = 2, Z = 4, W = 8, U = 16 };

#define OPERATION(id, field_names, read_mask, written_mask, scalar_names, sum_count, cost, traits, \
                  step_text, result_text)                                                          \
  {.name = #id,                                                                                    \
   .family = (sum_count) ? &reduce_family : &elementwise_family,                                   \
   .fields = (field_names),                                                                        \
   .scalars = (scalar_names),                                                                      \
   .steps = (step_text),                                                                           \
   .results = (result_text),                                                                       \
   .field_count = sizeof(field_names) - 1,                                                         \
   .sums = (sum_count),                                                                            \
   .flops = (cost),                                                                                \
   .read = (read_mask),                                                                            \
   .written = (written_mask),                                                                      \
   .flags = (traits),                                                                              \
   .file = "kernels/operations/" #id ".h",                                                         \
   .macro = "FORMULA=formula_" #id,                                                                \
   .cpu_float = cpu_##id##_float,                                                                  \
   .cpu_double = cpu_##id##_double},

#define STENCIL(id, site_flops, links, operator_name)                                              \
  [OPERATION_##id] = {.name = #id,                                                                 \
                      .family = &stencil_family,                                                   \
                      .fields = "oix",                                                             \
                      .scalars = "a",                                                              \
                      .steps = "out = D in, or x + k D in, for the " operator_name " stencil D",   \
                      .results = "",                                                               \
                      .field_count = 3,                                                            \
                      .flops = (site_flops),                                                       \
                      .read = Y | Z,                                                               \
                      .written = X,                                                                \
                      .file = "kernels/site/" #id ".h",                                            \
                      .cpu_float = cpu_##id##_float,                                               \
                      .cpu_double = cpu_##id##_double,                                             \
                      .link_count = (links)}

const struct operation operations[OPERATION_COUNT] = {
#include "kernels/operations.def"
    STENCIL(wilson_dslash, 1320, 1, "Wilson"),
    STENCIL(staggered_dslash, 1146, 2, "asqtad or HISQ")};

latune_status operation_select(const char *name, bool chosen[OPERATION_COUNT]) {
  const char *names[OPERATION_COUNT + 4] = {[OPERATION_COUNT] = "all", "blas", "reduce", "dslash"};
  size_t row;
  for (size_t i = 0; i < OPERATION_COUNT; i++) names[i] = operations[i].name;
  if (name_find(NAME_TABLE(names), "kernel", name, &row) != LATUNE_OK)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s `latune list kernels` shows them all", error_message());
  for (size_t i = 0; i < OPERATION_COUNT; i++)
    chosen[i] |=
        row == i || row == OPERATION_COUNT || strcmp(names[row], operations[i].family->group) == 0;
  return LATUNE_OK;
}
