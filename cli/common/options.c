#include "cli/common/options.h"

#include "api/builtin/filter.h"
#include "cli/common/messages.h"
#include "cli/common/signals.h"
#include "core/base/files.h"
#include "core/base/words.h"

latune_status read_strategy(const struct arguments *arguments, const char *fallback,
                            struct strategy *strategy) {
  const char *plugin = option_text(arguments, "plugin", NULL);
  TRY(strategy_find(option_text(arguments, "strategy", plugin ? NULL : fallback), plugin,
                    strategy));
  return strategy_set_options(strategy, option_text(arguments, "strategy-option", ""));
}

bool is_research_quality(const struct run *run) {
  return !run_is_partial(run) && !run_is_pruned(run) && !run->raced;
}

void warn_unless_research_quality(const struct run *run) {
  char name[256];
  const bool partial = run_is_partial(run) || run_is_pruned(run);
  if (is_research_quality(run)) return;
  print_warning("%s%s%s%s", key_format(&run->key, name, sizeof name),
                partial ? " is a partial space" : "", partial && run->raced ? " and" : "",
                run->raced
                    ? " was raced, so most candidates have one sample (`sweep --samples N` times "
                      "them all alike)"
                    : "");
}

latune_status database_path(const struct arguments *arguments, char **path) {
  const char *given = option_text(arguments, "db", NULL);
  return given ? text_format(path, "%s", given) : db_default_path(path);
}

const struct patience *command_patience(void) {
  static const struct patience patience = {
      USUAL_PATIENCE_MS, {print_logged, NULL}, {signals_allow_going_on, NULL}};
  return &patience;
}

latune_status open_database(const struct arguments *arguments, enum db_mode mode, struct db **db) {
  char *path;
  TRY(database_path(arguments, &path));
  const latune_status status = db_open(path, mode, command_patience(), db);
  free(path);
  if (status == LATUNE_OK) db_warn(*db, &warning_printer);
  return status;
}

latune_status open_database_if_present(const struct arguments *arguments, struct db **db) {
  char *path;
  TRY(database_path(arguments, &path));
  const bool present = !file_is_absent(path);
  free(path);
  *db = NULL;
  return present ? open_database(arguments, DB_READ, db) : LATUNE_OK;
}

latune_status read_device(const struct arguments *arguments, int *index) {
  const char *text = option_text(arguments, "device", getenv("LATUNE_DEVICE"));
  return text && *text ? device_parse(text, index) : LATUNE_OK;
}

latune_status open_device(const struct arguments *arguments, const struct logger *logger,
                          struct device **device) {
  return open_device_or(arguments, LATUNE_DEVICE_AUTOMATIC, logger, device);
}

latune_status open_device_or(const struct arguments *arguments, int index,
                             const struct logger *logger, struct device **device) {
  bool switched;
  TRY(read_device(arguments, &index));
  TRY(device_open(index, logger, device));
  return (*device)->backend->enter(*device, &switched);
}

latune_status read_filter(const struct arguments *arguments, struct filter *filter) {
  *filter = (struct filter){.defaults = CASE_DEFAULTS};
  TRY(words_split(&filter->devices, option_text(arguments, "device", ""), ","));
  TRY(filter_add_kernels(filter, option_text(arguments, "kernel", "")));
  TRY(words_split(&filter->volumes, option_text(arguments, "volume", ""), ","));
  TRY(words_split(&filter->precisions, option_text(arguments, "precision", ""), ","));
  TRY(words_split(&filter->variants, option_text(arguments, "variant", ""), ","));
  return filter_add_builtin_names(filter);
}

latune_status read_selection(const struct arguments *arguments, const char *kernel_fallback,
                             const char *volume_fallback, struct selection *selection) {
  static const struct {
    const char *option;
    enum case_axis axis;
  } axes[] = {{"precision", AXIS_PRECISION}, {"spin", AXIS_SPIN}, {"recon", AXIS_RECON}};
  *selection = (struct selection){0};
  TRY(selection_add_operations(selection, option_text(arguments, "kernel", kernel_fallback)));
  TRY(selection_add_volumes(selection, option_text(arguments, "volume", volume_fallback)));
  for (size_t i = 0; i < COUNT_OF(axes); i++)
    if (option_given(arguments, axes[i].option))
      TRY(selection_add_values(selection, axes[i].axis,
                               option_text(arguments, axes[i].option, "")));
  return option_given(arguments, "variant")
             ? selection_add_variants(selection, option_text(arguments, "variant", ""))
             : LATUNE_OK;
}
