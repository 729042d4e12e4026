#include "decoder/elf/sections.h"

bool elf_next_section(Elf *elf, struct elf_section *section) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    while ((section->handle = elf_nextscn(elf, section->handle)) != NULL) {
        if (gelf_getshdr(section->handle, &section->header) != NULL) {
            const char *name = elf_strptr(elf, names, section->header.sh_name);
            section->name = name != NULL ? name : "";
            return true;
        }
    }
    return false;
}

struct cursor elf_section_bytes(const struct elf_section *section) {
    const Elf_Data *data = elf_rawdata(section->handle, NULL);
    if (data == NULL || data->d_buf == NULL) {
        return (struct cursor){.failed = true};
    }
    return cursor_over(data->d_buf, data->d_size);
}

struct cursor elf_section_data(Elf *elf, const char *name) {
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        if (strcmp(section.name, name) == 0) {
            return elf_section_bytes(&section);
        }
    }
    return cursor_over(NULL, 0);
}

typedef bool symbol_test(const GElf_Sym *symbol, const char *name, const void *wanted);

/* Returns the name of the first symbol that passes the test, or null. */
static const char *find_symbol(Elf *elf, symbol_test *test, const void *wanted, GElf_Sym *symbol) {
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        Elf_Data *symbols = section.header.sh_type == SHT_SYMTAB ? elf_getdata(section.handle, NULL) : NULL;
        for (int i = 0; symbols != NULL && gelf_getsym(symbols, i, symbol) != NULL; i++) {
            const char *name = elf_strptr(elf, section.header.sh_link, symbol->st_name);
            if (name != NULL && test(symbol, name, wanted)) {
                return name;
            }
        }
    }
    return NULL;
}

static bool has_name(const GElf_Sym *symbol, const char *name, const void *wanted) {
    (void)symbol;
    return strcmp(name, wanted) == 0;
}

static bool is_function_at(const GElf_Sym *symbol, const char *name, const void *wanted) {
    const uint32_t *address = wanted;
    (void)name;
    return GELF_ST_TYPE(symbol->st_info) == STT_FUNC && *address - symbol->st_value < symbol->st_size;
}

bool elf_find_symbol(Elf *elf, const char *name, GElf_Sym *symbol) {
    return find_symbol(elf, has_name, name, symbol) != NULL;
}

uint32_t elf_absolute_symbol(Elf *elf, const char *name) {
    GElf_Sym symbol;
    return elf_find_symbol(elf, name, &symbol) && symbol.st_shndx == SHN_ABS ? (uint32_t)symbol.st_value : 0;
}

const char *elf_find_function(Elf *elf, uint32_t address, GElf_Sym *symbol) {
    return find_symbol(elf, is_function_at, &address, symbol);
}
