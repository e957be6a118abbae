#include "core/problem/image.h"

#include "core/base/resources.h"
#include "core/portable/random.h"
#include "core/problem/data_file.h"
#include "core/problem/scope.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

void image_lay_out(struct problem *problem) {
  size_t end = 0;
  for (size_t i = 0; i < problem->argument_count; i++) {
    struct argument *argument = &problem->arguments[i];
    if (!argument_is_buffer(argument)) continue;
    argument->offset = end;
    end = image_align(end + argument->bytes);
    if (!argument->expected.kind) continue;
    argument->expected_offset = end;
    end = image_align(end + argument->bytes);
  }
}

static size_t image_bytes(const struct problem *problem) {
  size_t bytes = 1;
  for (size_t i = 0; i < problem->argument_count; i++) {
    const struct argument *argument = &problem->arguments[i];
    bytes = MAX(bytes, MAX(argument->offset, argument->expected_offset) + argument->bytes);
  }
  return bytes;
}

static latune_status map(int file, size_t bytes, int protection, struct image *image) {
  void *memory = file >= 0 ? mmap(NULL, bytes, protection, MAP_SHARED, file, 0) : MAP_FAILED;
  *image = (struct image){0};
  if (memory != MAP_FAILED) {
    *image = (struct image){memory, bytes, file};
    return LATUNE_OK;
  }
  const latune_status status = FAIL(LATUNE_ERROR_MEMORY, "cannot hold %zu MiB of arguments: %s",
                                    (bytes >> 20) + 1, strerror(errno));
  if (file >= 0) close(file);
  return status;
}

/* Shared memory is not counted until it is touched, when a lack of it would kill the process. */
static latune_status create(const struct problem *problem, struct image *image) {
  const size_t bytes = image_bytes(problem);
  *image = (struct image){0};
  if (bytes > granted_memory_bytes() / 2)
    return FAIL(LATUNE_ERROR_MEMORY,
                "the arguments take %zu MiB, which is more than half of the host's memory",
                bytes >> 20);
  int file = memfd_create("latune-arguments", MFD_CLOEXEC);
  if (file >= 0 && ftruncate(file, (off_t)bytes) != 0) close(file), file = -1;
  return map(file, bytes, PROT_READ | PROT_WRITE, image);
}

latune_status image_map(const struct problem *problem, int file, struct image *image) {
  return map(file, image_bytes(problem), PROT_READ, image);
}

void image_free(struct image *image) {
  if (image->memory) munmap(image->memory, image->bytes), close(image->file);
  *image = (struct image){0};
}

static void fill_at_random(char *to, enum element_type element, size_t count, double below,
                           uint64_t seed) {
  if (below == 0) below = element_is_real(element) ? 1 : 256;
#pragma omp parallel for if (count > 1 << 20)
  for (size_t i = 0; i < count; i++) {
    uint64_t state = seed + i * 0x9e3779b97f4a7c15ULL;
    element_write(to, element, i, random_unit(&state) * below);
    if (element_is_real(element) && element_read(to, (int)element, i) >= below)
      element_write(to, element, i, 0); /* it was rounded up to the bound */
  }
}

static latune_status fill_by_formula(const struct problem *problem, char *to,
                                     enum element_type element, size_t count, const char *text) {
  latune_status status;
  struct scope scope;
  struct expression *formula = NULL;
  struct value value = {0};
  CHECK(scope_open(problem, &scope));
  struct variable *index = &scope.variables[scope.knob_count]; /* the block means nothing here */
  index->name = "i";
  CHECK(expression_parse(text, scope.variables, scope.count, &formula));
  const bool varies = expression_uses(formula, scope.knob_count);
  for (size_t i = 0; i < count; i++) {
    index->value = INTEGER_VALUE(i);
    if (varies || i == 0) CHECK(expression_evaluate(formula, scope.variables, &value));
    if (!value_is_number(value))
      CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a number", expression_body(text)));
    if (!varies && value_real(value) == 0) break;
    CHECK(element_write_value(to, element, i, value));
  }
done:
  expression_free(formula);
  scope_close(&scope);
  return status;
}

static latune_status fill(const struct problem *problem, const struct argument *argument,
                          const struct content *content, uint64_t seed, char *to) {
  const size_t count = argument->bytes / element_bytes(argument->element);
  if (content->kind == CONTENT_FILE)
    return data_file_read(content->text, argument->element, to, argument->bytes);
  if (content->kind == CONTENT_FORMULA)
    return fill_by_formula(problem, to, argument->element, count, content->text);
  if (content->kind == CONTENT_MEMORY) memcpy(to, content->memory, argument->bytes);
  if (content->kind == CONTENT_RANDOM)
    fill_at_random(to, argument->element, count, content->below, seed);
  return LATUNE_OK;
}

latune_status image_generate(const struct problem *problem, uint64_t seed, struct image *image) {
  TRY(create(problem, image));
  for (size_t i = 0; i < problem->argument_count; i++) {
    const struct argument *argument = &problem->arguments[i];
    latune_status status = fill(problem, argument, &argument->initial, random_stream(seed, i),
                                image->memory + argument->offset);
    if (status == LATUNE_OK)
      status = fill(problem, argument, &argument->expected, 0,
                    image->memory + argument->expected_offset);
    if (status != LATUNE_OK) return FAIL(status, "argument %zu: %s", i + 1, error_message());
  }
  return LATUNE_OK;
}

latune_status image_capture(const struct problem *problem, struct device *device,
                            const latune_argument *arguments, struct image *image) {
  TRY(create(problem, image));
  for (size_t i = 0; i < problem->argument_count; i++) {
    const struct argument *argument = &problem->arguments[i];
    if (argument_is_buffer(argument) && argument->bytes)
      TRY(device_copy_now(device, image->memory + argument->offset, arguments[i].data,
                          argument->bytes));
  }
  return LATUNE_OK;
}
