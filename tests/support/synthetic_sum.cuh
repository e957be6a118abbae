/* A synthetic kernel that is both C and CUDA. It is faster the larger the knob U is. Each U has a
 * header of its own, planted_U.h, which may give it a FAULT that strikes WHEN some condition holds.
 */
enum { NONE, REMAINDER, OVERRUN, CLOBBER, CRASH, HANG };

#define TEXT(name) #name
#define HEADER(u) TEXT(planted_##u.h)
#define HEADER_OF(u) HEADER(u)
#include HEADER_OF(U)

#ifdef __CUDACC__
#define KERNEL extern "C" __global__
#define IS_IDLE (threadIdx.x || blockIdx.x)
__device__ void linger(int microseconds) {
  for (const long long start = clock64(); clock64() - start < 200LL * microseconds;) {
  }
}
#else
#include <time.h>
#define KERNEL
#define IS_IDLE 0
static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * now.tv_sec + 1e-3 * now.tv_nsec;
}
/* On a busy machine, waking from a sleep takes longer than these times differ by. */
static void linger(int microseconds) {
  for (const double end = now_us() + microseconds; now_us() < end;) {
  }
}
#endif

KERNEL void sum(int *total, int *values, int count, int step) {
  const int fault = WHEN ? FAULT : NONE;
  int result = 0;
  (void)step;
  if (IS_IDLE) return;
  for (int i = 0; i < count - (fault == REMAINDER); i++) result += values[i];
  if (fault == OVERRUN) total[1] = result;
  if (fault == CLOBBER) values[7]++;
  if (fault == CRASH) *(volatile int *)8 = 1;
  do linger(1600 / U);
  while (fault == HANG);
  *total = result;
}
