#include "advise/ptx/sections.h"

#include <elf.h>

static struct span part_of(struct span file, uint64_t offset, uint64_t bytes) {
  return offset <= file.length && bytes <= file.length - offset
             ? (struct span){file.start + offset, bytes}
             : (struct span){0};
}

static Elf64_Shdr header_at(struct span table, size_t index) {
  Elf64_Shdr header = {0};
  if (index < table.length / sizeof header)
    memcpy(&header, table.start + index * sizeof header, sizeof header);
  return header;
}

struct span elf_section(struct span file, const char *prefix, const char *name) {
  Elf64_Ehdr head;
  if (file.length < sizeof head) return (struct span){0};
  memcpy(&head, file.start, sizeof head);
  if (memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 || head.e_ident[EI_CLASS] != ELFCLASS64)
    return (struct span){0};
  const struct span table = part_of(file, head.e_shoff, head.e_shnum * sizeof(Elf64_Shdr));
  const Elf64_Shdr strings = header_at(table, head.e_shstrndx);
  const struct span names = part_of(file, strings.sh_offset, strings.sh_size);
  for (size_t i = 0; i < head.e_shnum; i++) {
    const Elf64_Shdr header = header_at(table, i);
    const struct span own = part_of(names, header.sh_name, strlen(prefix) + strlen(name) + 1);
    if (own.start && header.sh_type != SHT_NOBITS && !own.start[own.length - 1] &&
        text_starts_with(own.start, prefix) && strcmp(own.start + strlen(prefix), name) == 0)
      return part_of(file, header.sh_offset, header.sh_size);
  }
  return (struct span){0};
}
