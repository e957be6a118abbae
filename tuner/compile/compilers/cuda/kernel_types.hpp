/* Makes `latune_pointer` the type of a pointer to the kernel LATUNE_KERNEL. Its name may be hidden
 * in a namespace, or overloaded, so a decoy keeps that from being an error; the type then has no
 * parameters. Nothing here is defined, so no code comes of it. */
namespace latune_decoy {
struct latune_tag;
__device__ int LATUNE_KERNEL(latune_tag *);
} // namespace latune_decoy
using namespace latune_decoy;

template <class... LatuneParameter>
__device__ auto latune_deduce(void (*)(LatuneParameter...), int) -> void (*)(LatuneParameter...);
__device__ auto latune_deduce(int (*)(latune_tag *), long) -> void (*)();
typedef decltype(latune_deduce(LATUNE_KERNEL, 0)) latune_pointer;

template <class... LatuneParameter> __global__ void latune_types(LatuneParameter...);
