/* A problem file's Objective and Minimize, as the one thing that latune minimises. */
#include "core/types/objective.h"
#include "formats/t1/sections.h"

#include <strings.h>

/* A file cannot say how the work depends on a knob, so the highest rate has the least of this. */
static const char *const rates[][2] = {
    {"GFLOP/s", "time"},    {"TFLOP/s", "time"},    {"GB/s", "time"},      {"TB/s", "time"},
    {"GFLOPS/W", "energy"}, {"TFLOPS/W", "energy"}, {"GFLOP/J", "energy"}, {"TFLOP/J", "energy"}};

static const char *cost_of_rate(const char *name) {
  for (size_t i = 0; i < COUNT_OF(rates); i++)
    if (strcasecmp(name, rates[i][0]) == 0) return rates[i][1];
  return NULL;
}

static bool is_plain_cost(const char *objective) {
  return !objective || strcmp(objective, "energy") == 0 || strcmp(objective, "edp") == 0 ||
         text_starts_with(objective, "energy within");
}

latune_status t1_read_objective(struct t1_reader *reader, struct t1_field general) {
  latune_status status;
  const struct t1_field stated = field_member(general, "Objective"),
                        way = field_member(general, "Minimize");
  const char *name;
  char *objective = NULL;
  if (field_length(stated) > 1)
    return FIELD_FAIL(stated, "%s",
                      "has several items; give one, or an expression such as energy*time");
  TRY(field_text(field_item(stated, 0), false, &name));
  const char *cost = name ? cost_of_rate(name) : NULL;
  bool minimize = !cost;
  TRY(field_flag(field_item(way, 0), &minimize));
  CHECK(field_blame(stated, objective_normalize(cost ? cost : name, &objective)));
  if (cost ? minimize : !minimize && is_plain_cost(objective))
    CHECK(FIELD_FAIL(way, "asks for the %s %s, which is the worst launch; make it %s",
                     minimize ? "least" : "most", name ? name : "time",
                     minimize ? "false" : "true"));
  if (name)
    CHECK(text_format(&reader->problem->objective, cost || minimize ? "%s" : "1/(%s)",
                      objective ? objective : "time"));
done:
  free(objective);
  return status;
}
