/* Kernels whose PTX is edited in nvrtc_editing.c, where a table says which of their parameters may
 * be read through the read-only path. */
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float scratch[1024];
__device__ float *kept;
__constant__ float factors[4];

KERNEL plain(float *out, const float *a, const float *b, int n) {
  out[THREAD] = 0;
  for (int row = 0; row < n; row++) out[THREAD] += b[row] * a[(size_t)row * n + THREAD];
}

KERNEL __launch_bounds__(32 * 8) bounded(float *out, const float *a, const float *b, int n) {
  for (int row = 0; row < n; row++) out[THREAD] += b[row] * a[(size_t)row * n + THREAD];
}

KERNEL __launch_bounds__(128, 3) bounded_twice(float *out, const float *a) {
  out[THREAD] = a[THREAD];
}

KERNEL __maxnreg__(40) limited(float *out, const float *a) { out[THREAD] = a[THREAD]; }

KERNEL vectors(float4 *out, const float4 *a, const char2 *b) {
  const float4 value = a[THREAD];
  out[THREAD] = make_float4(value.w, value.z * b[THREAD].x, value.y, value.x * b[THREAD].y);
}

KERNEL tiled(float *out, const float *a, int n) {
  __shared__ float tile[256];
  float own[16];
  for (int i = 0; i < 16; i++) own[(i * n) % 16] = a[THREAD + i];
  tile[threadIdx.x] = own[n % 16];
  __syncthreads();
  out[THREAD] = ((volatile float *)tile)[255 - threadIdx.x] * factors[n % 4];
}

KERNEL scattered(float *out, const float *a, const int *narrow, const long long *wide) {
  out[narrow[THREAD]] = a[wide[THREAD]];
  out[wide[THREAD]] += 1;
}

KERNEL cast_away(float *out, const float *a, const float *b) {
  out[THREAD] = a[THREAD] + b[THREAD];
  if (out[0] == 12345) const_cast<float *>(a)[THREAD + 1] = 0;
}

KERNEL chosen(float *out, float *a, const float *b, int n) {
  (n > THREAD ? out : a)[THREAD] = a[THREAD + 1] + b[THREAD];
}

KERNEL chosen_source(float *out, const float *a, int n) {
  out[THREAD] = (n > THREAD ? out : a)[THREAD + 1];
}

KERNEL swapped(float *out, float *a, const float *b, int n) {
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    float *other = out;
    out[THREAD] = a[THREAD + 1] * b[i];
    out = a, a = other;
  }
}

KERNEL aligned(float *out, float *a, const float *b) {
  out[THREAD] = a[THREAD] + b[THREAD];
  *(float *)((unsigned long long)(a + THREAD) & ~15ULL) = 1;
}

KERNEL by_difference(float *out, float *a, const float *b, int n) {
  out[(a - out) * n + THREAD] = a[THREAD + 1] + b[THREAD];
}

KERNEL by_exclusive_or(float *out, const float *a, unsigned long long key) {
  *(float *)((unsigned long long)out ^ key) = a[THREAD];
}

KERNEL by_halves(float *out, const float *a, unsigned low, unsigned high) {
  out[THREAD] = a[THREAD];
  *(float *)((unsigned long long)high << 32 | low) = 0;
}

KERNEL by_stored_difference(float *out, float *a, int n) {
  __shared__ volatile long long difference[2];
  difference[n % 2] = a - out;
  __syncthreads();
  out[difference[0] + THREAD] = a[THREAD + 1];
}

KERNEL to_loaded(float **table, const float *a) { table[THREAD][0] = a[THREAD]; }

KERNEL to_loaded_or_given(float *out, float **table, const float *a, int n) {
  (n > THREAD ? out : table[n])[THREAD] = a[THREAD];
}

KERNEL from_loaded(float *out, const float *const *table) { out[THREAD] = table[THREAD][1]; }

KERNEL to_kept(const float *a) { kept[THREAD] = a[THREAD + 1]; }

KERNEL to_listed(float *out, float *a, float *b, int n) {
  float *volatile list[] = {out, a, b};
  list[n][THREAD] = a[THREAD + 1] + b[THREAD + 1];
}

KERNEL to_variable(const float *a) { scratch[THREAD] = a[THREAD] + scratch[THREAD + 1]; }

KERNEL atomics(float *sum, int *flag, unsigned *most, const float *a) {
  atomicAdd(sum, a[THREAD] + sum[1]);
  if (atomicCAS(flag, 0, flag[1])) atomicMax(most, most[1]);
}

KERNEL atomic_on_loaded(int **table, const int *a) { atomicAdd(table[THREAD], a[THREAD]); }

__device__ __noinline__ void store(float *to, float value) { *to = value; }
__device__ __noinline__ void store_twice(float *to, float value) {
  store(to, value), store(to + 1, value);
}
__device__ __noinline__ void skip(float *, float) {}
__device__ __noinline__ float *advance(float *pointer, int n) { return pointer + n * n; }
__device__ __noinline__ int collatz(int n) {
  return n < 2 ? 0 : n % 2 ? 2 * collatz(3 * n + 1) + collatz(n / 4) : collatz(n / 2) + 1;
}

KERNEL calls_store(float *a, const float *b) { store_twice(a + THREAD, a[THREAD + 2] + b[THREAD]); }

KERNEL calls_indirectly(float *a, const float *b, int n) {
  void (*volatile functions[])(float *, float) = {store, skip};
  functions[n](a + THREAD, a[THREAD + 1] + b[THREAD]);
}

KERNEL to_returned(float *a, const float *b, int n) { *advance(a, n) = a[THREAD] + b[THREAD]; }

KERNEL calls_arithmetic(double *out, const double *a, int n) {
  out[THREAD] = pow(a[THREAD], sin(a[n])) + collatz(n);
}

KERNEL prints(float *out, const float *a) {
  if ((out[THREAD] = a[THREAD]) < 0) printf("; } st.global %d\n", THREAD);
}

KERNEL allocates(float **out, const float *a) { out[THREAD] = (float *)malloc((size_t)a[THREAD]); }

KERNEL assembly_store(float *out, float *a, const float *b) {
  out[THREAD] = a[THREAD] + b[THREAD];
  asm volatile("{ .reg .u64 t; /* ; */ add.u64 t, %0, 4; st.f32 [t], %1; }" ::"l"(a), "f"(1.0F));
}

KERNEL own_loads(float *out, const float *a, const float *b, const float *c) {
  float value;
  asm volatile("ld.global.f32 %0, [%1];" : "=f"(value) : "l"(a + THREAD));
  out[THREAD] = value + __ldcs(b + THREAD) + c[THREAD];
}

KERNEL polls(float *out, const float *a, volatile int *ready) {
  while (!*ready) {
  }
  out[THREAD] = a[THREAD];
}

KERNEL follows_another(float *out, const float *a) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  out[THREAD] = a[THREAD];
}

KERNEL to_surface(unsigned long long surface, const float *a) {
  surf1Dwrite(a[THREAD], surface, 4 * THREAD);
}

struct views {
  float *out;
  const float *a, *b;
  int n;
};

KERNEL in_struct(struct views views) {
  for (int i = 0; i < views.n; i++) views.out[THREAD] += views.a[i] * views.b[THREAD + i];
}

struct list {
  float *items[3];
};

KERNEL in_list(const __grid_constant__ struct list list, int n) {
  list.items[n][THREAD] = list.items[1][THREAD + 1];
}
