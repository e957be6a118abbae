/* Stands for <math.h>, <stdio.h>, <stdlib.h> and their kin. NVRTC has the functions built in, so
 * this adds the constants, and the names in `std`. */
#ifndef LATUNE_BASICS
#define LATUNE_BASICS

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif

typedef unsigned int uint;
typedef unsigned short ushort;
typedef unsigned long ulong;

/* clang-format off */
namespace std {
using ::abs; using ::acos; using ::asin; using ::atan; using ::atan2; using ::cbrt; using ::ceil;
using ::copysign; using ::cos; using ::cosh; using ::erf; using ::erfc; using ::exp; using ::exp2;
using ::expm1; using ::fabs; using ::floor; using ::fma; using ::fmax; using ::fmin; using ::fmod;
using ::hypot; using ::isfinite; using ::isinf; using ::isnan; using ::log; using ::log10;
using ::log1p; using ::log2; using ::memcpy; using ::memset; using ::pow; using ::printf;
using ::ptrdiff_t; using ::rint; using ::round; using ::sin; using ::sinh; using ::size_t;
using ::sqrt; using ::tan; using ::tanh; using ::trunc;
}
/* clang-format on */

#endif
