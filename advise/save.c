#include "advise/save.h"

#include "advise/space.h"
#include "core/base/files.h"
#include "core/base/replacement.h"
#include "core/base/temporaries.h"
#include "core/problem/knobs.h"
#include "formats/t1/t1.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

/* More would make a file that is too large to be read. */
enum { MOST_SAVED_LINKS = 50000 };

struct saving {
  const struct capture *capture;
  char *folder;
  struct problem problem;
  /* For each region: whether it is kept whole, as a buffer that is no parameter, and which. */
  struct whole {
    bool is_needed;
    size_t argument;
  } * wholes;
};

/* The part of a region that one argument stands for. */
struct slice {
  const struct captured_region *region;
  size_t start, end;
  struct parameter_type type;
};

static latune_status add_argument(struct saving *saving, const char *description,
                                  struct argument **argument) {
  TRY(arguments_add(&saving->problem.arguments, argument));
  return argument_parse(description, *argument);
}

static latune_status write_content(const struct saving *saving, const char *ending,
                                   const char *data, size_t bytes, struct content *content) {
  content->kind = CONTENT_FILE;
  TRY(text_format(&content->text, "%s/argument%zu%s.bin", saving->folder,
                  saving->problem.arguments.count, ending));
  return file_replace(content->text, data, bytes);
}

static bool is_written(struct slice slice) {
  const struct captured_region *region = slice.region;
  const size_t from = MAX(slice.start, region->written_start),
               to = MIN(slice.end, region->written_start + region->written_bytes);
  return region->is_overwritten ||
         (from < to && memcmp(region->before + from, region->after + from - region->written_start,
                              to - from) != 0);
}

/* `role` starts the description. */
static latune_status add_slice(struct saving *saving, const char *role, struct slice slice) {
  const size_t bytes = slice.end - slice.start;
  enum element_type element = slice.type.is_known ? slice.type.element : slice.region->guessed_real;
  struct argument *argument;
  char description[512];
  if (bytes % element_bytes(element)) element = ELEMENT_BYTE;
  snprintf(description, sizeof description, "%s:%s:%zu", role, element_name(element),
           bytes / element_bytes(element));
  TRY(add_argument(saving, description, &argument));
  if (!slice.region->is_overwritten)
    TRY(write_content(saving, "", slice.region->before + slice.start, bytes, &argument->initial));
  return is_written(slice)
             ? write_content(saving, "-expected", slice.region->whole_after + slice.start, bytes,
                             &argument->expected)
             : LATUNE_OK;
}

/* A parameter's buffer reaches to where the next pointer into its allocation points. Gives whether
 * such a buffer can stand for the pointer. */
static bool find_slice(const struct capture *capture, const struct address *address,
                       struct slice *slice) {
  const struct captured_region *region = &capture->regions[address->buffer];
  bool has_alias = false;
  *slice = (struct slice){region, address->offset, region->bytes,
                          signature_type(capture->signature, address->value)};
  for (const struct address *other = capture->addresses;
       other < capture->addresses + capture->address_count; other++) {
    if (other == address || other->buffer != address->buffer) continue;
    has_alias |= other->offset == slice->start;
    if (other->offset > slice->start) slice->end = MIN(slice->end, other->offset);
  }
  return capture->parameters[address->value].bytes == sizeof(void *) && slice->start < slice->end &&
         !(has_alias && is_written(*slice));
}

static latune_status find_wholes(struct saving *saving) {
  const struct capture *capture = saving->capture;
  struct slice unused;
  size_t next = capture->parameter_count;
  if (capture->link_count > MOST_SAVED_LINKS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "its buffers hold %zu pointers, and a problem file takes %d",
                capture->link_count, MOST_SAVED_LINKS);
  TRY(NEW(saving->wholes, capture->region_count));
  for (size_t i = 0; i < capture->address_count; i++)
    saving->wholes[capture->addresses[i].buffer].is_needed |=
        !find_slice(capture, &capture->addresses[i], &unused);
  for (size_t i = 0; i < capture->link_count; i++)
    saving->wholes[capture->links[i].value].is_needed = true,
    saving->wholes[capture->links[i].buffer].is_needed = true;
  for (size_t i = 0; i < capture->region_count; i++)
    if (saving->wholes[i].is_needed || capture->regions[i].symbol)
      saving->wholes[i] = (struct whole){true, next++};
  return LATUNE_OK;
}

/* A value of another type than a number's is kept as a struct of its bytes, or of wider integers.
 */
static void print_value(FILE *file, const struct captured_parameter *parameter,
                        struct parameter_type type) {
  const size_t bytes = parameter->bytes;
  const enum element_type whole = bytes == 8       ? ELEMENT_LONG
                                  : bytes % 4 == 0 ? ELEMENT_INT
                                                   : ELEMENT_CHAR;
  const bool is_number = type.is_known && !type.is_pointer && element_bytes(type.element) == bytes;
  const double number = is_number ? element_read(parameter->value, (int)type.element, 0) : NAN;
  if (fabs(number) < 0x1p53) {
    fprintf(file, "%s:%.17g", element_name(type.element), number);
    return;
  }
  const size_t count = bytes / element_bytes(whole);
  for (size_t i = 0; i < count; i++) {
    int64_t integer = (int64_t)element_read(parameter->value,
                                            whole == ELEMENT_LONG ? ELEMENT_CHAR : (int)whole, i);
    if (whole == ELEMENT_LONG) memcpy(&integer, parameter->value, sizeof integer);
    fprintf(file, "%s%s:%lld",
            i           ? ";"
            : count > 1 ? "{"
                        : "",
            element_name(whole), (long long)integer);
  }
  fputs(count > 1 ? "}" : "", file);
}

static latune_status add_parameter(struct saving *saving, size_t index) {
  const struct capture *capture = saving->capture;
  struct text_builder builder;
  struct argument *argument;
  char *description;
  for (size_t i = 0; i < capture->address_count; i++) {
    struct address address = capture->addresses[i];
    const struct whole *whole = &saving->wholes[address.buffer];
    struct slice slice;
    if (address.value != index) continue;
    if (!whole->is_needed && find_slice(capture, &capture->addresses[i], &slice))
      return add_slice(saving, is_written(slice) ? "out" : "in", slice);
    address.buffer = whole->argument;
    TRY(arguments_add_address(&saving->problem.arguments, address));
  }
  TRY(builder_open(&builder));
  print_value(builder.file, &capture->parameters[index], signature_type(capture->signature, index));
  TRY(builder_finish(&builder, &description));
  const latune_status status = add_argument(saving, description, &argument);
  free(description);
  return status;
}

static latune_status add_variable(struct saving *saving, const struct captured_region *region) {
  latune_status status;
  struct signature signature;
  if (region->written_bytes)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a problem file cannot say that a kernel writes to a __device__ variable");
  CHECK(signature_read(region->symbol, &signature));
  CHECK(add_slice(saving, "symbol:NAME", (struct slice){region, .end = region->bytes}));
  CHECK(text_set(&saving->problem.arguments.items[saving->problem.arguments.count - 1].symbol,
                 signature.name));
done:
  signature_free(&signature);
  return status;
}

static latune_status add_reached(struct saving *saving, const struct captured_region *region) {
  const struct slice whole = {region, 0, region->bytes, region->type};
  struct argument_list *list = &saving->problem.arguments;
  TRY(add_slice(saving, is_written(whole) ? "out" : "in", whole));
  list->items[list->count - 1].is_parameter = false;
  return LATUNE_OK;
}

static latune_status add_wholes(struct saving *saving) {
  const struct capture *capture = saving->capture;
  for (size_t i = 0; i < capture->region_count; i++)
    if (saving->wholes[i].is_needed)
      TRY((capture->regions[i].symbol ? add_variable : add_reached)(saving, &capture->regions[i]));
  for (size_t i = 0; i < capture->link_count; i++) {
    struct address link = capture->links[i];
    link.value = saving->wholes[link.value].argument;
    link.buffer = saving->wholes[link.buffer].argument;
    TRY(arguments_add_address(&saving->problem.arguments, link));
  }
  return LATUNE_OK;
}

static latune_status describe(struct saving *saving) {
  const struct capture *capture = saving->capture;
  struct problem *problem = &saving->problem;
  TRY(capture_fill_launch(capture, problem));
  TRY(text_set(&problem->code.source.text, ""));
  for (size_t d = 0; d < problem_dimensions(problem); d++)
    TRY(add_numbers(problem, block_names[d], &capture->launch.block[d], 1));
  TRY(add_present_settings(&capture->launch, problem));
  TRY(find_wholes(saving));
  for (size_t i = 0; i < capture->parameter_count; i++) TRY(add_parameter(saving, i));
  TRY(add_wholes(saving));
  return problem_finish(problem);
}

/* The folder has the kernel's name without namespaces and template arguments, and a number if that
 * is taken. */
static latune_status make_folder(const char *directory, const char *name, char **folder) {
  const char *start = name + strcspn(name, "<");
  char path[PATH_MAX];
  while (start > name && start[-1] != ':') start--;
  const int length = (int)MIN(identifier_length(start), 100);
  for (size_t number = 1;; number++) {
    snprintf(path, sizeof path, "%s/%.*s%s%.0zu", directory, length, start, number > 1 ? "-" : "",
             number > 1 ? number : 0);
    TRY(make_parents(path));
    if (mkdir(path, 0700) == 0) return ALLOCATED(*folder = realpath(path, NULL));
    if (errno != EEXIST)
      return FAIL(LATUNE_ERROR_FILE, "cannot create %s: %s", path, strerror(errno));
  }
}

latune_status capture_save(const struct capture *capture, const struct run *run,
                           const char *directory, char **path) {
  latune_status status;
  struct saving saving = {.capture = capture};
  *path = NULL;
  CHECK(problem_begin(&saving.problem));
  saving.problem.saved.time_us = run->trials[run->default_trial].time_us;
  snprintf(saving.problem.saved.device, sizeof saving.problem.saved.device, "%s", run->key.device);
  CHECK(make_folder(directory, capture->signature->name, &saving.folder));
  CHECK(describe(&saving));
  CHECK(text_format(path, "%s/problem.json", saving.folder));
  CHECK(t1_write(&saving.problem, *path));
done:
  if (status != LATUNE_OK && saving.folder) remove_tree(saving.folder), text_set(path, NULL);
  free(saving.folder);
  free(saving.wholes);
  problem_free(&saving.problem);
  return status;
}
