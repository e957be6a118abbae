#include "core/problem/tiles.h"

static latune_status blame(const struct tile_rule *rule, latune_status status) {
  return status == LATUNE_OK ? status
                             : FAIL(status, "argument %zu: %s", rule->number, error_message());
}

static latune_status parse(const struct scope *scope, struct tile_rule *rule) {
  char *const *texts = rule->argument->map.expressions;
  TRY(expression_parse(texts[MAP_BOX], scope->variables, scope->count, &rule->box));
  if (!texts[MAP_SWIZZLE]) return LATUNE_OK;
  return expression_parse(texts[MAP_SWIZZLE], scope->variables, scope->count, &rule->swizzle);
}

latune_status tiles_open(const struct problem *problem, const struct scope *scope,
                         struct tiles *tiles) {
  tiles->count = 0;
  for (size_t i = 0; i < problem->arguments.count; i++) {
    if (!argument_is_map(&problem->arguments.items[i])) continue;
    if (problem->code.launcher)
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "argument %zu has a box, but a callback is given the memory, and makes its own "
                  "tensor map of that",
                  i + 1);
    if (tiles->count == MAX_TENSOR_MAPS)
      return FAIL(LATUNE_ERROR_ARGUMENT, "there are more than %d tensor maps, which is the limit",
                  MAX_TENSOR_MAPS);
    struct tile_rule *rule = &tiles->rules[tiles->count++];
    *rule = (struct tile_rule){&problem->arguments.items[i], .number = i + 1};
    TRY(blame(rule, parse(scope, rule)));
  }
  return LATUNE_OK;
}

void tiles_close(struct tiles *tiles) {
  while (tiles->count) {
    const struct tile_rule *rule = &tiles->rules[--tiles->count];
    expression_free(rule->box);
    expression_free(rule->swizzle);
  }
}

bool tiles_use_knob(const struct tiles *tiles, size_t knob) {
  for (const struct tile_rule *rule = tiles->rules; rule < tiles->rules + tiles->count; rule++)
    if (expression_uses(rule->box, knob) || expression_uses(rule->swizzle, knob)) return true;
  return false;
}

static latune_status evaluate(const struct tile_rule *rule, const struct scope *scope,
                              struct map_tile *tile) {
  const struct tensor_map *map = &rule->argument->map;
  int64_t box[MAX_MAP_RANK] = {0}, swizzle_bytes = 0;
  TRY(scope_integers(scope, rule->box, "the box", 1, box, map->rank));
  if (!box[map->rank - 1])
    return FAIL(LATUNE_ERROR_ARGUMENT, "the box needs an extent for each of %u axes", map->rank);
  TRY(scope_integers(scope, rule->swizzle, "the swizzle", 0, &swizzle_bytes, 1));
  return tensor_map_tile(map, rule->argument->element, box, swizzle_bytes, tile);
}

latune_status tiles_evaluate(const struct tiles *tiles, const struct scope *scope,
                             struct map_tile *each) {
  for (size_t i = 0; i < tiles->count; i++)
    TRY(blame(&tiles->rules[i], evaluate(&tiles->rules[i], scope, &each[i])));
  return LATUNE_OK;
}
