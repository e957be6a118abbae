/* The built-in kernels. Include <latune/latune.h>, not this.
 *
 * Scalars come first, then fields in the order x, y, z, w, u. Steps run left to right. The fields
 * of a call have the same lattice, spin, parity and precision, with two exceptions: latune_copy
 * converts between any precisions, and an accumulator may be the more precise. That is y in xpy,
 * axpy, caxpy, axpy_zpbx, axpy_bzpcx, triple_cg_update and xmy_norm, and z in
 * caxpbypz_ymbw_cdot_uy_norm_y.
 *
 * The fields may be batches, all with as many sources. Each source then gets the bits that it would
 * alone, and a reduction gives all the sums of one source after those of the one before.
 *
 * One field may fill two roles if the kernel writes neither, or if it is an element-wise kernel of
 * one step. A call that is refused writes nothing. No result depends on how it was launched. */
#ifndef LATUNE_KERNELS_H
#define LATUNE_KERNELS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Element-wise kernels are queued on the context's stream, and return at once. */

/* x = 0 */
LATUNE_API latune_status latune_zero(latune_context *context, latune_field *x);
/* y = x */
LATUNE_API latune_status latune_copy(latune_context *context, const latune_field *x,
                                     latune_field *y);
/* x = a x */
LATUNE_API latune_status latune_ax(latune_context *context, double a, latune_field *x);
/* y += x */
LATUNE_API latune_status latune_xpy(latune_context *context, const latune_field *x,
                                    latune_field *y);
/* y -= x */
LATUNE_API latune_status latune_mxpy(latune_context *context, const latune_field *x,
                                     latune_field *y);
/* y += a x */
LATUNE_API latune_status latune_axpy(latune_context *context, double a, const latune_field *x,
                                     latune_field *y);
/* y = x + a y */
LATUNE_API latune_status latune_xpay(latune_context *context, double a, const latune_field *x,
                                     latune_field *y);
/* y = a x + b y */
LATUNE_API latune_status latune_axpby(latune_context *context, double a, double b,
                                      const latune_field *x, latune_field *y);
/* y += a x; x = z + b x */
LATUNE_API latune_status latune_axpy_zpbx(latune_context *context, double a, double b,
                                          latune_field *x, latune_field *y, const latune_field *z);
/* y += a x; x = b z + c x */
LATUNE_API latune_status latune_axpy_bzpcx(latune_context *context, double a, double b, double c,
                                           latune_field *x, latune_field *y, const latune_field *z);
/* y += a x */
LATUNE_API latune_status latune_caxpy(latune_context *context, latune_complex a,
                                      const latune_field *x, latune_field *y);
/* y = a x + b y */
LATUNE_API latune_status latune_caxpby(latune_context *context, latune_complex a, latune_complex b,
                                       const latune_field *x, latune_field *y);
/* z = x + a y + b z */
LATUNE_API latune_status latune_cxpaypbz(latune_context *context, latune_complex a,
                                         latune_complex b, const latune_field *x,
                                         const latune_field *y, latune_field *z);
/* z += a x + b y */
LATUNE_API latune_status latune_caxpbypz(latune_context *context, latune_complex a,
                                         latune_complex b, const latune_field *x,
                                         const latune_field *y, latune_field *z);
/* w += a x + b y + c z */
LATUNE_API latune_status latune_caxpbypczpw(latune_context *context, latune_complex a,
                                            latune_complex b, latune_complex c,
                                            const latune_field *x, const latune_field *y,
                                            const latune_field *z, latune_field *w);
/* z += a x + b y; y -= b w */
LATUNE_API latune_status latune_caxpbypz_ymbw(latune_context *context, latune_complex a,
                                              latune_complex b, const latune_field *x,
                                              latune_field *y, latune_field *z,
                                              const latune_field *w);
/* x = a x; y += b x */
LATUNE_API latune_status latune_cabxpy_ax(latune_context *context, double a, latune_complex b,
                                          latune_field *x, latune_field *y);
/* y += a x; x -= a z */
LATUNE_API latune_status latune_caxpy_xmaz(latune_context *context, latune_complex a,
                                           latune_field *x, latune_field *y, const latune_field *z);
/* y += a w; z -= a x; w = z + b w */
LATUNE_API latune_status latune_triple_cg_update(latune_context *context, double a, double b,
                                                 const latune_field *x, latune_field *y,
                                                 latune_field *z, latune_field *w);

/* A reduction waits for its sums. (x,y) is the sum of conj(x) y and fills two of them, the real
 * part first; t is a temporary; a mean is over sites, and takes 1 for a ratio whose divisor is 0.
 *
 * The _async form does not wait, and leaves the same doubles in device memory. Only it can be
 * captured into a graph. Those of up to 256 streams, and of as many graphs, may run at the same
 * time. Across ranks it does wait, and cannot be captured. */

/* sums: |x|^2 */
LATUNE_API latune_status latune_norm2(latune_context *context, const latune_field *x,
                                      double sums[1]);
LATUNE_API latune_status latune_norm2_async(latune_context *context, const latune_field *x,
                                            double *device_sums);

/* sums: Re(x,y) */
LATUNE_API latune_status latune_re_dot(latune_context *context, const latune_field *x,
                                       const latune_field *y, double sums[1]);
LATUNE_API latune_status latune_re_dot_async(latune_context *context, const latune_field *x,
                                             const latune_field *y, double *device_sums);

/* sums: Re(x,y), |x|^2 */
LATUNE_API latune_status latune_re_dot_norm_a(latune_context *context, const latune_field *x,
                                              const latune_field *y, double sums[2]);
LATUNE_API latune_status latune_re_dot_norm_a_async(latune_context *context, const latune_field *x,
                                                    const latune_field *y, double *device_sums);

/* sums: (x,y) */
LATUNE_API latune_status latune_cdot(latune_context *context, const latune_field *x,
                                     const latune_field *y, double sums[2]);
LATUNE_API latune_status latune_cdot_async(latune_context *context, const latune_field *x,
                                           const latune_field *y, double *device_sums);

/* sums: (x,y), |x|^2 */
LATUNE_API latune_status latune_cdot_norm_a(latune_context *context, const latune_field *x,
                                            const latune_field *y, double sums[3]);
LATUNE_API latune_status latune_cdot_norm_a_async(latune_context *context, const latune_field *x,
                                                  const latune_field *y, double *device_sums);

/* sums: (x,y), |y|^2 */
LATUNE_API latune_status latune_cdot_norm_b(latune_context *context, const latune_field *x,
                                            const latune_field *y, double sums[3]);
LATUNE_API latune_status latune_cdot_norm_b_async(latune_context *context, const latune_field *x,
                                                  const latune_field *y, double *device_sums);

/* y += a x; sums: |y|^2 */
LATUNE_API latune_status latune_axpy_norm(latune_context *context, double a, const latune_field *x,
                                          latune_field *y, double sums[1]);
LATUNE_API latune_status latune_axpy_norm_async(latune_context *context, double a,
                                                const latune_field *x, latune_field *y,
                                                double *device_sums);

/* y = x - y; sums: |y|^2 */
LATUNE_API latune_status latune_xmy_norm(latune_context *context, const latune_field *x,
                                         latune_field *y, double sums[1]);
LATUNE_API latune_status latune_xmy_norm_async(latune_context *context, const latune_field *x,
                                               latune_field *y, double *device_sums);

/* y += a x; sums: |y|^2 */
LATUNE_API latune_status latune_caxpy_norm(latune_context *context, latune_complex a,
                                           const latune_field *x, latune_field *y, double sums[1]);
LATUNE_API latune_status latune_caxpy_norm_async(latune_context *context, latune_complex a,
                                                 const latune_field *x, latune_field *y,
                                                 double *device_sums);

/* y += a x; x -= a z; sums: |x|^2 */
LATUNE_API latune_status latune_caxpy_xmaz_norm_x(latune_context *context, latune_complex a,
                                                  latune_field *x, latune_field *y,
                                                  const latune_field *z, double sums[1]);
LATUNE_API latune_status latune_caxpy_xmaz_norm_x_async(latune_context *context, latune_complex a,
                                                        latune_field *x, latune_field *y,
                                                        const latune_field *z, double *device_sums);

/* x = a x; y += b x; sums: |y|^2 */
LATUNE_API latune_status latune_cabxpy_ax_norm(latune_context *context, double a, latune_complex b,
                                               latune_field *x, latune_field *y, double sums[1]);
LATUNE_API latune_status latune_cabxpy_ax_norm_async(latune_context *context, double a,
                                                     latune_complex b, latune_field *x,
                                                     latune_field *y, double *device_sums);

/* y = x + a y; sums: (z,y) */
LATUNE_API latune_status latune_xpay_cdot_zy(latune_context *context, double a,
                                             const latune_field *x, latune_field *y,
                                             const latune_field *z, double sums[2]);
LATUNE_API latune_status latune_xpay_cdot_zy_async(latune_context *context, double a,
                                                   const latune_field *x, latune_field *y,
                                                   const latune_field *z, double *device_sums);

/* y += a x; sums: (z,y) */
LATUNE_API latune_status latune_caxpy_dot_zy(latune_context *context, latune_complex a,
                                             const latune_field *x, latune_field *y,
                                             const latune_field *z, double sums[2]);
LATUNE_API latune_status latune_caxpy_dot_zy_async(latune_context *context, latune_complex a,
                                                   const latune_field *x, latune_field *y,
                                                   const latune_field *z, double *device_sums);

/* z += a x + b y; y -= b w; sums: (u,y), |y|^2 */
LATUNE_API latune_status latune_caxpbypz_ymbw_cdot_uy_norm_y(latune_context *context,
                                                             latune_complex a, latune_complex b,
                                                             const latune_field *x, latune_field *y,
                                                             latune_field *z, const latune_field *w,
                                                             const latune_field *u, double sums[3]);
LATUNE_API latune_status latune_caxpbypz_ymbw_cdot_uy_norm_y_async(
    latune_context *context, latune_complex a, latune_complex b, const latune_field *x,
    latune_field *y, latune_field *z, const latune_field *w, const latune_field *u,
    double *device_sums);

/* t = y; y += a x; t = y - t; sums: |y|^2, Re(y,t) */
LATUNE_API latune_status latune_axpy_cg_norm(latune_context *context, double a,
                                             const latune_field *x, latune_field *y,
                                             double sums[2]);
LATUNE_API latune_status latune_axpy_cg_norm_async(latune_context *context, double a,
                                                   const latune_field *x, latune_field *y,
                                                   double *device_sums);

/* sums: |x|^2, |y|^2, Re(y,z) */
LATUNE_API latune_status latune_triple_cg_reduction(latune_context *context, const latune_field *x,
                                                    const latune_field *y, const latune_field *z,
                                                    double sums[3]);
LATUNE_API latune_status latune_triple_cg_reduction_async(latune_context *context,
                                                          const latune_field *x,
                                                          const latune_field *y,
                                                          const latune_field *z,
                                                          double *device_sums);

/* sums: |x|^2, |r|^2, mean(|r|^2/|x|^2) */
LATUNE_API latune_status latune_heavy_quark_residual_norm(latune_context *context,
                                                          const latune_field *x,
                                                          const latune_field *r, double sums[3]);
LATUNE_API latune_status latune_heavy_quark_residual_norm_async(latune_context *context,
                                                                const latune_field *x,
                                                                const latune_field *r,
                                                                double *device_sums);

/* t = x + y; sums: |t|^2, |r|^2, mean(|r|^2/|t|^2) */
LATUNE_API latune_status latune_xpy_heavy_quark_residual_norm(latune_context *context,
                                                              const latune_field *x,
                                                              const latune_field *y,
                                                              const latune_field *r,
                                                              double sums[3]);
LATUNE_API latune_status latune_xpy_heavy_quark_residual_norm_async(latune_context *context,
                                                                    const latune_field *x,
                                                                    const latune_field *y,
                                                                    const latune_field *r,
                                                                    double *device_sums);

/* Any kernel above, by its name, such as "axpy_norm", with scalars that may differ between sources
 * and may come from device memory. The scalars and the fields are in the order of its function, and
 * a scalar that is real there takes the real part. The sums are ignored if it has none, and may not
 * overlap the scalars' terms. */
LATUNE_API latune_status latune_apply(latune_context *context, const char *kernel,
                                      const latune_scalar *scalars, size_t scalar_count,
                                      latune_field *const *fields, size_t field_count,
                                      double *sums);
LATUNE_API latune_status latune_apply_async(latune_context *context, const char *kernel,
                                            const latune_scalar *scalars, size_t scalar_count,
                                            latune_field *const *fields, size_t field_count,
                                            double *device_sums);

/* Stencils map one parity to the other, and return at once. `in` must not be `out`, but `x` may.
 * The links have the fields' lattice and precision. The Wilson stencil's gamma matrices are:
 *
 *          x                  y                  z                 t
 *   |  0  0  0  i |    |  0  0  0 -1 |    |  0  0  i  0 |    | 0 0 1 0 |
 *   |  0  0  i  0 |    |  0  0  1  0 |    |  0  0  0 -i |    | 0 0 0 1 |
 *   |  0 -i  0  0 |    |  0  1  0  0 |    | -i  0  0  0 |    | 1 0 0 0 |
 *   | -i  0  0  0 |    | -1  0  0  0 |    |  0  i  0  0 |    | 0 1 0 0 |
 */

/* out = D in */
LATUNE_API latune_status latune_wilson_dslash(latune_context *context, const latune_gauge *links,
                                              latune_dagger dagger, const latune_field *in,
                                              latune_field *out);
LATUNE_API latune_status latune_staggered_dslash(latune_context *context,
                                                 const latune_gauge *fat_links,
                                                 const latune_gauge *long_links,
                                                 latune_dagger dagger, const latune_field *in,
                                                 latune_field *out);

/* out = x + k D in */
LATUNE_API latune_status latune_wilson_dslash_xpay(latune_context *context,
                                                   const latune_gauge *links, latune_dagger dagger,
                                                   double k, const latune_field *x,
                                                   const latune_field *in, latune_field *out);
LATUNE_API latune_status latune_staggered_dslash_xpay(latune_context *context,
                                                      const latune_gauge *fat_links,
                                                      const latune_gauge *long_links,
                                                      latune_dagger dagger, double k,
                                                      const latune_field *x, const latune_field *in,
                                                      latune_field *out);

#ifdef __cplusplus
}
#endif

#endif
