#include "advise/ptx/find.h"

#include "advise/ptx/fatbin.h"
#include "advise/ptx/sections.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A vendor's library can hold gigabytes of PTX. */
static const double MOST_SECONDS = 1.5;

struct quest {
  const struct wanted_kernel *wanted;
  struct found_ptx *found;
  bool is_certain; /* what was found lay beside the very code that ran */
  double deadline;
};

void found_ptx_free(struct found_ptx *found) {
  free(found->text);
  words_free(&found->options);
  *found = (struct found_ptx){0};
}

static latune_status defines_kernel(const char *text, const char *symbol, bool *defines) {
  struct ptx_module module;
  struct ptx_function kernel;
  *defines = strstr(text, symbol);
  if (!*defines) return LATUNE_OK;
  const latune_status status = ptx_open(text, &module);
  *defines = status == LATUNE_OK &&
             ptx_find_function(&module, ".entry", (struct span){symbol, strlen(symbol)}, &kernel);
  ptx_close(&module);
  return status;
}

/* As the driver would choose: the newest that the GPU can run. */
static bool choose_ptx(struct span entries, unsigned architecture, struct fatbin_entry *chosen) {
  *chosen = (struct fatbin_entry){0};
  for (struct fatbin_entry entry; fatbin_next_entry(&entries, &entry);)
    if (entry.is_ptx &&
        (entry.is_specific ? entry.architecture == architecture
                           : entry.architecture <= architecture) &&
        2 * entry.architecture + entry.is_specific > 2 * chosen->architecture + chosen->is_specific)
      *chosen = entry;
  return chosen->is_ptx;
}

static bool holds_cubin(struct span entries, const struct wanted_kernel *wanted) {
  const struct span code = elf_section(wanted->cubin, ".text.", wanted->symbol);
  bool holds = false;
  char *cubin;
  for (struct fatbin_entry entry; code.length && !holds && fatbin_next_entry(&entries, &entry);) {
    if (entry.is_ptx || fatbin_unpack(&entry, &cubin) != LATUNE_OK) continue;
    holds =
        spans_equal(code, elf_section((struct span){cubin, entry.bytes}, ".text.", wanted->symbol));
    free(cubin);
  }
  return holds;
}

/* Takes over `*text`. */
static latune_status keep(struct quest *quest, char **text, struct span options) {
  char *line = strndup(options.length ? options.start : "", options.length);
  found_ptx_free(quest->found);
  quest->found->text = *text, *text = NULL;
  const latune_status status =
      line ? words_split(&quest->found->options, line, " ") : FAIL_MEMORY();
  free(line);
  return status;
}

static latune_status search_container(struct quest *quest, struct span entries) {
  latune_status status;
  struct fatbin_entry entry;
  char *text;
  bool defines;
  if (!choose_ptx(entries, quest->wanted->architecture, &entry)) return LATUNE_OK;
  TRY(fatbin_unpack(&entry, &text));
  CHECK(defines_kernel(text, quest->wanted->symbol, &defines));
  quest->is_certain = defines && holds_cubin(entries, quest->wanted);
  if (quest->is_certain || (defines && !quest->found->text))
    CHECK(keep(quest, &text, entry.options));
done:
  free(text);
  return status;
}

static latune_status search_containers(struct quest *quest, struct span rest) {
  for (struct span entries; !quest->is_certain && fatbin_next(&rest, &entries);) {
    if (clock_seconds() > quest->deadline)
      return quest->found->text
                 ? LATUNE_OK
                 : FAIL(LATUNE_ERROR_UNAVAILABLE, "its library has too much PTX to search");
    TRY(search_container(quest, entries));
  }
  return LATUNE_OK;
}

static latune_status search_text(struct quest *quest, struct span file) {
  char *text = strndup(file.start, file.length);
  TRY(ALLOCATED(text));
  latune_status status = defines_kernel(text, quest->wanted->symbol, &quest->is_certain);
  if (quest->is_certain) status = keep(quest, &text, (struct span){0});
  free(text);
  return status;
}

/* A program registers each of its kernels by a string with the symbol, which is far cheaper to look
 * for than unpacking is. */
static latune_status search_content(struct quest *quest, struct span file) {
  const char *symbol = quest->wanted->symbol;
  if (file.length < SELFMAG || memcmp(file.start, ELFMAG, SELFMAG) != 0)
    return search_text(quest, file);
  const struct span containers = elf_section(file, "", ".nv_fatbin"),
                    relocatable = elf_section(file, "", "__nv_relfatbin"), /* from -rdc */
      strings = elf_section(file, "", ".rodata");
  if ((!containers.length && !relocatable.length) || !strings.length ||
      !memmem(strings.start, strings.length, symbol, strlen(symbol) + 1))
    return LATUNE_OK;
  TRY(search_containers(quest, containers));
  return search_containers(quest, relocatable);
}

static latune_status search_file(struct quest *quest, const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return LATUNE_OK;
  const off_t bytes = lseek(file, 0, SEEK_END);
  void *content =
      bytes > 0 ? mmap(NULL, (size_t)bytes, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  if (content == MAP_FAILED) return LATUNE_OK;
  const latune_status status = search_content(quest, (struct span){content, (size_t)bytes});
  munmap(content, (size_t)bytes);
  return status;
}

latune_status ptx_find(const struct words *files, const struct wanted_kernel *wanted,
                       struct found_ptx *found) {
  struct quest quest = {wanted, found, .deadline = clock_seconds() + MOST_SECONDS};
  *found = (struct found_ptx){0};
  for (size_t i = 0; i < files->count && !quest.is_certain; i++)
    TRY(search_file(&quest, files->items[i]));
  return LATUNE_OK;
}
