#include "advise/capture/library/fingerprints.h"

#include "advise/capture/library/pump.h"
#include "core/base/embedded.h"

extern const struct embedded_file fingerprint_files[];

/* Fewer pieces are copied in a few milliseconds, so a small program is spared the kernel. */
enum { LEAST_PIECES = 8, THREADS = 1024, WORD = 8 };

/* A library's kernel serves every context, also one that the program makes later. */
static CUkernel loaded_kernel(void) {
  static bool was_tried;
  static CUkernel kernel;
  CUlibrary library;
  if (!was_tried && calls.cuLibraryLoadData(&library, fingerprint_files->text, NULL, NULL, 0, NULL,
                                            NULL, 0) == CUDA_SUCCESS)
    calls.cuLibraryGetKernel(&kernel, library, FINGERPRINT_KERNEL);
  was_tried = true;
  return kernel;
}

/* A fault would end the program, where a failed copy only costs the capture. So the driver is asked
 * about the range at the last moment. */
static bool sum_up(const struct memory_range *range, size_t count, void *pinned) {
  CUkernel kernel = loaded_kernel();
  CUdeviceptr base = range->base, sums = address_for_kernels((uintptr_t)pinned);
  uint64_t piece_words = PIECE_BYTES / WORD;
  return kernel && sums && allocation_is_in_reach(range) &&
         calls.cuLaunchKernel((CUfunction)kernel, (unsigned)count, 1, 1, THREADS, 1, 1, 0, NULL,
                              (void *[]){&base, &piece_words, &sums}, NULL) == CUDA_SUCCESS &&
         calls.cuStreamSynchronize(NULL) == CUDA_SUCCESS;
}

struct fingerprint *fingerprints_take(const struct memory_range *range) {
  const size_t count = range->bytes / PIECE_BYTES, bytes = count * sizeof(struct fingerprint);
  if (count < LEAST_PIECES || bytes > PIECE_BYTES || range->base % WORD) return NULL;
  char *pinned = pump_take();
  struct fingerprint *all = sum_up(range, count, pinned) ? malloc(bytes) : NULL;
  if (all) memcpy(all, pinned, bytes);
  pump_give_back(pinned);
  return all;
}
