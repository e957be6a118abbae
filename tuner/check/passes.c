#include "tuner/check/passes.h"

#include "core/portable/changes.h"

enum { ALIGNMENT = 64 };

latune_status room_make(struct device *device, size_t bytes, const void *like, bool on_host,
                        struct room *room) {
  const size_t lead = (uintptr_t)like % ALIGNMENT;
  *room = (struct room){0};
  latune_status status =
      on_host ? LATUNE_ERROR_MEMORY
              : device->backend->allocate(device, lead + bytes + 1, &room->allocation);
  room->is_on_host = status == LATUNE_ERROR_MEMORY;
  if (room->is_on_host)
    status = device->backend->allocate_mapped(device, lead + bytes + 1, &room->allocation);
  if (status == LATUNE_OK) room->memory = (char *)room->allocation + lead;
  return status;
}

latune_status room_copy(struct device *device, const void *from, size_t bytes, bool on_host,
                        struct room *room) {
  TRY(room_make(device, bytes, from, on_host, room));
  return device_copy_now(device, room->memory, from, bytes);
}

void room_free(struct device *device, struct room *room) {
  if (room->memory)
    (room->is_on_host ? device->backend->release_mapped
                      : device->backend->release)(device, room->allocation);
  *room = (struct room){0};
}

const struct program pass_programs[PASSES] = {
    {.entry = "find_changes", .files = {"core/portable/changes.h"}, .cpu_entry = find_changes},
    {.entry = "survey_numbers", .files = {"core/portable/survey.h"}, .cpu_entry = survey_numbers},
    {.entry = "rewrite_numbers",
     .files = {"core/portable/rewrite.h"},
     .cpu_entry = rewrite_numbers},
    {.entry = "compare_numbers",
     .files = {"core/portable/compare.h"},
     .cpu_entry = compare_numbers}};

void passes_precompile(struct device *device) {
  struct program all[PASSES + 1] = {checksum_program};
  memcpy(all + 1, pass_programs, sizeof pass_programs);
  if (!device->constant_programs[1].program)
    device->backend->precompile(device, all, COUNT_OF(all));
}

/* The pass leaves `bytes` of results in the device's tally, which starts as zeros. */
static latune_status run(struct device *device, enum pass pass, uint32_t items,
                         const void *arguments, void *results, size_t bytes) {
  TRY(device->backend->fill(device, device->tally, 0, bytes));
  TRY(device_run_constant(device, &pass_programs[pass], items, arguments));
  return device_copy_now(device, results, device->tally, bytes);
}

/* Widens the span by the changes among `count` words from byte `start` on. */
static latune_status add_changes(struct device *device, struct changes_arguments arguments,
                                 size_t start, struct span_of_bytes *span) {
  const struct runs runs = device_runs(device, arguments.count);
  const size_t word_bytes = (size_t)arguments.word_bytes;
  uint64_t bounds[2];
  if (!arguments.count) return LATUNE_OK;
  arguments.now = (const char *)arguments.now + start;
  if (arguments.before) arguments.before = (const char *)arguments.before + start;
  if (word_bytes > 1) arguments.filling *= 0x0101010101010101U;
  arguments.bounds = device->tally, arguments.items = runs.items, arguments.run = runs.length;
  TRY(run(device, PASS_CHANGES, runs.items, &arguments, bounds, sizeof bounds));
  if (bounds[1] && !span->end) span->start = start + ~bounds[0] * word_bytes;
  if (bounds[1]) span->end = start + bounds[1] * word_bytes;
  return LATUNE_OK;
}

/* The odd bytes at either end go one at a time, and so does all of a copy that is not aligned
 * alike. */
latune_status pass_find_changes(struct device *device, const char *now, const char *before,
                                unsigned char filling, size_t bytes, struct span_of_bytes *span) {
  const bool is_alike = !before || ((uintptr_t)now - (uintptr_t)before) % 8 == 0;
  const size_t head = is_alike ? MIN(-(uintptr_t)now % 8, bytes) : bytes, tail = (bytes - head) % 8;
  *span = (struct span_of_bytes){0};
  TRY(device_prepare_tally(device));
  TRY(add_changes(device, (struct changes_arguments){now, before, filling, head, .word_bytes = 1},
                  0, span));
  TRY(add_changes(
      device, (struct changes_arguments){now, before, filling, (bytes - head) / 8, .word_bytes = 8},
      head, span));
  return add_changes(device,
                     (struct changes_arguments){now, before, filling, tail, .word_bytes = 1},
                     bytes - tail, span);
}

/* The first piece nearly always settles it. */
latune_status memory_is_zero(struct device *device, const void *memory, size_t bytes, bool *zero) {
  enum { FIRST_BYTES = 4096 };
  char first[FIRST_BYTES] = {0};
  struct span_of_bytes span = {0};
  TRY(device_copy_now(device, first, memory, MIN(bytes, sizeof first)));
  *zero = !*first && memcmp(first, first + 1, sizeof first - 1) == 0;
  if (*zero && bytes > sizeof first) TRY(pass_find_changes(device, memory, NULL, 0, bytes, &span));
  *zero &= !span.end;
  return LATUNE_OK;
}

latune_status pass_survey(struct device *device, struct survey_arguments arguments,
                          struct survey *survey) {
  const struct runs runs = device_runs(device, arguments.count);
  TRY(device_prepare_tally(device));
  arguments.survey = device->tally, arguments.items = runs.items, arguments.run = runs.length;
  return run(device, PASS_SURVEY, runs.items, &arguments, survey, sizeof *survey);
}

latune_status pass_rewrite(struct device *device, struct rewrite_arguments arguments) {
  const struct runs runs = device_runs(device, arguments.count);
  arguments.items = runs.items, arguments.run = runs.length;
  return device_run_constant(device, &pass_programs[PASS_REWRITE], runs.items, &arguments);
}

latune_status pass_compare(struct device *device, struct compare_arguments arguments,
                           struct compare_outcome *outcome) {
  const struct runs runs = device_runs(device, arguments.count);
  TRY(device_prepare_tally(device));
  arguments.outcome = device->tally, arguments.items = runs.items,
  arguments.run = (uint32_t)divide_up(runs.length, NEIGHBOURS);
  return run(device, PASS_COMPARE, runs.items, &arguments, outcome, sizeof *outcome);
}
