#include "advise/capture/library/cubin_symbols.h"

#include "core/base/text.h"

#include <elf.h>

static bool has_content(const Elf64_Shdr *section, size_t bytes) {
  return section->sh_type != SHT_NOBITS && section->sh_offset <= bytes &&
         section->sh_size <= bytes - section->sh_offset;
}

/* The driver has accepted the cubin, so its tables are in order. */
bool cubin_symbol_at(const char *cubin, size_t bytes, size_t index, struct cubin_symbol *symbol) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)cubin;
  if (bytes < sizeof *header || memcmp(cubin, ELFMAG, SELFMAG) != 0) return false;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(cubin + header->e_shoff), *table = sections;
  if (header->e_shoff + header->e_shnum * sizeof *sections > bytes) return false;
  while (table < sections + header->e_shnum && table->sh_type != SHT_SYMTAB) table++;
  if (table == sections + header->e_shnum || index >= table->sh_size / sizeof(Elf64_Sym))
    return false;
  const Elf64_Sym *entry = (const Elf64_Sym *)(cubin + table->sh_offset) + index;
  *symbol = (struct cubin_symbol){
      .name = cubin + sections[table->sh_link].sh_offset + entry->st_name, .bytes = entry->st_size};
  if (entry->st_shndx == SHN_UNDEF || entry->st_shndx >= header->e_shnum) return true;
  const Elf64_Shdr *section = &sections[entry->st_shndx];
  const char *place = cubin + sections[header->e_shstrndx].sh_offset + section->sh_name;
  symbol->is_function = ELF64_ST_TYPE(entry->st_info) == STT_FUNC;
  symbol->is_variable =
      entry->st_size && ELF64_ST_TYPE(entry->st_info) != STT_SECTION &&
      (text_starts_with(place, ".nv.global") || strcmp(place, ".nv.constant3") == 0);
  if (has_content(section, bytes) && entry->st_value + entry->st_size <= section->sh_size)
    symbol->initial = cubin + section->sh_offset + entry->st_value;
  return true;
}
