/* Editing the PTX that nvcc and NVRTC make of edited.cu. The table of what is safe follows from
 * that source. */
#include "advise/ptx/edit.h"
#include "core/base/files.h"
#include "core/base/library.h"
#include "core/device/cuda/library.h"
#include "tests/support/scratch.h"

#include <cuda.h>
#include <nvrtc.h>

#define SOURCE TEST_DIRECTORY "/edited.cu"

/* `allocations` has a letter for each parameter: equal ones alias, and `-` is no pointer. In a
 * kernel that takes a struct they stand for its members. `read_only` has `r` for each that has to
 * be edited; `refusal` is part of the reason why nothing is. */
static const struct expectation {
  const char *kernel, *allocations, *read_only, *refusal;
} expectations[] = {
    {"plain", "abc-", ".rr.", NULL},
    {"plain", "aab-", "..r.", NULL},
    {"plain", "aba-", ".r..", NULL},
    {"plain", "abb-", ".rr.", NULL},
    {"plain", "aaa-", "....", NULL},
    {"plain", "-bc-", "....", "cannot be traced"},
    {"plain", "a-c-", "..r.", NULL},
    {"vectors", "abc", ".rr", NULL},
    {"tiled", "ab-", ".r.", NULL},
    {"scattered", "abcd", ".rrr", NULL},
    {"cast_away", "abc", "..r", NULL},
    {"chosen", "abc-", "..r.", NULL},
    {"chosen_source", "ab-", "...", NULL},
    {"swapped", "abc-", "..r.", NULL},
    {"aligned", "abc", "..r", NULL},
    {"by_difference", "abc-", "....", "cannot be traced"},
    {"by_exclusive_or", "ab-", "...", "cannot be traced"},
    {"by_halves", "ab--", "....", "cannot be traced"},
    {"by_stored_difference", "ab-", "...", "cannot be traced"},
    {"to_loaded", "ab", "..", "cannot be traced"},
    {"to_loaded_or_given", "abc-", "....", "cannot be traced"},
    {"from_loaded", "ab", ".r", NULL},
    {"to_kept", "a", ".", "cannot be traced"},
    {"to_listed", "abc-", "....", "cannot be traced"},
    {"to_variable", "a", "r", NULL},
    {"atomics", "abcd", "...r", NULL},
    {"atomics", "abcc", "....", NULL},
    {"atomic_on_loaded", "ab", "..", "cannot be traced"},
    {"calls_store", "ab", "..", "it calls _Z5store"},
    {"calls_indirectly", "ab-", "...", "through a pointer"},
    {"to_returned", "ab-", "...", "cannot be traced"},
    {"calls_arithmetic", "ab-", ".r.", NULL},
    {"prints", "ab", ".r", NULL},
    {"allocates", "ab", "..", "it calls malloc"},
    {"assembly_store", "abc", "..r", NULL},
    {"own_loads", "abcd", "...r", NULL},
    {"polls", "abc", "...", "ld.volatile"},
    {"follows_another", "ab", "..", "griddepcontrol"},
    {"to_surface", "-a", "..", "sust"},
    {"in_struct", "abc-", ".rr.", NULL},
    {"in_struct", "aba-", ".r..", NULL},
    {"in_list", "abc", "...", "cannot be traced"},
};

static char *nvcc_ptx(const char *options) {
  char command[1024], *text;
  size_t bytes;
  snprintf(command, sizeof command, "nvcc -w -ptx %s '" SOURCE "' -o made.ptx", options);
  assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
  assert_ok(file_read("made.ptx", 1 << 26, &text, &bytes));
  return text;
}

static char *nvrtc_ptx(const char *library) {
  struct nvrtc {
    __typeof__(nvrtcCreateProgram) *CreateProgram;
    __typeof__(nvrtcCompileProgram) *CompileProgram;
    __typeof__(nvrtcGetPTXSize) *GetPTXSize;
    __typeof__(nvrtcGetPTX) *GetPTX;
    __typeof__(nvrtcDestroyProgram) *DestroyProgram;
  } nvrtc;
#define SYMBOL(name)                                                                               \
  { "nvrtc" #name, offsetof(struct nvrtc, name) }
  const struct library_symbol symbols[] = {SYMBOL(CreateProgram), SYMBOL(CompileProgram),
                                           SYMBOL(GetPTXSize), SYMBOL(GetPTX),
                                           SYMBOL(DestroyProgram)};
  nvrtcProgram program;
  char *source;
  size_t bytes;
  if (library_load_path(library, symbols, COUNT_OF(symbols), &nvrtc) != LATUNE_OK) return NULL;
  assert_ok(file_read(SOURCE, 1 << 20, &source, &bytes));
  assert_int_equal(nvrtc.CreateProgram(&program, source, "edited.cu", 0, NULL, NULL), 0);
  assert_int_equal(nvrtc.CompileProgram(program, 1, (const char *[]){"-arch=compute_90"}), 0);
  assert_int_equal(nvrtc.GetPTXSize(program, &bytes), 0);
  char *text = test_array(bytes, 1);
  assert_int_equal(nvrtc.GetPTX(program, text), 0);
  nvrtc.DestroyProgram(&program);
  free(source);
  return text;
}

static struct ptx_function kernel_in(const struct ptx_module *module, const char *name) {
  struct ptx_function kernel;
  require(ptx_find_function(module, ".entry", (struct span){name, strlen(name)}, &kernel),
          "there is no %s", name);
  return kernel;
}

static size_t count_of(const char *text, const char *part) {
  size_t count = 0;
  for (; (text = strstr(text, part)); text++) count++;
  return count;
}

static void check(const struct ptx_module *module, const struct expectation *expected) {
  const struct ptx_function kernel = kernel_in(module, expected->kernel);
  const bool is_struct = text_starts_with(expected->kernel, "in_");
  struct ptx_arguments arguments = {0};
  struct read_only_loads loads;
  char got[8] = "", *edited;
  for (size_t i = 0; expected->allocations[i]; i++)
    if (expected->allocations[i] != '-')
      arguments.pointers[arguments.count++] = (struct ptx_pointer){
          is_struct ? 0 : i, is_struct ? 8 * i : 0, (size_t)expected->allocations[i], false};
  const latune_status status = read_only_find(module, &kernel, &arguments, &loads);
  for (size_t i = 0, next = 0; expected->allocations[i]; i++)
    got[i] = expected->allocations[i] != '-' && loads.pointers >> next++ & 1 ? 'r' : '.';
  require(strcmp(got, expected->read_only) == 0 &&
              (expected->refusal ? status && strstr(error_message(), expected->refusal) : !status),
          "%s on %s gave %s: %s", expected->kernel, expected->allocations, got,
          status ? error_message() : "no refusal");
  assert_ok(ptx_edited(module, &kernel, &loads, (struct ptx_edit){.is_read_only = true}, &edited));
  assert_int_equal(count_of(edited, "ld.global.nc."),
                   count_of(module->text, "ld.global.nc.") + loads.count);
  assert_int_equal(strlen(edited), strlen(module->text) + strlen(".nc") * loads.count);
  assert_int_equal(!loads.count, !strchr(expected->read_only, 'r'));
  free(edited);
  free(loads.places);
}

static void check_all(char *text) {
  struct ptx_module module;
  assert_ok(ptx_open(text, &module));
  for (size_t i = 0; i < COUNT_OF(expectations); i++) check(&module, &expectations[i]);
  ptx_close(&module);
  free(text);
}

static void only_what_is_never_written_is_edited_in_nvccs_ptx(void **state) {
  (void)state;
  check_all(nvcc_ptx("-arch=sm_90"));
  check_all(nvcc_ptx("-arch=sm_90 -lineinfo -src-in-ptx --use_fast_math"));
#if CUDA_VERSION >= 12080 /* which has another optimiser for Blackwell */
  check_all(nvcc_ptx("-arch=sm_100"));
#endif
}

static void and_in_nvrtcs(void **state) {
  struct words places = {0};
  char *text = NULL;
  (void)state;
  assert_ok(library_places("nvrtc", CUDA_VERSION / 1000, LATUNE_NVRTC_DIRECTORY, &places));
  for (size_t i = 0; !text && i < places.count; i++) text = nvrtc_ptx(places.items[i]);
  require(text, "there is no NVRTC");
  check_all(text);
  words_free(&places);
}

static void a_loaded_index_is_not_trusted_where_memory_holds_pointers(void **state) {
  const struct ptx_arguments arguments = {
      {{0, 0, 0, false}, {1, 0, 1, false}, {2, 0, 2, false}, {3, 0, 3, false}}, 4, true};
  char *text = nvcc_ptx("-arch=sm_90");
  struct ptx_module module;
  struct read_only_loads loads;
  (void)state;
  assert_ok(ptx_open(text, &module));
  const struct ptx_function kernel = kernel_in(&module, "scattered");
  assert_fails(read_only_find(&module, &kernel, &arguments, &loads), LATUNE_ERROR_COMPILE,
               "cannot be traced");
  ptx_close(&module);
  free(text);
}

static void check_limit(const struct ptx_module *module, const char *name, struct ptx_edit edit,
                        int threads, const char *directive, const char *value) {
  const struct ptx_function kernel = kernel_in(module, name);
  struct ptx_module edited;
  char *text;
  assert_int_equal(ptx_bounded_threads(&kernel), threads);
  assert_ok(ptx_edited(module, &kernel, &(struct read_only_loads){0}, edit, &text));
  assert_ok(ptx_open(text, &edited));
  const struct ptx_function after = kernel_in(&edited, name);
  struct span rest = after_word(after.directives, directive);
  assert_true(span_is(next_word(&rest), value));
  assert_null(after_word(rest, directive).start);
  assert_int_equal(ptx_bounded_threads(&after), threads);
  assert_true(spans_equal(kernel.body, after.body));
  ptx_close(&edited);
  free(text);
}

static void a_limit_replaces_the_kernels_own(void **state) {
  char *text = nvcc_ptx("-arch=sm_90");
  struct ptx_module module;
  (void)state;
  assert_ok(ptx_open(text, &module));
  check_limit(&module, "plain", (struct ptx_edit){.registers = 96}, 0, ".maxnreg", "96");
  check_limit(&module, "limited", (struct ptx_edit){.registers = 96}, 0, ".maxnreg", "96");
  check_limit(&module, "bounded", (struct ptx_edit){.blocks = 2}, 256, ".minnctapersm", "2");
  check_limit(&module, "bounded_twice", (struct ptx_edit){.blocks = 8}, 128, ".minnctapersm", "8");
  ptx_close(&module);
  free(text);
}

static latune_status find_in_body(const char *body, bool is_written, size_t *count) {
  const struct ptx_arguments arguments = {{{0, 0, 0, false}, {1, 0, 1, is_written}}, 2, false};
  struct ptx_module module;
  struct read_only_loads loads;
  char *text;
  assert_ok(
      text_format(&text,
                  "// .entry k(.param .u64 no) { }\n.entry k(.param .u64 out, .param .u64 in) {"
                  "ld.param.u64 %%a, [out]; ld.param.u64 %%b, [in]; ld.global.u32 %%v, [%%b];"
                  "%s }",
                  body));
  assert_ok(ptx_open(text, &module));
  const struct ptx_function kernel = kernel_in(&module, "k");
  const latune_status status = read_only_find(&module, &kernel, &arguments, &loads);
  *count = loads.count;
  free(loads.places);
  ptx_close(&module);
  free(text);
  return status;
}

static void odd_ptx_is_left_alone(void **state) {
  static const char *const bodies[] = {
      "frobnicate.global [%b], %v;",
      "st.global.u32 [%a], %v",
      "st.global.u32 [4096], %v;",
      "st.global.u32 [%undefined], %v;",
      "st.global.u32 [%a + %b], %v;",
      "st.global.u32;",
      "call;",
      "#define st ld\n ret;",
      "{ .param .u64 out; ld.param.u64 %c, [out]; st.u32 [%c], %v; }",
      "L: @!%p st.global.u32 [%a+-4], %v; mov.u64 %a, %b; bra L;",
      "mov.b64 {%l, %h}, %b; mov.b64 %c, {%l, %h}; st.global.u32 [%c], %v;",
      "ld.param.u32 %l, [in+4]; mad.wide.u32 %c, %l, 4, %a; st.global.u32 [%c], %v;",
      "neg.s64 %c, %a; add.s64 %c, %c, %b; add.s64 %c, %c, %a; st.global.u32 [%c], %v;",
      "red.global.add.u32 [%b+8], 1;",
      "cp.async.bulk.global.shared::cta.bulk_group [%b], [%s], 16;"};
  size_t count;
  (void)state;
  assert_ok(find_in_body("st.global.u32 [%a], %v;", false, &count));
  assert_int_equal(count, 1);
  assert_ok(find_in_body("st.global.u32 [%a], %v;", true, &count));
  assert_int_equal(count, 0);
  for (size_t i = 0; i < COUNT_OF(bodies); i++) {
    find_in_body(bodies[i], false, &count);
    require(!count, "it was edited with %s", bodies[i]);
  }
}

/* nvcc reads a large lambda's pointers so. */
static void a_parameter_is_followed_through_constant_steps(void **state) {
  static const struct {
    const char *steps;
    size_t edits;
  } ways[] = {{"add.s64 %q, %p, 16;", 1},
              {"add.s64 %r, %p, 24; add.s64 %q, %r, -8;", 1},
              {"add.s64 %q, %p, 8;", 0},
              {"add.s64 %q, %p, %n;", 0},
              {"add.s64 %q, %p, 16; @%t add.s64 %q, %q, 8;", 0},
              {"add.s64 %q, %r, 8; add.s64 %r, %q, 8;", 0}};
  char body[200];
  size_t count;
  (void)state;
  for (size_t i = 0; i < COUNT_OF(ways); i++) {
    snprintf(body, sizeof body,
             "mov.b64 %%p, out; %s ld.param.u64 %%c, [%%q+-16]; st.u32 [%%c], %%v;", ways[i].steps);
    find_in_body(body, false, &count);
    require(count == ways[i].edits, "there were %zu edits with %s", count, body);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_parameter_is_followed_through_constant_steps),
      SCRATCH_TEST(only_what_is_never_written_is_edited_in_nvccs_ptx),
      SCRATCH_TEST(and_in_nvrtcs),
      SCRATCH_TEST(a_loaded_index_is_not_trusted_where_memory_holds_pointers),
      SCRATCH_TEST(a_limit_replaces_the_kernels_own),
      cmocka_unit_test(odd_ptx_is_left_alone)};
  if (system("nvcc --version >/dev/null 2>&1") != 0) return EXIT_SKIPPED; /* NOLINT(cert-env33-c) */
  return cmocka_run_group_tests(tests, NULL, NULL);
}
