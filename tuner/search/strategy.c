#include "tuner/search/strategy.h"

#include "core/base/parsing.h"
#include "core/base/sized.h"
#include "core/base/text.h"
#include "core/base/words.h"

#include <dlfcn.h>

extern const latune_strategy exhaustive_strategy, random_strategy, local_strategy,
    annealing_strategy, genetic_strategy, auto_strategy;

const latune_strategy *const strategies[] = {&exhaustive_strategy,
                                             &random_strategy,
                                             &local_strategy,
                                             &annealing_strategy,
                                             &genetic_strategy,
                                             &auto_strategy,
                                             NULL};

static size_t option_count(const latune_strategy *methods) {
  size_t count = 0;
  while (methods->options && methods->options[count].name) count++;
  return count;
}

static bool read_methods(const latune_strategy *given, latune_strategy *methods) {
  return read_sized(given, methods, "latune_strategy") == LATUNE_OK && methods->name &&
         methods->start && methods->ask && methods->stop &&
         option_count(methods) <= MAX_STRATEGY_OPTIONS;
}

#define STRATEGY_NEEDS "needs its size, a name, start, ask and stop, and at most %d options"

static void set_standard_options(struct strategy *strategy) {
  for (size_t i = 0; i < option_count(&strategy->methods); i++)
    strategy->options[i] = strategy->methods.options[i].standard;
}

latune_status strategy_take(const latune_strategy *given, struct strategy *strategy) {
  *strategy = (struct strategy){.methods = {.size = sizeof *given}, .from_plugin = true};
  if (!read_methods(given, &strategy->methods))
    return FAIL(LATUNE_ERROR_ARGUMENT, "own_strategy " STRATEGY_NEEDS, MAX_STRATEGY_OPTIONS);
  set_standard_options(strategy);
  return LATUNE_OK;
}

static latune_status load_plugin(const char *path, latune_strategy *methods, bool *asks_ahead) {
  char *file;
  TRY(text_format(&file, "%s%s", strchr(path, '/') ? "" : "./",
                  path)); /* not the loader's search path */
  void *library = dlopen(file, RTLD_NOW);
  free(file);
  if (!library)
    return FAIL(LATUNE_ERROR_FILE, "cannot load the plugin: %s; build it with cc -shared -fPIC",
                dlerror());
  const latune_strategy *found = dlsym(library, "latune_plugin_strategy");
  const int *ahead = dlsym(library, "latune_plugin_asks_ahead");
  *asks_ahead = ahead && *ahead;
  if (!found)
    return FAIL(LATUNE_ERROR_FILE,
                "%s does not define latune_plugin_strategy; see latune/strategy.h", path);
  if (!read_methods(found, methods))
    return FAIL(LATUNE_ERROR_FILE, "the strategy in %s " STRATEGY_NEEDS, path,
                MAX_STRATEGY_OPTIONS);
  return LATUNE_OK;
}

latune_status strategy_find(const char *name, const char *plugin, struct strategy *strategy) {
  const latune_strategy *known[COUNT_OF(strategies)];
  const char *names[COUNT_OF(strategies)];
  size_t count = 0, row = 0;
  latune_strategy loaded = {.size = sizeof loaded};
  bool plugin_asks_ahead = false;
  if (plugin) {
    TRY(load_plugin(plugin, &loaded, &plugin_asks_ahead));
    known[count++] = &loaded;
  }
  for (size_t i = 0; i + 1 < COUNT_OF(strategies); i++) known[count++] = strategies[i];
  for (size_t i = 0; i < count; i++) names[i] = known[i]->name;
  if (name)
    TRY(name_find((struct name_table){names, count, sizeof *names}, "strategy", name, &row));
  *strategy = (struct strategy){.methods = *known[row], .from_plugin = plugin && row == 0};
  strategy->asks_ahead = !strategy->from_plugin || plugin_asks_ahead;
  set_standard_options(strategy);
  return LATUNE_OK;
}

bool strategy_is_blind(const struct strategy *strategy) {
  return !strategy->methods.tell || strategy->methods.ask == random_strategy.ask;
}

static latune_status set_option(struct strategy *strategy, char *setting) {
  const latune_strategy *methods = &strategy->methods;
  char *equals = strchr(setting, '='), *end;
  size_t row;
  if (!option_count(methods))
    return FAIL(LATUNE_ERROR_ARGUMENT, "the strategy %s has no options", methods->name);
  if (!equals)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "the strategy option '%.100s' has no value; write NAME=VALUE", setting);
  *equals = '\0';
  TRY(name_find(
      (struct name_table){methods->options, option_count(methods), sizeof *methods->options},
      "strategy option", setting, &row));
  const latune_strategy_option *option = &methods->options[row];
  const double value = strategy->options[row] = strtod(equals + 1, &end);
  if (end > equals + 1 && !*end && value >= option->least && value <= option->most)
    return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT, "%s=%.100s is not valid; give a number from %g to %g",
              option->name, equals + 1, option->least, option->most);
}

latune_status strategy_set_options(struct strategy *strategy, const char *list) {
  latune_status status;
  struct words settings = {0};
  CHECK(words_split(&settings, list, ","));
  for (size_t i = 0; i < settings.count; i++) CHECK(set_option(strategy, settings.items[i]));
done:
  words_free(&settings);
  return status;
}

const char *strategy_describe(const struct strategy *strategy, char *text, size_t bytes) {
  const latune_strategy *methods = &strategy->methods;
  snprintf(text, bytes, "%s", methods->name);
  for (size_t i = 0; i < option_count(methods); i++)
    if (strategy->options[i] != methods->options[i].standard)
      snprintf(text + strlen(text), bytes - strlen(text), " %s=%g", methods->options[i].name,
               strategy->options[i]);
  return text;
}
