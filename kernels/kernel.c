#include "kernels/kernel.h"

#include "core/text.h"
#include "kernels/cpu/entries.h"
#include "kernels/family.h"

enum { X = 1, Y = 2, Z = 4, W = 8, U = 16 };

const struct kernel kernels[KERNEL_COUNT] = {
#define OPERATION(name, fields, read, written, scalars, sums, flops, flags, steps, results)        \
  {#name,                                                                                          \
   (sums) ? &reduce_family : &elementwise_family,                                                  \
   fields,                                                                                         \
   scalars,                                                                                        \
   steps,                                                                                          \
   results,                                                                                        \
   sizeof(fields) - 1,                                                                             \
   sums,                                                                                           \
   flops,                                                                                          \
   read,                                                                                           \
   written,                                                                                        \
   flags,                                                                                          \
   "kernels/operations/" #name ".h",                                                               \
   "FORMULA=formula_" #name,                                                                       \
   cpu_##name##_float,                                                                             \
   cpu_##name##_double,                                                                            \
   0},
#include "kernels/operations.def"
#define STENCIL_ROW(name, flops, links, steps)                                                     \
  {                                                                                                \
#name, &stencil_family, "oix", "a", steps, "", 3, 0, flops, Y | Z, X                           \
    , 0, "kernels/site/" #name ".h", NULL, cpu_##name##_float, cpu_##name##_double, links          \
  }                                                                                                \
  ,
    STENCIL_ROW(wilson_dslash, 1320, 1, "out = D in, or x + k D in, for the Wilson stencil D")
        STENCIL_ROW(staggered_dslash, 1146, 2,
                    "out = D in, or x + k D in, for the asqtad or HISQ stencil D")};

latune_status kernel_select(const char *name, bool chosen[KERNEL_COUNT]) {
  const char *names[KERNEL_COUNT + 4] = {[KERNEL_COUNT] = "all", "blas", "reduce", "dslash"};
  size_t row;
  for (size_t i = 0; i < KERNEL_COUNT; i++) names[i] = kernels[i].name;
  if (name_find(NAME_TABLE(names), "kernel", name, &row) != LATUNE_OK)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s `latune list kernels` shows them all", error_message());
  for (size_t i = 0; i < KERNEL_COUNT; i++)
    chosen[i] |=
        row == i || row == KERNEL_COUNT || strcmp(names[row], kernels[i].family->group) == 0;
  return LATUNE_OK;
}
