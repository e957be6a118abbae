#include "advise/variants.h"

#include "advise/capture/journal.h"
#include "advise/ptx/assemble.h"
#include "advise/ptx/find.h"
#include "advise/ptx/sections.h"
#include "core/base/files.h"

#include <limits.h>

/* The most registers with which an SM holds 16, 32, 8, 20, 12, 24, 40, 48 and 64 warps. A limit
 * that is higher than a kernel needs still changes its code: ptxas then keeps more loads in flight.
 */
static const int register_limits[] = {128, 64, 255, 96, 168, 80, 48, 40, 32};

enum { SM_REGISTERS = 65536, MOST_SM_BLOCKS = 32, LARGEST_LIST_BYTES = 1 << 24 };

_Static_assert(MOST_VARIANTS == 2 * (COUNT_OF(register_limits) + 1), "there is room for each edit");

void code_findings_free(struct code_findings *findings) {
  free(findings->untried);
  free(findings->unmarked);
  *findings = (struct code_findings){0};
}

void variants_free(struct variants *variants) {
  while (variants->count) binary_free(&variants->binaries[--variants->count].binary);
}

static size_t find_edit(const struct ptx_edit *edits, size_t count, struct ptx_edit edit) {
  size_t i = 0;
  while (i < count && (edits[i].is_read_only != edit.is_read_only ||
                       edits[i].registers != edit.registers || edits[i].blocks != edit.blocks))
    i++;
  return i;
}

size_t variants_find_edit(const struct variants *variants, struct ptx_edit edit) {
  return find_edit(variants->edits, variants->count, edit);
}

size_t variants_find_name(const struct variants *variants, const char *name) {
  size_t i = 0;
  while (i < variants->count && strcmp(variants->binaries[i].name, name) != 0) i++;
  return i;
}

static const char *holders_path(const struct variant_request *request, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/%s" HOLDERS_SUFFIX, request->directory, request->code_file);
  return path;
}

static latune_status read_holders(const struct variant_request *request, struct words *files) {
  latune_status status = LATUNE_OK;
  char path[PATH_MAX], *text;
  TRY(text_file_read(holders_path(request, path), LARGEST_LIST_BYTES, &text));
  for (char *rest = text; rest && status == LATUNE_OK;) {
    const char *line = next_line(&rest);
    if (*line)
      status = *line == '/' ? words_add(files, line)
                            : words_format(files, "%s/%s", request->directory, line);
  }
  free(text);
  return status;
}

/* nvcc's -arch=native leaves no PTX, so its absence is common. */
static latune_status find_ptx(const struct variant_request *request, struct found_ptx *found) {
  latune_status status;
  const struct binary *own = &request->capture->binary;
  const unsigned number = (unsigned)strtoul(request->architecture + strlen("sm_"), NULL, 10);
  struct words files = {0};
  CHECK(read_holders(request, &files));
  CHECK(ptx_find(&files, &(struct wanted_kernel){own->entry, {own->code, own->bytes}, number},
                 found));
  if (!found->text)
    CHECK(FAIL(LATUNE_ERROR_UNAVAILABLE,
               "the program holds no PTX of it for this GPU; nvcc adds that with "
               "-gencode arch=compute_%u,code=compute_%u",
               number, number));
  if (strstr(found->text, ", debug\n"))
    CHECK(FAIL(LATUNE_ERROR_UNAVAILABLE, "it was built for debugging; leave out -G"));
done:
  words_free(&files);
  return status;
}

static bool is_null_pointer(const struct capture *capture, size_t parameter) {
  const struct captured_parameter *own = &capture->parameters[parameter];
  for (size_t i = 0; i < capture->address_count; i++)
    if (capture->addresses[i].value == parameter) return false;
  return signature_type(capture->signature, parameter).is_pointer && own->bytes == sizeof(void *) &&
         memcmp(own->value, &(uint64_t){0}, own->bytes) == 0;
}

/* A variable can be written by its name. A null pointer, as for an optional output, reaches
 * nothing. */
static latune_status list_pointers(const struct capture *capture, struct ptx_arguments *arguments) {
  for (size_t i = 0; i < capture->address_count; i++) {
    const struct address *address = &capture->addresses[i];
    const struct captured_region *region = &capture->regions[address->buffer];
    if (arguments->count == MOST_POINTERS)
      return FAIL(LATUNE_ERROR_COMPILE, "its parameters hold over %d pointers", MOST_POINTERS);
    arguments->pointers[arguments->count++] = (struct ptx_pointer){
        address->value, address->at, address->buffer, region->symbol || region_is_output(region)};
  }
  for (size_t i = 0; i < capture->parameter_count && arguments->count < MOST_POINTERS; i++)
    if (is_null_pointer(capture, i))
      arguments->pointers[arguments->count++] = (struct ptx_pointer){i, 0, SIZE_MAX, true};
  return LATUNE_OK;
}

static latune_status find_loads(const struct capture *capture, const struct assembly *assembly,
                                struct read_only_loads *loads, struct code_findings *findings) {
  struct ptx_arguments all = {.memory_has_pointers = capture->link_count};
  latune_status status = list_pointers(capture, &all);
  if (status == LATUNE_OK) status = read_only_find(assembly->module, assembly->kernel, &all, loads);
  for (size_t i = 0; i < all.count; i++)
    if (loads->pointers >> i & 1)
      findings->read_only.pointers[findings->read_only.count++] = all.pointers[i];
  return status == LATUNE_ERROR_COMPILE ? text_set(&findings->unmarked, error_message()) : status;
}

/* With launch bounds, the limit is said in the blocks that an SM is to hold. */
static struct ptx_edit limit_to(int registers, int bounded_threads) {
  if (!bounded_threads) return (struct ptx_edit){.registers = registers};
  const int threads = (int)divide_up((uint64_t)bounded_threads, WARP_LANES) * WARP_LANES;
  return (struct ptx_edit){.blocks =
                               MIN(MAX(SM_REGISTERS / registers / threads, 1), MOST_SM_BLOCKS)};
}

/* Of edits that give equal code the first is kept, so the plainest come first. The unedited PTX
 * shows what is due to the assembler alone. A kernel that hands registers between its warps counts
 * on their number. */
static size_t list_edits(const struct assembly *assembly, struct ptx_edit *edits) {
  const bool has_loads = assembly->loads->count,
             is_fixed = after_word(assembly->kernel->body, "setmaxnreg").start;
  size_t count = 0;
  edits[count++] = (struct ptx_edit){0};
  if (has_loads) edits[count++] = (struct ptx_edit){.is_read_only = true};
  for (size_t i = 0; i < COUNT_OF(register_limits) && !is_fixed; i++) {
    struct ptx_edit edit = limit_to(register_limits[i], ptx_bounded_threads(assembly->kernel));
    if (find_edit(edits, count, edit) < count) continue;
    edits[count++] = edit;
    edit.is_read_only = true;
    if (has_loads) edits[count++] = edit;
  }
  return count;
}

static struct span machine_code(const struct binary *binary, const char *symbol) {
  return elf_section((struct span){binary->code, binary->bytes}, ".text.", symbol);
}

static bool is_new(const struct variants *variants, const struct binary *own,
                   const struct binary *made) {
  const struct span code = machine_code(made, own->entry);
  bool is_known = !code.length || spans_equal(code, machine_code(own, own->entry));
  for (size_t i = 0; i < variants->count; i++)
    is_known |= spans_equal(code, machine_code(&variants->binaries[i].binary, own->entry));
  return !is_known;
}

/* Takes over `*made`. */
static latune_status add_variant(struct variants *variants, const struct binary *own,
                                 struct ptx_edit edit, struct binary *made) {
  struct named_binary *named = &variants->binaries[variants->count];
  const int limit = edit.registers + edit.blocks;
  variants->edits[variants->count++] = edit;
  snprintf(named->name, sizeof named->name, "%s%s%.0d",
           edit.is_read_only ? limit ? "restrict_" : "restrict"
           : limit           ? ""
                             : "rebuilt",
           edit.blocks      ? "blocks_"
           : edit.registers ? "maxnreg_"
                            : "",
           limit);
  named->binary = *made, *made = (struct binary){0};
  named->binary.facts.static_shared_bytes = own->facts.static_shared_bytes;
  named->binary.facts.source_hash = own->facts.source_hash;
  TRY(text_set(&named->binary.entry, own->entry));
  return words_extend(&named->binary.symbols, &own->symbols);
}

static latune_status assemble(const struct assembly *assembly, const struct binary *own,
                              struct variants *variants) {
  struct ptx_edit edits[MOST_VARIANTS];
  struct binary *made;
  const size_t count = list_edits(assembly, edits);
  TRY(NEW(made, count));
  latune_status status = ptx_assemble(assembly, edits, count, made);
  for (size_t i = 0; i < count; i++) {
    if (status == LATUNE_OK && is_new(variants, own, &made[i]))
      status = add_variant(variants, own, edits[i], &made[i]);
    binary_free(&made[i]);
  }
  free(made);
  return status;
}

/* A replay watches a written variable where it is, in the program's module. Other code would write
 * to its own. */
static latune_status require_no_written_variable(const struct capture *capture) {
  for (size_t i = 0; i < capture->region_count; i++)
    if (capture->regions[i].symbol && region_is_output(&capture->regions[i]))
      return FAIL(LATUNE_ERROR_UNAVAILABLE, "it writes a __device__ variable");
  return LATUNE_OK;
}

static latune_status make(const struct variant_request *request, struct variants *variants,
                          struct code_findings *findings) {
  latune_status status;
  const struct binary *own = &request->capture->binary;
  struct found_ptx found = {0};
  struct ptx_module module = {0};
  struct ptx_function kernel;
  struct read_only_loads loads = {0};
  const struct assembly assembly = {&module,
                                    &kernel,
                                    &loads,
                                    own->entry,
                                    request->architecture,
                                    &found.options,
                                    request->directory,
                                    request->seconds,
                                    request->progress};
  CHECK(require_no_written_variable(request->capture));
  CHECK(find_ptx(request, &found));
  CHECK(ptx_open(found.text, &module));
  ptx_find_function(&module, ".entry", (struct span){own->entry, strlen(own->entry)}, &kernel);
  findings->bounded_threads = ptx_bounded_threads(&kernel);
  CHECK(find_loads(request->capture, &assembly, &loads, findings));
  CHECK(assemble(&assembly, own, variants));
done:
  free(loads.places);
  ptx_close(&module);
  found_ptx_free(&found);
  return status;
}

latune_status variants_make(const struct variant_request *request, struct variants *variants,
                            struct code_findings *findings) {
  char path[PATH_MAX];
  if (file_is_absent(holders_path(request, path))) return LATUNE_OK;
  const latune_status status = make(request, variants, findings);
  if (status == LATUNE_OK || status == LATUNE_ERROR_INTERRUPTED) return status;
  variants_free(variants);
  code_findings_free(findings);
  text_set(&findings->untried, error_message());
  return LATUNE_OK;
}
