#include "api/builtin/plans.h"

static latune_status enlarge(struct plan_table *table) {
  struct plan_table larger = {.capacity = MAX(2 * table->capacity, 16), .count = table->count};
  TRY(NEW(larger.slots, larger.capacity));
  for (size_t i = 0; i < table->capacity; i++)
    if (table->slots[i]) *plan_slot(&larger, &table->slots[i]->c) = table->slots[i];
  free(table->slots);
  *table = larger;
  return LATUNE_OK;
}

latune_status plan_add(struct plan_table *table, const struct operation_case *c,
                       struct case_plan **plan) {
  if (2 * (table->count + 1) > table->capacity) TRY(enlarge(table));
  TRY(NEW(*plan, 1));
  (*plan)->c = *c;
  (*plan)->fork_depth = fork_depth;
  *plan_slot(table, c) = *plan;
  table->count++;
  return LATUNE_OK;
}

void plan_table_free(struct plan_table *table) {
  for (size_t i = 0; i < table->capacity; i++) {
    if (table->slots[i]) free(table->slots[i]->plan.params);
    free(table->slots[i]);
  }
  free(table->slots);
}
