/* Built-in kernels that a program names: launching them, and planning them ahead. */
#include "api/builtin/launch.h"

#include "api/ranks.h"
#include "core/base/parsing.h"

/* Sets the call's operation as soon as it is known, since other ranks wait for a failed sum too. */
static latune_status read_call(const char *kernel, latune_field *const *fields, size_t field_count,
                               const char *for_stencils, struct operation_call *call) {
  size_t row;
  if (!kernel) return FAIL(LATUNE_ERROR_ARGUMENT, "a kernel's name is needed, not NULL");
  TRY(name_find(NAME_TABLE(operations), "kernel", kernel, &row));
  if (operations[row].link_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s is a stencil; use %s", operations[row].name,
                for_stencils);
  *call = (struct operation_call){.operation = (enum operation_id)row};
  if (!fields) return FAIL(LATUNE_ERROR_ARGUMENT, "%s: the fields are NULL", operations[row].name);
  if (field_count != (size_t)operations[row].field_count)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s takes %d fields, not %zu", operations[row].name,
                operations[row].field_count, field_count);
  for (size_t f = 0; f < field_count; f++) call->fields[f] = fields[f];
  return LATUNE_OK;
}

static latune_status read_scalars(const latune_scalar *scalars, size_t count,
                                  struct operation_call *call) {
  const struct operation *operation = &operations[call->operation];
  const size_t taken = strlen(operation->scalars);
  if (count && !scalars)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s: the scalars are NULL", operation->name);
  if (count != taken)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s takes %zu scalar%s, not %zu", operation->name, taken,
                taken == 1 ? "" : "s", count);
  for (size_t i = 0; i < count; i++) {
    const latune_complex first = scalars[i].factors ? scalars[i].factors[0] : scalars[i].factor;
    call->scalars[i][0] = first.re, call->scalars[i][1] = first.im;
  }
  call->given = scalars;
  return LATUNE_OK;
}

static latune_status apply(latune_context *context, const char *kernel,
                           const latune_scalar *scalars, size_t scalar_count,
                           latune_field *const *fields, size_t field_count, double *sums,
                           double *device_sums) {
  /* A name that is not known is taken for a reduction's if there is a place for sums. */
  struct operation_call call = {.operation =
                                    sums || device_sums ? OPERATION_norm2 : OPERATION_zero};
  latune_status status = read_call(kernel, fields, field_count, "its own function", &call);
  if (status == LATUNE_OK) status = read_scalars(scalars, scalar_count, &call);
  const bool reduces = operations[call.operation].sums;
  if (status != LATUNE_OK)
    return reduces && context ? ranks_refuse(&context->ranks, status) : status;
  call.device_result = reduces ? device_sums : NULL;
  return context_launch(context, &call, reduces ? sums : NULL);
}

latune_status latune_apply(latune_context *context, const char *kernel,
                           const latune_scalar *scalars, size_t scalar_count,
                           latune_field *const *fields, size_t field_count, double *sums) {
  return apply(context, kernel, scalars, scalar_count, fields, field_count, sums, NULL);
}

latune_status latune_apply_async(latune_context *context, const char *kernel,
                                 const latune_scalar *scalars, size_t scalar_count,
                                 latune_field *const *fields, size_t field_count,
                                 double *device_sums) {
  return apply(context, kernel, scalars, scalar_count, fields, field_count, NULL, device_sums);
}

latune_status latune_prepare(latune_context *context, const char *kernel,
                             latune_field *const *fields, size_t field_count) {
  struct operation_call call;
  TRY(read_call(kernel, fields, field_count, "latune_prepare_dslash", &call));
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
