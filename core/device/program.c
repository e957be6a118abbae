#include "core/device/program.h"

#include "core/base/source_hash.h"

extern const struct embedded_file portable_files[];

static size_t add_file(const struct program *program, const char *path, size_t length,
                       const struct embedded_file **files, size_t count) {
  const struct embedded_file *file = embedded_find(portable_files, path, length);
  if (!file && program->library) file = embedded_find(program->library, path, length);
  for (size_t i = 0; i < count; i++)
    if (files[i] == file) return count;
  if (file && count < MAX_PROGRAM_FILES) files[count++] = file;
  return count;
}

size_t program_files(const struct program *program,
                     const struct embedded_file *files[MAX_PROGRAM_FILES]) {
  static const char directive[] = "#include \"";
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(program->files) && program->files[i]; i++)
    count = add_file(program, program->files[i], strlen(program->files[i]), files, count);
  for (size_t i = 0; i < count; i++)
    for (const char *at = files[i]->text; (at = strstr(at, directive));) {
      at += sizeof directive - 1;
      count = add_file(program, at, strcspn(at, "\""), files, count);
    }
  return count;
}

uint64_t program_hash(uint64_t hash, const struct program *program) {
  const struct embedded_file *files[MAX_PROGRAM_FILES];
  const size_t count = program_files(program, files);
  for (size_t i = 0; i < count; i++) hash = hash_source_code(hash, files[i]->text);
  hash = hash_text(hash_text(hash, program->entry), program->macro ? program->macro : "");
  hash = hash_bytes(hash, program->constants, sizeof program->constants);
  const int settings[] = {program->real_bytes, program->register_cap};
  return hash_bytes(hash, settings, sizeof settings);
}

latune_status program_set_add(struct program_set *set, struct program program) {
  const uint64_t hash = program_hash(HASH_START, &program);
  for (size_t i = set->count; i-- > 0;)
    if (set->hashes[i] == hash) return LATUNE_OK;
  TRY(GROW(set->programs, set->count));
  TRY(GROW(set->hashes, set->count));
  set->programs[set->count] = program;
  set->hashes[set->count++] = hash;
  return LATUNE_OK;
}

void program_set_free(struct program_set *set) {
  free(set->programs);
  free(set->hashes);
}
