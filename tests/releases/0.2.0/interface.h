/* What release 0.2.0 added, on 64-bit Linux. */
#include <latune/latune.h>
#include <latune/strategy.h>

/* The exported functions. */
latune_status latune_tune(latune_context *, latune_kernel *, const latune_tune_options *,
                          latune_result **);
void latune_result_destroy(latune_result *);
latune_status latune_result_summary(const latune_result *, latune_summary *);
latune_status latune_result_trial(const latune_result *, size_t, latune_trial *);
latune_status latune_kernel_choose(latune_context *, latune_kernel *, const latune_argument *,
                                   size_t, const char **);
latune_status latune_memory_allocate(latune_context *, size_t, void **);
latune_status latune_memory_release(latune_context *, void *);
latune_status latune_memory_copy(latune_context *, void *, const void *, size_t);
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
CONSTANT(LATUNE_ERROR_CHECK, 13);
CONSTANT(LATUNE_ORDER_LEXICAL, 0);
CONSTANT(LATUNE_ORDER_MILC, 1);
CONSTANT(LATUNE_ORDER_QDP, 2);
CONSTANT(LATUNE_VARYING, 32);
CONSTANT(LATUNE_SCRATCH, 64);
CONSTANT(LATUNE_STOP, -2147483647 - 1);
CONSTANT(LATUNE_KERNEL_TUNER, 4);
CONSTANT(LATUNE_ALWAYS_COMPARE, 8);
CONSTANT(LATUNE_NO_MARGINS, 16);
CONSTANT(LATUNE_RETUNE, 1);
CONSTANT(LATUNE_TRANSFER, 2);
CONSTANT(LATUNE_COLD_CACHE, 4);
CONSTANT(LATUNE_METRICS_FOR_ALL, 8);
CONSTANT(LATUNE_HOST_SNAPSHOT, 16);

#define MEMBER(type, name, offset, bytes)                                                          \
  _Static_assert(offsetof(type, name) == (offset) && sizeof(((type *)0)->name) == (bytes), #name)
MEMBER(latune_launch, labels, 72, 8);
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
MEMBER(latune_options, objective, 64, 8);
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
MEMBER(latune_recorded_space, size, 0, 8);
MEMBER(latune_recorded_space, database, 8, 8);
MEMBER(latune_recorded_space, kernel, 16, 8);
MEMBER(latune_recorded_space, device, 24, 8);
MEMBER(latune_recorded_space, volume, 32, 8);
MEMBER(latune_recorded_space, precision, 40, 8);
MEMBER(latune_recorded_space, variant, 48, 8);
MEMBER(latune_recorded_space, allowed_by, 56, 8);
MEMBER(latune_search, batch, 72, 8);
MEMBER(latune_term, values, 0, 8);
MEMBER(latune_term, stride, 8, 4);
MEMBER(latune_term, is_complex, 12, 4);
MEMBER(latune_scalar, factor, 0, 16);
MEMBER(latune_scalar, factors, 16, 8);
MEMBER(latune_scalar, times, 24, 32);
MEMBER(latune_scalar, over, 56, 32);
_Static_assert(sizeof(latune_scalar) == 88, "programs pass arrays of these");
