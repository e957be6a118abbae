/* Planning a built-in kernel ahead of its first call. */
#include "api/builtin/launch.h"

latune_status latune_prepare(latune_context *context, const char *operation,
                             latune_field *const *fields, size_t field_count) {
  size_t row;
  if (!operation || !fields)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_prepare needs a kernel's name and its fields, not NULL");
  TRY(name_find(NAME_TABLE(operations), "kernel", operation, &row));
  if (operations[row].link_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s is a stencil; use latune_prepare_dslash",
                operations[row].name);
  if (field_count != (size_t)operations[row].field_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s takes %d fields, not %zu", operations[row].name,
                operations[row].field_count, field_count);
  struct operation_call call = {.operation = (enum operation_id)row};
  for (size_t f = 0; f < field_count; f++) call.fields[f] = fields[f];
  return context_prepare(context, &call);
}

latune_status latune_prepare_dslash(latune_context *context, const latune_gauge *links,
                                    const latune_gauge *long_links, latune_dagger dagger,
                                    const latune_field *x, const latune_field *in,
                                    latune_field *out) {
  return context_prepare(
      context, &(struct operation_call){.operation = long_links ? OPERATION_staggered_dslash
                                                                : OPERATION_wilson_dslash,
                                        .fields = {out, in, x},
                                        .links = {links, long_links},
                                        .dagger = dagger});
}
