/* Site code is C11 that NVRTC compiles for the GPU and the host compiler for the CPU device.
 * Everything that differs between the two is in this file. */
#pragma once

#ifdef __CUDACC__

typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define SITE_FUNCTION static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define DO_NOT_UNROLL _Pragma("unroll 1")

/* A constant of the program. The GPU gets it as a macro, since an array indexed by anything less
 * certain goes to local memory; the CPU reads it from `fixed` at run time. */
#define FIXED(name) FIXED_##name
/* The length of an array that holds FIXED(name) elements, of which there are `most` at most. */
#define FIXED_BOUND(name, most) FIXED_##name

SITE_FUNCTION uint32_t float_bits(float value) { return __float_as_uint(value); }
SITE_FUNCTION float bits_float(uint32_t bits) { return __uint_as_float(bits); }
SITE_FUNCTION uint64_t double_bits(double value) { return (uint64_t)__double_as_longlong(value); }
SITE_FUNCTION double bits_double(uint64_t bits) { return __longlong_as_double((int64_t)bits); }
SITE_FUNCTION double words_double(uint32_t low, uint32_t high) {
  return __hiloint2double((int)high, (int)low);
}
SITE_FUNCTION int leading_zeros(uint64_t value) { return __clzll((int64_t)value); }

/* `sum` plus `weight`, which fits a signed byte, times the signed half `which` of `word`: one
 * instruction.
 */
SITE_FUNCTION int32_t plus_half(int32_t sum, int weight, uint32_t word, int which) {
  int32_t result; /* NVRTC has no __dp2a_lo before 12.3 */
  asm("dp2a.lo.s32.s32 %0, %1, %2, %3;"
      : "=r"(result)
      : "r"(word), "r"((weight & 0xff) << 8 * which), "r"(sum));
  return result;
}

/* The lower halves of two words. */
SITE_FUNCTION uint32_t lower_halves(uint32_t low, uint32_t high) {
  return __byte_perm(low, high, 0x5410);
}

SITE_FUNCTION void atomic_add(uint64_t *total, uint64_t value) { atomicAdd(total, value); }

/* Few values are the largest so far, so looking first spares nearly all the atomics. */
SITE_FUNCTION void atomic_max(uint64_t *largest, uint64_t value) {
  if (value > __ldcg(largest)) atomicMax(largest, value);
}

/* In single precision these are the hardware's approximations, good to a few units in the last
 * place and a tenth of the cost. */
SITE_FUNCTION void sincos_pi_double(double x, double *sine, double *cosine) {
  sincospi(x, sine, cosine);
}
SITE_FUNCTION void sincos_pi_float(float x, float *sine, float *cosine) {
  __sincosf(3.14159265F * x, sine, cosine);
}
SITE_FUNCTION float square_root_float(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
SITE_FUNCTION float reciprocal_float(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

/* The library's forms branch for rare arguments, and the assembler moves no load across a branch.
 * These refine the hardware's 20 bits with none. The root of less than a normal number is 0, and
 * the reciprocal needs a normal one. */
SITE_FUNCTION double square_root_double(double x) {
  double inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const double rough = x * inverse, half = 0.5 * inverse, excess = fma(-rough, half, 0.5);
  const double root = fma(rough, excess, rough);
  const double refined = fma(fma(-root, root, x), fma(half, excess, half), root);
  return x < 2.3e-308 ? 0 : refined;
}
SITE_FUNCTION double reciprocal_double(double x) {
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  const double excess = fma(-x, rough, 1);
  return fma(fma(excess, excess, excess), rough, rough);
}

#else

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SITE_FUNCTION static inline
#define UNROLL
#define DO_NOT_UNROLL
#define FIXED(name) fixed[FIXED_##name]
#define FIXED_BOUND(name, most) most

#define DEFINE_BIT_CAST(name, from, to)                                                            \
  SITE_FUNCTION to name(from value) {                                                              \
    to result;                                                                                     \
    memcpy(&result, &value, sizeof result);                                                        \
    return result;                                                                                 \
  }
DEFINE_BIT_CAST(float_bits, float, uint32_t)
DEFINE_BIT_CAST(bits_float, uint32_t, float)
DEFINE_BIT_CAST(double_bits, double, uint64_t)
DEFINE_BIT_CAST(bits_double, uint64_t, double)

SITE_FUNCTION double words_double(uint32_t low, uint32_t high) {
  return bits_double((uint64_t)high << 32 | low);
}
SITE_FUNCTION int leading_zeros(uint64_t value) { return __builtin_clzll(value); }

SITE_FUNCTION int32_t plus_half(int32_t sum, int weight, uint32_t word, int which) {
  return sum + weight * (int16_t)(word >> 16 * which);
}
SITE_FUNCTION uint32_t lower_halves(uint32_t low, uint32_t high) {
  return (low & 0xffffU) | high << 16;
}

SITE_FUNCTION void atomic_add(uint64_t *total, uint64_t value) {
#pragma omp atomic
  *total += value;
}

SITE_FUNCTION void atomic_max(uint64_t *largest, uint64_t value) {
  uint64_t seen = __atomic_load_n(largest, __ATOMIC_RELAXED);
  while (value > seen && !__atomic_compare_exchange_n(largest, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
    continue;
}

SITE_FUNCTION void sincos_pi_double(double x, double *sine, double *cosine) {
  sincos(M_PI * x, sine, cosine);
}
SITE_FUNCTION void sincos_pi_float(float x, float *sine, float *cosine) {
  sincosf(3.14159265F * x, sine, cosine);
}
SITE_FUNCTION float square_root_float(float x) { return sqrtf(x); }
SITE_FUNCTION float reciprocal_float(float x) { return 1 / x; }
SITE_FUNCTION double square_root_double(double x) { return sqrt(x); }
SITE_FUNCTION double reciprocal_double(double x) { return 1 / x; }

#endif

/* The larger of `bound` and the magnitude of `value`, where a NaN counts as largest. */
SITE_FUNCTION float larger_magnitude(float bound, float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(bound) : "f"(fabsf(value)));
  return bound;
#else
  return float_bits(fabsf(value)) > float_bits(bound) ? fabsf(value) : bound;
#endif
}

/* How memory is read and written. Only speed depends on it. */
enum access_path { PATH_PLAIN, PATH_READONLY, PATH_STREAMING, PATH_TEXTURE };

#ifdef __CUDACC__

template <typename T> SITE_FUNCTION T load_by_path(const uint32_t *address, int path) {
  const T *typed = (const T *)address;
  return path == PATH_PLAIN ? *typed : path == PATH_STREAMING ? __ldcs(typed) : __ldg(typed);
}

template <typename T> SITE_FUNCTION void store_by_path(uint32_t *address, int path, T value) {
  if (path == PATH_STREAMING)
    __stcs((T *)address, value);
  else
    *(T *)address = value;
}

/* Reads 1, 2 or 4 words in one access. Texels are 4 words, so fewer use the read-only cache. */
SITE_FUNCTION void load_words(const uint32_t *address, int count, int path, uint64_t texture,
                              uint32_t texel, uint32_t *words) {
  if (count == 4 && path == PATH_TEXTURE) {
    asm("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];"
        : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
        : "l"(texture), "r"(texel));
  } else if (count == 4) {
    const uint4 v = load_by_path<uint4>(address, path);
    words[0] = v.x, words[1] = v.y, words[2] = v.z, words[3] = v.w;
  } else if (count == 2) {
    const uint2 v = load_by_path<uint2>(address, path);
    words[0] = v.x, words[1] = v.y;
  } else {
    words[0] = load_by_path<uint32_t>(address, path);
  }
}

SITE_FUNCTION void store_words(uint32_t *address, int count, int path, const uint32_t *words) {
  if (count == 4)
    store_by_path(address, path, make_uint4(words[0], words[1], words[2], words[3]));
  else if (count == 2)
    store_by_path(address, path, make_uint2(words[0], words[1]));
  else
    store_by_path(address, path, words[0]);
}

/* Every kernel starts with this. From sm_90 on it may be launched while the one before it is still
 * running, which hides the gap between them; it must touch no memory until that one has finished.
 */
SITE_FUNCTION void await_previous_kernel(void) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Defines a kernel that calls `body(fixed, arguments, item)` for each item below `count`, which may
 * be an expression in `fixed` and `arguments`. */
#define COUNTED_KERNEL(name, arguments_type, count, body)                                          \
  extern "C" __global__ void name(const __grid_constant__ arguments_type launched) {               \
    const int *const fixed = nullptr;                                                              \
    const arguments_type *const arguments = &launched;                                             \
    await_previous_kernel();                                                                       \
    const uint64_t threads = (uint64_t)gridDim.x * blockDim.x;                                     \
    for (uint64_t item = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x; item < (count);          \
         item += threads)                                                                          \
      body(fixed, arguments, (uint32_t)item);                                                      \
  }

#else

SITE_FUNCTION void load_words(const uint32_t *address, int count, int path, uint64_t texture,
                              uint32_t texel, uint32_t *words) {
  (void)path, (void)texture, (void)texel;
  memcpy(words, address, (size_t)count * sizeof *words);
}

SITE_FUNCTION void store_words(uint32_t *address, int count, int path, const uint32_t *words) {
  (void)path;
  memcpy(address, words, (size_t)count * sizeof *words);
}

#define FOR_EACH_ITEM _Pragma("omp parallel for schedule(static, chunk) num_threads(threads)") for

#define COUNTED_KERNEL(name, arguments_type, count, body)                                          \
  static void name(const int *fixed, const void *untyped, uint32_t chunk, int threads) {           \
    const arguments_type *arguments = untyped;                                                     \
    const uint32_t items = (count);                                                                \
    FOR_EACH_ITEM(uint32_t item = 0; item < items; item++) body(fixed, arguments, item);           \
  }

#endif

#define ITEM_KERNEL(name, arguments_type, body)                                                    \
  COUNTED_KERNEL(name, arguments_type, arguments->items, body)
