#include "advise/capture/capture.h"

#include "advise/capture/event.h"
#include "advise/capture/links.h"
#include "core/base/files.h"
#include "core/base/words.h"

#include <limits.h>

enum { LARGEST_CODE_BYTES = 1 << 30 };

static latune_status read_code(const char *directory, json_object *event, struct binary *binary) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", directory, event_text(event, "code"));
  TRY(file_read(path, LARGEST_CODE_BYTES, &binary->code, &binary->bytes));
  const uint64_t hash = hash_bytes(HASH_START, binary->code, binary->bytes);
  binary->facts =
      (struct code_facts){.source_hash = hash,
                          .code_hash = hash,
                          .registers = (int)event_count(event, "registers"),
                          .static_shared_bytes = (int)event_count(event, "static_shared_bytes")};
  binary->max_block = (int)event_count(event, "max_block");
  snprintf(binary->compiler, sizeof binary->compiler, "the program's own");
  return text_set(&binary->entry, event_text(event, "kernel"));
}

static latune_status read_launch(json_object *event, struct launch *launch) {
  event_extents(event, "grid", launch->grid);
  event_extents(event, "block", launch->block);
  event_extents(event, "cluster", launch->cluster);
  if (launch->cluster[0] * launch->cluster[1] * launch->cluster[2] <= 1)
    memset(launch->cluster, 0, sizeof launch->cluster);
  launch->shared_bytes = (unsigned)event_count(event, "shared_bytes");
  launch->carveout_percent = json_object_get_int(json_object_object_get(event, "carveout"));
  for (size_t d = 0; d < 3; d++)
    if (!launch->grid[d] || !launch->block[d]) return FAIL_DAMAGED("shape");
  return LATUNE_OK;
}

static latune_status read_parameter(json_object *item, struct captured_parameter *parameter) {
  const char *digits =
      json_object_is_type(item, json_type_string) ? json_object_get_string(item) : "";
  parameter->bytes = strlen(digits) / 2;
  if (!*digits || strspn(digits, "0123456789abcdef") != 2 * parameter->bytes)
    return FAIL_DAMAGED("parameters");
  TRY(NEW(parameter->value, parameter->bytes));
  for (size_t i = 0; i < parameter->bytes; i++)
    parameter->value[i] =
        (char)strtol((const char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
  return LATUNE_OK;
}

static latune_status add_region(const char *directory, json_object *item, struct capture *capture) {
  struct captured_region *region = &capture->regions[capture->region_count++];
  TRY(region_open(directory, item, region));
  return region->symbol ? words_add(&capture->binary.symbols, region->symbol) : LATUNE_OK;
}

static latune_status read_address(struct capture *capture, json_object *item,
                                  struct address *address) {
  *address = (struct address){event_count(item, "parameter"), event_count(item, "at"),
                              event_count(item, "region"), event_count(item, "offset")};
  if (address->value >= capture->parameter_count || address->buffer >= capture->region_count ||
      !capture->parameters[address->value].value ||
      address->at + sizeof(void *) > capture->parameters[address->value].bytes ||
      address->offset > capture->regions[address->buffer].bytes)
    return FAIL_DAMAGED("addresses");
  memset(capture->parameters[address->value].value + address->at, 0, sizeof(void *));
  return LATUNE_OK;
}

/* A pool's allocation holds arrays of several types, and then has none. */
static struct parameter_type common_type(const struct capture *capture, size_t region,
                                         bool only_writers, size_t *pointers) {
  struct parameter_type common = {0};
  *pointers = 0;
  for (size_t i = 0; i < capture->address_count; i++) {
    const struct parameter_type own =
        signature_type(capture->signature, capture->addresses[i].value);
    if (capture->addresses[i].buffer != region || (only_writers && own.is_const)) continue;
    if (!(*pointers)++) common = own;
    common.is_known &= own.is_known && own.is_pointer && own.element == common.element;
  }
  return common;
}

static void find_types(struct capture *capture) {
  for (size_t i = 0; i < capture->region_count; i++) {
    struct captured_region *region = &capture->regions[i];
    size_t pointers, writers;
    region->type = common_type(capture, i, false, &pointers);
    region->written_type = common_type(capture, i, true, &writers);
    region->is_const = pointers && !writers;
  }
}

latune_status capture_open(const struct recording *recording, const struct recorded_kernel *kernel,
                           size_t index, struct capture *capture) {
  json_object *event = kernel->captures[index];
  *capture = (struct capture){.signature = &kernel->signature,
                              .device = event_text(event, "device"),
                              .may_use_textures = event_count(event, "textures")};
  TRY(read_launch(event, &capture->launch));
  TRY(read_code(recording->directory, event, &capture->binary));
  const size_t parameters = event_length(event, "parameters"),
               regions = event_length(event, "regions"),
               addresses = event_length(event, "addresses");
  TRY(NEW(capture->parameters, parameters));
  TRY(NEW(capture->regions, regions));
  TRY(NEW(capture->addresses, addresses));
  for (size_t i = 0; i < parameters; i++)
    TRY(read_parameter(event_item(event, "parameters", i),
                       &capture->parameters[capture->parameter_count++]));
  for (size_t i = 0; i < regions; i++)
    TRY(add_region(recording->directory, event_item(event, "regions", i), capture));
  for (size_t i = 0; i < addresses; i++)
    TRY(read_address(capture, event_item(event, "addresses", i),
                     &capture->addresses[capture->address_count++]));
  find_types(capture);
  return links_find(capture->regions, capture->region_count, &capture->links, &capture->link_count);
}

void capture_close(struct capture *capture) {
  while (capture->parameter_count) free(capture->parameters[--capture->parameter_count].value);
  free(capture->parameters);
  while (capture->region_count) region_close(&capture->regions[--capture->region_count]);
  free(capture->regions);
  free(capture->links);
  free(capture->addresses);
  binary_free(&capture->binary);
  *capture = (struct capture){0};
}

bool capture_has_output(const struct capture *capture) {
  for (size_t i = 0; i < capture->region_count; i++)
    if (region_is_output(&capture->regions[i])) return true;
  return false;
}
