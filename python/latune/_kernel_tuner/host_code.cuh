/* Calls `latune_host_code`, a script's function that launches kernels, and returns its time.
 * `latune_pinned_bytes` has the size of each argument that the script had in page-locked memory,
 * and 0 for the others. */
#include <chrono>
#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

namespace {

/* A fault spoils the GPU for the whole process, and latune replaces a process that ends. */
void latune_require(cudaError_t error, const char *action) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "latune: CUDA failed while %s: %s\n", action, cudaGetErrorString(error));
  abort();
}

/* latune passes copies, in ordinary memory. They may be gone by the next call, so each call locks
 * them anew. */
struct latune_pin {
  void *memory;
  template <class Value> latune_pin(const Value &, unsigned long) : memory(nullptr) {}
  template <class Element>
  latune_pin(Element *const &array, unsigned long bytes) : memory(bytes ? (void *)array : nullptr) {
    if (memory)
      latune_require(
          cudaHostRegister(memory, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped),
          "locking an array");
  }
  ~latune_pin() {
    if (memory) latune_require(cudaHostUnregister(memory), "unlocking an array");
  }
};

template <class Call> double latune_returned_ms(Call call, std::true_type) { return call(); }
template <class Call> double latune_returned_ms(Call call, std::false_type) { return call(), 0; }

template <class Result, class... Parameter> struct latune_host {
  /* A function that returns no time is timed until the GPU is idle. */
  static double call(Parameter... arguments) {
    int count = 0;
    const bool has_gpu = cudaGetDeviceCount(&count) == cudaSuccess;
    const unsigned long *bytes = latune_pinned_bytes;
    const latune_pin pins[] = {{arguments, has_gpu ? *bytes++ : 0}..., {0, 0}};
    Result (*const function)(Parameter...) = latune_host_code;
    const auto start = std::chrono::steady_clock::now();
    const double returned_ms = latune_returned_ms([&] { return function(arguments...); },
                                                  std::is_floating_point<Result>());
    if (has_gpu) latune_require(cudaDeviceSynchronize(), "running the host code's kernels");
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    const bool was_refused = has_gpu && cudaGetLastError() != cudaSuccess;
    return was_refused ? -1 : returned_ms != 0 ? returned_ms : taken.count();
  }
};

template <class Result, class... Parameter>
latune_host<Result, Parameter...> latune_host_for(Result (*)(Parameter...));

} // namespace
