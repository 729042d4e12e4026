/* The sections and symbols of an ELF file, which may be damaged. */
#pragma once

#include <gelf.h>

#include "util/bytes.h"

/* It starts zeroed. */
struct elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name; /* empty if it cannot be read */
};

/* Steps to the next section that has a header. Returns false at the end. */
bool elf_next_section(Elf *elf, struct elf_section *section);

/* The cursor is empty and has failed if the file lacks the section's bytes. */
struct cursor elf_section_bytes(const struct elf_section *section);

/* The bytes of the first section of this name. The cursor is empty if there is none. */
struct cursor elf_section_data(Elf *elf, const char *name);

bool elf_find_symbol(Elf *elf, const char *name, GElf_Sym *symbol);

/* The value of a symbol that the linker was given, or zero. */
uint32_t elf_absolute_symbol(Elf *elf, const char *name);

/* Finds the function that holds the address, and returns its name; or null. */
const char *elf_find_function(Elf *elf, uint32_t address, GElf_Sym *symbol);
