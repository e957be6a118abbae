#include "core/types/usage.h"

#include "core/types/space_json.h"

#include <inttypes.h>
#include <json.h>

static const char *const shape_names[] = {"block", "grid", "cluster"};

void usage_free(struct usage *usage) {
  free(usage->kernel);
  words_free(&usage->flags);
  provenance_free(&usage->provenance);
  *usage = (struct usage){0};
}

static json_object *list_of(const unsigned extents[3]) {
  json_object *list = json_object_new_array();
  for (size_t d = 0; list && d < 3; d++)
    json_object_array_add(list, json_object_new_int64(extents[d]));
  return list;
}

static latune_status add_provenance(json_object *object, const struct provenance *provenance) {
  json_object *files = json_object_new_object();
  TRY(ALLOCATED(files));
  json_object_object_add(object, "folder", json_object_new_string(provenance->folder));
  json_object_object_add(object, "files", files);
  for (size_t i = 0; i < provenance->files.count; i++) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, provenance->files.items[i].hash);
    TRY(ALLOCATED(json_object_object_add(files, provenance->files.items[i].path,
                                         json_object_new_string(hash)) == 0));
  }
  return LATUNE_OK;
}

latune_status usage_json(const struct usage *usage, char **json) {
  latune_status status;
  const struct launch *launch = usage->is_plain_call ? &(struct launch){0} : &usage->launch;
  const unsigned *const shapes[] = {launch->block, launch->grid, launch->cluster};
  json_object *object = json_object_new_object(), *flags = json_object_new_array();
  CHECK(ALLOCATED(object && flags));
  for (size_t i = 0; i < usage->flags.count; i++)
    json_object_array_add(flags, json_object_new_string(usage->flags.items[i]));
  json_object_object_add(object, "kernel", json_object_new_string(usage->kernel));
  json_object_object_add(object, "flags", json_object_get(flags));
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    json_object_object_add(object, shape_names[i], list_of(shapes[i]));
  json_object_object_add(object, "shared_bytes", json_object_new_int64(launch->shared_bytes));
  json_object_object_add(object, "carveout", json_object_new_int(launch->carveout_percent));
  json_object_object_add(object, "other_sizes", json_object_new_boolean(usage->suits_other_sizes));
  if (usage->provenance.folder) CHECK(add_provenance(object, &usage->provenance));
  CHECK(text_format(json, "%s", json_text(object)));
done:
  json_object_put(flags);
  json_object_put(object);
  return status;
}

static json_object *item_of(json_object *object, const char *name, size_t index) {
  json_object *list = json_object_object_get(object, name);
  return json_object_is_type(list, json_type_array) ? json_object_array_get_idx(list, index) : NULL;
}

static latune_status read_provenance(json_object *object, struct provenance *provenance) {
  json_object *files = json_object_object_get(object, "files");
  const char *folder = json_object_get_string(json_object_object_get(object, "folder"));
  if (!folder || !json_object_is_type(files, json_type_object)) return LATUNE_OK;
  TRY(text_set(&provenance->folder, folder));
  json_object_object_foreach(files, path, hash) {
    const char *digits = json_object_get_string(hash);
    TRY(source_files_add(&provenance->files, path, digits ? strtoull(digits, NULL, 16) : 0));
  }
  return LATUNE_OK;
}

static latune_status read_usage(const char *json, struct usage *usage) {
  latune_status status;
  struct launch *launch = &usage->launch;
  unsigned *const shapes[] = {launch->block, launch->grid, launch->cluster};
  json_object *object = json_tokener_parse(json), *flag;
  CHECK(text_set(&usage->kernel, json_object_get_string(json_object_object_get(object, "kernel"))));
  while ((flag = item_of(object, "flags", usage->flags.count)))
    CHECK(words_add(&usage->flags, json_object_get_string(flag)));
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    for (size_t d = 0; d < 3; d++)
      shapes[i][d] = (unsigned)json_object_get_int(item_of(object, shape_names[i], d));
  launch->shared_bytes =
      (unsigned)json_object_get_int(json_object_object_get(object, "shared_bytes"));
  launch->carveout_percent = json_object_get_int(json_object_object_get(object, "carveout"));
  usage->suits_other_sizes = json_object_get_boolean(json_object_object_get(object, "other_sizes"));
  CHECK(read_provenance(object, &usage->provenance));
done:
  json_object_put(object);
  return status;
}

latune_status usage_of_run(const struct run *run, struct usage *usage) {
  *usage = (struct usage){0};
  if (run->usage) return read_usage(run->usage, usage);
  if (run->winner == NO_INDEX || !run_is_imported_space(run)) return LATUNE_OK;
  for (size_t k = 0; k < run->space.knob_count; k++)
    TRY(words_format(&usage->flags, "-D%s=%s", run->space.knobs[k].name,
                     space_value(&run->space, run->trials[run->winner].point, k)->label));
  return LATUNE_OK;
}

static void print_for_shell(FILE *file, const char *word) {
  const bool is_plain = !word[strcspn(word, " \t\r\n'\"\\$`&|;<>()*?[]{}#~!")];
  if (!is_plain) fputc('\'', file);
  for (; *word; word++)
    if (*word == '\'')
      fputs("'\\''", file);
    else
      fputc(*word, file);
  if (!is_plain) fputc('\'', file);
}

latune_status usage_flags(const struct usage *usage, char **line) {
  struct text_builder builder;
  TRY(builder_open(&builder));
  for (size_t i = 0; i < usage->flags.count; i++) {
    fputs(i ? " " : "", builder.file);
    print_for_shell(builder.file, usage->flags.items[i]);
  }
  return builder_finish(&builder, line);
}

latune_status usage_launch(const struct usage *usage, char **lines) {
  const struct launch *launch = &usage->launch;
  struct text_builder builder;
  if (!launch->block[0] || !usage->kernel) return text_format(lines, "%s", "");
  TRY(builder_open(&builder));
  fprintf(builder.file, "%s<<<dim3(%u, %u, %u), dim3(%u, %u, %u), %u>>>(...);\n", usage->kernel,
          launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0], launch->block[1],
          launch->block[2], launch->shared_bytes);
  if (launch->cluster[0])
    fprintf(builder.file, "in clusters of %u x %u x %u blocks\n", launch->cluster[0],
            launch->cluster[1], launch->cluster[2]);
  if (launch->carveout_percent != CARVEOUT_AUTOMATIC)
    fprintf(builder.file, "with a carve-out of %d%%\n", launch->carveout_percent);
  return builder_finish(&builder, lines);
}
