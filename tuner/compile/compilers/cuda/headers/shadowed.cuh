/* Before CUDA 12.5, libcu++ includes its own <cuda/std/cstddef> as "cstddef", and so on. A stand-in
 * of that name hides it, so the stand-in brings it in. LATUNE_HEADER names it. */
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 5 && __has_include(LATUNE_HEADER)
#include LATUNE_HEADER
#endif
#undef LATUNE_HEADER
