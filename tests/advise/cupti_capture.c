/* Launches are captured from a made-up driver, whose GPU is some memory here, and are read back. */
#include "advise/capture/capture.h"
#include "advise/capture/journal.h"
#include "advise/capture/library/keeping.h"
#include "advise/capture/library/launch.h"
#include "advise/capture/library/modules.h"
#include "advise/capture/library/tally.h"
#include "advise/capture/library/timing.h"
#include "core/base/embedded.h"
#include "tests/support/scratch.h"

#define MIB ((size_t)1 << 20)
#define GPU UINT64_C(0x7a0000000000)

/* The memory from there on has addresses of the driver's other kind, far below the rest. */
#define LOW_START (48 * MIB)
#define LOW_GPU UINT64_C(0x300000000)

static unsigned char memory[90 * MIB];

/* Places are from the start of the memory. A mapping with no reservation is an allocation. */
enum {
  PLAIN,
  NEXT,
  FIRST,
  MIDDLE,
  LAST,
  SHUT,
  FAR,
  TABLE,
  INNER,
  FLAG,
  STREAMED,
  MANAGED,
  LOW,
  LARGE
};
static const struct mapping {
  size_t start, bytes;
  bool is_reserved, is_on_host, is_managed, is_shut;
} mappings[] = {[PLAIN] = {0, .bytes = 9 * MIB + 4},
                [NEXT] = {9 * MIB + 4, .bytes = 256},
                [FIRST] = {20 * MIB, .bytes = 2 * MIB, .is_reserved = true},
                [MIDDLE] = {22 * MIB, .bytes = 4 * MIB, .is_reserved = true},
                [LAST] = {26 * MIB, .bytes = 2 * MIB, .is_reserved = true},
                [SHUT] = {28 * MIB, .bytes = 2 * MIB, .is_reserved = true, .is_shut = true},
                [FAR] = {34 * MIB, .bytes = 2 * MIB, .is_reserved = true},
                [TABLE] = {40 * MIB, .bytes = 64},
                [INNER] = {41 * MIB, .bytes = 64},
                [FLAG] = {42 * MIB, .bytes = 4, .is_on_host = true},
                [STREAMED] = {43 * MIB, .bytes = MIB, .is_on_host = true},
                [MANAGED] = {45 * MIB, .bytes = 64, .is_managed = true},
                [LOW] = {LOW_START, .bytes = 4096},
                [LARGE] = {50 * MIB, .bytes = 36 * MIB + 8}};
enum { RESERVED_START = 18 << 20, RESERVED_BYTES = 20 << 20 };

static uint64_t address_at(size_t start) { return (start < LOW_START ? GPU : LOW_GPU) + start; }
static uint64_t address_of(size_t mapping) { return address_at(mappings[mapping].start); }
static unsigned char *data_of(size_t mapping) { return memory + mappings[mapping].start; }

static const struct mapping *mapping_at(CUdeviceptr address) {
  for (size_t i = 0; i < COUNT_OF(mappings); i++)
    if (address - address_of(i) < mappings[i].bytes) return &mappings[i];
  return NULL;
}

static bool is_of_another_context;
static size_t copied_bytes, pinned_bytes;
static uintptr_t pinned_start;

static CUresult get_attribute(void *value, CUpointer_attribute which, CUdeviceptr address) {
  const struct mapping *at = mapping_at(address);
  if (which == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
    return *(uint64_t *)value = at && is_of_another_context ? 0 : address, CUDA_SUCCESS;
  if (address - pinned_start < pinned_bytes && which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    return *(unsigned *)value = CU_MEMORYTYPE_HOST, CUDA_SUCCESS;
  if (!at) return CUDA_ERROR_INVALID_VALUE;
  if (which == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
    *(uint64_t *)value = address_at(at->is_reserved ? RESERVED_START : at->start);
  else if (which == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
    *(size_t *)value = at->is_reserved ? RESERVED_BYTES : at->bytes;
  else if (which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    *(unsigned *)value = at->is_on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  else if (which == CU_POINTER_ATTRIBUTE_ACCESS_FLAGS)
    *(unsigned *)value = at->is_shut ? 0 : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
  else
    *(unsigned *)value = which == CU_POINTER_ATTRIBUTE_IS_MANAGED && at->is_managed;
  return CUDA_SUCCESS;
}

static CUresult get_range(CUdeviceptr *base, size_t *bytes, CUdeviceptr address) {
  const struct mapping *at = mapping_at(address);
  if (at) *base = address_at(at->start), *bytes = at->bytes;
  return at ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

static CUresult copy_to_host(void *to, CUdeviceptr from, size_t bytes) {
  copied_bytes += bytes;
  return memcpy(to, memory + (uint32_t)from, bytes), CUDA_SUCCESS;
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  void *place;
  memcpy(&place, &to, sizeof place);
  return copy_to_host(place, from, bytes);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
static CUresult get_device(CUdevice *device) { return *device = 0, CUDA_SUCCESS; }
static CUresult get_name(char *name, int bytes, CUdevice device) { return *name = 0, CUDA_SUCCESS; }
static CUresult create_event(CUevent *event, unsigned flags) { return *event = NULL, CUDA_SUCCESS; }
static CUresult record_event(CUcontext context, CUevent event) { return CUDA_SUCCESS; }
static CUresult use_event(CUevent event) { return CUDA_SUCCESS; }
static CUresult get_module(CUmodule *module, CUfunction f) { return *module = NULL, CUDA_SUCCESS; }

static CUresult pin(void *start, size_t bytes, unsigned flags) {
  return pinned_start = (uintptr_t)start, pinned_bytes = bytes, CUDA_SUCCESS;
}

static CUresult get_setting(int *value, CUfunction_attribute which, CUfunction function) {
  return *value = 0, CUDA_SUCCESS;
}

static CUresult get_parameter(CUfunction function, size_t index, size_t *offset, size_t *bytes) {
  *offset = 0, *bytes = sizeof(uint64_t);
  return index ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static CUresult is_capturing(CUstream stream, CUstreamCaptureStatus *status) {
  return *status = CU_STREAM_CAPTURE_STATUS_NONE, CUDA_SUCCESS;
}

const struct embedded_file fingerprint_files[] = {{"", ""}};

static CUresult load(CUlibrary *library, const void *code, CUjit_option *options, void **values,
                     unsigned count, CUlibraryOption *others, void **other_values, unsigned more) {
  return *library = NULL, CUDA_SUCCESS;
}

static CUresult get_kernel(CUkernel *kernel, CUlibrary library, const char *name) {
  return *kernel = (CUkernel)memory, CUDA_SUCCESS;
}

static CUresult take_fingerprints(CUfunction function, unsigned blocks, unsigned y, unsigned z,
                                  unsigned threads, unsigned rows, unsigned planes, unsigned shared,
                                  CUstream stream, void **parameters, void **extra) {
  const unsigned char *data = memory + (uint32_t) * (CUdeviceptr *)parameters[0];
  const size_t bytes = 8 * *(uint64_t *)parameters[1];
  struct fingerprint *all;
  assert_false(is_of_another_context);
  memcpy(&all, parameters[2], sizeof(CUdeviceptr));
  for (size_t i = 0; i < blocks; i++)
    all[i] = (struct fingerprint){{hash_bytes(HASH_START, data + i * bytes, bytes)}};
  return CUDA_SUCCESS;
}

static CUresult await_stream(CUstream stream) { return CUDA_SUCCESS; }

/* The kernel whose time is waiting to be fetched; or NULL. */
static const char *just_ended;

void timing_catch_up(void) {
  if (just_ended) tally_add_time(just_ended, &(struct extents){{1, 1, 1}, {32, 1, 1}}, 1, 1000000);
  just_ended = NULL;
}

latune_status modules_find(CUmodule handle, const char *symbol, struct cubin_file *cubin) {
  write_file("code", "no cubin");
  return *cubin = (struct cubin_file){.name = "code"}, LATUNE_OK;
}

static struct recording recording;
static struct capture capture;

/* The kernel has one pointer, and adds 1 to a byte. Gives the reason if it was not captured. */
static const char *launch(const char *symbol, uint64_t pointer, unsigned char *changed) {
  const struct request request = {
      .grid = {1, 1, 1}, .block = {32, 1, 1}, .parameters = (void *[]){&pointer}};
  const bool has_begun = launch_begin(&request, symbol, NULL);
  if (changed) ++*changed;
  if (has_begun) launch_end(CUDA_SUCCESS);
  capture_close(&capture);
  recording_free(&recording);
  assert_ok(recording_read(".", &recording));
  const struct recorded_kernel *kernel = recording.kernels;
  while (strcmp(kernel->symbol, symbol) != 0) kernel++;
  if (!kernel->capture_count) return kernel->refusal;
  assert_ok(capture_open(&recording, kernel, 0, &capture));
  return NULL;
}

static void assert_holds(size_t region, size_t mapping, size_t bytes) {
  assert_true(region < capture.region_count);
  assert_int_equal(capture.regions[region].bytes, bytes);
  assert_true(memcmp(capture.regions[region].whole_after, data_of(mapping), bytes) == 0);
}

static void an_allocation_is_captured_alone_and_only_its_change_is_stored_again(void **state) {
  unsigned char *changed = data_of(PLAIN) + 5 * MIB + 3;
  assert_null(launch("first", address_of(PLAIN) + 64, changed));
  assert_holds(0, PLAIN, mappings[PLAIN].bytes);
  assert_int_equal(capture.addresses->offset, 64);
  assert_int_equal(capture.regions->written_start, 5 * MIB);
  assert_int_equal(capture.regions->written_bytes, 8);
  assert_int_equal((unsigned char)capture.regions->after[3], *changed);
  assert_int_equal((unsigned char)(capture.regions->before[5 * MIB + 3] + 1), *changed);

  const size_t room = store_free_bytes();
  assert_null(launch("second", address_of(PLAIN), data_of(PLAIN) + 9 * MIB + 3));
  assert_holds(0, PLAIN, mappings[PLAIN].bytes);
  assert_int_equal(capture.regions->written_bytes, 4);
  assert_in_range(room - store_free_bytes(), MIB, MIB + 4096);
}

static void a_buffer_spans_the_adjoining_mappings_of_its_reservation(void **state) {
  assert_null(launch("mapped", address_of(MIDDLE) + 8, data_of(LAST)));
  assert_holds(0, FIRST, 8 * MIB);
  assert_int_equal(capture.addresses->offset, 2 * MIB + 8);
  assert_int_equal(capture.regions->written_start, 6 * MIB);
  assert_null(launch("past_a_hole", address_of(FAR), NULL));
  assert_holds(0, FAR, 2 * MIB);
}

static void a_little_pinned_memory_is_captured_and_other_kinds_have_a_reason(void **state) {
  assert_null(launch("flag", address_of(FLAG), data_of(FLAG)));
  assert_holds(0, FLAG, 4);
  assert_non_null(strstr(launch("streamed", address_of(STREAMED), NULL), "1024 KiB of the host's"));
  assert_non_null(strstr(launch("managed", address_of(MANAGED), NULL), "managed memory"));
}

static void a_stray_word_that_points_into_latunes_buffers_is_no_pointer(void **state) {
  assert_null(launch("pinning", address_of(INNER), NULL));
  assert_true(pinned_bytes > 0);
  assert_null(launch("stray", pinned_start + 8, NULL));
  assert_int_equal(capture.parameter_count, 1);
  assert_int_equal(capture.region_count, 0);
}

static void pointers_in_buffers_are_followed_through_a_cycle(void **state) {
  const uint64_t table[] = {address_of(MANAGED), GPU + 50 * MIB, address_of(INNER) + 16};
  const uint64_t inner[] = {address_of(TABLE), address_of(FAR) + 2 * MIB, address_of(FAR)};
  memcpy(data_of(TABLE), table, sizeof table);
  memcpy(data_of(INNER), inner, sizeof inner);
  assert_null(launch("table", address_of(TABLE), data_of(FAR)));
  assert_int_equal(capture.region_count, 3);
  assert_holds(1, INNER, 64);
  assert_holds(2, FAR, 2 * MIB);
  const struct address links[] = {{0, 16, 1, 16}, {1, 0, 0, 0}, {1, 8, 2, 2 * MIB}, {1, 16, 2, 0}};
  assert_int_equal(capture.link_count, COUNT_OF(links));
  assert_memory_equal(capture.links, links, sizeof links);
}

static void pointers_are_followed_between_low_and_high_addresses(void **state) {
  uint64_t low[512] = {address_of(INNER)};
  const uint64_t inner[8] = {address_of(LOW) + 8};
  for (size_t i = 1; i < COUNT_OF(low); i++) low[i] = (uint64_t)(1000 + i) << 32 | i; /* indices */
  low[400] = address_of(LOW); /* which they do not hide */
  memcpy(data_of(LOW), low, sizeof low);
  memcpy(data_of(INNER), inner, sizeof inner);
  assert_null(launch("upwards", address_of(LOW), NULL));
  assert_holds(1, INNER, 64);
  assert_int_equal(capture.link_count, 3);
  assert_null(launch("downwards", address_of(INNER), NULL));
  assert_holds(1, LOW, sizeof low);
}

static void forget(const char *symbol) {
  struct launch_shape *shape = tally_find(symbol, &(struct extents){{1, 1, 1}, {32, 1, 1}});
  kept_delete(&shape->kept);
  shape->kernel->kept_count = 0;
}

/* The first piece is searched for pointers, and the last is not a whole one. */
static void only_new_pieces_of_a_large_allocation_are_copied(void **state) {
  const size_t bytes = mappings[LARGE].bytes;
  memset(data_of(LARGE), 0, bytes);
  assert_null(launch("large", address_of(LARGE), NULL));
  copied_bytes = 0;
  assert_null(launch("large_again", address_of(LARGE), data_of(LARGE) + 21 * MIB));
  assert_holds(0, LARGE, bytes);
  assert_int_equal(capture.regions->written_start, 21 * MIB);
  assert_int_equal(capture.regions->before[21 * MIB], 0);
  assert_int_equal(copied_bytes, 2 * (PIECE_BYTES + 8));
  forget("large"), forget("large_again");
}

static void memory_on_which_a_kernel_would_fault_is_copied_whole(void **state) {
  is_of_another_context = true, copied_bytes = 0;
  assert_null(launch("foreign", address_of(LARGE), NULL));
  assert_holds(0, LARGE, mappings[LARGE].bytes);
  assert_int_equal(copied_bytes, 2 * mappings[LARGE].bytes);
  is_of_another_context = false;
  forget("foreign");
}

static void fill_memory(uint64_t seed) {
  for (size_t i = 0; i < sizeof memory; i++) memory[i] = (unsigned char)((seed + i) * i % 251 | 1);
}

static void a_capture_past_the_limit_leaves_nothing_unless_others_make_way(void **state) {
  const struct extents extents = {{1, 1, 1}, {32, 1, 1}};
  const size_t room = store_free_bytes();
  fill_memory(7);
  assert_non_null(strstr(launch("untimed", address_of(PLAIN), NULL), "raise --limit"));
  assert_in_range(room - store_free_bytes(), 0, 4096);
  tally_add_time("mapped", &extents, 1, 1000);
  tally_add_time("second", &extents, 1, 2000);
  assert_null(launch("roomy", address_of(PLAIN), NULL));
  assert_holds(0, PLAIN, mappings[PLAIN].bytes);
}

/* Its input fits, as an earlier capture has that, and its output does not. */
static void a_launchs_own_time_decides_who_makes_way_for_its_output(void **state) {
  const struct request request = {
      .grid = {1, 1, 1}, .block = {32, 1, 1}, .parameters = (void *[]){&(uint64_t){GPU}}};
  tally_add_time("first", &(struct extents){{1, 1, 1}, {32, 1, 1}}, 1, 5000); /* the longest */
  assert_true(store_free_bytes() < 8 * MIB);
  assert_true(launch_begin(&request, "late", NULL));
  fill_memory(11);
  just_ended = "late";
  launch_end(CUDA_SUCCESS);
  assert_int_equal(tally_find("late", &(struct extents){0})->kernel->kept_count, 1);
}

static int open_library(void **state) {
  calls = (struct calls){.cuCtxGetDevice = get_device,
                         .cuCtxRecordEvent = record_event,
                         .cuDeviceGetName = get_name,
                         .cuEventCreate = create_event,
                         .cuEventDestroy = use_event,
                         .cuEventQuery = use_event,
                         .cuFuncGetAttribute = get_setting,
                         .cuFuncGetModule = get_module,
                         .cuFuncGetParamInfo = get_parameter,
                         .cuLaunchKernel = take_fingerprints,
                         .cuLibraryGetKernel = get_kernel,
                         .cuLibraryLoadData = load,
                         .cuMemcpy = copy,
                         .cuMemcpyDtoH = copy_to_host,
                         .cuMemGetAddressRange = get_range,
                         .cuMemHostRegister = pin,
                         .cuPointerGetAttribute = get_attribute,
                         .cuStreamIsCapturing = is_capturing,
                         .cuStreamSynchronize = await_stream};
  fill_memory(0);
  setenv(DIRECTORY_VARIABLE, ".", 1);
  setenv(LIMIT_VARIABLE, "37748736", 1);
  launch_start_clock();
  return enter_scratch(state) || !store_open() || tally_open() != LATUNE_OK;
}

static int close_library(void **state) {
  capture_close(&capture);
  recording_free(&recording);
  return leave_scratch(state);
}

/* They are one run of a program, and the last two meet the captures of the others. */
int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_new_pieces_of_a_large_allocation_are_copied),
      cmocka_unit_test(memory_on_which_a_kernel_would_fault_is_copied_whole),
      cmocka_unit_test(an_allocation_is_captured_alone_and_only_its_change_is_stored_again),
      cmocka_unit_test(a_buffer_spans_the_adjoining_mappings_of_its_reservation),
      cmocka_unit_test(a_little_pinned_memory_is_captured_and_other_kinds_have_a_reason),
      cmocka_unit_test(a_stray_word_that_points_into_latunes_buffers_is_no_pointer),
      cmocka_unit_test(pointers_in_buffers_are_followed_through_a_cycle),
      cmocka_unit_test(pointers_are_followed_between_low_and_high_addresses),
      cmocka_unit_test(a_capture_past_the_limit_leaves_nothing_unless_others_make_way),
      cmocka_unit_test(a_launchs_own_time_decides_who_makes_way_for_its_output)};
  return cmocka_run_group_tests(tests, open_library, close_library);
}
