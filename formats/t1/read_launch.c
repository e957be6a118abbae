/* A problem file's extents, block, grid and shared memory. */
#include "core/base/parsing.h"
#include "core/problem/knobs.h"
#include "core/problem/scope.h"
#include "formats/t1/sections.h"

static const char *const axes[] = {"X", "Y", "Z"};

/* Three expressions, without their prefix. One that the file leaves out is NULL. */
struct triple {
  char *parts[3];
};

static void triple_free(struct triple *triple) {
  for (size_t d = 0; d < 3; d++) free(triple->parts[d]);
}

/* In Kernel Tuner, a block has one thread along an axis that has no knob. A lone name or number
 * gets no brackets, so that a knob which is a block's extent is seen to be. */
static latune_status read_part(const struct t1_reader *reader, struct t1_field field, char **part) {
  const char *text;
  char *expression;
  TRY(field_text(field, false, &text));
  for (size_t d = 1; text && d < 3; d++)
    if (strcmp(text, kernel_tuner_block_names[d]) == 0 && !problem_find_knob(reader->problem, text))
      return text_set(part, "1");
  TRY(field_expression(reader, field, &expression));
  if (!expression) return LATUNE_OK;
  text = expression_body(expression) + strspn(expression_body(expression), " ");
  const size_t length = MAX(identifier_length(text), strspn(text, "0123456789"));
  const latune_status status = text[length + strspn(text + length, " ")]
                                   ? text_format(part, "(%s)", text)
                                   : text_format(part, "%.*s", (int)length, text);
  free(expression);
  return status;
}

static latune_status read_triple(struct t1_reader *reader, struct t1_field field,
                                 struct triple *triple) {
  const bool named = json_object_is_type(field.value, json_type_object);
  if (named) TRY(field_check_object(reader, field, (struct members){"X Y Z", .strict = true}));
  if (!named && field_length(field) > 3)
    return FIELD_FAIL(field, "%s", "has more than three parts");
  for (size_t d = 0; d < (named ? 3 : field_length(field)); d++)
    TRY(read_part(reader, named ? field_member(field, axes[d]) : field_item(field, d),
                  &triple->parts[d]));
  return LATUNE_OK;
}

static const char *part_or(const struct triple *triple, size_t d, const char *fallback) {
  return triple->parts[d] ? triple->parts[d] : fallback;
}

static latune_status join(const struct triple *triple, char **expression) {
  return triple->parts[0] || triple->parts[1] || triple->parts[2]
             ? text_format(expression, PYTHON_PREFIX "%s,%s,%s", part_or(triple, 0, "1"),
                           part_or(triple, 1, "1"), part_or(triple, 2, "1"))
             : LATUNE_OK;
}

static latune_status read_joined(struct t1_reader *reader, struct t1_field field,
                                 char **expression) {
  struct triple triple = {0};
  latune_status status = read_triple(reader, field, &triple);
  if (status == LATUNE_OK) status = join(&triple, expression);
  triple_free(&triple);
  return status;
}

/* The extents are `sizes` times `factors`, at the default. Unless they are `stated`, those of 1 at
 * the end are dropped. */
static latune_status set_extents(struct problem *problem, const struct triple *sizes,
                                 const struct triple *factors, bool stated) {
  latune_status status;
  struct scope scope;
  char *text = NULL;
  CHECK(scope_open(problem, &scope));
  for (size_t d = 3; d-- > 0;) {
    struct value size;
    free(text);
    CHECK(text_format(&text, PYTHON_PREFIX "%s * %s", part_or(sizes, d, "1"),
                      part_or(factors, d, "1")));
    CHECK(expression_number(text, scope.variables, scope.count, &size));
    if (value_real(size) >= 0x1p48 || (stated && !(value_real(size) >= 1)))
      CHECK(FAIL(LATUNE_ERROR_FILE, "%g is not from 1 to 2^48", value_real(size)));
    if (!d || value_real(size) > 1 || (stated && sizes->parts[d]) ||
        (d < 2 && problem->extents[d + 1]))
      problem->extents[d] = (size_t)fmax(1, value_real(size));
  }
done:
  free(text);
  scope_close(&scope);
  return status;
}

static latune_status read_divisor(const struct t1_reader *reader, struct t1_field list,
                                  char **product) {
  for (size_t i = 0; i < field_length(list); i++) {
    char *factor = NULL, *earlier = *product;
    TRY(read_part(reader, field_item(list, i), &factor));
    if (!factor) continue;
    const latune_status status =
        text_format(product, "%s%s%s", earlier ? earlier : "", earlier ? "*" : "", factor);
    free(earlier);
    free(factor);
    TRY(status);
  }
  return LATUNE_OK;
}

struct sizes {
  struct triple extents, block, global, covered, grid;
  bool counts_threads; /* in `global`, and not blocks */
};

/* Kernel Tuner's extents may depend on knobs, and then the grid has to be spelt out. */
static bool uses_knobs(const struct problem *problem, const struct triple *triple) {
  for (size_t d = 0; d < 3; d++)
    for (size_t k = 0; triple->parts[d] && k < problem->knob_count; k++)
      if (identifier_find(triple->parts[d], problem->knobs[k].name)) return true;
  return false;
}

static latune_status divide_sizes(struct sizes *sizes, const struct triple *totals,
                                  const struct triple *divisors) {
  for (size_t d = 0; d < 3; d++)
    TRY(text_format(&sizes->grid.parts[d], "ceil_div(%s,%s)", part_or(totals, d, "1"),
                    part_or(divisors, d, "1")));
  return LATUNE_OK;
}

static latune_status set_grid(struct problem *problem, struct sizes *sizes) {
  const bool has_divisors =
      sizes->covered.parts[0] || sizes->covered.parts[1] || sizes->covered.parts[2];
  const struct triple *totals = sizes->extents.parts[0] ? &sizes->extents : &sizes->global;
  if (!has_divisors && sizes->global.parts[0]) {
    if (sizes->counts_threads) TRY(divide_sizes(sizes, &sizes->global, &sizes->block));
    return join(sizes->counts_threads ? &sizes->grid : &sizes->global, &problem->grid);
  }
  for (size_t d = 0; d < 3; d++)
    if (!sizes->covered.parts[d]) TRY(text_set(&sizes->covered.parts[d], sizes->block.parts[d]));
  if (!uses_knobs(problem, totals))
    return has_divisors ? join(&sizes->covered, &problem->covers) : LATUNE_OK;
  TRY(divide_sizes(sizes, totals, &sizes->covered));
  return join(&sizes->grid, &problem->grid);
}

/* A block that cannot be read stops a tuning, but the space can be counted without it. */
static latune_status read_block(struct t1_reader *reader, struct t1_field field,
                                struct sizes *sizes) {
  const latune_status status = read_triple(reader, field, &sizes->block);
  if (status == LATUNE_OK) return join(&sizes->block, &reader->problem->block);
  const char *first = json_object_get_string(field_member(field, "X").value);
  if (status != LATUNE_ERROR_FILE || !first || strcmp(first, kernel_tuner_block_names[0]) != 0 ||
      problem_find_knob(reader->problem, first))
    return status;
  TRY(text_format(&reader->problem->bad_block,
                  "%s: %s.X is %s, which is no knob; give the block's size in its place",
                  reader->path, field.name, first));
  return text_set(&reader->problem->block, "1");
}

static latune_status read_sizes(struct t1_reader *reader, struct t1_field kernel,
                                struct sizes *sizes) {
  static const char *const types[] = {"CUDA", "OpenCL", "Vulkan"}, *const divisors[] = {"GridDivX",
                                                                                        "GridDivY",
                                                                                        "GridDivZ"};
  const struct t1_field stated = field_member(kernel, "ProblemSize"),
                        global = field_member(kernel, "GlobalSize");
  const struct triple ones = {0};
  size_t type = 0;
  TRY(field_choice(field_member(kernel, "GlobalSizeType"), NAME_TABLE(types), &type));
  sizes->counts_threads = type == 1;
  TRY(read_triple(reader, stated, &sizes->extents));
  if (sizes->extents.parts[0])
    TRY(field_blame(stated, set_extents(reader->problem, &sizes->extents, &ones, true)));
  TRY(read_block(reader, field_member(kernel, "LocalSize"), sizes));
  for (size_t d = 0; d < 3; d++)
    TRY(read_divisor(reader, field_member(kernel, divisors[d]), &sizes->covered.parts[d]));
  if (sizes->extents.parts[0] && sizes->covered.parts[0]) return LATUNE_OK;
  TRY(read_triple(reader, global, &sizes->global));
  if (sizes->extents.parts[0]) return LATUNE_OK;
  if (!sizes->global.parts[0] && problem_has_grid(reader->problem))
    return FIELD_FAIL(global, "%s", "is missing");
  const bool is_whole = sizes->counts_threads || sizes->covered.parts[0];
  return field_blame(global, set_extents(reader->problem, &sizes->global,
                                         is_whole ? &ones : &sizes->block, false));
}

static latune_status read_settings(struct t1_reader *reader, struct t1_field kernel) {
  struct problem *problem = reader->problem;
  const struct t1_field carveout = field_member(kernel, "Carveout");
  const char *carveouts;
  bool strides = false, repeatable = false;
  TRY(field_expression(reader, field_member(kernel, "SharedMemory"), &problem->shared_bytes));
  if (problem->shared_bytes && strcmp(expression_body(problem->shared_bytes), "0") == 0)
    TRY(text_set(&problem->shared_bytes, NULL));
  TRY(read_joined(reader, field_member(kernel, "ClusterSize"), &problem->cluster));
  TRY(read_joined(reader, field_member(field_member(kernel, "ReferenceKernel"), "LocalSize"),
                  &problem->reference.block));
  TRY(field_flag(field_member(kernel, "GridStride"), &strides));
  TRY(field_flag(field_member(kernel, "Repeatable"), &repeatable));
  problem->flags |= (strides ? LATUNE_GRID_STRIDE : 0U) | (repeatable ? LATUNE_REPEATABLE : 0U);
  TRY(field_text(carveout, false, &carveouts));
  return carveouts ? field_blame(carveout, problem_set_carveouts(problem, carveouts)) : LATUNE_OK;
}

latune_status t1_read_launch(struct t1_reader *reader, struct t1_field kernel) {
  latune_status status;
  struct sizes sizes = {0};
  CHECK(read_sizes(reader, kernel, &sizes));
  CHECK(set_grid(reader->problem, &sizes));
  CHECK(read_settings(reader, kernel));
done:
  triple_free(&sizes.extents), triple_free(&sizes.block), triple_free(&sizes.global);
  triple_free(&sizes.covered), triple_free(&sizes.grid);
  return status;
}
