#include "kernels/selection.h"

#include "core/base/parsing.h"
#include "core/base/words.h"
#include "kernels/family.h"

enum { MAX_AXIS_VALUES = 4 };

static const struct axis {
  const char *name;
  size_t member; /* of struct operation_case */
  unsigned standard;
  struct {
    const char *name;
    uint8_t value;
  } values[MAX_AXIS_VALUES];
} axes[AXIS_COUNT] = {
#define MEMBER(name) offsetof(struct operation_case, name)
    {"precision",
     MEMBER(precision),
     7,
     {{"double", LATUNE_DOUBLE}, {"single", LATUNE_SINGLE}, {"half", LATUNE_HALF}}},
    {"y_precision",
     MEMBER(y_precision),
     1,
     {{"same", 0}, {"double", LATUNE_DOUBLE}, {"single", LATUNE_SINGLE}, {"half", LATUNE_HALF}}},
    {"spin", MEMBER(spin), 1, {{"wilson", LATUNE_WILSON}, {"staggered", LATUNE_STAGGERED}}},
    {"parity", MEMBER(full), 1, {{"one", 0}, {"full", 1}}},
    {"recon", MEMBER(recon), 2, {{"18", 18}, {"12", 12}, {"8", 8}}},
    {"dagger", MEMBER(dagger), 1, {{"0", 0}, {"1", 1}}},
    {"fused", MEMBER(fused), 1, {{"0", 0}, {"1", 1}}},
    {"scalars", MEMBER(device_scalars), 1, {{"host", 0}, {"device", 1}}},
    /* The values of these are the numbers of their bits in a selection. */
    {"sources", MEMBER(later_sources), 1, {{0}}},
    {"split", MEMBER(split), 1, {{0}}},
    {"part", MEMBER(part), 1, {{0}}},
};

static size_t value_count(const struct axis *axis) {
  size_t count = 0;
  while (count < MAX_AXIS_VALUES && axis->values[count].name) count++;
  return count;
}

typedef latune_status item_reader(struct selection *selection, size_t axis, char *item);

static latune_status read_list(struct selection *selection, size_t axis, const char *list,
                               item_reader *read) {
  latune_status status;
  struct words items = {0};
  CHECK(words_split(&items, list, ","));
  if (!items.count)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "the list is empty; give at least one value"));
  for (size_t i = 0; i < items.count; i++) CHECK(read(selection, axis, items.items[i]));
done:
  words_free(&items);
  return status;
}

static latune_status read_kernel(struct selection *selection, size_t axis, char *item) {
  (void)axis;
  return operation_select(item, selection->operations);
}

static latune_status read_volume(struct selection *selection, size_t axis, char *item) {
  (void)axis;
  TRY(GROW(selection->lattices, selection->lattice_count));
  TRY(lattice_parse(item, &selection->lattices[selection->lattice_count]));
  selection->lattice_count++;
  return LATUNE_OK;
}

static latune_status read_value(struct selection *selection, size_t axis, char *item) {
  const struct name_table values =
      axis == AXIS_SPLIT ? NAME_TABLE(split_names)
      : axis == AXIS_PART
          ? NAME_TABLE(part_names)
          : (struct name_table){axes[axis].values, value_count(&axes[axis]), sizeof *axes->values};
  size_t row;
  long long sources;
  if (axis == AXIS_SOURCES) {
    TRY(parse_integer(item, "sources", 1, MAX_SOURCES, &sources));
    row = (size_t)sources - 1;
  } else {
    TRY(name_find(values, axes[axis].name, item, &row));
  }
  selection->chosen[axis] |= UINT64_C(1) << row;
  return LATUNE_OK;
}

static latune_status read_variant(struct selection *selection, size_t axis, char *item) {
  char *equals = strchr(item, '='), yes[] = "1";
  if (equals) *equals = '\0';
  if (*item >= '0' && *item <= '9')
    return FAIL(
        LATUNE_ERROR_ARGUMENT,
        "the variant '%.100s' has no name; repeat it for each value, as in sources=4,sources=12",
        item);
  TRY(name_find((struct name_table){axes + 1, AXIS_COUNT - 1, sizeof *axes}, "variant", item,
                &axis));
  return read_value(selection, axis + 1, equals ? equals + 1 : yes);
}

latune_status selection_add_operations(struct selection *selection, const char *list) {
  return read_list(selection, 0, list, read_kernel);
}

latune_status selection_add_volumes(struct selection *selection, const char *list) {
  return read_list(selection, 0, list, read_volume);
}

latune_status selection_add_values(struct selection *selection, enum case_axis axis,
                                   const char *list) {
  return read_list(selection, axis, list, read_value);
}

latune_status selection_add_variants(struct selection *selection, const char *list) {
  return read_list(selection, 0, list, read_variant);
}

void selection_widen(struct selection *selection) {
  for (size_t axis = 0; axis < AXIS_SCALARS; axis++)
    if (!selection->chosen[axis]) selection->chosen[axis] = (1U << value_count(&axes[axis])) - 1;
}

static latune_status add_case(struct operation_case c, struct case_list *list) {
  const struct operation *operation = case_operation(&c);
  if (!c.y_precision || !(operation->flags & (HIGHER_Y_PRECISION | ANY_Y_PRECISION)))
    c.y_precision = c.precision;
  if (!operation_mixes(operation, c.precision, c.y_precision)) return LATUNE_OK;
  operation->family->normalize(&c);
  for (size_t i = list->count; i-- > 0;)
    if (memcmp(&list->items[i], &c, sizeof c) == 0) return LATUNE_OK;
  TRY(GROW(list->items, list->count));
  list->items[list->count++] = c;
  return LATUNE_OK;
}

static latune_status expand_from(const struct selection *selection, size_t axis,
                                 struct operation_case c, struct case_list *list) {
  if (axis == AXIS_COUNT) return add_case(c, list);
  uint64_t chosen = selection->chosen[axis] ? selection->chosen[axis] : axes[axis].standard;
  for (uint8_t i = 0; chosen; i++, chosen >>= 1) {
    if (!(chosen & 1)) continue;
    ((uint8_t *)&c)[axes[axis].member] = axis >= AXIS_SOURCES ? i : axes[axis].values[i].value;
    TRY(expand_from(selection, axis + 1, c, list));
  }
  return LATUNE_OK;
}

latune_status selection_expand(const struct selection *selection, struct case_list *list) {
  for (size_t operation = 0; operation < OPERATION_COUNT; operation++)
    for (size_t i = 0; selection->operations[operation] && i < selection->lattice_count; i++)
      TRY(expand_from(selection, 0,
                      (struct operation_case){.lattice = selection->lattices[i],
                                              .operation = (uint8_t)operation},
                      list));
  return LATUNE_OK;
}

latune_status selection_expand_forms(const struct selection *selection, struct case_list *list) {
  enum { SOURCES = 5 }; /* which no thread's share of a batch divides */
  static const enum case_axis halved[] = {AXIS_PARITY, AXIS_DAGGER, AXIS_FUSED};
  struct selection fewer = *selection;
  for (size_t i = 0; i < COUNT_OF(halved); i++)
    if (fewer.chosen[halved[i]] == 3) fewer.chosen[halved[i]] = 2;
  struct selection on_device = fewer, batch = fewer;
  if (!selection->chosen[AXIS_SCALARS]) on_device.chosen[AXIS_SCALARS] = 2;
  if (!selection->chosen[AXIS_SOURCES]) batch.chosen[AXIS_SOURCES] = 1U << (SOURCES - 1);
  batch.chosen[AXIS_SCALARS] = on_device.chosen[AXIS_SCALARS];
  TRY(selection_expand(&on_device, list));
  return selection_expand(&batch, list);
}

void selection_free(struct selection *selection) {
  free(selection->lattices);
  *selection = (struct selection){0};
}
