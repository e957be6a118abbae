/* `latune sweep --source`: a kernel of the user's, with no host code. */
#include "cli/kernel_arguments.h"
#include "cli/options.h"
#include "cli/sweep_options.h"
#include "cli/winners.h"
#include "core/space_json.h"

/* The options, and the strings that they point to. */
struct description {
  latune_kernel_options options;
  struct words settings, flags;
  char *knobs;
};

static latune_status read_extents(const char *text, const char *what, long long most,
                                  size_t extents[3]) {
  latune_status status;
  struct words parts = {0};
  long long extent;
  CHECK(words_split(&parts, text, "xX"));
  if (parts.count < 1 || parts.count > 3)
    CHECK(FAIL(LATUNE_ERROR_ARGUMENT, "--%s needs one to three extents, such as 64 or 32x8", what));
  for (size_t d = 0; d < parts.count; d++) {
    CHECK(parse_integer(parts.items[d], what, 1, most, &extent));
    extents[d] = (size_t)extent;
  }
done:
  words_free(&parts);
  return status;
}

static latune_status add_prefixed(struct words *words, const char *prefix,
                                  const struct words *values) {
  for (size_t i = 0; i < values->count; i++) {
    char *text;
    TRY(text_format(&text, "%s%s", prefix, values->items[i]));
    const latune_status status = words_add(words, text);
    free(text);
    TRY(status);
  }
  return LATUNE_OK;
}

static latune_status describe(const struct arguments *arguments, struct description *description) {
  latune_kernel_options *options = &description->options;
  size_t block[3] = {0};
  options->source_file = option_text(arguments, "source", NULL);
  options->name = option_text(arguments, "kernel", "");
  options->constraint = option_text(arguments, "constraint", NULL);
  options->shared_bytes = option_text(arguments, "shared-bytes", NULL);
  options->covers = option_text(arguments, "covers", NULL);
  options->flags = (option_given(arguments, "grid-stride") ? LATUNE_GRID_STRIDE : 0U) |
                   (option_given(arguments, "repeatable") ? LATUNE_REPEATABLE : 0U);
  if (!*options->name) return FAIL(LATUNE_ERROR_ARGUMENT, "--source needs --kernel NAME");
  TRY(read_extents(option_text(arguments, "volume", ""), "volume", 1LL << 47, options->problem));
  if (option_given(arguments, "default-block"))
    TRY(read_extents(option_text(arguments, "default-block", ""), "default-block", 1024, block));
  for (size_t d = 0; d < 3; d++) options->block[d] = (unsigned)block[d];
  TRY(option_number(arguments, "tolerance", &options->tolerance));
  TRY(option_number(arguments, "flops", &options->flops));
  TRY(option_number(arguments, "bytes", &options->bytes));
  TRY(add_prefixed(&description->settings, "BLOCK_X=", option_values(arguments, "block")));
  TRY(add_prefixed(&description->settings, "", option_values(arguments, "knob")));
  TRY(words_join(&description->settings, " ", &description->knobs));
  options->knobs = description->knobs;
  TRY(add_prefixed(&description->flags, "-I", option_values(arguments, "I")));
  TRY(add_prefixed(&description->flags, "-D", option_values(arguments, "D")));
  TRY(GROW(description->flags.items, description->flags.count)); /* the NULL at the end */
  options->compiler_options = (const char *const *)description->flags.items;
  return LATUNE_OK;
}

static latune_status print_launch(struct custom *custom, const char *params) {
  latune_status status;
  struct words macros = {0};
  struct launch launch;
  size_t point;
  if (space_adopt(&custom->tunable.space, params, &point) != LATUNE_OK ||
      custom_shape(custom, point, &launch) != LATUNE_OK) {
    puts("\nThe current winner is from a run with other knobs or source; --retune replaces it.");
    return LATUNE_OK;
  }
  CHECK(custom_macros(custom, point, &macros));
  printf("\n%s<<<dim3(%u, %u, %u), dim3(%u, %u, %u), %u>>>(...);\n", custom->tunable.key.kernel,
         launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
         launch.block[2], launch.shared_bytes);
  for (size_t i = 0; i < macros.count; i++)
    printf("%s%c", macros.items[i], i + 1 < macros.count ? ' ' : '\n');
done:
  words_free(&macros);
  return status;
}

static latune_status print_result(struct custom *custom, struct db *db) {
  latune_status status;
  struct tuning_list list;
  CHECK(db_tunings(db, &(struct filter){.kernels = {&custom->tunable.key.kernel, 1}}, &list));
  for (size_t i = 0; i < list.count; i++) {
    if (!key_equal(&list.items[i].key, &custom->tunable.key)) continue;
    CHECK(print_winners(&(struct tuning_list){&list.items[i], 1}));
    CHECK(print_launch(custom, list.items[i].params));
  }
done:
  tuning_list_free(&list);
  return status;
}

static latune_status tune_source(struct sweep *sweep, struct custom *custom, struct db *db,
                                 struct progress_bar *bar) {
  latune_status status;
  struct run run = {0};
  char name[128];
  progress_begin(bar, 1);
  progress_start_job(bar, key_format(&custom->tunable.key, name, sizeof name), 1);
  if (!sweep->request->tuning.budget) CHECK(custom_precompile(custom));
  CHECK(sweep_tune_tunable(sweep, &custom->tunable, db, (struct progress){progress_update, bar},
                           &run));
  progress_end_run(bar, &run);
done:
  progress_clear(bar);
  run_free(&run);
  return status;
}

latune_status sweep_source(const struct arguments *arguments, struct sweep *sweep,
                           struct progress_bar *bar) {
  latune_status status;
  struct description description = {.options = LATUNE_KERNEL_OPTIONS_INIT};
  struct argument_list list = {0};
  struct custom custom = {0};
  struct tunable *tunable = &custom.tunable;
  struct launch launch;
  struct db *db = NULL;
  bool finished = false;
  CHECK(describe(arguments, &description));
  CHECK(custom_describe(sweep->device, &description.options, sweep->request->cold, &custom));
  CHECK(tunable->resolve(tunable, tunable->default_point,
                         &launch)); /* so that a slip in the source shows first */
  CHECK(argument_list_create(sweep->device, option_values(arguments, "arg"),
                             sweep->request->tuning.seed, &list));
  CHECK(custom_bind(&custom, list.items, list.count));
  CHECK(custom_check_arguments(&custom, &launch));
  if (!tunable->written_count)
    progress_log(LATUNE_LOG_WARNING,
                 "no --arg is out, inout or append, so no candidate's result is checked", bar);
  if (option_given(arguments, "dry-run")) {
    printf("%s %s: %zu candidates on %.1f MiB\n", tunable->key.kernel, tunable->key.volume,
           tunable->space.point_count, tunable->footprint_bytes / (1 << 20));
    goto done;
  }
  CHECK(open_database(arguments, DB_WRITE, &db));
  CHECK(sweep_is_finished(sweep, tunable, db, &finished));
  if (finished)
    fputs("this source is tuned already; --retune repeats it\n", stderr);
  else
    CHECK(tune_source(sweep, &custom, db, bar));
  CHECK(print_result(&custom, db));
done:
  db_close(db);
  argument_list_free(&list);
  custom_free(&custom);
  words_free(&description.settings);
  words_free(&description.flags);
  free(description.knobs);
  return status;
}
