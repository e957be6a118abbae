/* The C interface on 64-bit Linux. Removing or changing any of it makes this file fail to compile.
 */
#include <latune/latune.h>
#include <latune/strategy.h>

/* The exported functions. */
latune_status latune_kernel_create(latune_context *, const latune_kernel_options *,
                                   latune_kernel **);
latune_status latune_kernel_destroy(latune_context *, latune_kernel *);
latune_status latune_kernel_launch(latune_context *, latune_kernel *, const latune_argument *,
                                   size_t);
latune_status latune_kernel_prepare(latune_context *, latune_kernel *, const latune_argument *,
                                    size_t);
latune_status latune_field_create(latune_context *, latune_lattice, latune_spin, latune_parity,
                                  latune_precision, latune_field **);
latune_status latune_field_wrap(latune_context *, latune_lattice, latune_spin, latune_parity,
                                latune_precision, int, void *, latune_field **);
size_t latune_field_bytes(latune_lattice, latune_spin, latune_parity, latune_precision, int);
latune_status latune_field_destroy(latune_context *, latune_field *);
latune_status latune_field_view(latune_context *, latune_field *, latune_parity, latune_field **);
latune_status latune_field_memory(latune_context *, latune_field *, void **);
latune_status latune_field_upload(latune_context *, latune_field *, const void *, latune_precision);
latune_status latune_field_download(latune_context *, const latune_field *, void *,
                                    latune_precision);
latune_status latune_field_randomize(latune_context *, latune_field *, uint64_t);
latune_status latune_gauge_create(latune_context *, latune_lattice, latune_precision,
                                  const latune_gauge_options *, latune_gauge **);
latune_status latune_gauge_destroy(latune_context *, latune_gauge *);
latune_status latune_gauge_upload(latune_context *, latune_gauge *, const void *, latune_precision);
latune_status latune_gauge_download(latune_context *, const latune_gauge *, void *,
                                    latune_precision);
latune_status latune_gauge_randomize(latune_context *, latune_gauge *, uint64_t);
latune_status latune_zero(latune_context *, latune_field *);
latune_status latune_copy(latune_context *, const latune_field *, latune_field *);
latune_status latune_ax(latune_context *, double, latune_field *);
latune_status latune_xpy(latune_context *, const latune_field *, latune_field *);
latune_status latune_mxpy(latune_context *, const latune_field *, latune_field *);
latune_status latune_axpy(latune_context *, double, const latune_field *, latune_field *);
latune_status latune_xpay(latune_context *, double, const latune_field *, latune_field *);
latune_status latune_axpby(latune_context *, double, double, const latune_field *, latune_field *);
latune_status latune_axpy_zpbx(latune_context *, double, double, latune_field *, latune_field *,
                               const latune_field *);
latune_status latune_axpy_bzpcx(latune_context *, double, double, double, latune_field *,
                                latune_field *, const latune_field *);
latune_status latune_caxpy(latune_context *, latune_complex, const latune_field *, latune_field *);
latune_status latune_caxpby(latune_context *, latune_complex, latune_complex, const latune_field *,
                            latune_field *);
latune_status latune_cxpaypbz(latune_context *, latune_complex, latune_complex,
                              const latune_field *, const latune_field *, latune_field *);
latune_status latune_caxpbypz(latune_context *, latune_complex, latune_complex,
                              const latune_field *, const latune_field *, latune_field *);
latune_status latune_caxpbypczpw(latune_context *, latune_complex, latune_complex, latune_complex,
                                 const latune_field *, const latune_field *, const latune_field *,
                                 latune_field *);
latune_status latune_caxpbypz_ymbw(latune_context *, latune_complex, latune_complex,
                                   const latune_field *, latune_field *, latune_field *,
                                   const latune_field *);
latune_status latune_cabxpy_ax(latune_context *, double, latune_complex, latune_field *,
                               latune_field *);
latune_status latune_caxpy_xmaz(latune_context *, latune_complex, latune_field *, latune_field *,
                                const latune_field *);
latune_status latune_triple_cg_update(latune_context *, double, double, const latune_field *,
                                      latune_field *, latune_field *, latune_field *);
latune_status latune_norm2(latune_context *, const latune_field *, double *);
latune_status latune_norm2_async(latune_context *, const latune_field *, double *);
latune_status latune_re_dot(latune_context *, const latune_field *, const latune_field *, double *);
latune_status latune_re_dot_async(latune_context *, const latune_field *, const latune_field *,
                                  double *);
latune_status latune_re_dot_norm_a(latune_context *, const latune_field *, const latune_field *,
                                   double *);
latune_status latune_re_dot_norm_a_async(latune_context *, const latune_field *,
                                         const latune_field *, double *);
latune_status latune_cdot(latune_context *, const latune_field *, const latune_field *, double *);
latune_status latune_cdot_async(latune_context *, const latune_field *, const latune_field *,
                                double *);
latune_status latune_cdot_norm_a(latune_context *, const latune_field *, const latune_field *,
                                 double *);
latune_status latune_cdot_norm_a_async(latune_context *, const latune_field *, const latune_field *,
                                       double *);
latune_status latune_cdot_norm_b(latune_context *, const latune_field *, const latune_field *,
                                 double *);
latune_status latune_cdot_norm_b_async(latune_context *, const latune_field *, const latune_field *,
                                       double *);
latune_status latune_axpy_norm(latune_context *, double, const latune_field *, latune_field *,
                               double *);
latune_status latune_axpy_norm_async(latune_context *, double, const latune_field *, latune_field *,
                                     double *);
latune_status latune_xmy_norm(latune_context *, const latune_field *, latune_field *, double *);
latune_status latune_xmy_norm_async(latune_context *, const latune_field *, latune_field *,
                                    double *);
latune_status latune_caxpy_norm(latune_context *, latune_complex, const latune_field *,
                                latune_field *, double *);
latune_status latune_caxpy_norm_async(latune_context *, latune_complex, const latune_field *,
                                      latune_field *, double *);
latune_status latune_caxpy_xmaz_norm_x(latune_context *, latune_complex, latune_field *,
                                       latune_field *, const latune_field *, double *);
latune_status latune_caxpy_xmaz_norm_x_async(latune_context *, latune_complex, latune_field *,
                                             latune_field *, const latune_field *, double *);
latune_status latune_cabxpy_ax_norm(latune_context *, double, latune_complex, latune_field *,
                                    latune_field *, double *);
latune_status latune_cabxpy_ax_norm_async(latune_context *, double, latune_complex, latune_field *,
                                          latune_field *, double *);
latune_status latune_xpay_cdot_zy(latune_context *, double, const latune_field *, latune_field *,
                                  const latune_field *, double *);
latune_status latune_xpay_cdot_zy_async(latune_context *, double, const latune_field *,
                                        latune_field *, const latune_field *, double *);
latune_status latune_caxpy_dot_zy(latune_context *, latune_complex, const latune_field *,
                                  latune_field *, const latune_field *, double *);
latune_status latune_caxpy_dot_zy_async(latune_context *, latune_complex, const latune_field *,
                                        latune_field *, const latune_field *, double *);
latune_status latune_caxpbypz_ymbw_cdot_uy_norm_y(latune_context *, latune_complex, latune_complex,
                                                  const latune_field *, latune_field *,
                                                  latune_field *, const latune_field *,
                                                  const latune_field *, double *);
latune_status latune_caxpbypz_ymbw_cdot_uy_norm_y_async(latune_context *, latune_complex,
                                                        latune_complex, const latune_field *,
                                                        latune_field *, latune_field *,
                                                        const latune_field *, const latune_field *,
                                                        double *);
latune_status latune_axpy_cg_norm(latune_context *, double, const latune_field *, latune_field *,
                                  double *);
latune_status latune_axpy_cg_norm_async(latune_context *, double, const latune_field *,
                                        latune_field *, double *);
latune_status latune_triple_cg_reduction(latune_context *, const latune_field *,
                                         const latune_field *, const latune_field *, double *);
latune_status latune_triple_cg_reduction_async(latune_context *, const latune_field *,
                                               const latune_field *, const latune_field *,
                                               double *);
latune_status latune_heavy_quark_residual_norm(latune_context *, const latune_field *,
                                               const latune_field *, double *);
latune_status latune_heavy_quark_residual_norm_async(latune_context *, const latune_field *,
                                                     const latune_field *, double *);
latune_status latune_xpy_heavy_quark_residual_norm(latune_context *, const latune_field *,
                                                   const latune_field *, const latune_field *,
                                                   double *);
latune_status latune_xpy_heavy_quark_residual_norm_async(latune_context *, const latune_field *,
                                                         const latune_field *, const latune_field *,
                                                         double *);
latune_status latune_wilson_dslash(latune_context *, const latune_gauge *, latune_dagger,
                                   const latune_field *, latune_field *);
latune_status latune_staggered_dslash(latune_context *, const latune_gauge *, const latune_gauge *,
                                      latune_dagger, const latune_field *, latune_field *);
latune_status latune_wilson_dslash_xpay(latune_context *, const latune_gauge *, latune_dagger,
                                        double, const latune_field *, const latune_field *,
                                        latune_field *);
latune_status latune_staggered_dslash_xpay(latune_context *, const latune_gauge *,
                                           const latune_gauge *, latune_dagger, double,
                                           const latune_field *, const latune_field *,
                                           latune_field *);
latune_status latune_share_tunings(latune_context *);
latune_status latune_lattice_part(latune_context *, latune_lattice, latune_lattice *, int *);
const char *latune_version(void);
const char *latune_error_message(void);
latune_status latune_open(const latune_options *, latune_context **);
void latune_close(latune_context *);
latune_status latune_set_stream(latune_context *, void *);
latune_status latune_synchronize(latune_context *);
latune_status latune_prepare(latune_context *, const char *, latune_field *const *, size_t);
latune_status latune_prepare_dslash(latune_context *, const latune_gauge *, const latune_gauge *,
                                    latune_dagger, const latune_field *, const latune_field *,
                                    latune_field *);
latune_status latune_get_info(latune_context *, latune_info *);
latune_status latune_tune(latune_context *, latune_kernel *, const latune_tune_options *,
                          latune_result **);
void latune_result_destroy(latune_result *);
latune_status latune_result_summary(const latune_result *, latune_summary *);
latune_status latune_result_trial(const latune_result *, size_t, latune_trial *);
latune_status latune_kernel_parameter(latune_context *, latune_kernel *, size_t, const char **);
latune_status latune_kernel_choose(latune_context *, latune_kernel *, const latune_argument *,
                                   size_t, const char **);
latune_status latune_kernel_look_up(latune_context *, latune_kernel *, const latune_argument *,
                                    size_t, const char **);
latune_status latune_trim(latune_context *);
latune_status latune_warm_up(latune_context *);
size_t latune_compile_jobs(void);
latune_status latune_memory_allocate(latune_context *, size_t, void **);
latune_status latune_memory_release(latune_context *, void *);
latune_status latune_memory_copy(latune_context *, void *, const void *, size_t);
latune_status latune_memory_checksum(latune_context *, const void *, size_t, uint64_t *);
latune_status latune_result_metric(const latune_result *, size_t, const char *, double *);
latune_status latune_read_card(latune_context *, latune_card *);
latune_status latune_result_best(const latune_result *, latune_scorer, void *, size_t *);
latune_status latune_tune_sizes(latune_context *, latune_kernel *const *,
                                const latune_tune_options *const *, size_t, latune_result **);
latune_status latune_result_range(const latune_result *, latune_range *);
latune_status latune_objective_is_maximized(const char *, int *);
latune_status latune_read_view(const char *, const char *, const char *, latune_row_callback,
                               void *);
latune_status latune_replay(const latune_recorded_space *, const latune_tune_options *,
                            latune_result **);
latune_status latune_precompile(latune_context *, const char *);
latune_status latune_apply(latune_context *, const char *, const latune_scalar *, size_t,
                           latune_field *const *, size_t, double *);
latune_status latune_apply_async(latune_context *, const char *, const latune_scalar *, size_t,
                                 latune_field *const *, size_t, double *);
latune_status latune_field_create_batch(latune_context *, latune_lattice, latune_spin,
                                        latune_parity, latune_precision, int, latune_field **);
latune_status latune_field_source(latune_context *, latune_field *, int, latune_field **);
latune_status latune_field_upload_ordered(latune_context *, latune_field *, const void *,
                                          latune_precision, latune_order);
latune_status latune_field_download_ordered(latune_context *, const latune_field *, void *,
                                            latune_precision, latune_order);
latune_status latune_gauge_upload_ordered(latune_context *, latune_gauge *, const void *,
                                          latune_precision, latune_order);
latune_status latune_gauge_download_ordered(latune_context *, const latune_gauge *, void *,
                                            latune_precision, latune_order);
latune_status latune_gauge_copy(latune_context *, const latune_gauge *, latune_gauge *);
latune_status latune_gauge_memory(latune_context *, latune_gauge *, latune_parity, void **,
                                  double[4]);

#define CONSTANT(name, value) _Static_assert((name) == (value), #name)
CONSTANT(LATUNE_OK, 0);
CONSTANT(LATUNE_ERROR_ARGUMENT, 1);
CONSTANT(LATUNE_ERROR_MEMORY, 2);
CONSTANT(LATUNE_ERROR_DEVICE, 3);
CONSTANT(LATUNE_ERROR_COMPILE, 4);
CONSTANT(LATUNE_ERROR_LAUNCH, 5);
CONSTANT(LATUNE_ERROR_DATABASE, 6);
CONSTANT(LATUNE_ERROR_FILE, 7);
CONSTANT(LATUNE_ERROR_UNAVAILABLE, 8);
CONSTANT(LATUNE_ERROR_INTERRUPTED, 9);
CONSTANT(LATUNE_ERROR_NOT_TUNED, 10);
CONSTANT(LATUNE_ERROR_CAPTURE, 11);
CONSTANT(LATUNE_ERROR_RANK, 12);
CONSTANT(LATUNE_DEVICE_AUTOMATIC, -2);
CONSTANT(LATUNE_DEVICE_CPU, -1);
CONSTANT(LATUNE_NO_DAGGER, 0);
CONSTANT(LATUNE_DAGGER, 1);
CONSTANT(LATUNE_ORIGIN_NONE, 0);
CONSTANT(LATUNE_ORIGIN_EXACT, 1);
CONSTANT(LATUNE_ORIGIN_BORROWED, 2);
CONSTANT(LATUNE_ORIGIN_DEFAULT, 3);
CONSTANT(LATUNE_ORIGIN_TUNED, 4);
CONSTANT(LATUNE_HALF, 2);
CONSTANT(LATUNE_SINGLE, 4);
CONSTANT(LATUNE_DOUBLE, 8);
CONSTANT(LATUNE_STAGGERED, 1);
CONSTANT(LATUNE_WILSON, 4);
CONSTANT(LATUNE_EVEN, 0);
CONSTANT(LATUNE_ODD, 1);
CONSTANT(LATUNE_FULL, 2);
CONSTANT(LATUNE_WILSON_LINKS, 0);
CONSTANT(LATUNE_FAT_LINKS, 1);
CONSTANT(LATUNE_LONG_LINKS, 2);
CONSTANT(LATUNE_LOG_INFO, 0);
CONSTANT(LATUNE_LOG_WARNING, 1);
CONSTANT(LATUNE_VALUE, 0);
CONSTANT(LATUNE_IN, 1);
CONSTANT(LATUNE_OUT, 2);
CONSTANT(LATUNE_INOUT, 3);
CONSTANT(LATUNE_FLOATS, 4);
CONSTANT(LATUNE_DOUBLES, 8);
CONSTANT(LATUNE_ANY_ORDER, 16);
CONSTANT(LATUNE_GRID_STRIDE, 1);
CONSTANT(LATUNE_REPEATABLE, 2);
CONSTANT(LATUNE_POLICY_TUNE, 0);
CONSTANT(LATUNE_POLICY_NEAREST, 1);
CONSTANT(LATUNE_POLICY_DEFAULT, 2);
CONSTANT(LATUNE_POLICY_ERROR, 3);
CONSTANT(LATUNE_ERROR_CHECK, 13);
CONSTANT(LATUNE_ORDER_LEXICAL, 0);
CONSTANT(LATUNE_ORDER_MILC, 1);
CONSTANT(LATUNE_ORDER_QDP, 2);
CONSTANT(LATUNE_VARYING, 32);
CONSTANT(LATUNE_SCRATCH, 64);
CONSTANT(LATUNE_STOP, -2147483647 - 1);
CONSTANT(LATUNE_KERNEL_TUNER, 4);
CONSTANT(LATUNE_ANY_TYPES, 256);
CONSTANT(LATUNE_PEERS, 512);
CONSTANT(LATUNE_MAY_DIFFER, 1024);
CONSTANT(LATUNE_NO_MACROS, 2048);
CONSTANT(LATUNE_ONLY_TIMES, 4096);
CONSTANT(LATUNE_FINDS_SUMS, 8192);
CONSTANT(LATUNE_NO_HINTS, 16384);
CONSTANT(LATUNE_REASON_BYTES, 256);
CONSTANT(LATUNE_ALWAYS_COMPARE, 8);
CONSTANT(LATUNE_NO_MARGINS, 16);
CONSTANT(LATUNE_OWN_COPIES, 32);
CONSTANT(LATUNE_ERROR_NEEDS_TRIALS, 14);
CONSTANT(LATUNE_RETUNE, 1);
CONSTANT(LATUNE_TRANSFER, 2);
CONSTANT(LATUNE_COLD_CACHE, 4);
CONSTANT(LATUNE_METRICS_FOR_ALL, 8);
CONSTANT(LATUNE_HOST_SNAPSHOT, 16);
CONSTANT(LATUNE_CHECK_ALL, 32);

#define MEMBER(type, name, offset, bytes)                                                          \
  _Static_assert(offsetof(type, name) == (offset) && sizeof(((type *)0)->name) == (bytes), #name)
MEMBER(latune_lattice, extent, 0, 16);
_Static_assert(sizeof(latune_lattice) == 16, "it cannot grow");
MEMBER(latune_complex, re, 0, 8);
MEMBER(latune_complex, im, 8, 8);
_Static_assert(sizeof(latune_complex) == 16, "it cannot grow");
MEMBER(latune_argument, data, 0, 8);
MEMBER(latune_argument, bytes, 8, 8);
MEMBER(latune_argument, kind, 16, 4);
_Static_assert(sizeof(latune_argument) == 24, "it cannot grow");
MEMBER(latune_tensor_map, data, 0, 8);
MEMBER(latune_tensor_map, shape, 8, 40);
MEMBER(latune_tensor_map, strides, 48, 40);
MEMBER(latune_tensor_map, box, 88, 20);
MEMBER(latune_tensor_map, rank, 108, 4);
MEMBER(latune_tensor_map, element_bytes, 112, 4);
MEMBER(latune_tensor_map, swizzle_bytes, 116, 4);
_Static_assert(sizeof(latune_tensor_map) == 128, "it is passed by value");
MEMBER(latune_launch, size, 0, 8);
MEMBER(latune_launch, stream, 8, 8);
MEMBER(latune_launch, block, 16, 12);
MEMBER(latune_launch, grid, 28, 12);
MEMBER(latune_launch, shared_bytes, 40, 4);
MEMBER(latune_launch, knobs, 48, 8);
MEMBER(latune_launch, arguments, 56, 8);
MEMBER(latune_launch, user_data, 64, 8);
MEMBER(latune_launch, labels, 72, 8);
MEMBER(latune_launch, reason, 80, 8);
MEMBER(latune_build, identity, 8, 8);
MEMBER(latune_build, registers, 16, 4);
MEMBER(latune_build, spill_bytes, 20, 4);
MEMBER(latune_build, seconds, 24, 8);
MEMBER(latune_build, reason, 32, 256);
MEMBER(latune_kernel_options, size, 0, 8);
MEMBER(latune_kernel_options, name, 8, 8);
MEMBER(latune_kernel_options, problem, 16, 24);
MEMBER(latune_kernel_options, source_file, 40, 8);
MEMBER(latune_kernel_options, source_text, 48, 8);
MEMBER(latune_kernel_options, compiler_options, 56, 8);
MEMBER(latune_kernel_options, launcher, 64, 8);
MEMBER(latune_kernel_options, user_data, 72, 8);
MEMBER(latune_kernel_options, version, 80, 8);
MEMBER(latune_kernel_options, block, 88, 12);
MEMBER(latune_kernel_options, knobs, 104, 8);
MEMBER(latune_kernel_options, constraint, 112, 8);
MEMBER(latune_kernel_options, shared_bytes, 120, 8);
MEMBER(latune_kernel_options, covers, 128, 8);
MEMBER(latune_kernel_options, flags, 136, 4);
MEMBER(latune_kernel_options, tolerance, 144, 8);
MEMBER(latune_kernel_options, flops, 152, 8);
MEMBER(latune_kernel_options, bytes, 160, 8);
MEMBER(latune_kernel_options, problem_file, 168, 8);
MEMBER(latune_kernel_options, arguments, 176, 8);
MEMBER(latune_kernel_options, block_size, 184, 8);
MEMBER(latune_kernel_options, grid_size, 192, 8);
MEMBER(latune_kernel_options, cluster, 200, 8);
MEMBER(latune_kernel_options, carveout, 208, 8);
MEMBER(latune_kernel_options, compiler, 216, 8);
MEMBER(latune_kernel_options, reference, 224, 8);
MEMBER(latune_kernel_options, reference_block, 232, 8);
MEMBER(latune_kernel_options, comparer, 240, 8);
MEMBER(latune_kernel_options, filter, 248, 8);
MEMBER(latune_kernel_options, generator, 256, 8);
MEMBER(latune_kernel_options, progress, 264, 8);
MEMBER(latune_kernel_options, objective, 272, 8);
MEMBER(latune_kernel_options, directory, 288, 8);
MEMBER(latune_kernel_options, resetter, 296, 8);
MEMBER(latune_kernel_options, collector, 304, 8);
MEMBER(latune_kernel_options, expecter, 312, 8);
MEMBER(latune_kernel_options, cache, 320, 8);
MEMBER(latune_kernel_options, voucher, 328, 8);
MEMBER(latune_kernel_options, builder, 336, 8);
MEMBER(latune_kernel_options, sieve, 344, 8);
MEMBER(latune_kernel_options, work_knobs, 352, 8);
MEMBER(latune_gauge_options, size, 0, 8);
MEMBER(latune_gauge_options, kind, 8, 4);
MEMBER(latune_gauge_options, recon, 12, 4);
MEMBER(latune_gauge_options, antiperiodic, 16, 4);
MEMBER(latune_gauge_options, anisotropy, 24, 8);
MEMBER(latune_gauge_options, naik, 32, 8);
MEMBER(latune_ranks, size, 0, 8);
MEMBER(latune_ranks, rank, 8, 4);
MEMBER(latune_ranks, count, 12, 4);
MEMBER(latune_ranks, sum, 16, 8);
MEMBER(latune_ranks, broadcast, 24, 8);
MEMBER(latune_ranks, user_data, 32, 8);
MEMBER(latune_ranks, exchange, 40, 8);
MEMBER(latune_ranks, grid, 48, 16);
MEMBER(latune_ranks, takes_device_memory, 64, 4);
MEMBER(latune_message, sent, 0, 8);
MEMBER(latune_message, received, 8, 8);
MEMBER(latune_message, bytes, 16, 8);
MEMBER(latune_message, to, 24, 4);
MEMBER(latune_message, from, 28, 4);
MEMBER(latune_message, tag, 32, 4);
MEMBER(latune_options, size, 0, 8);
MEMBER(latune_options, device, 8, 4);
MEMBER(latune_options, policy, 12, 4);
MEMBER(latune_options, database, 16, 8);
MEMBER(latune_options, tuning_seconds, 24, 8);
MEMBER(latune_options, deadline_seconds, 32, 8);
MEMBER(latune_options, log, 40, 8);
MEMBER(latune_options, log_data, 48, 8);
MEMBER(latune_options, ranks, 56, 8);
MEMBER(latune_options, objective, 64, 8);
MEMBER(latune_info, size, 0, 8);
MEMBER(latune_info, device, 8, 8);
MEMBER(latune_info, origin, 16, 4);
MEMBER(latune_info, block, 20, 4);
MEMBER(latune_info, grid, 24, 4);
MEMBER(latune_info, shared_bytes, 28, 4);
MEMBER(latune_info, params, 32, 8);
MEMBER(latune_info, trials, 40, 8);
MEMBER(latune_info, compiles, 48, 8);
MEMBER(latune_info, preparing_seconds, 56, 8);
MEMBER(latune_info, rejection, 64, 8);
MEMBER(latune_info, is_settled, 72, 4);
MEMBER(latune_info, is_settled_for_any_reals, 76, 4);
MEMBER(latune_knob, name, 0, 8);
MEMBER(latune_knob, count, 8, 8);
MEMBER(latune_knob, labels, 16, 8);
MEMBER(latune_knob, numbers, 24, 8);
_Static_assert(sizeof(latune_knob) == 32, "it cannot grow");
MEMBER(latune_search, size, 0, 8);
MEMBER(latune_search, knob_count, 8, 8);
MEMBER(latune_search, point_count, 16, 8);
MEMBER(latune_search, knobs, 24, 8);
MEMBER(latune_search, points, 32, 8);
MEMBER(latune_search, budget, 40, 8);
MEMBER(latune_search, seed, 48, 8);
MEMBER(latune_search, options, 56, 8);
MEMBER(latune_search, prior, 64, 8);
MEMBER(latune_search, batch, 72, 8);
MEMBER(latune_search, compile_seconds, 80, 8);
MEMBER(latune_strategy_option, name, 0, 8);
MEMBER(latune_strategy_option, standard, 8, 8);
MEMBER(latune_strategy_option, least, 16, 8);
MEMBER(latune_strategy_option, most, 24, 8);
_Static_assert(sizeof(latune_strategy_option) == 32, "it cannot grow");
MEMBER(latune_strategy, size, 0, 8);
MEMBER(latune_strategy, name, 8, 8);
MEMBER(latune_strategy, description, 16, 8);
MEMBER(latune_strategy, options, 24, 8);
MEMBER(latune_strategy, start, 32, 8);
MEMBER(latune_strategy, ask, 40, 8);
MEMBER(latune_strategy, tell, 48, 8);
MEMBER(latune_strategy, stop, 56, 8);
MEMBER(latune_progress, size, 0, 8);
MEMBER(latune_progress, fraction, 8, 8);
MEMBER(latune_progress, trials, 16, 8);
MEMBER(latune_progress, best_us, 24, 8);
MEMBER(latune_tune_options, size, 0, 8);
MEMBER(latune_tune_options, arguments, 8, 8);
MEMBER(latune_tune_options, argument_count, 16, 8);
MEMBER(latune_tune_options, strategy, 24, 8);
MEMBER(latune_tune_options, strategy_options, 32, 8);
MEMBER(latune_tune_options, plugin, 40, 8);
MEMBER(latune_tune_options, budget, 48, 8);
MEMBER(latune_tune_options, seconds, 56, 8);
MEMBER(latune_tune_options, seed, 64, 8);
MEMBER(latune_tune_options, jobs, 72, 8);
MEMBER(latune_tune_options, batch, 80, 8);
MEMBER(latune_tune_options, samples, 88, 4);
MEMBER(latune_tune_options, metrics, 96, 8);
MEMBER(latune_tune_options, flags, 104, 4);
MEMBER(latune_tune_options, shard, 108, 4);
MEMBER(latune_tune_options, shards, 112, 4);
MEMBER(latune_tune_options, progress, 120, 8);
MEMBER(latune_tune_options, user_data, 128, 8);
MEMBER(latune_tune_options, scorer, 136, 8);
MEMBER(latune_tune_options, own_strategy, 144, 8);
MEMBER(latune_tune_options, contents, 152, 8);
MEMBER(latune_tune_options, fraction, 160, 8);
MEMBER(latune_tune_options, scored_knobs, 168, 8);
MEMBER(latune_tune_options, most_samples, 176, 4);
MEMBER(latune_content, initial, 0, 8);
MEMBER(latune_content, expected, 8, 8);
MEMBER(latune_summary, size, 0, 8);
MEMBER(latune_summary, points, 8, 8);
MEMBER(latune_summary, trials, 16, 8);
MEMBER(latune_summary, winner, 24, 8);
MEMBER(latune_summary, default_trial, 32, 8);
MEMBER(latune_summary, seconds, 40, 8);
MEMBER(latune_summary, was_stored, 48, 4);
MEMBER(latune_summary, disturbed, 52, 4);
MEMBER(latune_summary, kernel, 56, 8);
MEMBER(latune_summary, compiler_flags, 64, 8);
MEMBER(latune_summary, block, 72, 12);
MEMBER(latune_summary, grid, 84, 12);
MEMBER(latune_summary, shared_bytes, 96, 4);
MEMBER(latune_summary, stored_params, 104, 8);
MEMBER(latune_summary, with_host, 120, 4);
MEMBER(latune_summary, sustained, 124, 4);
MEMBER(latune_range, size, 0, 8);
MEMBER(latune_range, index, 8, 8);
MEMBER(latune_range, first, 16, 8);
MEMBER(latune_range, last, 24, 8);
MEMBER(latune_range, params, 32, 8);
MEMBER(latune_range, trial, 40, 8);
MEMBER(latune_range, loss, 48, 8);
MEMBER(latune_card, size, 0, 8);
MEMBER(latune_card, energy_j, 8, 8);
MEMBER(latune_card, clock_mhz, 16, 8);
MEMBER(latune_card, memory_clock_mhz, 24, 8);
MEMBER(latune_card, temperature_c, 32, 8);
MEMBER(latune_trial, size, 0, 8);
MEMBER(latune_trial, params, 8, 8);
MEMBER(latune_trial, status, 16, 8);
MEMBER(latune_trial, detail, 24, 8);
MEMBER(latune_trial, time_us, 32, 8);
MEMBER(latune_trial, spread_us, 40, 8);
MEMBER(latune_trial, compile_us, 48, 8);
MEMBER(latune_trial, samples, 56, 4);
MEMBER(latune_trial, tied, 60, 4);
MEMBER(latune_trial, registers, 64, 4);
MEMBER(latune_trial, spill_bytes, 68, 4);
MEMBER(latune_trial, static_shared_bytes, 72, 4);
MEMBER(latune_trial, benchmark_us, 80, 8);
MEMBER(latune_trial, extra, 88, 8);
MEMBER(latune_trial, objective, 96, 8);
MEMBER(latune_trial, energy_j, 104, 8);
MEMBER(latune_trial, cold_us, 112, 8);
MEMBER(latune_recorded_space, size, 0, 8);
MEMBER(latune_recorded_space, database, 8, 8);
MEMBER(latune_recorded_space, kernel, 16, 8);
MEMBER(latune_recorded_space, device, 24, 8);
MEMBER(latune_recorded_space, volume, 32, 8);
MEMBER(latune_recorded_space, precision, 40, 8);
MEMBER(latune_recorded_space, variant, 48, 8);
MEMBER(latune_recorded_space, allowed_by, 56, 8);
MEMBER(latune_term, values, 0, 8);
MEMBER(latune_term, stride, 8, 4);
MEMBER(latune_term, is_complex, 12, 4);
MEMBER(latune_scalar, factor, 0, 16);
MEMBER(latune_scalar, factors, 16, 8);
MEMBER(latune_scalar, times, 24, 32);
MEMBER(latune_scalar, over, 56, 32);
_Static_assert(sizeof(latune_scalar) == 88, "programs pass arrays of these");
