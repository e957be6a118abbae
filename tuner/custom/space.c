/* The space of a user's kernel, and the launch at each of its points. */
#include "tuner/custom/custom.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

enum { MOST_POINTS = 1000000, MOST_THREADS = 1024 };

static const char *const block_names[BLOCK_KNOBS] = {"BLOCK_X", "BLOCK_Y", "BLOCK_Z"};

/* By the number of dimensions: the values to try, and a block of 256 threads. */
static const struct {
  const char *values[BLOCK_KNOBS];
  unsigned block[BLOCK_KNOBS];
} standards[] = {{{"32:1024:32"}, {256, 1, 1}},
                 {{"8,16,32,64,128,256", "1,2,4,8,16,32"}, {16, 16, 1}},
                 {{"8,16,32,64,128", "1,2,4,8,16", "1,2,4,8"}, {8, 8, 4}}};

static latune_status intern_number(struct knob *knob, long long value, uint16_t *index) {
  char json[24];
  snprintf(json, sizeof json, "%lld", value);
  return knob_intern(knob, json, index);
}

static latune_status add_knob(struct space *space, const char *name, enum knob_role role,
                              const char *list) {
  latune_status status;
  struct words items = {0};
  uint16_t index;
  TRY(space_add_knob(space, name, role));
  struct knob *knob = &space->knobs[space->knob_count - 1];
  CHECK(words_split(&items, list, ","));
  for (size_t i = 0; i < items.count; i++) {
    struct range range;
    CHECK(parse_range(items.items[i], name, role == KNOB_USER ? INT_MIN : 1,
                      role == KNOB_USER ? INT_MAX : MOST_THREADS, 1, &range));
    for (long long value = range.first; value <= range.last; value += range.step)
      CHECK(intern_number(knob, value, &index));
  }
  knob->searched = knob->count;
  if (!knob->count)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the knob %s has no values; write %s=1,2,4", name, name));
done:
  words_free(&items);
  return status;
}

/* Cuts "NAME=values" in two. A name becomes a macro, so it must be an identifier. */
static latune_status split_setting(char *setting, const char **values) {
  size_t length = 0;
  while (isalnum((unsigned char)setting[length]) || setting[length] == '_') length++;
  if (!length || length > 63 || isdigit((unsigned char)*setting) || setting[length] != '=')
    return FAIL(LATUNE_ERROR_ARGUMENT, "'%.100s' is not a knob; write NAME=1,2,4 with no spaces",
                setting);
  setting[length] = '\0';
  *values = setting + length + 1;
  return LATUNE_OK;
}

static latune_status add_knobs(struct custom *custom, const struct words *settings) {
  struct space *space = &custom->tunable.space;
  const char *values[BLOCK_KNOBS + MAX_USER_KNOBS] = {0}, *names[COUNT_OF(values)] = {0},
                                   *list = NULL;
  for (size_t i = 0; i < settings->count; i++) {
    size_t slot = 0;
    TRY(split_setting(settings->items[i], &list));
    while (slot < BLOCK_KNOBS && strcasecmp(settings->items[i], block_names[slot]) != 0) slot++;
    if (slot < BLOCK_KNOBS && slot >= custom->dimensions)
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "the problem has too few extents for %s; add one, if only 1", block_names[slot]);
    if (slot == BLOCK_KNOBS) slot += custom->user_knobs++;
    if (slot == COUNT_OF(values))
      return FAIL(LATUNE_ERROR_ARGUMENT, "there are more than %d knobs, which is the limit",
                  MAX_USER_KNOBS);
    names[slot] = settings->items[i], values[slot] = list;
  }
  for (size_t d = 0; d < BLOCK_KNOBS && d < custom->dimensions; d++)
    TRY(add_knob(space, block_names[d], KNOB_BLOCK,
                 values[d] ? values[d] : standards[custom->dimensions - 1].values[d]));
  for (size_t k = BLOCK_KNOBS; k < BLOCK_KNOBS + custom->user_knobs; k++)
    TRY(add_knob(space, names[k], KNOB_USER, values[k]));
  if (!(custom->options.flags & LATUNE_GRID_STRIDE)) return LATUNE_OK;
  uint16_t index;
  TRY(add_knob(space, "grid", KNOB_GRID, "1,2,4,8,16"));
  TRY(knob_intern(&space->knobs[space->knob_count - 1], "\"cover\"", &index));
  space->knobs[space->knob_count - 1].searched++;
  return LATUNE_OK;
}

void custom_variables(const struct custom *custom, const uint16_t *indices,
                      struct variable variables[BLOCK_KNOBS + MAX_USER_KNOBS]) {
  const struct knob *knobs = custom->tunable.space.knobs;
  for (size_t d = 0; d < BLOCK_KNOBS; d++) variables[d] = (struct variable){block_names[d], 1};
  for (size_t k = 0; k < custom->dimensions + custom->user_knobs; k++)
    variables[k < custom->dimensions ? k : k - custom->dimensions + BLOCK_KNOBS] =
        (struct variable){knobs[k].name, (int64_t)knobs[k].values[indices[k]].number};
}

static latune_status evaluate(const struct custom *custom, const char *expression,
                              const struct variable *variables, int64_t *results, size_t most) {
  size_t count;
  return expression ? expression_evaluate(expression, variables, BLOCK_KNOBS + custom->user_knobs,
                                          results, most, &count)
                    : LATUNE_OK;
}

/* LATUNE_ERROR_LAUNCH for a point that is not allowed. */
static latune_status shape_of(const struct custom *custom, const uint16_t *indices,
                              struct launch *launch) {
  const struct space *space = &custom->tunable.space;
  struct variable variables[BLOCK_KNOBS + MAX_USER_KNOBS];
  custom_variables(custom, indices, variables);
  int64_t allowed = 1, shared_bytes = 0,
          covered[BLOCK_KNOBS] = {variables[0].value, variables[1].value, variables[2].value};
  TRY(evaluate(custom, custom->constraint, variables, &allowed, 1));
  TRY(evaluate(custom, custom->shared_bytes, variables, &shared_bytes, 1));
  TRY(evaluate(custom, custom->covers, variables, covered, custom->dimensions));
  if (!allowed || variables[0].value * variables[1].value * variables[2].value > MOST_THREADS)
    return FAIL(LATUNE_ERROR_LAUNCH, "it breaks the constraint, or has more than %d threads",
                MOST_THREADS);
  if (shared_bytes < 0 || shared_bytes > INT_MAX || covered[0] < 1 || covered[1] < 1 ||
      covered[2] < 1)
    return FAIL(LATUNE_ERROR_LAUNCH,
                "its shared bytes are out of range, or a block covers nothing");
  *launch = (struct launch){.shared_bytes = (unsigned)shared_bytes,
                            .carveout_percent = CARVEOUT_AUTOMATIC};
  const double rule =
      custom->options.flags & LATUNE_GRID_STRIDE
          ? space->knobs[space->knob_count - 1].values[indices[space->knob_count - 1]].number
          : NAN;
  uint64_t blocks_left = isnan(rule)
                             ? UINT64_MAX / 2
                             : (uint64_t)rule * (uint64_t)custom->tunable.device->model.processors;
  for (size_t d = 0; d < BLOCK_KNOBS; d++) {
    const uint64_t blocks =
        MIN(divide_up(MAX(custom->options.problem[d], 1), (uint64_t)covered[d]), blocks_left);
    if (blocks > INT_MAX) return FAIL(LATUNE_ERROR_LAUNCH, "its grid is too large");
    launch->block[d] = (unsigned)variables[d].value;
    launch->grid[d] = (unsigned)blocks;
    blocks_left = divide_up(blocks_left, blocks);
  }
  return LATUNE_OK;
}

/* A stored point may have any values at all, and only the declared ones may reach the kernel. */
latune_status custom_shape(const struct custom *custom, size_t point, struct launch *launch) {
  const struct space *space = &custom->tunable.space;
  const uint16_t *indices = space_point(space, point),
                 *standard = space_point(space, custom->tunable.default_point);
  for (size_t k = 0; k < space->knob_count; k++)
    if (indices[k] >= space->knobs[k].searched && indices[k] != standard[k])
      return FAIL(LATUNE_ERROR_LAUNCH, "%s=%.100s is not among the knob's values",
                  space->knobs[k].name, space_value(space, point, k)->label);
  return shape_of(custom, indices, launch);
}

static latune_status add_points(struct custom *custom) {
  struct space *space = &custom->tunable.space;
  uint16_t indices[MAX_KNOBS] = {0};
  struct launch launch;
  double combinations = 1;
  for (size_t k = 0; k < space->knob_count; k++) combinations *= (double)space->knobs[k].count;
  if (combinations > MOST_POINTS)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "the knobs have more than %d combinations, which is the limit", MOST_POINTS);
  for (size_t left = (size_t)combinations; left > 0; left--) {
    const latune_status status = shape_of(custom, indices, &launch);
    if (status != LATUNE_ERROR_LAUNCH)
      TRY(status == LATUNE_OK ? space_add_point(space, indices) : status);
    for (size_t k = 0; k < space->knob_count && ++indices[k] == space->knobs[k].count; k++)
      indices[k] = 0;
  }
  space->searched = space->point_count;
  return space->searched ? LATUNE_OK
                         : FAIL(LATUNE_ERROR_ARGUMENT, "the space is empty: for every point, %s",
                                error_message());
}

static latune_status add_default(struct custom *custom) {
  struct space *space = &custom->tunable.space;
  const unsigned *given = custom->options.block,
                 *block = given[0] ? given : standards[custom->dimensions - 1].block;
  uint16_t indices[MAX_KNOBS] = {0};
  struct launch launch;
  for (size_t d = 0; d < BLOCK_KNOBS; d++) {
    if (block[d] > (d < custom->dimensions ? MOST_THREADS : 1))
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "the present block is too large, or has more extents than the problem");
    if (d < custom->dimensions) TRY(intern_number(&space->knobs[d], MAX(block[d], 1), &indices[d]));
  }
  if (custom->options.flags & LATUNE_GRID_STRIDE)
    indices[space->knob_count - 1] = (uint16_t)(space->knobs[space->knob_count - 1].count - 1);
  if (shape_of(custom, indices, &launch) != LATUNE_OK)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "the present launch is the reference, but %s; give its block, and list each knob's "
                "present value first",
                error_message());
  return space_intern_point(space, indices, 0, &custom->tunable.default_point);
}

latune_status custom_make_space(struct custom *custom, const char *knobs) {
  latune_status status;
  struct words settings = {0};
  CHECK(words_split(&settings, knobs ? knobs : "", " \t\n;"));
  CHECK(add_knobs(custom, &settings));
  CHECK(add_points(custom));
  CHECK(add_default(custom));
done:
  words_free(&settings);
  return status;
}
