/* Stands for a standard header that libcu++ has for the device, which LATUNE_HEADER names. */
#include LATUNE_HEADER
#undef LATUNE_HEADER

namespace cuda {
namespace std {}
} // namespace cuda
namespace std {
using namespace cuda::std;
}
