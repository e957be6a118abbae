/* The public function of each kernel: a row that says where its parameters go in a call. */
#include "tuner/runtime/context.h"

#define UNWRAP(...) __VA_ARGS__
#define CALL(name, ...) (&(struct kernel_call){.kernel = KERNEL_##name, __VA_ARGS__})

#define ELEMENTWISE(name, parameters, ...)                                                         \
  latune_status latune_##name(latune_context *context, UNWRAP parameters) {                        \
    return context_launch(context, CALL(name, __VA_ARGS__), NULL);                                 \
  }

#define REDUCTION(name, count, parameters, ...)                                                    \
  latune_status latune_##name(latune_context *context, UNWRAP parameters, double sums[count]) {    \
    return context_launch(context, CALL(name, __VA_ARGS__), sums);                                 \
  }                                                                                                \
  latune_status latune_##name##_async(latune_context *context, UNWRAP parameters,                  \
                                      double *device_sums) {                                       \
    return context_launch(context, CALL(name, .device_result = device_sums, __VA_ARGS__), NULL);   \
  }

#define STENCIL(name, link_parameters, ...)                                                        \
  latune_status latune_##name(latune_context *context, UNWRAP link_parameters,                     \
                              latune_dagger dagger, const latune_field *in, latune_field *out) {   \
    return context_launch(context, CALL(name, .fields = {out, in}, .dagger = dagger, __VA_ARGS__), \
                          NULL);                                                                   \
  }                                                                                                \
  latune_status latune_##name##_xpay(latune_context *context, UNWRAP link_parameters,              \
                                     latune_dagger dagger, double k, const latune_field *x,        \
                                     const latune_field *in, latune_field *out) {                  \
    if (!x) return FAIL(LATUNE_ERROR_ARGUMENT, #name ": field x is NULL");                         \
    return context_launch(                                                                         \
        context,                                                                                   \
        CALL(name, .scalars = {{k}}, .fields = {out, in, x}, .dagger = dagger, __VA_ARGS__),       \
        NULL);                                                                                     \
  }

/* clang-format off */
ELEMENTWISE(zero, (latune_field *x), .fields = {x})
ELEMENTWISE(copy, (const latune_field *x, latune_field *y), .fields = {x, y})
ELEMENTWISE(ax, (double a, latune_field *x), .scalars = {{a}}, .fields = {x})
ELEMENTWISE(xpy, (const latune_field *x, latune_field *y), .fields = {x, y})
ELEMENTWISE(mxpy, (const latune_field *x, latune_field *y), .fields = {x, y})
ELEMENTWISE(axpy, (double a, const latune_field *x, latune_field *y),
  .scalars = {{a}}, .fields = {x, y})
ELEMENTWISE(xpay, (double a, const latune_field *x, latune_field *y),
  .scalars = {{a}}, .fields = {x, y})
ELEMENTWISE(axpby, (double a, double b, const latune_field *x, latune_field *y),
  .scalars = {{a}, {b}}, .fields = {x, y})
ELEMENTWISE(axpy_zpbx, (double a, double b, latune_field *x, latune_field *y,
    const latune_field *z),
  .scalars = {{a}, {b}}, .fields = {x, y, z})
ELEMENTWISE(axpy_bzpcx, (double a, double b, double c, latune_field *x, latune_field *y,
    const latune_field *z),
  .scalars = {{a}, {b}, {c}}, .fields = {x, y, z})
ELEMENTWISE(caxpy, (latune_complex a, const latune_field *x, latune_field *y),
  .scalars = {{a.re, a.im}}, .fields = {x, y})
ELEMENTWISE(caxpby, (latune_complex a, latune_complex b, const latune_field *x, latune_field *y),
  .scalars = {{a.re, a.im}, {b.re, b.im}}, .fields = {x, y})
ELEMENTWISE(cxpaypbz, (latune_complex a, latune_complex b, const latune_field *x,
    const latune_field *y, latune_field *z),
  .scalars = {{a.re, a.im}, {b.re, b.im}}, .fields = {x, y, z})
ELEMENTWISE(caxpbypz, (latune_complex a, latune_complex b, const latune_field *x,
    const latune_field *y, latune_field *z),
  .scalars = {{a.re, a.im}, {b.re, b.im}}, .fields = {x, y, z})
ELEMENTWISE(caxpbypczpw, (latune_complex a, latune_complex b, latune_complex c,
    const latune_field *x, const latune_field *y, const latune_field *z, latune_field *w),
  .scalars = {{a.re, a.im}, {b.re, b.im}, {c.re, c.im}}, .fields = {x, y, z, w})
ELEMENTWISE(caxpbypz_ymbw, (latune_complex a, latune_complex b, const latune_field *x,
    latune_field *y, latune_field *z, const latune_field *w),
  .scalars = {{a.re, a.im}, {b.re, b.im}}, .fields = {x, y, z, w})
ELEMENTWISE(cabxpy_ax, (double a, latune_complex b, latune_field *x, latune_field *y),
  .scalars = {{a}, {b.re, b.im}}, .fields = {x, y})
ELEMENTWISE(caxpy_xmaz, (latune_complex a, latune_field *x, latune_field *y, const latune_field *z),
  .scalars = {{a.re, a.im}}, .fields = {x, y, z})
ELEMENTWISE(triple_cg_update, (double a, double b, const latune_field *x, latune_field *y,
    latune_field *z, latune_field *w),
  .scalars = {{a}, {b}}, .fields = {x, y, z, w})
REDUCTION(norm2, 1, (const latune_field *x), .fields = {x})
REDUCTION(re_dot, 1, (const latune_field *x, const latune_field *y), .fields = {x, y})
REDUCTION(re_dot_norm_a, 2, (const latune_field *x, const latune_field *y), .fields = {x, y})
REDUCTION(cdot, 2, (const latune_field *x, const latune_field *y), .fields = {x, y})
REDUCTION(cdot_norm_a, 3, (const latune_field *x, const latune_field *y), .fields = {x, y})
REDUCTION(cdot_norm_b, 3, (const latune_field *x, const latune_field *y), .fields = {x, y})
REDUCTION(axpy_norm, 1, (double a, const latune_field *x, latune_field *y),
  .scalars = {{a}}, .fields = {x, y})
REDUCTION(xmy_norm, 1, (const latune_field *x, latune_field *y), .fields = {x, y})
REDUCTION(caxpy_norm, 1, (latune_complex a, const latune_field *x, latune_field *y),
  .scalars = {{a.re, a.im}}, .fields = {x, y})
REDUCTION(caxpy_xmaz_norm_x, 1, (latune_complex a, latune_field *x, latune_field *y,
    const latune_field *z),
  .scalars = {{a.re, a.im}}, .fields = {x, y, z})
REDUCTION(cabxpy_ax_norm, 1, (double a, latune_complex b, latune_field *x, latune_field *y),
  .scalars = {{a}, {b.re, b.im}}, .fields = {x, y})
REDUCTION(xpay_cdot_zy, 2, (double a, const latune_field *x, latune_field *y,
    const latune_field *z),
  .scalars = {{a}}, .fields = {x, y, z})
REDUCTION(caxpy_dot_zy, 2, (latune_complex a, const latune_field *x, latune_field *y,
    const latune_field *z),
  .scalars = {{a.re, a.im}}, .fields = {x, y, z})
REDUCTION(caxpbypz_ymbw_cdot_uy_norm_y, 3, (latune_complex a, latune_complex b,
    const latune_field *x, latune_field *y, latune_field *z, const latune_field *w,
    const latune_field *u),
  .scalars = {{a.re, a.im}, {b.re, b.im}}, .fields = {x, y, z, w, u})
REDUCTION(axpy_cg_norm, 2, (double a, const latune_field *x, latune_field *y),
  .scalars = {{a}}, .fields = {x, y})
REDUCTION(triple_cg_reduction, 3, (const latune_field *x, const latune_field *y,
    const latune_field *z),
  .fields = {x, y, z})
REDUCTION(heavy_quark_residual_norm, 3, (const latune_field *x, const latune_field *r),
  .fields = {x, r})
REDUCTION(xpy_heavy_quark_residual_norm, 3, (const latune_field *x, const latune_field *y,
    const latune_field *r),
  .fields = {x, y, r})
STENCIL(wilson_dslash, (const latune_gauge *links), .links = {links})
STENCIL(staggered_dslash, (const latune_gauge *fat_links, const latune_gauge *long_links),
  .links = {fat_links, long_links})
