#include "formats/kernel_tuner/objective.h"

#include "core/base/words.h"
#include "core/types/objective.h"

#include <strings.h>

static latune_status set(struct run *run, const char *name, bool maximize) {
  const bool is_time = strcasecmp(name, "time") == 0;
  if (!*name || *name == '-')
    return FAIL(LATUNE_ERROR_FILE, "the objective '%.100s' is empty or starts with '-'; rename it",
                name);
  if (is_time && maximize) return FAIL(LATUNE_ERROR_FILE, "time can only be minimized");
  return is_time ? LATUNE_OK : text_format(&run->objective, "%s%s", maximize ? "-" : "", name);
}

latune_status objective_choose(json_object *stated, json_object *maximize,
                               const struct import_labels *labels, struct run *run) {
  if (labels->objective) return set(run, labels->objective, labels->maximize);
  if (json_object_is_type(stated, json_type_array) && json_object_array_length(stated) <= 1)
    stated = json_object_array_get_idx(stated, 0);
  if (!stated) return LATUNE_OK;
  const char *name = json_object_get_string(stated);
  TRY(ALLOCATED(name));
  if (!json_object_is_type(stated, json_type_string))
    return FAIL(LATUNE_ERROR_FILE,
                "its objective is %.200s; choose one with --minimize NAME or --maximize NAME",
                name);
  if (!*name) return LATUNE_OK;
  if (maximize) return set(run, name, json_object_get_boolean(maximize));
  bool usually;
  if (objective_is_known(name, &usually)) return set(run, name, usually);
  return FAIL(LATUNE_ERROR_FILE,
              "it does not say whether more or less of its objective is better; give --minimize "
              "'%.100s' or --maximize '%.100s'",
              name, name);
}

bool objective_is_maximized(const struct run *run) {
  return run->objective && *run->objective == '-';
}

const char *objective_name(const struct run *run) {
  return run->objective ? run->objective + objective_is_maximized(run) : "time";
}

double objective_signed(const struct run *run, double value) {
  return objective_is_maximized(run) ? -value : value;
}

double objective_of(const struct run *run, const struct trial *trial) {
  if (trial->status != TRIAL_OK) return NAN;
  return run->objective ? trial->objective : trial->time_us;
}

latune_status objective_variant(const struct run *run, const char *stated, char **variant) {
  latune_status status;
  struct words pairs = {0}, kept = {0};
  CHECK(words_split(&pairs, stated, ","));
  if (run->objective) {
    CHECK(words_format(&kept, "%s=%s", objective_is_maximized(run) ? "maximize" : "minimize",
                       objective_name(run)));
    /* A comma would start another pair. */
    for (char *comma = kept.items[0]; (comma = strchr(comma, ','));) *comma = ';';
  }
  for (size_t i = 0; i < pairs.count; i++)
    if (!text_starts_with(pairs.items[i], "maximize=") &&
        !text_starts_with(pairs.items[i], "minimize="))
      CHECK(words_add(&kept, pairs.items[i]));
  CHECK(words_join(&kept, ",", variant));
done:
  words_free(&pairs), words_free(&kept);
  return status;
}
