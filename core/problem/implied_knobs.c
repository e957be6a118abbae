/* The knobs for the block and the grid, which a problem has without listing them. */
#include "core/base/parsing.h"
#include "core/base/words.h"
#include "core/problem/knobs.h"

/* By the number of dimensions: the values to try, and a block of 256 threads. */
static const struct {
  const char *knobs[3];
  unsigned block[3];
} usual[] = {{{"BLOCK_X=32:1024:32"}, {256, 1, 1}},
             {{"BLOCK_X=8,16,32,64,128,256", "BLOCK_Y=1,2,4,8,16,32"}, {16, 16, 1}},
             {{"BLOCK_X=8,16,32,64,128", "BLOCK_Y=1,2,4,8,16", "BLOCK_Z=1,2,4,8"}, {8, 8, 4}}};

const unsigned *usual_block(const struct problem *problem) {
  return usual[problem_dimensions(problem) - 1].block;
}

static latune_status make_block_knob(struct problem_knob *knob, unsigned present) {
  long long threads;
  knob->role = KNOB_BLOCK;
  for (size_t i = 0; i < knob->values.count; i++)
    TRY(parse_integer(knob->values.items[i], knob->name, 1, INT32_MAX, &threads));
  if (!present) return LATUNE_OK;
  free(knob->present);
  return text_format(&knob->present, "%u", present);
}

static latune_status join_names(const struct problem *problem, const char *const names[3],
                                char **block) {
  const char *parts[3];
  for (size_t d = 0; d < 3; d++) parts[d] = problem_find_knob(problem, names[d]) ? names[d] : "1";
  return text_format(block, "%s,%s,%s", parts[0], parts[1], parts[2]);
}

static void move_knob(struct problem *problem, struct problem_knob *knob, size_t place) {
  const struct problem_knob moved = *knob;
  struct problem_knob *to = &problem->knobs[place];
  memmove(to + 1, to, (size_t)(knob - to) * sizeof *to);
  *to = moved;
}

/* A C function has no block, so it gets only the block knobs that it lists or mentions. */
static latune_status add_usual_block(struct problem *problem) {
  const size_t dimensions = problem_dimensions(problem);
  const unsigned *block = problem->present_block[0] ? problem->present_block : usual_block(problem);
  for (size_t d = 0, place = 0; d < 3; d++) {
    const bool listed = problem_find_knob(problem, block_names[d]);
    if (listed && d >= dimensions)
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "the problem has too few extents for %s; add one, if only 1", block_names[d]);
    if (block[d] > (d < dimensions ? MOST_THREADS : 1))
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "the present block is too large, or has more extents than the problem");
    if (!listed && d < dimensions &&
        (problem_has_grid(problem) ||
         (problem->code.source.text && identifier_find(problem->code.source.text, block_names[d]))))
      TRY(problem_parse_knobs(problem, usual[dimensions - 1].knobs[d]));
    struct problem_knob *knob = problem_find_knob(problem, block_names[d]);
    if (!knob) continue;
    const bool is_plain_knob = listed && !problem_has_grid(problem) && !problem->present_block[0];
    TRY(make_block_knob(knob, is_plain_knob ? 0 : MAX(block[d], 1)));
    move_knob(problem, knob, place++);
  }
  return join_names(problem, block_names, &problem->block);
}

/* A knob that is an extent of the block by itself has the block's role. */
static latune_status mark_own_block(struct problem *problem) {
  latune_status status;
  struct words extents = {0};
  CHECK(words_split_outside_brackets(&extents, expression_body(problem->block), ','));
  for (size_t d = 0; d < MIN(extents.count, 3); d++) {
    struct problem_knob *knob = problem_find_knob(problem, extents.items[d]);
    if (knob)
      CHECK(
          make_block_knob(knob, problem->present_block[0] ? MAX(problem->present_block[d], 1) : 0));
  }
done:
  words_free(&extents);
  return status;
}

static latune_status add_grid(struct problem *problem) {
  struct problem_knob *knob = problem_find_knob(problem, "grid");
  if (knob)
    return FAIL(LATUNE_ERROR_ARGUMENT, "two knobs are called 'grid', since it is tuned too");
  TRY(problem_parse_knobs(problem, "grid=1,2,4,8,16,cover"));
  knob = &problem->knobs[problem->knob_count - 1];
  knob->role = KNOB_GRID;
  return text_set(&knob->present, "\"cover\"");
}

latune_status problem_add_implied_knobs(struct problem *problem) {
  if (!problem->block && problem_find_knob(problem, kernel_tuner_block_names[0]) &&
      !problem_find_knob(problem, block_names[0])) {
    problem->kernel_tuner = true;
    TRY(join_names(problem, kernel_tuner_block_names, &problem->block));
  }
  TRY(problem->block ? mark_own_block(problem) : add_usual_block(problem));
  return problem->flags & LATUNE_GRID_STRIDE && problem_has_grid(problem) ? add_grid(problem)
                                                                          : LATUNE_OK;
}
