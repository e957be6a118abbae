#include "tuner/sweep/dead_knobs.h"

/* A knob may matter only beside some values of others, so one pair of equal codes proves little. */
enum { ENOUGH_PAIRS = 6 };

static bool must_change_code(const struct user_kernel *kernel, size_t knob) {
  const struct problem_knob *given = &kernel->problem.knobs[knob];
  return given->values.count > 1 &&
         (!problem_has_grid(&kernel->problem) ||
          (given->role == KNOB_USER && !shape_uses_knob(&kernel->shape, knob)));
}

static void warn(const struct user_kernel *kernel, size_t knob, const char *cause, bool *warned) {
  log_line(&kernel->pool.device->logger, LATUNE_LOG_WARNING, "the knob %s has no effect: %s",
           kernel->problem.knobs[knob].name, cause);
  warned[knob] = true;
}

static bool is_redefined(const char *log, const char *name) {
  for (const char *line = log; line && (line = strstr(line, "redefin")); line++) {
    const char *start = line;
    while (start > log && start[-1] != '\n') start--;
    const char *use = identifier_find(start, name);
    if (use && use < line + strcspn(line, "\n")) return true;
  }
  return false;
}

static bool is_mentioned(const struct problem *problem, const struct problem_knob *knob) {
  bool found = identifier_find(problem->code.source.text, knob->name) ||
               identifier_find(problem->name, knob->name);
  for (size_t i = 0; i < problem->options.count; i++)
    found |= identifier_find(problem->options.items[i], knob->name) != NULL;
  return found;
}

/* Whether some of the default's neighbours along a knob compile, and all of those to its code. */
static latune_status compare_neighbours(struct user_kernel *kernel, size_t knob, uint64_t code_hash,
                                        bool *same) {
  const struct space *space = &kernel->tunable.space;
  const size_t own = kernel->tunable.default_point;
  struct candidate candidate;
  size_t pairs = 0;
  *same = true;
  for (size_t point = 0; point < space->searched && *same && pairs < ENOUGH_PAIRS; point++) {
    if (space_point(space, point)[knob] == space_point(space, own)[knob] ||
        space_distance(space, point, own) != 1)
      continue;
    const latune_status status = tunable_candidate(&kernel->tunable, point, &candidate);
    if (status != LATUNE_ERROR_COMPILE && status != LATUNE_ERROR_LAUNCH) TRY(status);
    *same = candidate.binary && candidate.binary->facts.code_hash == code_hash;
    pairs++;
  }
  *same &= pairs > 0;
  return LATUNE_OK;
}

latune_status warn_of_suspect_knobs(struct user_kernel *kernel, bool *warned) {
  const struct problem *problem = &kernel->problem;
  struct candidate present;
  for (size_t k = 0; k < problem->knob_count; k++) {
    bool same = false;
    TRY(tunable_candidate(&kernel->tunable, kernel->tunable.default_point, &present));
    const struct binary *binary = present.binary;
    const bool redefined = is_redefined(binary->log, problem->knobs[k].name);
    if (redefined ? problem->knobs[k].values.count > 1 && !(shape_uses_knob(&kernel->shape, k) &&
                                                            problem->knobs[k].role == KNOB_BLOCK)
                  : must_change_code(kernel, k) && binary->facts.source_hash == HASH_START &&
                        !is_mentioned(problem, &problem->knobs[k]))
      TRY(compare_neighbours(kernel, k, binary->facts.code_hash, &same));
    if (same)
      warn(kernel, k,
           redefined ? "the source redefines it; put its own definition inside #ifndef"
                     : "the source never mentions it; check its spelling",
           warned);
  }
  return LATUNE_OK;
}

struct pairing {
  uint64_t others, code; /* a hash of the other knobs' values, and the code's */
};

static int by_others(const void *a, const void *b) {
  return COMPARE(((const struct pairing *)a)->others, ((const struct pairing *)b)->others);
}

static size_t list_pairings(const struct run *run, size_t knob, struct pairing *pairings) {
  size_t count = 0;
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++) {
    uint16_t indices[MAX_KNOBS];
    const size_t bytes = run->space.knob_count * sizeof *indices;
    memcpy(indices, space_point(&run->space, trial->point), bytes);
    indices[knob] = 0;
    if (trial->code.source_hash && !has_hints(space_hints(&run->space, trial->point)))
      pairings[count++] =
          (struct pairing){hash_bytes(HASH_START, indices, bytes), trial->code.code_hash};
  }
  qsort(pairings, count, sizeof *pairings, by_others);
  return count;
}

latune_status warn_of_dead_knobs(struct user_kernel *kernel, const struct run *run, bool *warned) {
  struct pairing *pairings;
  TRY(NEW(pairings, run->trial_count));
  for (size_t k = 0; k < kernel->problem.knob_count; k++) {
    size_t equal = 0, unequal = 0;
    const size_t count =
        !warned[k] && must_change_code(kernel, k) ? list_pairings(run, k, pairings) : 0;
    for (size_t i = 1; i < count; i++) {
      if (pairings[i].others != pairings[i - 1].others) continue;
      equal += pairings[i].code && pairings[i].code == pairings[i - 1].code;
      unequal += pairings[i].code != pairings[i - 1].code;
    }
    if (!unequal && equal >= (run_is_complete(run) ? 1 : ENOUGH_PAIRS))
      warn(kernel, k, "candidates that differ only in it have the same code", warned);
  }
  free(pairings);
  return LATUNE_OK;
}
