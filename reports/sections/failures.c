/* Why candidates failed, and which knob's value goes with each kind of failure. */
#include "core/types/space_json.h"
#include "reports/sections.h"

#include <ctype.h>

enum { MOST_REASONS = 64, MOST_SHOWN = 8, REASON_BYTES = 400 };

/* The failures of one status whose messages differ only in their numbers. */
struct reason {
  const struct trial *first;
  uint64_t hash;
  size_t count;
};

static bool has_failed(const struct trial *trial) {
  return trial->status != TRIAL_OK && trial->status != TRIAL_UNMEASURED;
}

/* The first line of a failure's detail gives its reason. */
static const char *message_of(const struct trial *trial, char text[REASON_BYTES]) {
  const char *detail = trial->detail ? trial->detail : "";
  size_t length = MIN(strcspn(detail, "\n"), REASON_BYTES - 1);
  while (length && (detail[length] & 0xc0) == 0x80) length--;
  snprintf(text, REASON_BYTES, "%.*s", (int)length, detail);
  return text;
}

static uint64_t reason_hash(const struct trial *trial) {
  char message[REASON_BYTES];
  uint64_t hash = hash_text(HASH_START, trial_status_name(trial->status));
  for (const char *at = message_of(trial, message); *at; at++)
    if (!isdigit((unsigned char)*at) && !strchr(".+-e", *at)) hash = hash_bytes(hash, at, 1);
  return hash;
}

static int commonest_first(const void *first, const void *second) {
  const struct reason *a = first, *b = second;
  return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->first, b->first);
}

/* Names the value that best tells these failures from the other trials, if it at least doubles
 * their rate or never works. */
static latune_status write_suspect(FILE *file, const struct run *run, const uint64_t *hashes,
                                   const struct reason *reason) {
  struct tally {
    size_t tried, failed;
  } * tallies, best = {0};
  const struct knob *suspect = NULL;
  size_t value = 0;
  double most = 0;
  TRY(NEW(tallies, MAX_KNOB_VALUES));
  for (size_t k = 0; k < run->space.knob_count; k++) {
    memset(tallies, 0, run->space.knobs[k].count * sizeof *tallies);
    for (size_t i = 0; i < run->trial_count; i++) {
      struct tally *tally = &tallies[space_point(&run->space, run->trials[i].point)[k]];
      tally->tried++, tally->failed += hashes[i] == reason->hash;
    }
    for (size_t v = 0; v < run->space.knobs[k].count; v++) {
      const double failed = (double)tallies[v].failed, rate = failed / (double)tallies[v].tried;
      const bool tells = rate == 1 || rate >= 2 * (double)reason->count / (double)run->trial_count;
      if (tells && failed * rate > most)
        most = failed * rate, best = tallies[v], suspect = &run->space.knobs[k], value = v;
    }
  }
  free(tallies);
  if (suspect)
    html_print(file, "%zu of the %zu with <code>%s=%s</code>", best.failed, best.tried,
               suspect->name, suspect->values[value].label);
  return LATUNE_OK;
}

static latune_status write_reason(FILE *file, const struct run *run, const uint64_t *hashes,
                                  const struct reason *reason) {
  char message[REASON_BYTES], *params;
  html_print(file,
             "\n<tr><td class=device>%s<td class=device>%s<td class=number>%zu<td class=launch>",
             run->key.device, trial_status_phrase(reason->first->status), reason->count);
  TRY(write_suspect(file, run, hashes, reason));
  TRY(space_params(&run->space, reason->first->point, &params));
  fputs("<td class=launch>", file);
  write_launch(file, params);
  free(params);
  html_print(file, "<br>%s", message_of(reason->first, message));
  return LATUNE_OK;
}

static latune_status write_run(FILE *file, const struct run *run) {
  latune_status status = LATUNE_OK;
  struct reason reasons[MOST_REASONS];
  size_t count = 0, left = 0;
  uint64_t *hashes;
  TRY(NEW(hashes, run->trial_count));
  for (size_t i = 0; i < run->trial_count; i++) {
    size_t at = 0;
    if (!has_failed(&run->trials[i])) continue;
    hashes[i] = reason_hash(&run->trials[i]), left++;
    while (at < count && reasons[at].hash != hashes[i]) at++;
    if (at == count && count < MOST_REASONS)
      reasons[count++] = (struct reason){&run->trials[i], hashes[i], 0};
    if (at < count) reasons[at].count++;
  }
  qsort(reasons, count, sizeof *reasons, commonest_first);
  for (size_t i = 0; i < MIN(count, MOST_SHOWN); left -= reasons[i++].count)
    CHECK(write_reason(file, run, hashes, &reasons[i]));
  if (left)
    html_print(file, "\n<tr><td class=device>%s<td>for other reasons<td class=number>%zu<td><td>",
               run->key.device, left);
done:
  free(hashes);
  return status;
}

latune_status write_failures(struct page page, const struct key_group *key,
                             const struct run *runs) {
  bool any = false;
  for (const struct run *run = runs; run < runs + key->span.count; run++)
    for (size_t i = 0; i < run->trial_count; i++) any |= has_failed(&run->trials[i]);
  if (!any) return LATUNE_OK;
  fputs("<h3>Why candidates failed</h3>\n<div class=scroll><table class=failures><thead><tr>"
        "<th>device<th>outcome<th class=number>candidates<th>mostly<th>for example<tbody>",
        page.file);
  for (size_t i = 0; i < key->span.count; i++) TRY(write_run(page.file, &runs[i]));
  fputs("\n</table></div>\n", page.file);
  return LATUNE_OK;
}
