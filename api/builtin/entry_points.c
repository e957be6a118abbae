/* The public function of each kernel: a row that says where its parameters go in a call. */
#include "api/builtin/launch.h"

#include "api/ranks.h"

/* Member by member, since a compiler zeroes a struct of this size with a slow string instruction.
 */
static inline latune_status launch(latune_context *context, enum operation_id operation,
                                   const double scalars[MAX_SCALARS][2],
                                   const latune_field *const fields[MAX_FIELDS],
                                   const latune_gauge *const links[2], bool dagger, double *sums,
                                   double *device_sums) {
  struct operation_call call;
  call.operation = operation;
  for (int i = 0; i < MAX_SCALARS; i++)
    call.scalars[i][0] = scalars[i][0], call.scalars[i][1] = scalars[i][1];
  for (int f = 0; f < MAX_FIELDS; f++) call.fields[f] = fields[f];
  call.links[0] = links[0], call.links[1] = links[1];
  call.given = NULL;
  call.dagger = dagger;
  call.device_result = device_sums;
  return context_launch(context, &call, sums);
}

static latune_status refuse_fusing(const latune_context *context, const char *name) {
  const latune_status status = FAIL(LATUNE_ERROR_ARGUMENT, "%s: field x is NULL", name);
  return context && context->place.split ? ranks_refuse(&context->ranks, status) : status;
}

#define UNWRAP(...) __VA_ARGS__
#define OPERANDS(name, scalars, ...)                                                               \
  context, OPERATION_##name, (const double[MAX_SCALARS][2]){UNWRAP scalars},                       \
      (const latune_field *[MAX_FIELDS]) {                                                         \
    __VA_ARGS__                                                                                    \
  }
#define LINKS(...) ((const latune_gauge *[2]){__VA_ARGS__})

/* Each row has a name, the parameters, the scalars as {re, im}, and the fields or links. */
#define ELEMENTWISE(name, parameters, ...)                                                         \
  latune_status latune_##name(latune_context *context, UNWRAP parameters) {                        \
    return launch(OPERANDS(name, __VA_ARGS__), LINKS(NULL), false, NULL, NULL);                    \
  }

#define REDUCTION(name, count, parameters, ...)                                                    \
  latune_status latune_##name(latune_context *context, UNWRAP parameters, double sums[count]) {    \
    return launch(OPERANDS(name, __VA_ARGS__), LINKS(NULL), false, sums, NULL);                    \
  }                                                                                                \
  latune_status latune_##name##_async(latune_context *context, UNWRAP parameters,                  \
                                      double *device_sums) {                                       \
    return launch(OPERANDS(name, __VA_ARGS__), LINKS(NULL), false, NULL, device_sums);             \
  }

#define STENCIL(name, parameters, ...)                                                             \
  latune_status latune_##name(latune_context *context, UNWRAP parameters, latune_dagger dagger,    \
                              const latune_field *in, latune_field *out) {                         \
    return launch(OPERANDS(name, ({0}), out, in), LINKS(__VA_ARGS__), dagger, NULL, NULL);         \
  }                                                                                                \
  latune_status latune_##name##_xpay(latune_context *context, UNWRAP parameters,                   \
                                     latune_dagger dagger, double k, const latune_field *x,        \
                                     const latune_field *in, latune_field *out) {                  \
    if (!x) return refuse_fusing(context, #name);                                                  \
    return launch(OPERANDS(name, ({k}), out, in, x), LINKS(__VA_ARGS__), dagger, NULL, NULL);      \
  }

/* clang-format off */
ELEMENTWISE(zero, (latune_field *x), ({0}), x)
ELEMENTWISE(copy, (const latune_field *x, latune_field *y), ({0}), x, y)
ELEMENTWISE(ax, (double a, latune_field *x), ({a}), x)
ELEMENTWISE(xpy, (const latune_field *x, latune_field *y), ({0}), x, y)
ELEMENTWISE(mxpy, (const latune_field *x, latune_field *y), ({0}), x, y)
ELEMENTWISE(axpy, (double a, const latune_field *x, latune_field *y), ({a}), x, y)
ELEMENTWISE(xpay, (double a, const latune_field *x, latune_field *y), ({a}), x, y)
ELEMENTWISE(axpby, (double a, double b, const latune_field *x, latune_field *y), ({a}, {b}), x, y)
ELEMENTWISE(axpy_zpbx, (double a, double b, latune_field *x, latune_field *y,
    const latune_field *z), ({a}, {b}), x, y, z)
ELEMENTWISE(axpy_bzpcx, (double a, double b, double c, latune_field *x, latune_field *y,
    const latune_field *z), ({a}, {b}, {c}), x, y, z)
ELEMENTWISE(caxpy, (latune_complex a, const latune_field *x, latune_field *y), ({a.re, a.im}), x, y)
ELEMENTWISE(caxpby, (latune_complex a, latune_complex b, const latune_field *x, latune_field *y),
    ({a.re, a.im}, {b.re, b.im}), x, y)
ELEMENTWISE(cxpaypbz, (latune_complex a, latune_complex b, const latune_field *x,
    const latune_field *y, latune_field *z), ({a.re, a.im}, {b.re, b.im}), x, y, z)
ELEMENTWISE(caxpbypz, (latune_complex a, latune_complex b, const latune_field *x,
    const latune_field *y, latune_field *z), ({a.re, a.im}, {b.re, b.im}), x, y, z)
ELEMENTWISE(caxpbypczpw, (latune_complex a, latune_complex b, latune_complex c,
    const latune_field *x, const latune_field *y, const latune_field *z, latune_field *w),
    ({a.re, a.im}, {b.re, b.im}, {c.re, c.im}), x, y, z, w)
ELEMENTWISE(caxpbypz_ymbw, (latune_complex a, latune_complex b, const latune_field *x,
    latune_field *y, latune_field *z, const latune_field *w),
    ({a.re, a.im}, {b.re, b.im}), x, y, z, w)
ELEMENTWISE(cabxpy_ax, (double a, latune_complex b, latune_field *x, latune_field *y),
    ({a}, {b.re, b.im}), x, y)
ELEMENTWISE(caxpy_xmaz, (latune_complex a, latune_field *x, latune_field *y,
    const latune_field *z), ({a.re, a.im}), x, y, z)
ELEMENTWISE(triple_cg_update, (double a, double b, const latune_field *x, latune_field *y,
    latune_field *z, latune_field *w), ({a}, {b}), x, y, z, w)
REDUCTION(norm2, 1, (const latune_field *x), ({0}), x)
REDUCTION(re_dot, 1, (const latune_field *x, const latune_field *y), ({0}), x, y)
REDUCTION(re_dot_norm_a, 2, (const latune_field *x, const latune_field *y), ({0}), x, y)
REDUCTION(cdot, 2, (const latune_field *x, const latune_field *y), ({0}), x, y)
REDUCTION(cdot_norm_a, 3, (const latune_field *x, const latune_field *y), ({0}), x, y)
REDUCTION(cdot_norm_b, 3, (const latune_field *x, const latune_field *y), ({0}), x, y)
REDUCTION(axpy_norm, 1, (double a, const latune_field *x, latune_field *y), ({a}), x, y)
REDUCTION(xmy_norm, 1, (const latune_field *x, latune_field *y), ({0}), x, y)
REDUCTION(caxpy_norm, 1, (latune_complex a, const latune_field *x, latune_field *y),
    ({a.re, a.im}), x, y)
REDUCTION(caxpy_xmaz_norm_x, 1, (latune_complex a, latune_field *x, latune_field *y,
    const latune_field *z), ({a.re, a.im}), x, y, z)
REDUCTION(cabxpy_ax_norm, 1, (double a, latune_complex b, latune_field *x, latune_field *y),
    ({a}, {b.re, b.im}), x, y)
REDUCTION(xpay_cdot_zy, 2, (double a, const latune_field *x, latune_field *y,
    const latune_field *z), ({a}), x, y, z)
REDUCTION(caxpy_dot_zy, 2, (latune_complex a, const latune_field *x, latune_field *y,
    const latune_field *z), ({a.re, a.im}), x, y, z)
REDUCTION(caxpbypz_ymbw_cdot_uy_norm_y, 3, (latune_complex a, latune_complex b,
    const latune_field *x, latune_field *y, latune_field *z, const latune_field *w,
    const latune_field *u), ({a.re, a.im}, {b.re, b.im}), x, y, z, w, u)
REDUCTION(axpy_cg_norm, 2, (double a, const latune_field *x, latune_field *y), ({a}), x, y)
REDUCTION(triple_cg_reduction, 3, (const latune_field *x, const latune_field *y,
    const latune_field *z), ({0}), x, y, z)
REDUCTION(heavy_quark_residual_norm, 3, (const latune_field *x, const latune_field *r), ({0}), x, r)
REDUCTION(xpy_heavy_quark_residual_norm, 3, (const latune_field *x, const latune_field *y,
    const latune_field *r), ({0}), x, y, r)
STENCIL(wilson_dslash, (const latune_gauge *links), links)
STENCIL(staggered_dslash, (const latune_gauge *fat_links, const latune_gauge *long_links),
    fat_links, long_links)
