/* Gathering the winners of a header. */
#include "formats/header/header.h"

#include "core/types/ranges.h"
#include "core/types/usage.h"

#include <ctype.h>

size_t header_extents(const char *volume, unsigned long long extents[HEADER_MOST_EXTENTS]) {
  for (size_t d = 0; d < HEADER_MOST_EXTENTS; d++) extents[d] = 1;
  char *at = (char *)volume;
  for (size_t count = 0; count < HEADER_MOST_EXTENTS && isdigit((unsigned char)*at); at++) {
    extents[count++] = strtoull(at, &at, 10);
    if (!*at) return count;
    if (*at != 'x') break;
  }
  memset(extents, 0, HEADER_MOST_EXTENTS * sizeof *extents);
  return 0;
}

static enum header_type type_of(const struct knob_value *value) {
  if (strcmp(value->json, "true") == 0 || strcmp(value->json, "false") == 0) return HEADER_INT;
  if (!isfinite(value->number) || *value->json == '"') return HEADER_TEXT;
  if (value->json[strspn(value->json, "-0123456789")] || fabs(value->number) >= 0x1p63)
    return HEADER_REAL;
  return fabs(value->number) <= INT32_MAX ? HEADER_INT : HEADER_LONG;
}

/* A knob's type suits all of its values, so that it stays when another value wins. */
static latune_status fill_row(struct header_group *group, const struct run *run, size_t trial,
                              struct header_row *row) {
  for (size_t k = 0; k < run->space.knob_count; k++) {
    const struct knob *knob = &run->space.knobs[k];
    if (space_find_knob(&group->knobs, knob->name) == NO_INDEX)
      TRY(space_add_knob(&group->knobs, knob->name, knob->role));
    const size_t at = space_find_knob(&group->knobs, knob->name);
    for (size_t v = 0; v < knob->count; v++)
      group->types[at] = MAX(group->types[at], type_of(&knob->values[v]));
    TRY(knob_intern(&group->knobs.knobs[at],
                    space_value(&run->space, run->trials[trial].point, k)->json, &row->values[at]));
    row->values[at]++;
  }
  return LATUNE_OK;
}

static latune_status add_fallback(struct header_group *group, const struct run *run) {
  const bool has_default = run->default_trial != NO_INDEX;
  struct header_row own = {0};
  TRY(fill_row(group, run, has_default ? run->default_trial : run->winner, &own));
  for (size_t k = 0; k < group->knobs.knob_count; k++)
    if (own.values[k] && (!group->fallback.values[k] || (has_default && !group->has_default)))
      group->fallback.values[k] = own.values[k];
  group->has_default |= has_default;
  return LATUNE_OK;
}

static bool share_place(const struct key *a, const struct key *b) {
  unsigned long long extents[2][HEADER_MOST_EXTENTS];
  header_extents(a->volume, extents[0]);
  header_extents(b->volume, extents[1]);
  return strcmp(a->device, b->device) == 0 && memcmp(extents[0], extents[1], sizeof *extents) == 0;
}

static latune_status add_row(struct header_group *group, const struct run *run,
                             bool suits_other_sizes) {
  struct header_row row = {.suits_other_sizes = suits_other_sizes};
  TRY(fill_row(group, run, run->winner, &row));
  for (struct header_row *old = group->rows; old < group->rows + group->row_count; old++) {
    char names[2][256];
    if (!share_place(&old->key, &run->key)) continue;
    old->suits_other_sizes &= suits_other_sizes;
    if (memcmp(old->values, row.values, sizeof row.values) == 0) return LATUNE_OK;
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a header tells winners apart by device and size, and on %.100s '%s' and '%s' have "
                "different ones; choose with --variant or --volume",
                run->key.device, key_format(&old->key, names[0], sizeof *names),
                key_format(&run->key, names[1], sizeof *names));
  }
  TRY(GROW(group->rows, group->row_count));
  group->rows[group->row_count] = row;
  return key_copy(&run->key, &group->rows[group->row_count++].key);
}

/* Nothing would test a header's callers for overlaps. So it has only the knobs, which have passed
 * the checks without the hints too. */
static void warn_of_hints(const struct run *run, const struct logger *logger) {
  const struct hints hints = run_hints(run, run->winner);
  char name[256], text[HINTS_TEXT_BYTES];
  if (has_hints(hints))
    log_line(logger, LATUNE_LOG_WARNING,
             "a header has only knobs, and %s is faster if it is also compiled with %s%s",
             key_format(&run->key, name, sizeof name), hints_format(hints, text),
             hints.restricts ? "; that is right only if its buffers never overlap" : "");
}

/* Every launch of a built-in kernel is right at any size, and only those have a precision. Nothing
 * is known of an import's source. */
static latune_status vet(struct header *header, const struct run *run, const struct logger *logger,
                         bool *suits_other_sizes) {
  struct usage usage;
  const bool is_measured = strcmp(run->origin, ORIGIN_MEASURED) == 0;
  *suits_other_sizes = is_measured && strcmp(run->key.precision, "unknown") != 0;
  if (*suits_other_sizes || !is_measured) return LATUNE_OK;
  warn_of_hints(run, logger);
  latune_status status = usage_of_run(run, &usage);
  if (status == LATUNE_OK)
    status = freshness_require(&header->freshness, run, &usage.provenance, logger);
  *suits_other_sizes = usage.suits_other_sizes;
  usage_free(&usage);
  return status;
}

latune_status header_add(struct header *header, const struct run *run,
                         const struct logger *logger) {
  size_t at = 0;
  bool suits_other_sizes;
  TRY(vet(header, run, logger, &suits_other_sizes));
  while (at < header->count && !key_is_kin(&header->groups[at].key, &run->key)) at++;
  if (at == header->count) {
    TRY(GROW(header->groups, header->count));
    TRY(key_copy(&run->key, &header->groups[header->count++].key));
  }
  TRY(add_fallback(&header->groups[at], run));
  TRY(add_row(&header->groups[at], run, suits_other_sizes));
  if (!run->problem) return LATUNE_OK;
  struct run_list *runs = &header->groups[at].runs;
  TRY(GROW(runs->items, runs->count));
  return run_extract(run, 0, run->trial_count, &runs->items[runs->count++]);
}

/* Adds a row for each run on the device of the run `first`, unless an earlier run is on it too. */
static latune_status add_range_rows(struct header_group *group, size_t first,
                                    struct served_size *sizes) {
  const struct run *runs = group->runs.items;
  size_t count = 0;
  for (size_t i = 0; i < group->runs.count; i++) {
    if (strcmp(runs[i].key.device, runs[first].key.device) != 0) continue;
    if (i < first) return LATUNE_OK;
    sizes[count++].run = &runs[i];
  }
  TRY(ranges_find(sizes, count));
  for (const struct served_size *size = sizes; size < sizes + count; size++) {
    struct header_row *row = &group->range_rows[group->range_row_count++];
    *row = (struct header_row){size->run->key, .suits_other_sizes = size->suits_other_sizes};
    TRY(fill_row(group, size->run, size->trial, row));
  }
  return LATUNE_OK;
}

/* Where two problems share a row, only their common winner has been checked for both. */
static latune_status find_ranges(struct header_group *group) {
  latune_status status;
  struct served_size *sizes;
  const size_t count = group->runs.count;
  if (count < 2 || count != group->row_count) return LATUNE_OK;
  TRY(NEW(sizes, count));
  CHECK(NEW(group->range_rows, count));
  for (size_t i = 0; i < count; i++) CHECK(add_range_rows(group, i, sizes));
done:
  free(sizes);
  return status;
}

static bool has_values(const struct header_group *group, const struct header_row *row,
                       const struct run *run, size_t point) {
  for (size_t k = 0; k < run->space.knob_count; k++) {
    const size_t own = space_find_knob(&group->knobs, run->space.knobs[k].name);
    if (own == NO_INDEX || !row->values[own] ||
        strcmp(group->knobs.knobs[own].values[row->values[own] - 1].json,
               space_value(&run->space, point, k)->json) != 0)
      return false;
  }
  return true;
}

/* One awkward size proves little of a configuration that has failed at another size. */
static void confine_failures(const struct header_group *group, struct header_row *rows,
                             size_t count) {
  for (const struct run *run = group->runs.items; run < group->runs.items + group->runs.count;
       run++)
    for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
      for (size_t i = 0; trial->status != TRIAL_OK && i < count; i++)
        if (strcmp(rows[i].key.device, run->key.device) == 0 &&
            has_values(group, &rows[i], run, trial->point))
          rows[i].suits_other_sizes = false;
}

latune_status header_finish(struct header *header) {
  for (struct header_group *group = header->groups; group < header->groups + header->count;
       group++) {
    TRY(find_ranges(group));
    confine_failures(group, group->rows, group->row_count);
    confine_failures(group, group->range_rows, group->range_row_count);
  }
  return LATUNE_OK;
}

void header_free(struct header *header) {
  for (size_t i = 0; i < header->count; i++) {
    struct header_group *group = &header->groups[i];
    while (group->row_count) key_free(&group->rows[--group->row_count].key);
    free(group->rows);
    free(group->range_rows);
    run_list_free(&group->runs);
    space_free(&group->knobs);
    key_free(&group->key);
  }
  free(header->groups);
  freshness_free(&header->freshness);
}
