/* Planning a built-in kernel ahead of its first call. */
#include "api/launch.h"

latune_status latune_prepare(latune_context *context, const char *kernel,
                             latune_field *const *fields, size_t field_count) {
  size_t row;
  if (!kernel || !fields)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_prepare needs a kernel's name and its fields, not NULL");
  TRY(name_find(NAME_TABLE(kernels), "kernel", kernel, &row));
  if (kernels[row].link_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s is a stencil; use latune_prepare_dslash",
                kernels[row].name);
  if (field_count != (size_t)kernels[row].field_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s takes %d fields, not %zu", kernels[row].name,
                kernels[row].field_count, field_count);
  struct kernel_call call = {.kernel = (enum kernel_id)row};
  for (size_t f = 0; f < field_count; f++) call.fields[f] = fields[f];
  return context_prepare(context, &call);
}

latune_status latune_prepare_dslash(latune_context *context, const latune_gauge *links,
                                    const latune_gauge *long_links, latune_dagger dagger,
                                    const latune_field *x, const latune_field *in,
                                    latune_field *out) {
  return context_prepare(
      context,
      &(struct kernel_call){.kernel = long_links ? KERNEL_staggered_dslash : KERNEL_wilson_dslash,
                            .fields = {out, in, x},
                            .links = {links, long_links},
                            .dagger = dagger});
}
