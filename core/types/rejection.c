#include "core/types/rejection.h"

#include "core/types/space_json.h"

#include <json.h>

/* A rejected candidate has had one sample, so a smaller gain may be noise. */
static const double LEAST_GAIN = 1.05;

latune_status rejection_note(struct run *run) {
  struct trial *fastest = NULL;
  for (struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    if (trial->status != TRIAL_OK && trial->rejected_us > 0 &&
        (!fastest || trial->rejected_us < fastest->rejected_us))
      fastest = trial;
  const double gain = fastest ? run->trials[run->winner].time_us / fastest->rejected_us : 0;
  if (!fastest || !(gain >= LEAST_GAIN) || run->objective) return LATUNE_OK;
  free(fastest->extra);
  return text_format(&fastest->extra, "{\"rejected_gain\":%.3g,\"hard_input\":%s%s}", gain,
                     fastest->met_hard_inputs ? "true" : "false",
                     fastest->awkward_size == SIZE_FAILED ? ",\"other_size\":true" : "");
}

bool rejection_is_by_hard_input(const struct run *run) {
  for (const struct trial *trial = run->trials; trial < run->trials + run->trial_count; trial++)
    if (trial->status != TRIAL_OK && trial->extra && trial->met_hard_inputs) return true;
  return false;
}

static latune_status explain(const struct run *run, const struct trial *trial, json_object *note,
                             char **text) {
  latune_status status;
  char *params, *knobs = NULL;
  const bool is_hard = json_object_get_boolean(json_object_object_get(note, "hard_input"));
  const char *remedy =
      json_object_object_get(note, "other_size")
          ? "; if such sizes cannot occur, a constraint in the extents would admit it"
          : "; if such data cannot occur, a narrower domain would admit it";
  TRY(space_params(&run->space, trial->point, &params));
  CHECK(params_describe(params, &knobs));
  CHECK(text_format(text, "%s is %.3g times as fast as the winner, but %s%s%s", knobs,
                    json_object_get_double(json_object_object_get(note, "rejected_gain")),
                    is_hard ? "" : "on the given data, ", trial->detail, is_hard ? remedy : ""));
done:
  free(knobs);
  free(params);
  return status;
}

latune_status rejection_explain(const struct run *run, char **text) {
  latune_status status = LATUNE_OK;
  *text = NULL;
  for (const struct trial *trial = run->trials;
       !*text && status == LATUNE_OK && trial < run->trials + run->trial_count; trial++) {
    json_object *note = trial->status != TRIAL_OK && trial->detail && trial->extra
                            ? json_tokener_parse(trial->extra)
                            : NULL;
    if (json_object_object_get(note, "rejected_gain")) status = explain(run, trial, note, text);
    json_object_put(note);
  }
  return status;
}
